using System;

namespace Jitdeck.Pmi;

/// <summary>Type parameters, and the arguments that have been chosen for some of them.</summary>
internal sealed class Bindings(Type[] parameters, Type?[] arguments)
{
    internal readonly Type[] Parameters = parameters;
    internal readonly Type?[] Arguments = arguments;

    internal Type? this[Type parameter] => Arguments[IndexOf(parameter)];

    internal int IndexOf(Type parameter) => Array.IndexOf(Parameters, parameter);

    internal Bindings Copy() => new(Parameters, (Type?[])Arguments.Clone());

    /// <summary>Whether the type names a parameter that has no argument yet, other than the one at that index.</summary>
    internal bool NamesOpen(Type type, int except) =>
        type.IsGenericParameter ? IndexOf(type) != except && this[type] == null
        : type.HasElementType ? NamesOpen(type.GetElementType()!, except)
        : Array.Exists(type.GetGenericArguments(), part => NamesOpen(part, except));

    /// <summary>Null where the type names a parameter that has no argument yet.</summary>
    internal Type? Substitute(Type type)
    {
        if (!type.ContainsGenericParameters)
        {
            return type;
        }
        if (type.IsGenericParameter)
        {
            return this[type];
        }
        if (type.HasElementType)
        {
            return type.IsSZArray && Substitute(type.GetElementType()!) is { IsByRefLike: false } element ? element.MakeArrayType() : null;
        }
        Type?[] parts = Array.ConvertAll(type.GetGenericArguments(), Substitute);
        return Array.IndexOf(parts, null) < 0 ? Instantiate(type.GetGenericTypeDefinition(), parts!) : null;
    }

    /// <summary>Null where the runtime refuses.</summary>
    internal static Type? Instantiate(Type definition, Type[] arguments)
    {
        try
        {
            return definition.MakeGenericType(arguments);
        }
        catch (Exception)
        {
            return null;
        }
    }
}
