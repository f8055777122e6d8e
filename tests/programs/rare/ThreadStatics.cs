static class ThreadStatics
{
    [ThreadStatic] static int number;
    [ThreadStatic] static string? text;
    [ThreadStatic] static (long Count, object? Owner) pair;

    static class PerType<T>
    {
        [ThreadStatic] public static T? Value;
        [ThreadStatic] public static int Uses;
    }

    static class WithConstructor
    {
        [ThreadStatic] public static int Value;

        static WithConstructor() => Value = 9;
    }

    [MethodImpl(NoInlining)]
    static long Plain(int value)
    {
        number = value;
        text = "local";
        pair = (value, text);
        return number + text.Length + pair.Count + WithConstructor.Value;
    }

    [MethodImpl(NoInlining)]
    static T Generic<T>(T value)
    {
        PerType<T>.Uses++;
        PerType<T>.Value = value;
        return PerType<T>.Value;
    }

    [MethodImpl(NoInlining)]
    static bool HasThreadId() => Environment.CurrentManagedThreadId > 0;

    public static string Run() => $"{Plain(3)} {Generic("shared")} {Generic(4L)} {HasThreadId()}";
}
