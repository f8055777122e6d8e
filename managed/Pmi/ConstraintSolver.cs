using System;
using System.Collections.Generic;
using System.Numerics;
using System.Reflection;

namespace Jitdeck.Pmi;

/// <summary>
/// Finds type arguments that meet their parameters' constraints. It matches types by their structure, because
/// the runtime's own check costs an exception for each wrong guess.
/// </summary>
internal sealed class ConstraintSolver(TypeCatalogue catalogue)
{
    /// <summary>Shared code, then each size and register class that the JIT treats differently.</summary>
    private static readonly Type[] s_usual =
    [
        typeof(object), typeof(byte), typeof(short), typeof(int), typeof(long), typeof(double),
        typeof(Vector<float>), typeof(int?),
    ];

    /// <summary>Each round starts from another of the usual arguments.</summary>
    internal static int Rounds => s_usual.Length;

    private const int MaxGuesses = 5000;
    private const int MaxNesting = 2;
    private const GenericParameterAttributes AllowsRefStructs = (GenericParameterAttributes)0x20;

    private readonly Dictionary<Type, Type[]> _constraints = [];
    private int _round;
    private int _guessesLeft;

    /// <summary>Null where none were found.</summary>
    /// <param name="parameters">Those of a class, then perhaps those of its method.</param>
    /// <param name="known">The arguments of the first few.</param>
    internal Type[]? Solve(Type[] parameters, Type[] known, int round)
    {
        _round = round;
        _guessesLeft = MaxGuesses;
        var arguments = new Type?[parameters.Length];
        known.CopyTo(arguments, 0);
        return Complete(new Bindings(parameters, arguments), 0);
    }

    private Type[]? Complete(Bindings bindings, int nesting)
    {
        int next = NextToChoose(bindings);
        if (next < 0)
        {
            return bindings.Arguments!;
        }
        foreach (Type candidate in CandidatesFor(next, bindings, nesting))
        {
            if (--_guessesLeft < 0)
            {
                break;
            }
            Bindings trial = bindings.Copy();
            if (Bind(next, candidate, trial) && Complete(trial, nesting) is { } solution)
            {
                return solution;
            }
        }
        return null;
    }

    /// <summary>
    /// The first whose constraints name no other open parameter, so T comes before TComparer : IComparer&lt;T&gt;.
    /// Where that leads nowhere, trying all of T's candidates would too, so the last round goes the other way.
    /// </summary>
    private int NextToChoose(Bindings bindings)
    {
        int first = -1;
        for (int i = 0; i < bindings.Arguments.Length; i++)
        {
            if (bindings.Arguments[i] != null)
            {
                continue;
            }
            bool isDependent = Array.Exists(ConstraintsOf(bindings.Parameters[i]), type => bindings.NamesOpen(type, i));
            if (isDependent == (_round == Rounds - 1))
            {
                return i;
            }
            first = first < 0 ? i : first;
        }
        return first;
    }

    private IEnumerable<Type> CandidatesFor(int index, Bindings bindings, int nesting)
    {
        Type[] constraints = ConstraintsOf(bindings.Parameters[index]);
        for (int i = 0; i < s_usual.Length; i++)
        {
            yield return s_usual[(_round + index + i) % s_usual.Length];
        }

        Type? narrowest = null;
        List<Type> subtypes = [];
        foreach (Type constraint in constraints)
        {
            Type? bound = constraint.IsGenericParameter ? bindings[constraint] : constraint;
            if (bound != null && catalogue.SubtypesOf(bound) is var found && (narrowest == null || found.Count < subtypes.Count))
            {
                (narrowest, subtypes) = (bound, found);
            }
        }
        // The rounds start among the first few, which are the most closely related.
        int start = subtypes.Count == 0 ? 0 : _round % subtypes.Count;
        for (int i = 0; i < subtypes.Count; i++)
        {
            Type subtype = subtypes[(start + i) % subtypes.Count];
            if (!subtype.IsGenericTypeDefinition)
            {
                yield return subtype;
            }
            else if (nesting < MaxNesting && Close(subtype, narrowest!, bindings, nesting + 1) is { } closed)
            {
                yield return closed;
            }
        }
        // For T : U, where U is an array or the like.
        if (narrowest is { ContainsGenericParameters: false } && subtypes.Count == 0)
        {
            yield return narrowest;
        }
    }

