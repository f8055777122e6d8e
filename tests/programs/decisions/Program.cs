// Calls whose fate in the optimising JIT is certain.
using System.Reflection;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

interface IShape
{
    int Area();
}

sealed class Square : IShape
{
    public int Area() => 9;
}

class Animal
{
    public virtual int Legs() => 4;
}

static class Decide
{
    [MethodImpl(NoInlining)]
    static int Never(int value) => value + 1;

    [MethodImpl(NoInlining)]
    static int Read(ref int value) => value;

    static int Leaf(int value) => value * 3;

    [MethodImpl(AggressiveInlining)]
    static int Inner(int value) => Leaf(value) + Never(value);

    [MethodImpl(AggressiveInlining)]
    static int Outer(int value) => Inner(value) - Leaf(value);

    // Leaf is inlined at three depths.
    [MethodImpl(NoInlining)]
    public static int Tree(int value) => Outer(value) + Leaf(value) + Never(value);

    public static int Jump(int value) => Never(value);

    public static int Loop(int value, int sum) => value == 0 ? sum : Loop(value - 1, sum + value);

    public static int Pinned(int value) => Read(ref value);

    [MethodImpl(NoInlining)]
    public static int Exact() => ((IShape)new Square()).Area();

    [MethodImpl(NoInlining)]
    public static int Open(Animal animal) => animal.Legs() + 1;

    [MethodImpl(NoInlining)]
    public static int Forbidden(int value) => Never(value);

    static void Main()
    {
        foreach (var method in typeof(Decide).GetMethods(BindingFlags.Public | BindingFlags.Static))
        {
            RuntimeHelpers.PrepareMethod(method.MethodHandle);
        }
    }
}
