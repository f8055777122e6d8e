// Prints whenever code of its own runs that a player could set off early: initialisers and a resolver.
using System;
using System.IO;
using System.Reflection;
using System.Runtime;
using System.Runtime.CompilerServices;

internal static class Program
{
    [ModuleInitializer]
    internal static void Initialise() =>
        Console.WriteLine("host initialiser on thread " + Environment.CurrentManagedThreadId.ToString());

    private static Assembly? Resolve(object? sender, ResolveEventArgs request)
    {
        Console.WriteLine("resolver on thread " + Environment.CurrentManagedThreadId.ToString());
        return Assembly.LoadFrom(Path.Combine(AppContext.BaseDirectory, "plugins", "startup_plugin.dll"));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int UseLibrary() => Library.First();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int UsePlugin() => Plugin.First();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int UseBothAgain() => Library.Later() + Plugin.Later();

    private static void Main(string[] arguments)
    {
        AppDomain.CurrentDomain.AssemblyResolve += Resolve;
        Pause.ForPlayer();
        Console.WriteLine("main");
        if (arguments.Length > 0)
        {
            Console.WriteLine(Environment.GetEnvironmentVariable(arguments[0]) ?? "unset");
            return;
        }
        UseLibrary();
        Pause.ForPlayer();
        Console.WriteLine("library used");
        UsePlugin();
        Pause.ForPlayer();
        long before = JitInfo.GetCompiledMethodCount(currentThread: true);
        UseBothAgain();
        long compiled = JitInfo.GetCompiledMethodCount(currentThread: true) - before;
        Console.Error.WriteLine("compiled by the application: " + compiled.ToString());
    }
}
