// Awaits I/O, for which .NET 11 compiles async variants of the libraries' methods.
using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

internal static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Task<string> OnlyAwaited(string path) => File.ReadAllTextAsync(path);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Last(string text) => Console.WriteLine(text);

    private static async Task Main(string[] arguments)
    {
        Pause.ForPlayer();
        await File.WriteAllTextAsync(arguments[0], "written");
        Last(await OnlyAwaited(arguments[0]));
    }
}