    /// <summary>An instantiation of the definition that agrees with the constraint, as far as that is known.</summary>
    private Type? Close(Type definition, Type constraint, Bindings outer, int nesting)
    {
        Type[] parameters = definition.GetGenericArguments();
        foreach (Type supertype in catalogue.SupertypesOf(definition))
        {
            if (TypeCatalogue.DefinitionOf(supertype) != TypeCatalogue.DefinitionOf(constraint) || --_guessesLeft < 0)
            {
                continue;
            }
            var inner = new Bindings(parameters, new Type?[parameters.Length]);
            Type[] offered = supertype.GetGenericArguments();
            Type[] wanted = constraint.GetGenericArguments();
            bool agrees = true;
            for (int i = 0; agrees && i < wanted.Length; i++)
            {
                agrees = outer.Substitute(wanted[i]) is not { } known || Unify(offered[i], known, inner);
            }
            if (agrees && Complete(inner, nesting) is { } arguments && Bindings.Instantiate(definition, arguments) is { } closed)
            {
                return closed;
            }
        }
        return null;
    }

    /// <summary>Also binds the parameters that this choice decides. On failure, the bindings are spoilt.</summary>
    private bool Bind(int index, Type argument, Bindings bindings)
    {
        Type parameter = bindings.Parameters[index];
        if (!IsOfKind(argument, parameter.GenericParameterAttributes))
        {
            return false;
        }
        bindings.Arguments[index] = argument;
        foreach (Type constraint in ConstraintsOf(parameter))
        {
            if (!Meets(argument, constraint, bindings))
            {
                return false;
            }
        }
        return true;
    }

    private bool Meets(Type argument, Type constraint, Bindings bindings)
    {
        foreach (Type supertype in catalogue.SupertypesOf(argument))
        {
            if (constraint.IsGenericParameter || TypeCatalogue.DefinitionOf(supertype) == TypeCatalogue.DefinitionOf(constraint))
            {
                Bindings trial = bindings.Copy();
                if (Unify(constraint, supertype, trial))
                {
                    trial.Arguments.CopyTo(bindings.Arguments, 0);
                    return true;
                }
            }
        }
        return false;
    }

    /// <summary>Binds the parameters in the pattern so that it becomes the closed type.</summary>
    private bool Unify(Type pattern, Type closed, Bindings bindings)
    {
        if (!pattern.ContainsGenericParameters)
        {
            return pattern == closed;
        }
        if (pattern.IsGenericParameter)
        {
            return bindings[pattern] is { } bound ? bound == closed : Bind(bindings.IndexOf(pattern), closed, bindings);
        }
        if (pattern.IsSZArray)
        {
            return closed.IsSZArray && Unify(pattern.GetElementType()!, closed.GetElementType()!, bindings);
        }
        if (TypeCatalogue.DefinitionOf(pattern) != TypeCatalogue.DefinitionOf(closed))
        {
            return false;
        }
        Type[] patterns = pattern.GetGenericArguments();
        Type[] parts = closed.GetGenericArguments();
        for (int i = 0; i < parts.Length; i++)
        {
            if (!Unify(patterns[i], parts[i], bindings))
            {
                return false;
            }
        }
        return true;
    }

    private static bool IsOfKind(Type type, GenericParameterAttributes demands)
    {
        bool Demands(GenericParameterAttributes flag) => (demands & flag) != 0;

        if (type.IsValueType)
        {
            return !Demands(GenericParameterAttributes.ReferenceTypeConstraint) &&
                   (!type.IsByRefLike || Demands(AllowsRefStructs)) &&
                   !(Demands(GenericParameterAttributes.NotNullableValueTypeConstraint) && Nullable.GetUnderlyingType(type) != null);
        }
        // An interface leaves its static abstract methods without a body.
        const BindingFlags Statics = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;
        bool HasStaticAbstract(Type face) => Array.Exists(face.GetMethods(Statics), method => method.IsAbstract);
        return !Demands(GenericParameterAttributes.NotNullableValueTypeConstraint) &&
               !(type.IsInterface && (HasStaticAbstract(type) || Array.Exists(type.GetInterfaces(), HasStaticAbstract))) &&
               (!Demands(GenericParameterAttributes.DefaultConstructorConstraint) ||
                (!type.IsAbstract && type.GetConstructor(Type.EmptyTypes) != null));
    }

    /// <summary>Without ValueType, which only repeats the struct constraint.</summary>
    private Type[] ConstraintsOf(Type parameter)
    {
        if (!_constraints.TryGetValue(parameter, out Type[]? constraints))
        {
            _constraints[parameter] = constraints =
                Array.FindAll(parameter.GetGenericParameterConstraints(), type => type != typeof(ValueType));
        }
        return constraints;
    }
}
