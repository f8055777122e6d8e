using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading.Tasks;

public interface IShape
{
    double Area();

    string Describe() => $"area {Area()}";

    T Scale<T>(T factor);
}

public struct Circle : IShape
{
    public double Radius;

    public readonly double Area() => 3.14 * Radius * Radius;

    public readonly T Scale<T>(T factor) => factor;

    public override readonly string ToString() => "circle";
}

public abstract class Animal
{
    public abstract int Legs { get; }

    public virtual string Sound() => "";

    ~Animal() => Sound();
}

public static class Kinds
{
    [DllImport("libc")]
    private static extern int getpid();

    [UnmanagedCallersOnly]
    public static int FromNative() => getpid();

    public static async Task<int> Later() => await Task.FromResult(1);

    public static IEnumerable<int> Evens(int[] numbers)
    {
        foreach (int number in numbers.Where(n => n % 2 == 0))
        {
            yield return number;
        }
    }

    public static int Weigh(Parcel parcel) => parcel.Weight;
}
