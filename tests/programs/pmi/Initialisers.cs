// Each initialiser leaves a file in the working folder.
using System.IO;
using System.Runtime.CompilerServices;

public static class Module
{
#pragma warning disable CA2255
    [ModuleInitializer]
    internal static void Initialise() => File.WriteAllText("module", "");
}

public class Precise
{
    private static readonly int s_limit;

    static Precise()
    {
        File.WriteAllText("precise", "");
        s_limit = 12345;
    }

    public static int Limit() => s_limit;

    public virtual int VirtualLimit() => s_limit;
}

public class Relaxed<T>
{
    private static readonly int s_size = Measure();

    private static int Measure()
    {
        File.WriteAllText("relaxed", "");
        return 1;
    }

    public virtual int Size() => s_size;
}
