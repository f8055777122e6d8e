// Awaits of every kind. Compiled with the runtime-async feature, the JIT of .NET 11 makes the state machines.
using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

struct Awaiter : INotifyCompletion
{
    public bool IsCompleted => false;
    public Awaiter GetAwaiter() => this;
    public void OnCompleted(Action continuation) => Task.Run(continuation);
    public int GetResult() => 3;
}

class Source
{
    public virtual Task<int> Next() => Task.FromResult(1);
}

sealed class SlowSource : Source
{
    public override async Task<int> Next() => await new Awaiter();
}

static class Program
{
    static async Task<T> Echo<T>(T value)
    {
        await Task.Yield();
        return value;
    }

    static async ValueTask<int> Shared<T>(List<T> values) where T : class =>
        (await Echo(values).ConfigureAwait(false)).Count + (await Echo((values[0], 2L))).Item1.ToString()!.Length;

    static async Task<int> Guarded(Source source)
    {
        try
        {
            await Task.FromException(new IOException());
            return 0;
        }
        catch (IOException)
        {
            return await source.Next();
        }
        finally
        {
            await Task.Delay(1);
        }
    }

    // Called once, so that on-stack replacement happens between two suspensions.
    static async Task<long> LongLoop(Source source)
    {
        long sum = 0;
        for (int i = 0; i < 200_000; i++)
        {
            sum += i % 50_000 == 0 ? await source.Next() : i;
        }
        return sum;
    }

    static async Task Main()
    {
        using var reader = new StreamReader(new MemoryStream("line\n"u8.ToArray()));
        Console.WriteLine($"{await Shared(new List<string> { "ab" })} {await Guarded(new Source())} " +
                          $"{await LongLoop(new SlowSource())} {await reader.ReadLineAsync()}");
    }
}
