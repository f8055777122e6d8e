static class Delegates
{
    class Counter
    {
        public int Plain(int value) => value + 1;

        public virtual int Virtual(int value) => value + 2;

        public virtual int Generic<T>(int value) => value + typeof(T).Name.Length;
    }

    readonly struct Offset(int amount)
    {
        public int Add(int value) => value + amount;
    }

    static int Static(int value) => value * 2;

    static int Extension(this string text, int value) => text.Length + value;

    [MethodImpl(NoInlining)]
    static Func<int, int>[] EveryKind<T>(Counter counter, int captured) =>
    [
        Static, counter.Plain, counter.Virtual, counter.Generic<T>, new Offset(3).Add, "four".Extension,
        value => value + captured, (Func<int, int>)Static + counter.Plain,
    ];

    [MethodImpl(NoInlining)]
    static int NeverEscapes(int captured)
    {
        Func<int, int> add = value => value + captured;
        return add(1);
    }

    public static string Run() =>
        $"{string.Join(',', Array.ConvertAll(EveryKind<Uri>(new Counter(), 5), call => call(10)))} {NeverEscapes(2)}";
}
