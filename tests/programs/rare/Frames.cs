// What changes a method's prologue and the layout of its stack frame.
static unsafe class Frames
{
    class Point(int x, string? label)
    {
        public int Weight => x + (label?.Length ?? 0);
    }

    struct Buffer
    {
        public fixed byte Bytes[5000];
    }

    record struct Mixed(float Real, int Whole, double Wide);

    class Locked<T>
    {
        [MethodImpl(Synchronized)]
        public static int Static() => 1;

        [MethodImpl(Synchronized)]
        public int Instance() => 2;
    }

    [MethodImpl(NoInlining)]
    static int GuardedByCookie(int size)
    {
        Span<int> numbers = stackalloc int[size];
        numbers.Fill(3);
        Buffer buffer = default;
        buffer.Bytes[size] = 4;
        return numbers[size - 1] + buffer.Bytes[size];
    }

    [MethodImpl(NoInlining)]
    static int ObjectsOnTheStack(int value)
    {
        int[] pair = [value, value + 1];
        object boxed = value;
        return new Point(value, "abc").Weight + pair[1] + (int)boxed;
    }

    [MethodImpl(NoInlining)]
    static int Pinned(string text)
    {
        fixed (char* first = text)
        {
            return *first;
        }
    }

    [MethodImpl(NoInlining)]
    static Mixed InRegisters(Mixed value) => value with { Whole = value.Whole + 1 };

    public static string Run() =>
        $"{GuardedByCookie(9)} {ObjectsOnTheStack(2)} {Pinned("A")} {InRegisters(new(1, 2, 3)).Whole} " +
        $"{Locked<string>.Static() + Locked<int>.Static() + new Locked<string>().Instance()}";
}
