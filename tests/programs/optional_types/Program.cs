// Its methods mention the types of an optional assembly only in signatures, so no compile loads that assembly.
// It prints the assemblies that were asked for.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

static unsafe class Program
{
    [MethodImpl(NoInlining)]
    static void TakeClass(Optional value)
    {
    }

    [MethodImpl(NoInlining)]
    static void TakeNested(List<Optional[]> values, DayOfWeek day)
    {
    }

    [MethodImpl(NoInlining)]
    static void TakePointer(delegate*<Optional, void> callback)
    {
    }

    [MethodImpl(NoInlining)]
    static void TakeGeneric<T>(Dictionary<T, Optional> values)
        where T : notnull
    {
    }

    [MethodImpl(NoInlining)]
    static void Call(bool isEnabled)
    {
        if (isEnabled)
        {
            TakeClass(null!);
            TakeNested(null!, DayOfWeek.Monday);
            TakePointer(null);
            TakeGeneric<string>(null!);
        }
    }

    static void Main(string[] arguments)
    {
        AppDomain.CurrentDomain.AssemblyLoad += (_, load) => Console.WriteLine(load.LoadedAssembly.GetName().Name);
        AppDomain.CurrentDomain.AssemblyResolve += (_, request) =>
        {
            Console.WriteLine($"unresolved: {request.Name}");
            return null;
        };
        Call(arguments.Length > 0);
    }
}
