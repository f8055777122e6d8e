static class Literals
{
    static ReadOnlySpan<int> Primes => [2, 3, 5, 7, 11];

    [MethodImpl(NoInlining)]
    static int Unrolled(string text) =>
        (text == "content-type" ? 1 : 0) + (text.StartsWith("CONTENT", StringComparison.OrdinalIgnoreCase) ? 2 : 0) +
        (text.EndsWith("type", StringComparison.Ordinal) ? 4 : 0) + (text.AsSpan().SequenceEqual("naïve") ? 8 : 0) +
        (text == "" ? 16 : 0) + (ReferenceEquals(text, string.Empty) ? 32 : 0);

    [MethodImpl(NoInlining)]
    static int Indexed(int index) =>
        "literal"[2] + "literal".Length + "with\0nul and \ud800"[index] + "bytes"u8[1] + Primes[3] + Primes[index];

    [MethodImpl(NoInlining)]
    static int AsUtf8()
    {
        Span<byte> bytes = stackalloc byte[32];
        System.Text.Unicode.Utf8.TryWrite(bytes, $"constant text {1}", out int written);
        return written;
    }

    // A literal that only a throw uses is loaded lazily.
    [MethodImpl(NoInlining)]
    static int JumpTable(int value) => value switch
    {
        0 => Indexed(0),
        1 => 17,
        2 => value * 31,
        3 => Unrolled(""),
        4 => -value,
        5 => 99,
        _ => throw new ArgumentOutOfRangeException(nameof(value), "no such case"),
    };

    [MethodImpl(NoInlining)]
    static long FloatingPoint(double wide, float narrow, ulong whole) =>
        (long)(Math.Abs(-wide * 3.25) + narrow / 0.125f + whole % 7.5 + (double.IsNaN(wide + double.NaN) ? 1 : 0));

    public static string Run() =>
        $"{Unrolled("content-type")} {Indexed(1)} {AsUtf8()} {JumpTable(3)} {FloatingPoint(2, 3, 40)}";
}
