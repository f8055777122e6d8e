// The catch handler returns the address of a later label. The JIT reserves padding to align the loop before that
// label, uses none, and so patches the address after it has reported the relocation.
using System;
using System.Runtime.CompilerServices;

internal static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Notify()
    {
    }

    private static int Checksum(int[] values, int length)
    {
        int sum = 0;
        try
        {
            Notify();
        }
        finally
        {
            sum++;
            for (int index = 0; index < length; index++)
            {
                sum++;
                try
                {
                    sum ^= values[index];
                }
                catch (Exception)
                {
                    sum--;
                }
            }
        }
        return sum;
    }

    private static void Main() => GC.KeepAlive(Checksum(new int[2], 2));
}
