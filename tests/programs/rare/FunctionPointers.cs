static unsafe class FunctionPointers
{
    static int Twice(int value) => value * 2;

    static string NameOf<T>() => typeof(T).Name;

    [UnmanagedCallersOnly]
    static int Negate(int value) => -value;

    [UnmanagedCallersOnly(CallConvs = [typeof(CallConvCdecl)])]
    static int FirstByte(byte* text) => *text;

    [MethodImpl(NoInlining)]
    static int Managed(delegate*<int, int> function) => function(21);

    [MethodImpl(NoInlining)]
    static int Unmanaged(delegate* unmanaged<int, int> function) => function(7);

    // A string argument needs a marshalling stub.
    [MethodImpl(NoInlining)]
    static int Marshalled(delegate* unmanaged[Cdecl]<string, int> function) => function("A");

    // So does a call where the transition cannot be inlined.
    [MethodImpl(NoInlining)]
    static int InsideHandler(delegate* unmanaged<int, int> function)
    {
        try
        {
            throw new InvalidOperationException();
        }
        catch (InvalidOperationException)
        {
            return function(8);
        }
    }

    [MethodImpl(NoInlining)]
    static string SharedGeneric<T>()
    {
        delegate*<string> function = &NameOf<T>;
        return function();
    }

    public static string Run()
    {
        delegate* unmanaged[Cdecl]<byte*, int> firstByte = &FirstByte;
        return $"{Managed(&Twice)} {Unmanaged(&Negate)} {InsideHandler(&Negate)} {SharedGeneric<Uri>()} " +
               $"{Marshalled((delegate* unmanaged[Cdecl]<string, int>)firstByte)}";
    }
}
