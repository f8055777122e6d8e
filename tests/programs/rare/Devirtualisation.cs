static class Devirtualisation
{
    interface ISized
    {
        int Size();
    }

    readonly struct Box(int size) : ISized
    {
        public int Size() => size;
    }

    readonly struct SharedBox<T>(T content) : ISized
    {
        public int Size() => typeof(T).Name.Length + (content is null ? 0 : 1);
    }

    [MethodImpl(NoInlining)]
    static int BoxedStructs(int size) =>
        ((ISized)new Box(size)).Size() + ((ISized)new SharedBox<string>("a")).Size();

    [MethodImpl(NoInlining)]
    static int ArraysAsInterfaces()
    {
        int sum = 0;
        foreach (int value in (IEnumerable<int>)new[] { 1, 2, 3 })
        {
            sum += value;
        }
        foreach (string value in (IEnumerable<string>)new[] { "ab", "c" })
        {
            sum += value.Length;
        }
        return sum + ((IList<long>)new long[4]).Count;
    }

    [MethodImpl(NoInlining)]
    static int Comparers<T>(T left, T right) =>
        Math.Sign(Comparer<T>.Default.Compare(left, right)) +
        (EqualityComparer<T>.Default.Equals(left, right) ? 10 : 0);

    [MethodImpl(NoInlining)]
    static bool Flags(AttributeTargets targets) => targets.HasFlag(AttributeTargets.Class);

    public static string Run() =>
        $"{BoxedStructs(2)} {ArraysAsInterfaces()} {Comparers(1, 2)} {Comparers<int?>(3, 3)} {Comparers("a", "a")} " +
        $"{Comparers(DayOfWeek.Friday, DayOfWeek.Monday)} {Flags(AttributeTargets.All)}";
}
