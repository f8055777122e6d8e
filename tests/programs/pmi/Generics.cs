using System;
using System.Collections.Generic;
using System.Numerics;

public interface IOperator<T>
{
    static abstract T Apply(T left, T right);
}

public struct Adder<T> : IOperator<T>
    where T : IAdditionOperators<T, T, T>
{
    public static T Apply(T left, T right) => left + right;
}

public interface IUnheardOf
{
}

public static class Generics
{
    public static (A, B, C, D) Four<A, B, C, D>(A a, B b, C c, D d) => (a, b, c, d);

    public static T Square<T>(T value) where T : INumber<T> => value * value;

    public static double Area<T>(T shape) where T : struct, IShape => shape.Area();

    public static T Twice<T, TOperator>(T value) where TOperator : IOperator<T> => TOperator.Apply(value, value);

    public static bool Advance<TCursor, T>(TCursor cursor) where TCursor : struct, IEnumerator<T> => cursor.MoveNext();

    public static string Spell<T>(T value) where T : struct, Enum => value.ToString();

    public static T Fresh<T>() where T : Exception, new() => new();

    public static TBase Widen<T, TBase>(T value) where T : TBase => value;

    public static int Impossible<T>() where T : struct, IUnheardOf => 0;
}

public class Table<TKey, TValue>
    where TKey : IEquatable<TKey>
{
    public virtual bool Has<TComparer>(TKey key, TComparer comparer) where TComparer : IEqualityComparer<TKey> =>
        comparer.Equals(key, default);

    public struct Row : IShape
    {
        public TValue Value;

        public double Area() => 0;

        T IShape.Scale<T>(T factor) => factor;

        public override string? ToString() => Value?.ToString();
    }
}
