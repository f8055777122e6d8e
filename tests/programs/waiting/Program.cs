// Waits for a line of input between two compiles. Then it writes a megabyte to each file that it is given.
using System;
using System.IO;

static class Program
{
    static void Before() => Console.WriteLine("waiting");

    static void After(string[] paths)
    {
        foreach (string path in paths)
        {
            File.WriteAllBytes(path, new byte[1 << 20]);
        }
        Console.WriteLine("done");
    }

    static void Main(string[] paths)
    {
        Before();
        Console.ReadLine();
        After(paths);
    }
}
