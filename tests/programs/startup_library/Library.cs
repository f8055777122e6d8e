// A library whose module initialiser tells when, and on which thread, it runs.
using System;
using System.Runtime.CompilerServices;

public static class Library
{
    [ModuleInitializer]
    internal static void Initialise() =>
        Console.WriteLine("library initialiser on thread " + Environment.CurrentManagedThreadId.ToString());

    public static int First() => 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Later() => 2;
}
