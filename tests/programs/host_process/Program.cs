// Does to its process what services do, and prints what it observes. Each argument list names one scenario.
using System;
using System.Collections;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static unsafe class Program
{
    [DllImport("libc")]
    static extern int close(int descriptor);

    [DllImport("libc")]
    static extern int setuid(uint user);

    [DllImport("libc")]
    static extern int system(string command);

    [DllImport("libc")]
    static extern int posix_spawnp(out int child, string file, nint actions, nint attributes, string?[] argv,
                                   string?[] environment);

    [DllImport("libc")]
    static extern int waitpid(int child, nint status, int options);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string GetLastLine() => "done";

    static FileInfo[] ListOpenFiles() =>
        Directory.GetFiles("/proc/self/fd").Select(path => new FileInfo(path))
            .Where(link => link.LinkTarget is ['/', ..] target && !target.EndsWith(".dll") && !target.StartsWith("/proc"))
            .ToArray();

    // As a daemon does, but for the descriptors that the runtime needs.
    static void ReuseDescriptors(string directory)
    {
        foreach (FileInfo link in ListOpenFiles())
        {
            if (int.Parse(link.Name) > 2 && !link.LinkTarget!.StartsWith("/memfd") && !link.LinkTarget.StartsWith("/dev"))
            {
                close(int.Parse(link.Name));
            }
        }
        StreamWriter[] files = Enumerable.Range(0, 4).Select(index => new StreamWriter($"{directory}/{index}.txt")).ToArray();
        string line = GetLastLine();
        foreach (StreamWriter file in files)
        {
            file.Write(line);
            file.Dispose();
        }
    }

    static void PrintEnvironment()
    {
        foreach (string line in Environment.GetEnvironmentVariables().Cast<DictionaryEntry>()
                     .Select(entry => $"{entry.Key}={entry.Value}").Order())
        {
            Console.WriteLine(line);
        }
    }

    static void StartWithEmptyEnvironment(string[] argv)
    {
        var start = new ProcessStartInfo(argv[0], argv[1..]);
        start.Environment.Clear();
        Process.Start(start)!.WaitForExit();
    }

    // The JIT rejects the first opcode, so only the recorder spends time on the rest.
    static void CompileHugeMethod(int megabytes)
    {
        byte[] code = new byte[megabytes << 20];
        code[0] = 0xa6;
        var method = new DynamicMethod("Huge", typeof(void), []);
        DynamicILInfo body = method.GetDynamicILInfo();
        body.SetCode(code, 1);
        body.SetLocalSignature([0x07, 0x00]);
        try
        {
            method.CreateDelegate<Action>()();
        }
        catch (InvalidProgramException)
        {
            Console.WriteLine("invalid");
        }
    }

    static void Main(string[] arguments)
    {
        switch (arguments)
        {
            case ["list-descriptors"]:
                Console.WriteLine(string.Join('\n', ListOpenFiles().Select(link => link.LinkTarget).Order()));
                break;
            case ["reuse-descriptors", var directory]:
                ReuseDescriptors(directory);
                break;
            case ["print-environment"]:
                PrintEnvironment();
                break;
            case ["start", .. var argv]:
                StartWithEmptyEnvironment(argv);
                break;
            case ["spawn", .. var argv]:
                posix_spawnp(out int child, argv[0], 0, 0, [.. argv, null], [null]);
                waitpid(child, 0, 0);
                break;
            case ["system", var command]:
                system(command);
                break;
            case ["setuid"]:
                Console.WriteLine(setuid(65534));
                // Enough compiles to make the spool grow.
                Console.WriteLine(System.Text.Json.JsonSerializer.Serialize(arguments));
                break;
            case ["compile-huge", var megabytes]:
                CompileHugeMethod(int.Parse(megabytes));
                break;
            case ["measure-stack", var depth]:
                StackMeter.PrintUsage(int.Parse(depth));
                return;
        }
        Console.WriteLine(GetLastLine());
    }
}

struct Wrapper<T>;

static unsafe class StackMeter
{
    const int PaintedSize = 1 << 20;
    const int RedZoneSize = 256;
    const byte Paint = 0xa5;

    public static int GetOne<T>() => 1;

    // Returns the bytes of stack that the first call of `function`, which compiles it, takes.
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    static long MeasureFirstCall(Func<int> function)
    {
        byte marker;
        byte* bottom = &marker - PaintedSize;
        for (byte* next = &marker - RedZoneSize; next >= bottom; next--)
        {
            *next = Paint;
        }
        function();
        while (*bottom == Paint)
        {
            bottom++;
        }
        return &marker - bottom;
    }

    // `depth` is that of the nested type argument of the compiled method.
    public static void PrintUsage(int depth)
    {
        Type type = typeof(int);
        for (int i = 0; i < depth; i++)
        {
            type = typeof(Wrapper<>).MakeGenericType(type);
        }
        var function = typeof(StackMeter).GetMethod(nameof(GetOne))!.MakeGenericMethod(type).CreateDelegate<Func<int>>();
        var thread = new Thread(() => Console.WriteLine(MeasureFirstCall(function)), 2 * PaintedSize);
        thread.Start();
        thread.Join();
    }
}
