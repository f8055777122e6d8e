// Main calls a method whose signature needs an assembly that only Main's own handler can find.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static string? Use(Optional? given) => (given ?? new Optional()).ToString();

    static void Main(string[] arguments)
    {
        AppDomain.CurrentDomain.AssemblyResolve += (_, _) =>
        {
            Console.WriteLine("asked");
            return Assembly.LoadFrom(arguments[0]);
        };
        Console.WriteLine(Use(null));
    }
}
