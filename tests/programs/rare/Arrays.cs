static class Arrays
{
    record struct Entry(string Key, long Value, object? Extra);

    static readonly Exception[] Known = new Exception[1];

    [InlineArray(4)]
    struct Four<T>
    {
        T element;
    }

    [MethodImpl(NoInlining)]
    static long Initialisers(int index)
    {
        long[] wide = [1, 2, 3, 4, 5, 6, 7, 8];
        short[,] grid = { { 1, 2, 3 }, { 4, 5, 6 } };
        return wide[index] + grid[1, index];
    }

    [MethodImpl(NoInlining)]
    static int Dimensions<T>(T value)
    {
        var cube = new T[2, 3, 4];
        cube[1, 2, 3] = value;
        var counts = new int[2, 2];
        counts[1, 1]++;
        return cube.Rank + cube.GetLength(1) + cube.GetUpperBound(2) + counts[1, 1] + (cube[1, 2, 3] is null ? 0 : 1);
    }

    [MethodImpl(NoInlining)]
    static void CovariantStores(object[] items, string[] exact, Exception[] inexact)
    {
        items[0] = exact[0] = "text";
        inexact[0] = new FormatException();
        ref object first = ref items[0];
        first = "other";
        Known[0] = new FormatException();
    }

    [MethodImpl(NoInlining)]
    static long Structs(Entry[] entries, int index)
    {
        Four<Entry> four = default;
        four[index] = entries[0];
        entries[0] = four[index] with { Value = 5 };
        return MemoryMarshal.GetArrayDataReference(entries).Value;
    }

    public static string Run()
    {
        RuntimeHelpers.RunClassConstructor(typeof(Arrays).TypeHandle);
        CovariantStores(new object[1], new string[1], Known);
        return $"{Initialisers(2)} {Dimensions("a")} {Dimensions(1.5)} {Structs([new("a", 1, null)], 2)}";
    }
}
