// Takes a few methods through tier-0, instrumented tier-0, on-stack replacement and tier-1 with a profile.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;

interface IShape
{
    int Area();
}

sealed class Square(int side) : IShape
{
    public int Area() => side * side;
}

sealed class Triangle(int side) : IShape
{
    public int Area() => side * side / 2;
}

enum Colour
{
    Red,
    Blue,
}

static class Hot
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int ClassHistogram(IShape shape) => shape.Area() + (shape is Triangle ? 1 : 0);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int DelegateHistogram(Func<int, int> function, int value) => function(value);

    // From .NET 9, the JIT profiles the length that this overload compares. It does so only at tier-0, so
    // the element type is one for which the library has no precompiled code.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int ValueHistogram(Colour[] colours, int length) =>
        colours.AsSpan(0, length).SequenceEqual(colours.AsSpan(1, length), comparer: null) ? 1 : 0;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int BlockCounts(int value)
    {
        int steps = 0;
        for (; value != 1; steps++)
        {
            value = value % 2 == 0 ? value / 2 : 3 * value + 1;
        }
        return steps;
    }

    // Called once, so only on-stack replacement can optimise it.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long LongLoop(IShape shape, int count)
    {
        long sum = 0;
        for (int i = 0; i < count; i++)
        {
            sum += i % 3 == 0 ? shape.Area() : i;
        }
        return sum;
    }
}

static class Program
{
    static readonly IShape Common = new Square(3);
    static readonly IShape Uncommon = new Triangle(4);
    static readonly Colour[] Colours = [Colour.Red, Colour.Red, Colour.Blue, Colour.Red, Colour.Red];

    static int Round()
    {
        int sum = 0;
        for (int i = 1; i <= 50; i++)
        {
            bool rarely = i % 10 == 0;
            sum += Hot.ClassHistogram(rarely ? Uncommon : Common) +
                   Hot.DelegateHistogram(rarely ? value => -value : value => value * 2, i) +
                   Hot.ValueHistogram(Colours, rarely ? 1 : 4) + Hot.BlockCounts(i);
        }
        return sum;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static string? RunningMethod() => new StackFrame().GetMethod()?.Name;

    // Only optimised code inlines. This is called less often than the hot methods, so it gets there after them.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool IsOptimised() => RunningMethod() == nameof(IsOptimised);

    static void Main()
    {
        Console.WriteLine($"loop {Hot.LongLoop(Common, 300_000)}");
        // The limit is for settings under which nothing is ever optimised.
        long limit = Environment.TickCount64 + 10_000;
        while (!IsOptimised() && Environment.TickCount64 < limit)
        {
            Round();
            Thread.Sleep(2);
        }
        Console.WriteLine($"round {Round()}");
    }
}
