using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.Loader;

namespace Jitdeck.Pmi;

/// <summary>The types that can stand as type arguments, by what they derive from and implement.</summary>
internal sealed class TypeCatalogue(Assembly assembly)
{
    private readonly Dictionary<Type, Type[]> _supertypes = [];
    private readonly Dictionary<Type, List<Type>> _subtypes = [];

    /// <summary>The type itself, its base classes and its interfaces.</summary>
    internal Type[] SupertypesOf(Type type)
    {
        if (!_supertypes.TryGetValue(type, out Type[]? all))
        {
            var list = new List<Type>();
            for (Type? next = type; next != null; next = next.BaseType)
            {
                list.Add(next);
            }
            list.AddRange(type.GetInterfaces());
            _supertypes[type] = all = list.ToArray();
        }
        return all;
    }

    /// <summary>
    /// Those that may meet the constraint, generic definitions among them: the assembly's own first, and
    /// within an assembly the structs, since each of them gets code of its own.
    /// </summary>
    internal List<Type> SubtypesOf(Type constraint)
    {
        if (_subtypes.Count == 0)
        {
            Fill();
        }
        return _subtypes.TryGetValue(DefinitionOf(constraint), out List<Type>? found) ? found : [];
    }

    internal static Type DefinitionOf(Type type) => type.IsGenericType ? type.GetGenericTypeDefinition() : type;

    private void Fill()
    {
        var sources = new List<Assembly> { assembly };
        foreach (AssemblyName name in assembly.GetReferencedAssemblies())
        {
            try
            {
                sources.Add(AssemblyLoadContext.GetLoadContext(assembly)!.LoadFromAssemblyName(name));
            }
            catch (Exception)
            {
                // The methods that need it will say so.
            }
        }
        if (!sources.Contains(typeof(object).Assembly))
        {
            sources.Add(typeof(object).Assembly);
        }
        foreach (Assembly source in sources)
        {
            Type?[] types = TypesOf(source);
            foreach (bool wantsStructs in (bool[])[true, false])
            {
                foreach (Type? type in types)
                {
                    if (type != null && type.IsValueType == wantsStructs && type != typeof(void) &&
                        (source == assembly || type.IsVisible))
                    {
                        Add(type);
                    }
                }
            }
        }
    }

    private static Type?[] TypesOf(Assembly source)
    {
        try
        {
            return source.GetTypes();
        }
        catch (ReflectionTypeLoadException partly)
        {
            return partly.Types;
        }
    }

    private void Add(Type type)
    {
        foreach (Type supertype in SupertypesOf(type))
        {
            Type key = DefinitionOf(supertype);
            if (!_subtypes.TryGetValue(key, out List<Type>? list))
            {
                _subtypes[key] = list = [];
            }
            if (list.Count == 0 || list[^1] != type)
            {
                list.Add(type);
            }
        }
    }
}
