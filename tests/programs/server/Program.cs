// Waits for a line, then compiles more code to answer it.
using System;
using System.Linq;
using System.Runtime.InteropServices;

static class Program
{
    static void Main()
    {
        using var stop = PosixSignalRegistration.Create(PosixSignal.SIGTERM, _ => Console.WriteLine("told to stop"));
        Console.WriteLine("waiting");
        Serve(Console.ReadLine() ?? "");
    }

    static void Serve(string line) => Console.WriteLine($"served {string.Concat(line.Select(c => char.ToUpperInvariant(c)))}");
}
