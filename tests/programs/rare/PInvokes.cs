static unsafe class PInvokes
{
    record struct Quotient(long Whole, long Remainder);

    delegate int Comparison(int* left, int* right);

    [DllImport("libc")]
    static extern int abs(int value);

    [DllImport("libc", EntryPoint = "labs"), SuppressGCTransition]
    static extern nint AbsWithoutTransition(nint value);

    [DllImport("libc")]
    static extern Quotient lldiv(long dividend, long divisor);

    [DllImport("libc", SetLastError = true)]
    static extern nint strlen([MarshalAs(UnmanagedType.LPUTF8Str)] string text);

    [DllImport("libc")]
    static extern void qsort([In, Out] int[] items, nint count, nint size, Comparison compare);

    [MethodImpl(NoInlining)]
    static long Blittable(int value) => abs(value) + AbsWithoutTransition(value) + lldiv(47, 5).Remainder;

    [MethodImpl(NoInlining)]
    static int InsideTry(int value)
    {
        try
        {
            return abs(value);
        }
        catch (DllNotFoundException)
        {
            return -1;
        }
    }

    [MethodImpl(NoInlining)]
    static string Marshalled()
    {
        int[] items = [3, 1, (int)strlen("héllo")];
        qsort(items, items.Length, sizeof(int), (left, right) => *left - *right);
        return string.Join(',', items);
    }

    public static string Run() => $"{Blittable(-4)} {InsideTry(-5)} {Marshalled()}";
}
