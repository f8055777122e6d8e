using System.Diagnostics;

static class DebuggableCode
{
    public static string Run()
    {
        var debuggable = new CustomAttributeBuilder(
            typeof(DebuggableAttribute).GetConstructor([typeof(DebuggableAttribute.DebuggingModes)])!,
            [DebuggableAttribute.DebuggingModes.Default | DebuggableAttribute.DebuggingModes.DisableOptimizations]);
        TypeBuilder type = Emit.Type("Debuggable", assemblyAttributes: [debuggable]);
        Emit.Method(type, "Square", 1, il =>
        {
            il.DeclareLocal(typeof(int));
            il.Ops(OpCodes.Nop, OpCodes.Ldarg_0, OpCodes.Dup, OpCodes.Mul, OpCodes.Stloc_0, OpCodes.Nop,
                   OpCodes.Ldloc_0, OpCodes.Ret);
        });
        return $"{Emit.Call(type.CreateType(), "Square", 6)} {Unoptimised(6)}";
    }

    [MethodImpl(NoOptimization)]
    static int Unoptimised(int value) => value + value;
}
