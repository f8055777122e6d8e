using System.Runtime.Intrinsics;

static class StaticFolding
{
    record struct Point(int X, long Y);

    record struct Named(string Name);

    class Animal
    {
        public virtual int Legs => 0;
    }

    class Dog : Animal
    {
        public override int Legs => 4;
    }

    static class Ready
    {
        public static readonly int Number = int.Parse("42");
        public static readonly double Ratio = Number / 8.0;
        public static readonly Point Corner = new(3, 4);
        public static readonly Named Wrapped = new("wrapped");
        public static readonly Guid Id = new(7, 0, 0, new byte[8]);
        public static readonly Vector128<int> Lanes = Vector128.Create(1, 2, 3, 4);
        public static readonly string Literal = "frozen";
        public static readonly string Built = new('x', 5);
        public static readonly int[] Table = [1, 2, 3];
        public static readonly object Gate = new();
        public static readonly object Boxed = 17;
        public static readonly Type Kind = typeof(Dog);
        public static readonly Animal Pet = new Dog();
        public static readonly Animal? Nobody = null;
        public static Point Mutable = new(5, 6);
    }

    static class Late
    {
        public static readonly int Number;
        public static readonly string Text;

        static Late() => (Number, Text) = (11, "late");
    }

    [MethodImpl(NoInlining)]
    static double Values() =>
        Ready.Number + Ready.Ratio * 4 + Ready.Corner.Y + Ready.Lanes[2] + Ready.Mutable.X +
        (Ready.Id == Guid.Empty ? 0 : 1);

    [MethodImpl(NoInlining)]
    static int Lengths() =>
        Ready.Literal.Length + Ready.Literal[1] + Ready.Built.Length + Ready.Built[0] + Ready.Table.Length +
        Ready.Table[2] + Ready.Wrapped.Name.Length + (Ready.Literal.AsSpan()[2] == 'o' ? 1 : 0);

    [MethodImpl(NoInlining)]
    static int Objects() =>
        Ready.Pet.Legs + (int)Ready.Boxed + (Ready.Nobody is null ? 1 : 0) + (Ready.Kind == typeof(Dog) ? 1 : 0) +
        (Ready.Gate.GetType() == typeof(object) ? 1 : 0) + (Ready.Kind.TypeHandle.Value != 0 ? 1 : 0);

    // The same question gets another answer once the constructor has run.
    [MethodImpl(NoInlining)]
    static int BeforeConstructor() => Late.Number + Late.Text.Length;

    [MethodImpl(NoInlining)]
    static int AfterConstructor() => Late.Number + Late.Text.Length;

    public static string Run()
    {
        RuntimeHelpers.RunClassConstructor(typeof(Ready).TypeHandle);
        return $"{Values()} {Lengths()} {Objects()} {BeforeConstructor()} {AfterConstructor()}";
    }
}
