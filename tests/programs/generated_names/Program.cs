// A test replaces the INSERT lines with members, and builds in another directory. That renames all that the
// compiler generates. It also replaces 1111, which only Grown's lambda has.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

file sealed class Local
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public int Get() => 5;
}

static class Program
{
    // INSERT

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Call(Func<int, int> function) => function(7);

    static int Negate(int value) => -value;

    static int Grown(int factor) => Call(value => (value * factor) + 1111);

    // The two overloads' lambdas differ only in their ordinals.
    static int Overload(int factor) => Call(value => value * factor) + Call(value => value + 1);

    // INSERT

    static int Overload(long factor) => Call(value => value - (int)factor) + Call(value => value + 2);

    static int Generic<T>(T item) => Call(value => typeof(T).Name.Length + value) + Call(Negate);

    static IEnumerable<int> Iterate(int count)
    {
        yield return Twice(count);

        [MethodImpl(MethodImplOptions.NoInlining)]
        static int Twice(int value) => 2 * value;
    }

    static async Task<int> Await(int count)
    {
        await Task.CompletedTask;
        return new { Count = count }.GetHashCode();
    }

    static void Main() =>
        _ = Grown(3) + Overload(1) + Overload(2L) + Generic("") + Iterate(2).Sum() + Await(1).Result + new Local().Get();
}
