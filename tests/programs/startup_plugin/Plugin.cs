// An assembly that only the host's own resolver can find.
using System.Runtime.CompilerServices;

public static class Plugin
{
    public static int First() => 10;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Later() => 20;
}
