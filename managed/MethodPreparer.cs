using System;
using System.Reflection;
using System.Runtime;
using System.Runtime.CompilerServices;

namespace Jitdeck;

internal enum Preparation
{
    /// <summary>The JIT compiled it, on this thread.</summary>
    Compiled,

    /// <summary>It had code already, or ReadyToRun code was found for it.</summary>
    HadCode,

    /// <summary>It has no IL: abstract, imported or provided by the runtime.</summary>
    NoBody,
}

/// <summary>Has the runtime compile a method without calling it.</summary>
internal static class MethodPreparer
{
    /// <summary>
    /// Runs no static constructor, but does run the initialiser of every module that the method uses.
    /// Throws whatever the runtime throws when it cannot load or compile the method.
    /// </summary>
    /// <param name="method">A method or constructor of a closed type, with no type parameter left open.</param>
    internal static Preparation Prepare(MethodBase method)
    {
        const MethodImplAttributes NotIL = MethodImplAttributes.CodeTypeMask | MethodImplAttributes.InternalCall;
        if ((method.Attributes & (MethodAttributes.Abstract | MethodAttributes.PinvokeImpl)) != 0 ||
            (method.MethodImplementationFlags & NotIL) != 0)
        {
            return Preparation.NoBody;
        }
        RuntimeMethodHandle handle = method.MethodHandle;
        RuntimeTypeHandle[]? instantiation = InstantiationOf(method);
        if (method.IsVirtual)
        {
            // PrepareMethod passes over a virtual method until it has an entry point of its own.
            handle.GetFunctionPointer();
        }
        long compiledBefore = JitInfo.GetCompiledMethodCount(currentThread: true);
        RuntimeHelpers.PrepareMethod(handle, instantiation);
        bool compiled = JitInfo.GetCompiledMethodCount(currentThread: true) != compiledBefore;
        return compiled ? Preparation.Compiled : Preparation.HadCode;
    }

    /// <summary>The method as a member of its own type, or of an instantiation of that.</summary>
    internal static MethodBase MemberOf(Type owner, MethodBase method)
    {
        // By token or handle, a struct's generic virtual method comes as a stub that cannot be instantiated.
        if (owner.IsValueType && method.IsVirtual && method.IsGenericMethod)
        {
            const BindingFlags Own =
                BindingFlags.DeclaredOnly | BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
            return Array.Find(owner.GetMethods(Own), member => member.MetadataToken == method.MetadataToken) ?? method;
        }
        return owner == method.DeclaringType ? method : MethodBase.GetMethodFromHandle(method.MethodHandle, owner.TypeHandle)!;
    }

    /// <summary>The type arguments of the class, then those of the method; null where there are none.</summary>
    internal static RuntimeTypeHandle[]? InstantiationOf(MethodBase method)
    {
        Type[] ofClass = method.DeclaringType is { IsGenericType: true } owner ? owner.GetGenericArguments() : [];
        Type[] ofMethod = method.IsGenericMethod ? method.GetGenericArguments() : [];
        if (ofClass.Length + ofMethod.Length == 0)
        {
            return null;
        }
        var handles = new RuntimeTypeHandle[ofClass.Length + ofMethod.Length];
        for (int i = 0; i < handles.Length; i++)
        {
            handles[i] = (i < ofClass.Length ? ofClass[i] : ofMethod[i - ofClass.Length]).TypeHandle;
        }
        return handles;
    }
}
