// Shared generic code. Built with EDITED, each method of Edited uses the other type parameter in one place, and
// a new method takes the first slots of Kept's dictionary, so that Kept's own come late enough for a size check.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

interface IMake
{
    static abstract object Make();
}

class Left : IMake
{
    public static object Make() => 1;
}

class Right : IMake
{
    public static object Make() => 2;
}

static class Holder<T>
{
    public static object? Value;
}

static class Callees
{
    [MethodImpl(NoInlining)]
    public static object Take<T, U>() => 0;
}

static class Edited
{
#if EDITED
    public static object Allocation<T, U>() => new List<U>();
    public static object Array<T, U>() => new U[1];
    public static object Nested<T, U>() => typeof(Tuple<T[,], int, List<U>>);
    public static object Call<T, U>() => Callees.Take<U, T>();
    public static object Concrete<T, U>() => Callees.Take<T, Right>();
    public static object? Static<T, U>() => Holder<U>.Value;
    public static int Interface<T, U>(object value) => Unsafe.As<ICollection<U>>(value).Count;
    public static object Constrained<T, U>() where T : IMake where U : IMake => U.Make();
#else
    public static object Allocation<T, U>() => new List<T>();
    public static object Array<T, U>() => new T[1];
    public static object Nested<T, U>() => typeof(Tuple<T[,], int, List<T>>);
    public static object Call<T, U>() => Callees.Take<T, U>();
    public static object Concrete<T, U>() => Callees.Take<T, Left>();
    public static object? Static<T, U>() => Holder<T>.Value;
    public static int Interface<T, U>(object value) => Unsafe.As<ICollection<T>>(value).Count;
    public static object Constrained<T, U>() where T : IMake where U : IMake => T.Make();
#endif
}

static class Kept<T, U>
{
#if EDITED
    public static Type[] Added() =>
    [
        typeof(Queue<T>), typeof(Queue<U>), typeof(Stack<T>), typeof(Stack<U>), typeof(T[]), typeof(U[]),
        typeof(Func<T>), typeof(Func<U>), typeof(Func<T, U>), typeof(Func<U, T>), typeof(Action<T>),
        typeof(Action<U>), typeof(Action<T, U>), typeof(Action<U, T>), typeof(Lazy<T>), typeof(Lazy<U>),
    ];
#endif
    public static object Allocation() => new List<T>();
    public static object Both() => new object[] { new List<U>(), new List<T>(), new HashSet<U>() };
    public static object Call() => Callees.Take<U, T>();
    public static int Interface(ICollection<T> items) => items.Count;
}

static class Program
{
    static void Main()
    {
        Holder<Left>.Value = null;
        RuntimeTypeHandle[] arguments = [typeof(Left).TypeHandle, typeof(Right).TypeHandle];
        foreach (var type in new[] { typeof(Edited), typeof(Kept<Left, Right>) })
        {
            foreach (var method in type.GetMethods(BindingFlags.Public | BindingFlags.Static))
            {
                RuntimeHelpers.PrepareMethod(method.MethodHandle, arguments);
            }
        }
    }
}
