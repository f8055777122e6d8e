// Callers that share inline candidates. They are compiled in the order in which Main calls them.
using System;
using System.Runtime.CompilerServices;

internal static class Callees
{
    // Between 128 and 512 bytes of IL: too large by default, but not under JitExtDefaultPolicyMaxIL=200.
    public static int Large(int x)
    {
        x = (x * 1001) ^ (x + 2001);
        x = (x * 1002) ^ (x + 2002);
        x = (x * 1003) ^ (x + 2003);
        x = (x * 1004) ^ (x + 2004);
        x = (x * 1005) ^ (x + 2005);
        x = (x * 1006) ^ (x + 2006);
        x = (x * 1007) ^ (x + 2007);
        x = (x * 1008) ^ (x + 2008);
        x = (x * 1009) ^ (x + 2009);
        return x;
    }

    // The JIT never inlines a synchronized method.
    [MethodImpl(MethodImplOptions.Synchronized)]
    public static int Synchronized(int x) => x + 1;

    // Under JitExtDefaultPolicyMaxBB=4 it has too many blocks, unless `mode` is a constant.
    public static int Branchy(int mode, int x)
    {
        if (mode == 1)
        {
            return x + 1;
        }
        if (mode == 2)
        {
            return x * 3;
        }
        return x;
    }
}

internal static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int SetsLarge(int x) => Callees.Large(x) + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int ReadsLarge(int x) => Callees.Large(x) + 2;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int ReadsLargeAndSetsSynchronized(int x) => Callees.Large(x) + Callees.Synchronized(x);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int ReadsSynchronized(int x) => Callees.Synchronized(x) + 3;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int PassesVariable(int x) => Callees.Branchy(x, 5) + 4;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int PassesConstant(int x) => Callees.Branchy(2, x) + 5;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Unrelated(int x) => x + 6;

    private static void Main(string[] args)
    {
        int x = args.Length;
        x += SetsLarge(x);
        x += ReadsLarge(x);
        x += ReadsLargeAndSetsSynchronized(x);
        x += ReadsSynchronized(x);
        x += PassesVariable(x);
        x += PassesConstant(x);
        x += Unrelated(x);
        GC.KeepAlive(x);
    }
}
