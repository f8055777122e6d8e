// A start-up with every kind of method that a profile can name. The first argument picks a scenario.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Shop;

internal struct Point : IComparable<Point>
{
    public int X;

    public readonly int CompareTo(Point other) => X - other.X;
}

internal interface ITagger
{
    string Tag<T>(T value);
}

internal struct Tagger : ITagger
{
    public readonly string Tag<T>(T value) => typeof(T).Name;
}

internal struct Tagger<U> : ITagger
{
    public readonly string Tag<T>(T value) => typeof(U).Name + typeof(T).Name;
}

internal class Shape
{
    public virtual int Area() => 1;

    public virtual string Describe<T>(T value) => typeof(T).Name;
}

internal sealed class Square : Shape
{
    public override int Area() => 4;

    public override string Describe<T>(T value) => "square " + typeof(T).Name;
}

internal sealed class Box<T>
{
    public T? Value;

    public static Box<T> Make(T value) => new() { Value = value };

    public string Pair<U>(U other) => $"{Value}{other}";

    internal struct Lid
    {
        public readonly string Label() => typeof(T).Name;
    }
}

internal static class Lazy
{
    static Lazy() => Console.WriteLine("static constructor");

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static int Touch() => 7;
}

internal static class Program
{
    private static T Larger<T>(T a, T b) where T : IComparable<T> => a.CompareTo(b) > 0 ? a : b;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Shapes()
    {
        Shape shape = new Square();
        Console.WriteLine($"{shape.Area()} {shape.Describe(1)} {shape.Describe("s")} {Lazy.Touch()}");
        Console.WriteLine(Box<int>.Make(1).Pair("a") + Box<string>.Make("b").Pair(2L));
        Console.WriteLine(default(Box<Point>.Lid).Label() + default(Box<string>.Lid).Label());
        Console.WriteLine(Larger(new Point { X = 1 }, new Point { X = 2 }).X + Larger("a", "b"));
        Console.WriteLine(Box<KeyValuePair<string, Point>>.Make(default).Pair(ConsoleColor.Red));
        Console.WriteLine(Box<UriKind>.Make(UriKind.Absolute).Pair(UriKind.Relative));
        Console.WriteLine(default(Tagger).Tag(1) + default(Tagger<long>).Tag(2.0));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Queries()
    {
        var stack = new Stack<Point>(Enumerable.Range(0, 9).Select(x => new Point { X = x }));
        Console.WriteLine(stack.OrderBy(point => point.X % 3).ToDictionary(point => point.X).Count);
        Console.WriteLine(Box<ConsoleKey>.Make(ConsoleKey.A).Pair(stack.GetEnumerator()).Length);
    }

    [DllImport("libc", EntryPoint = "kill")]
    private static extern int Kill(int process, int signal);

    private static int Main(string[] arguments)
    {
        Pause.ForPlayer();
        string scenario = arguments.Length > 0 ? arguments[0] : "all";
        Console.WriteLine("main");
        long before = JitInfo.GetCompiledMethodCount(currentThread: true);
        if (scenario != "queries")
        {
            Shapes();
        }
        if (scenario != "shapes")
        {
            Queries();
        }
        long compiled = JitInfo.GetCompiledMethodCount(currentThread: true) - before;
        Console.Error.WriteLine("compiled by the application: " + compiled.ToString());
        if (scenario == "killed")
        {
            Kill(Environment.ProcessId, 9);
        }
        return scenario == "fail" ? 3 : 0;
    }
}
