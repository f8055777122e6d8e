using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Jitdeck.Pmi;

/// <summary>
/// From .NET 11, each method that returns a Task or ValueTask has an async variant, which is what a runtime-async
/// caller awaits. It has the same token, and reflection hides it. This class finds it among the MethodDescs of
/// the declaring type, as version 1 of the runtime's RuntimeTypeSystem data contract lays them out.
/// </summary>
internal sealed class AsyncVariants
{
    private const int FirstMajorVersion = 11;

    private const int ClassificationMask = 0x7;
    private const int HasNonVtableSlot = 0x8;
    private const int HasMethodImpl = 0x10;
    private const int HasNativeCodeSlot = 0x20;
    private const int HasAsyncMethodData = 0x40;
    private const int IsAsyncVariant = 0x4;

    /// <summary>A method's row is split between its chunk and its MethodDesc, which has this many low bits.</summary>
    private const int TokenRemainderBits = 12;
    private const int TokenPartMask = (1 << TokenRemainderBits) - 1;
    private const int MethodDefTable = 0x06000000;

    /// <summary>By classification. Metadata defines no method of a later one on Linux.</summary>
    private static readonly string[] s_methodDescTypes =
    [
        "MethodDesc", "FCallMethodDesc", "PInvokeMethodDesc", "EEImplMethodDesc", "ArrayMethodDesc", "InstantiatedMethodDesc",
    ];

    private readonly RuntimeLayout _layout = new();

    /// <summary>The variants of the last type's methods, by token. Methods come in token order, so by type.</summary>
    private readonly Dictionary<int, List<object>> _variantsByToken = [];
    private Type? _lastType;

    internal static AsyncVariants? CreateIfSupported() => Environment.Version.Major >= FirstMajorVersion ? new() : null;

    /// <summary>Returns boxed RuntimeMethodHandles. An override with a covariant return type has two variants.</summary>
    /// <param name="definition">An uninstantiated method.</param>
    internal List<object> FindVariants(MethodBase definition)
    {
        if (definition.DeclaringType is { } type && type != _lastType)
        {
            _variantsByToken.Clear();
            ReadType(type);
            _lastType = type;
        }
        return _variantsByToken.TryGetValue(definition.MetadataToken, out List<object>? variants) ? variants : [];
    }

    private void ReadType(Type definition)
    {
        // A type definition's MethodTable is canonical, so this field points to the EEClass.
        nint eeClass = Marshal.ReadIntPtr(definition.TypeHandle.Value, _layout.GetOffset("MethodTable", "EEClassOrCanonMT"));
        nint chunk = Marshal.ReadIntPtr(eeClass, _layout.GetOffset("EEClass", "MethodDescChunk"));
        for (; chunk != 0; chunk = Marshal.ReadIntPtr(chunk, _layout.GetOffset("MethodDescChunk", "Next")))
        {
            int tokenRange = Marshal.ReadInt16(chunk, _layout.GetOffset("MethodDescChunk", "FlagsAndTokenRange")) & TokenPartMask;
            // The field holds the count minus one.
            int count = Marshal.ReadByte(chunk, _layout.GetOffset("MethodDescChunk", "Count")) + 1;
            nint methodDesc = chunk + _layout.GetSize("MethodDescChunk");
            for (int i = 0; i < count; i++)
            {
                methodDesc += ReadMethodDesc(methodDesc, tokenRange);
            }
        }
    }

    /// <summary>Returns the size of the MethodDesc with its optional slots, of which the async data is the last.</summary>
    private int ReadMethodDesc(nint methodDesc, int tokenRange)
    {
        int flags = Marshal.ReadInt16(methodDesc, _layout.GetOffset("MethodDesc", "Flags"));
        int GetSlotSize(int flag, string type) => (flags & flag) != 0 ? _layout.GetSize(type) : 0;

        int size = _layout.GetSize(s_methodDescTypes[flags & ClassificationMask]) + GetSlotSize(HasNonVtableSlot, "NonVtableSlot") +
                   GetSlotSize(HasMethodImpl, "MethodImpl") + GetSlotSize(HasNativeCodeSlot, "NativeCodeSlot");
        if ((flags & HasAsyncMethodData) != 0 &&
            (Marshal.ReadInt32(methodDesc + size, _layout.GetOffset("AsyncMethodData", "Flags")) & IsAsyncVariant) != 0)
        {
            int remainder = Marshal.ReadInt16(methodDesc, _layout.GetOffset("MethodDesc", "Flags3AndTokenRemainder")) & TokenPartMask;
            int token = MethodDefTable | tokenRange << TokenRemainderBits | remainder;
            if (!_variantsByToken.TryGetValue(token, out List<object>? variants))
            {
                _variantsByToken[token] = variants = [];
            }
            variants.Add(RuntimeMethodHandle.FromIntPtr(methodDesc));
        }
        return size + GetSlotSize(HasAsyncMethodData, "AsyncMethodData");
    }
}
