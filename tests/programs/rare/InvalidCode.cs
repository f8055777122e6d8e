// Compiles that the JIT itself gives up.
static class InvalidCode
{
    static int CountArguments(__arglist) => new ArgIterator(__arglist).GetRemainingCount();

    // Only Windows has this calling convention.
    [MethodImpl(NoInlining)]
    static int CallsWithVariableArguments() => CountArguments(__arglist(1, "two"));

    public static string Run()
    {
        TypeBuilder type = Emit.Type("Invalid");
        MethodInfo underflow = Emit.Method(type, "Underflow", 1, il => il.Ops(OpCodes.Add, OpCodes.Ret));
        Emit.Method(type, "NoReturn", 1, il => il.Ops(OpCodes.Ldarg_0, OpCodes.Pop));
        Emit.Method(type, "NoSuchLocal", 1, il => il.Ops(OpCodes.Ldloc_3, OpCodes.Ret));
        Emit.Method(type, "Inliner", 1, il =>
        {
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Call, underflow);
            il.Emit(OpCodes.Ret);
        });
        Type made = type.CreateType();
        string[] names = ["Inliner", "Underflow", "NoReturn", "NoSuchLocal"];
        return string.Join(' ', Array.ConvertAll(names, name => Emit.Outcome(() => Emit.Call(made, name, 1)))) +
               " " + Emit.Outcome(CallsWithVariableArguments);
    }
}
