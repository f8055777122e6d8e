// Drives the JIT to the questions that ordinary programs seldom raise, one class a theme.
//   rare [--hot] [THEME...]
// The output is the same on every .NET version. Most themes matter only to the optimising JIT: run with
// DOTNET_TieredCompilation=0, or with --hot, which repeats them so that they move up the tiers.
global using System;
global using System.Collections.Generic;
global using System.Reflection;
global using System.Reflection.Emit;
global using System.Runtime.CompilerServices;
global using System.Runtime.InteropServices;
global using static System.Runtime.CompilerServices.MethodImplOptions;

using System.Threading;

static class Program
{
    // A theme that emits code would emit it again on each repeat.
    static readonly (string Name, Func<string> Run, bool Repeats)[] Themes =
    [
        (nameof(PInvokes), PInvokes.Run, true),
        (nameof(FunctionPointers), FunctionPointers.Run, true),
        (nameof(SwiftCalls), SwiftCalls.Run, false),
        (nameof(Vectors), Vectors.Run, true),
        (nameof(ThreadStatics), ThreadStatics.Run, true),
        (nameof(StaticFolding), StaticFolding.Run, true),
        (nameof(TailCalls), TailCalls.Run, false),
        (nameof(Generics), Generics.Run, true),
        (nameof(Interfaces), Interfaces.Run, true),
        (nameof(Devirtualisation), Devirtualisation.Run, true),
        (nameof(Delegates), Delegates.Run, true),
        (nameof(Handlers), Handlers.Run, true),
        (nameof(LoadFailures), LoadFailures.Run, false),
        (nameof(InvalidCode), InvalidCode.Run, false),
        (nameof(DebuggableCode), DebuggableCode.Run, false),
        (nameof(DynamicMethods), DynamicMethods.Run, false),
        (nameof(Collectibles), Collectibles.Run, false),
        (nameof(TypeTests), TypeTests.Run, true),
        (nameof(Tokens), Tokens.Run, false),
        (nameof(Literals), Literals.Run, true),
        (nameof(Arrays), Arrays.Run, true),
        (nameof(Frames), Frames.Run, true),
    ];

    static void Main(string[] arguments)
    {
        bool hot = Array.IndexOf(arguments, "--hot") >= 0;
        bool all = arguments.Length == (hot ? 1 : 0);
        var chosen = Array.FindAll(Themes, theme => all || Array.IndexOf(arguments, theme.Name) >= 0);
        foreach (var theme in chosen)
        {
            Console.WriteLine($"{theme.Name}: {theme.Run()}");
        }
        for (int round = 0; hot && round < 200; round++)
        {
            foreach (var theme in chosen)
            {
                _ = theme.Repeats ? theme.Run() : null;
            }
            Thread.Sleep(5);
        }
    }
}
