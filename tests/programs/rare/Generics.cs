static class Generics
{
    interface IVisitor
    {
        string Visit<T>(T value);
    }

    class Visitor : IVisitor
    {
        public virtual string Visit<T>(T value) => typeof(T).Name;
    }

    sealed class ListVisitor : Visitor
    {
        public override string Visit<T>(T value) => base.Visit(new List<T> { value });
    }

    class Cache<T>
    {
        static readonly List<T> Items;
        static int uses;

        static Cache() => Items = [];

        [MethodImpl(NoInlining)]
        public static int Use() => Math.Min(++uses, 1) + Items.Count;

        [MethodImpl(NoInlining)]
        public bool Holds(object value) => value is T[] or IEnumerable<T> && Items.Count == 0;
    }

    struct Holder<T>(T value)
    {
        [MethodImpl(NoInlining)]
        public readonly T[] Repeat() => [value, value];
    }

    // Enough look-ups to outgrow the dictionary's first size.
    [MethodImpl(NoInlining)]
    static int LookUps<T, U>(T first, U second) where T : new() =>
        new object[]
        {
            new T(), new T[1], new U[1, 1], new List<T>(), new Queue<U>(), new Stack<T>(), new HashSet<U>(),
            (first, second), (second, first), typeof(Func<T, U>), new KeyValuePair<T, U>(first, second),
            new Lazy<T>(first), Array.Empty<U>(), Cache<U>.Use(),
        }.Length;

    [MethodImpl(NoInlining)]
    static string Virtuals(Visitor visitor, IVisitor other) =>
        visitor.Visit(1) + visitor.Visit("text") + other.Visit(2.0) + new ListVisitor().Visit(other);

    [MethodImpl(NoInlining)]
    static string? Constrained<T>(T value) where T : notnull => value.ToString();

    [MethodImpl(NoInlining)]
    static bool CatchesByTypeArgument<T>() where T : Exception, new()
    {
        try
        {
            throw new T();
        }
        catch (T)
        {
            return true;
        }
    }

    public static string Run() =>
        $"{Virtuals(new Visitor(), new ListVisitor())} {LookUps(new object(), "b")} {LookUps(1, "b")} " +
        $"{Cache<string>.Use()} {Cache<int>.Use()} {new Cache<Uri>().Holds(new Uri[0])} " +
        $"{new Holder<string>("a").Repeat().Length} {Constrained(DayOfWeek.Friday)} {Constrained((1, "a"))} " +
        $"{CatchesByTypeArgument<FormatException>()}";
}
