using System.Numerics;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.Arm;
using System.Runtime.Intrinsics.X86;

static class Vectors
{
    [MethodImpl(NoInlining)]
    static int VariableWidth(int[] values)
    {
        Vector<int> sum = Vector<int>.Zero;
        for (int i = 0; i < values.Length; i += Vector<int>.Count)
        {
            sum += new Vector<int>(values, i) + Vector<int>.One;
        }
        return Vector.Sum(sum);
    }

    [MethodImpl(NoInlining)]
    static int FixedWidths(int value) =>
        Vector64.Sum(Vector64.Create(value)) +
        Vector128.Shuffle(Vector128.Create(value, 2, 3, 4), Vector128.Create(3, 2, 1, 0)).ToScalar() +
        Vector256.Sum(Vector256.Create(value) * Vector256.Create(1, 2, 3, 4, 5, 6, 7, 8)) +
        Vector512.Sum(Vector512.Create(value));

    [MethodImpl(NoInlining)]
    static Vector128<int> Hardware(Vector128<int> left, Vector128<int> right, byte shift) =>
        Sse41.IsSupported ? Sse2.ShiftLeftLogical(Sse41.Max(left, right), shift)
        : AdvSimd.IsSupported ? AdvSimd.Max(left, right) << shift
        : Vector128.Max(left, right) << shift;

    // An immediate operand that is no constant becomes a jump table.
    [MethodImpl(NoInlining)]
    static int VariableImmediate(Vector128<int> values, byte control) =>
#pragma warning disable CA1857
        Sse2.IsSupported ? Sse2.Shuffle(values, control).ToScalar() : values[control & 3];
#pragma warning restore CA1857

    [MethodImpl(NoInlining)]
    static float Geometry(Vector3 point) =>
        Vector3.Dot(Vector3.Transform(point, Matrix4x4.CreateScale(2)), Vector3.One) + new Vector2(3, 4).Length();

    [MethodImpl(NoInlining)]
    static double Scalars(uint bits, double x) =>
        BitOperations.PopCount(bits) + BitOperations.LeadingZeroCount(bits) + BitOperations.Crc32C(0, bits) % 7 +
        Math.FusedMultiplyAdd(x, x, 1) + Math.Floor(Math.Sqrt(x)) + Math.Round(Math.Pow(x, 3));

    public static string Run() =>
        $"{VariableWidth(new int[64])} {FixedWidths(3)} {Hardware(Vector128.Create(1), Vector128.Create(2), 3)[0]} " +
        $"{VariableImmediate(Vector128.Create(5, 6, 7, 8), 2)} {Geometry(new(1, 2, 3))} {Scalars(0xF0, 4)}";
}
