using System;
using System.Collections.Generic;
using System.Reflection;

namespace Jitdeck.Pmi;

/// <summary>Chooses the instantiations of generic types and methods, the same ones in every run.</summary>
internal sealed class Instantiator(Assembly assembly)
{
    private readonly ConstraintSolver _solver = new(new TypeCatalogue(assembly));
    private readonly Dictionary<Type, List<Type>> _closedTypes = [];

    /// <summary>The type itself where it is not generic.</summary>
    internal List<Type> InstancesOf(Type type)
    {
        if (!type.IsGenericTypeDefinition)
        {
            return [type];
        }
        if (!_closedTypes.TryGetValue(type, out List<Type>? instances))
        {
            instances = [];
            for (int round = 0; round < ConstraintSolver.Rounds; round++)
            {
                if (_solver.Solve(type.GetGenericArguments(), [], round) is { } arguments &&
                    Bindings.Instantiate(type, arguments) is { } closed && !instances.Contains(closed))
                {
                    instances.Add(closed);
                }
            }
            _closedTypes[type] = instances;
        }
        return instances;
    }

    /// <summary>The method itself where neither it nor its class is generic.</summary>
    internal List<MethodBase> InstancesOf(MethodBase method)
    {
        method = method.DeclaringType is { } declarer ? MethodPreparer.MemberOf(declarer, method) : method;
        List<MethodBase> inOwners = [method];
        Type[] ofClass = [];
        if (method.DeclaringType is { IsGenericTypeDefinition: true } owner)
        {
            ofClass = owner.GetGenericArguments();
            inOwners = InstancesOf(owner).ConvertAll(type => MethodPreparer.MemberOf(type, method));
        }
        if (!method.IsGenericMethodDefinition || inOwners.Count == 0)
        {
            return inOwners;
        }
        Type[] parameters = [.. ofClass, .. method.GetGenericArguments()];
        var instances = new List<MethodBase>();
        for (int round = 0; round < ConstraintSolver.Rounds; round++)
        {
            var open = (MethodInfo)inOwners[round % inOwners.Count];
            Type[]? arguments = _solver.Solve(parameters, open.DeclaringType?.GenericTypeArguments ?? [], round);
            if (arguments != null && Instantiate(open, arguments[ofClass.Length..]) is { } closed && !instances.Contains(closed))
            {
                instances.Add(closed);
            }
        }
        return instances;
    }

    /// <summary>Null where the runtime finds that a constraint is not met.</summary>
    private static MethodInfo? Instantiate(MethodInfo definition, Type[] arguments)
    {
        try
        {
            return definition.MakeGenericMethod(arguments);
        }
        catch (ArgumentException)
        {
            return null;
        }
    }
}
