using System.Collections;

static class TypeTests
{
    static int Bits(params bool[] answers)
    {
        int bits = 0;
        foreach (bool answer in answers)
        {
            bits = bits * 2 + (answer ? 1 : 0);
        }
        return bits;
    }

    [MethodImpl(NoInlining)]
    static int Intrinsics<T>() => Bits(
        typeof(T).IsValueType, typeof(T).IsEnum, typeof(T).IsPrimitive, typeof(T).IsByRefLike,
        typeof(T).IsGenericType && typeof(T).GetGenericTypeDefinition() == typeof(Nullable<>),
        typeof(T).IsEnum && typeof(T).GetEnumUnderlyingType() == typeof(int),
        Nullable.GetUnderlyingType(typeof(T)) is not null, typeof(IComparable).IsAssignableFrom(typeof(T)),
        typeof(T).IsAssignableTo(typeof(ValueType)), typeof(T) == typeof(string),
        Type.GetTypeCode(typeof(T)) == TypeCode.Int32, RuntimeHelpers.IsReferenceOrContainsReferences<T>(),
        default(T) is null, Unsafe.SizeOf<T>() == 4);

    [MethodImpl(NoInlining)]
    static int Casts(object value) => Bits(
        value is string, value is Exception, value is IEnumerable, value is IEnumerable<object>, value is int[],
        value is object[], value is int?, value is DayOfWeek, value.GetType() == typeof(int),
        value is Array array && ((ICollection)array).Count > 0);

    [MethodImpl(NoInlining)]
    static int Boxes<T>(T value, object boxed) =>
        (value is int number ? number : 0) + ((int?)(object?)value ?? 0) + (int)boxed + Unsafe.Unbox<int>(boxed);

    [MethodImpl(NoInlining)]
    static object? BoxNullable(int? value) => value;

    [MethodImpl(NoInlining)]
    static string TypedReferences<T>(T value)
    {
        TypedReference reference = __makeref(value);
        return $"{__reftype(reference).Name}={__refvalue(reference, T)}";
    }

    [MethodImpl(NoInlining)]
    static uint Reinterpret(float value) => Unsafe.BitCast<float, uint>(value);

    public static string Run() =>
        $"{Intrinsics<int>()} {Intrinsics<int?>()} {Intrinsics<DayOfWeek>()} {Intrinsics<string>()} " +
        $"{Intrinsics<(int, string)>()} {Casts("a")} {Casts(new string[1])} {Casts(1)} {Boxes(1, 2)} " +
        $"{Boxes<int?>(null, 2)} {BoxNullable(3)} {TypedReferences(4)} {TypedReferences("b")} {Reinterpret(1)}";
}
