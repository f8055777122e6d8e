// Each kind of method that has an async variant on .NET 11.
using System.Threading.Tasks;

public static class Plain
{
    public static async Task<int> Async(int n) { await Task.Yield(); return n; }
    public static Task<int> Forward(int n) => Async(n + 1);
    public static Task NoResult(int n) => Async(n + 2);
    public static ValueTask<int> Value(int n) => new(n + 3);
    public static ValueTask ValueNoResult() => default;
    public static Task<T> Generic<T>(T x) => Task.FromResult(x);
    public static async ValueTask<T> AsyncGeneric<T>(T x) { await Task.Yield(); return x; }
    public static int Synchronous(int n) => n;
}

public interface ISource
{
    Task<int> Read();
    Task<int> Default() => Read();
    Task<T> Convert<T>(T x);
}

public class Base
{
    public virtual Task Covariant() => Task.CompletedTask;
    public virtual Task<int> Virtual() => Plain.Async(1);
    public virtual Task<T> GenericVirtual<T>(T x) => Task.FromResult(x);
}

public class Derived : Base, ISource
{
    public override Task<int> Covariant() => Plain.Async(2);
    public override async Task<int> Virtual() { await Task.Yield(); return 2; }
    Task<int> ISource.Read() => Plain.Async(3);
    public async Task<T> Convert<T>(T x) { await Task.Yield(); return x; }
}

public struct Value : ISource
{
    public Task<int> Read() => Plain.Async(4);
    public Task<T> Convert<T>(T x) => Task.FromResult(x);
}

public class Box<T>(T item)
{
    public Task<T> Get() => Task.FromResult(item);
    public static Task<T> Wrap(T x) => Task.FromResult(x);
    public virtual async Task<T> Async() { await Task.Yield(); return item; }
}

public struct Cell<T> : ISource
{
    public async Task<int> Read() { await Task.Yield(); return 5; }
    public Task<int> Default() => Plain.Async(6);
    public async Task<U> Convert<U>(U x) { await Task.Yield(); return x; }
}
