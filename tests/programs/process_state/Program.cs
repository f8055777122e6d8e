// One build, whose compiles depend on the process. With an argument, it uses things in another order first.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class First
{
    [ThreadStatic]
    public static string? Name;
}

static class Second
{
    [ThreadStatic]
    public static string? Name;
}

static class Late
{
    public static int Count;

    static Late() => Count = 3;
}

static class Run
{
    public static readonly int ArgumentCount = Environment.GetCommandLineArgs().Length;

    static Run()
    {
    }
}

static class Undecided
{
    [MethodImpl(NoInlining)]
    public static int Initialization() => Late.Count;

    [MethodImpl(NoInlining)]
    public static int Value() => Run.ArgumentCount;
}

static class Equal
{
    [DllImport("libc", EntryPoint = "labs")]
    public static extern long Absolute(long value);

    [DllImport("libc", EntryPoint = "abs"), SuppressGCTransition]
    public static extern int QuickAbsolute(int value);

    [MethodImpl(NoInlining)]
    public static int ThreadStatics() => (First.Name ?? "").Length + (Second.Name ?? "").Length;

    [MethodImpl(NoInlining)]
    public static long Native() => Absolute(-1) + QuickAbsolute(-2);

    // Its arguments leave no register for the instantiation, so a delegate to it needs a compiled stub.
    [MethodImpl(NoInlining)]
    public static object Wide<T>(long a, long b, long c, long d, long e, long f, long g) => new List<T>();

    public static void Emit()
    {
        var method = new DynamicMethod($"Generated_{Guid.NewGuid():N}", typeof(int), null);
        var il = method.GetILGenerator();
        il.Emit(OpCodes.Ldc_I4_7);
        il.Emit(OpCodes.Ret);
        method.CreateDelegate<Func<int>>()();
    }
}

static class Program
{
    [MethodImpl(NoInlining)]
    static void SetFirst() => First.Name = "first";

    [MethodImpl(NoInlining)]
    static void SetSecond() => Second.Name = "second";

    static void Main(string[] arguments)
    {
        if (arguments.Length > 0)
        {
            SetSecond();
            RuntimeHelpers.RunClassConstructor(typeof(Late).TypeHandle);
            Marshal.PrelinkAll(typeof(Equal));
        }
        SetFirst();
        SetSecond();
        RuntimeHelpers.RunClassConstructor(typeof(Run).TypeHandle);
        Func<long, long, long, long, long, long, long, object> wide = Equal.Wide<string>;
        wide(1, 2, 3, 4, 5, 6, 7);
        Equal.Emit();
        _ = Equal.ThreadStatics() + Equal.Native() + Undecided.Initialization() + Undecided.Value();
        foreach (string name in new[] { "Absolute", "QuickAbsolute" })
        {
            typeof(Equal).GetMethod(name, BindingFlags.Public | BindingFlags.Static)!.Invoke(null, [1]);
        }
    }
}
