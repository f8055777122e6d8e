using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.InteropServices;

namespace Jitdeck.Pmi;

/// <summary>
/// The sizes and field offsets of the runtime's own structures, from the data contract descriptor that it
/// exports for debuggers. The descriptor is JSON without whitespace, in which a type is "NAME":{"FIELD":OFFSET,...}.
/// System.Text.Json cannot read it here: that assembly may be the one to compile, and must stay uninitialized.
/// </summary>
internal sealed class RuntimeLayout
{
    /// <summary>The offset of the JSON's address in the exported structure.</summary>
    private const int JsonPointerOffset = 16;

    private readonly string _json;
    private readonly Dictionary<string, int> _offsets = [];

    internal RuntimeLayout()
    {
        string directory = Path.GetDirectoryName(typeof(object).Assembly.Location)!;
        nint library = NativeLibrary.Load(Path.Combine(directory, "libcoreclr.so"));
        nint descriptor = NativeLibrary.GetExport(library, "DotNetRuntimeContractDescriptor");
        _json = Marshal.PtrToStringUTF8(Marshal.ReadIntPtr(descriptor, JsonPointerOffset))!;
    }

    internal int GetSize(string type) => GetOffset(type, "!");

    internal int GetOffset(string type, string field)
    {
        string name = type + "." + field;
        if (!_offsets.TryGetValue(name, out int offset))
        {
            _offsets[name] = offset = ParseOffset(type, field);
        }
        return offset;
    }

    private int ParseOffset(string type, string field)
    {
        string key = "\"" + field + "\":";
        int start = _json.IndexOf("\"" + type + "\":{", StringComparison.Ordinal);
        int index = start < 0 ? -1 : _json.IndexOf(key, start, _json.IndexOf('}', start) - start, StringComparison.Ordinal);
        if (index < 0)
        {
            throw new NotSupportedException("the runtime's data contract descriptor has no field " + field + " in " + type);
        }
        // A runtime built for debugging writes [OFFSET,"TYPE"].
        ReadOnlySpan<char> value = _json.AsSpan(index + key.Length).TrimStart('[');
        return int.Parse(value[..value.IndexOfAny(',', '}')]);
    }
}
