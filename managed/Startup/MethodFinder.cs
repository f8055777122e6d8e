using System;
using System.Reflection;

namespace Jitdeck.Startup;

/// <summary>Turns a step into the method that it names.</summary>
internal sealed class MethodFinder
{
    private const int TypeTokenBase = 0x02000000;

    /// <summary>Stands for every reference type in code that they share.</summary>
    private static readonly Type s_canon = typeof(object).Assembly.GetType("System.__Canon", throwOnError: true)!;

    private readonly TypeNode[] _nodes;
    private int _next;

    private MethodFinder(TypeNode[] nodes) => _nodes = nodes;

    /// <summary>Null where one of its modules is stale, or reflection cannot name one of its types.</summary>
    internal static MethodBase? Find(Step step)
    {
        MethodBase? method = step.Module.Current?.ResolveMethod(step.Token);
        if (method == null)
        {
            return null;
        }
        var finder = new MethodFinder(step.Types);
        bool isShared = step.Types.Length == 0;
        if (method.DeclaringType is { IsGenericTypeDefinition: true } definition)
        {
            Type? owner = isShared ? definition.MakeGenericType(AllCanon(definition.GetGenericArguments()))
                                   : finder.NextType();
            method = owner == null ? null : MethodPreparer.MemberOf(owner, method);
        }
        else
        {
            finder._next++;
            method = method.DeclaringType is { } declarer ? MethodPreparer.MemberOf(declarer, method) : method;
        }
        if (method is MethodInfo { IsGenericMethodDefinition: true } generic)
        {
            Type[] parameters = generic.GetGenericArguments();
            Type[]? arguments = isShared ? AllCanon(parameters) : finder.NextTypes(parameters.Length);
            method = arguments == null ? null : generic.MakeGenericMethod(arguments);
        }
        return method;
    }

    private static Type[] AllCanon(Type[] parameters)
    {
        var arguments = new Type[parameters.Length];
        for (int i = 0; i < arguments.Length; i++)
        {
            arguments[i] = s_canon;
        }
        return arguments;
    }

    private Type[]? NextTypes(int count)
    {
        var types = new Type[count];
        for (int i = 0; i < count; i++)
        {
            if (NextType() is not { } type)
            {
                return null;
            }
            types[i] = type;
        }
        return types;
    }

    /// <summary>The numbers are ECMA-335's element types.</summary>
    private Type? NextType()
    {
        TypeNode node = _nodes[_next++];
        return node.Element switch
        {
            0x02 => typeof(bool),
            0x03 => typeof(char),
            0x04 => typeof(sbyte),
            0x05 => typeof(byte),
            0x06 => typeof(short),
            0x07 => typeof(ushort),
            0x08 => typeof(int),
            0x09 => typeof(uint),
            0x0a => typeof(long),
            0x0b => typeof(ulong),
            0x0c => typeof(float),
            0x0d => typeof(double),
            0x0e => typeof(string),
            0x11 or 0x12 => NamedType(node),
            0x14 => NextType()?.MakeArrayType(node.Number),
            0x18 => typeof(nint),
            0x19 => typeof(nuint),
            0x1c => typeof(object),
            0x1d => NextType()?.MakeArrayType(),
            0x3e => s_canon,
            _ => null,
        };
    }

    private Type? NamedType(TypeNode node)
    {
        Type? type = node.Module.Current?.ResolveType(TypeTokenBase + node.Number);
        if (type == null || node.ChildCount == 0)
        {
            return type;
        }
        return NextTypes(node.ChildCount) is { } arguments ? type.MakeGenericType(arguments) : null;
    }
}
