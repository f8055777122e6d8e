public static class TailCalls
{
    const int ManyArguments = 12;

    public class Target
    {
        public virtual int Many(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l) =>
            a + l;

        public static int Shared<T>(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k,
                                    int l) => a + l + typeof(T).Name.Length;
    }

    [MethodImpl(NoInlining)]
    public static int Increment(int value) => value + 1;

    [MethodImpl(NoInlining)]
    static int Implicit(int value) => Increment(value * 2);

    [MethodImpl(NoInlining)]
    static int Recursive(int count, int sum) => count == 0 ? sum : Recursive(count - 1, sum + count);

    // A callee with more stack arguments than its caller can only be reached through helpers.
    static void TailCall(ILGenerator il, OpCode call, MethodInfo callee)
    {
        for (int i = 0; i < callee.GetParameters().Length; i++)
        {
            il.Emit(OpCodes.Ldarg_0);
        }
        il.Emit(OpCodes.Tailcall);
        il.Emit(call, callee);
        il.Emit(OpCodes.Ret);
    }

    public static string Run()
    {
        MethodInfo increment = typeof(TailCalls).GetMethod(nameof(Increment))!;
        MethodInfo shared = typeof(Target).GetMethod(nameof(Target.Shared))!.MakeGenericMethod(typeof(string));
        TypeBuilder type = Emit.Type("Tail");
        MethodInfo last = Emit.Method(type, "Last", ManyArguments, il =>
        {
            il.Emit(OpCodes.Ldarg_S, (byte)(ManyArguments - 1));
            il.Emit(OpCodes.Ret);
        });
        Emit.Method(type, "Fast", 1, il => TailCall(il, OpCodes.Call, increment));
        Emit.Method(type, "Helped", 1, il =>
        {
            for (int i = 0; i < ManyArguments; i++)
            {
                il.Emit(OpCodes.Ldarg_0);
            }
            il.Emit(OpCodes.Ldftn, last);
            il.Emit(OpCodes.Tailcall);
            il.EmitCalli(OpCodes.Calli, CallingConventions.Standard, typeof(int),
                         Array.ConvertAll(shared.GetParameters(), parameter => parameter.ParameterType), null);
            il.Emit(OpCodes.Ret);
        });
        Emit.Method(type, "HelpedGeneric", 1, il => TailCall(il, OpCodes.Call, shared));
        Emit.Method(type, "HelpedVirtual", 1, il =>
        {
            il.Emit(OpCodes.Newobj, typeof(Target).GetConstructor([])!);
            TailCall(il, OpCodes.Callvirt, typeof(Target).GetMethod(nameof(Target.Many))!);
        });
        Emit.Method(type, "Jump", 1, il => il.Emit(OpCodes.Jmp, increment));
        Type made = type.CreateType();
        string[] names = ["Fast", "Helped", "HelpedGeneric", "HelpedVirtual", "Jump"];
        int[] results = Array.ConvertAll(names, name => Emit.Call(made, name, 5));
        return $"{Implicit(3)} {Recursive(10, 0)} {string.Join(' ', results)}";
    }
}
