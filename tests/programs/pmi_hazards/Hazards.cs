// Static constructors that end or stop their process.
using System;
using System.Threading;

public static class Exits
{
    static Exits() => Environment.Exit(0);
}

public static class FailsFast
{
    static FailsFast() => Environment.FailFast("on purpose");
}

public static class Throws
{
    static Throws() => throw new InvalidOperationException("on purpose");
}

public static class LeavesThread
{
    static LeavesThread() => new Thread(Wait).Start();

    private static void Wait() => Thread.Sleep(Timeout.Infinite);
}

public static class Sleeps
{
    static Sleeps() => Thread.Sleep(Timeout.Infinite);
}
