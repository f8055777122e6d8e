// A small program to record. Two JIT options each change one of its methods:
//   JitObjectStackAllocation=0   Distance allocates its Point on the heap (.NET 9 and later)
//   EnableHWIntrinsic=0          DifferingBits no longer uses the processor's bit count
using System.Numerics;
using System.Runtime.CompilerServices;

Console.WriteLine($"distance: {Hello.Distance(3, 4)}");
Console.WriteLine($"differing bits: {Hello.DifferingBits(0b1011, 0b0110)}");
Console.WriteLine($"sum: {Hello.Sum([1, 2, 3, 4])}");

record Point(double X, double Y);

// NoInlining gives each method a listing of its own.
static class Hello
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static double Distance(double x, double y)
    {
        var point = new Point(x, y);
        return Math.Sqrt(point.X * point.X + point.Y * point.Y);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int DifferingBits(uint left, uint right) => BitOperations.PopCount(left ^ right);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Sum(int[] values)
    {
        int sum = 0;
        foreach (int value in values)
        {
            sum += value;
        }
        return sum;
    }
}
