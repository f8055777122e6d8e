// Methods for which crossgen2 does something that the runtime does not.
using System;
using System.Numerics;
using System.Runtime.CompilerServices;

public interface IMade<TSelf> where TSelf : IMade<TSelf>
{
    static abstract TSelf Make();
}

public struct Holder<T> : IMade<Holder<T>>
{
    public T[] Items;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Holder<T> Make() => new() { Items = new T[1] };
}

public static class Library
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static T Make<T>() where T : IMade<T> => T.Make();

    // A static virtual method of shared generic code: crossgen2 rewrites the JIT's token.
    public static int MakeTwo<TFirst, TSecond>() =>
        Make<Holder<TFirst>>().Items.Length + Make<Holder<TSecond>>().Items.Length;

    // The size of Vector<T> is not known yet, so this is left to run time.
    public static long Widen(int[] numbers)
    {
        Vector.Widen(new Vector<int>(numbers), out Vector<long> low, out Vector<long> high);
        return Vector.Sum(low + high);
    }

    public static double Scale(double value) => value * 1.2345678901 + 9.87654321;

    public static string Name(int digit) => digit switch
    {
        0 => "zero",
        1 => "one",
        2 => "two",
        3 => "three",
        4 => "four",
        5 => "five",
        _ => throw new ArgumentOutOfRangeException(nameof(digit), digit, $"not a digit: {digit}"),
    };
}
