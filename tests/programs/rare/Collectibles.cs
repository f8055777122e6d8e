// Each assembly is gone before the next is made, so one handle comes to mean types of different names and sizes.
// That starts once the runtime has used up the addresses that it reserved: see reused_handles in workloads.py.
static class Collectibles
{
    const int Assemblies = 24;

    // Freeing code takes several finalisers, each made ready by the one before.
    public static void Collect()
    {
        for (int pass = 0; pass < 4; pass++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    [MethodImpl(NoInlining)]
    static int LoadAndCall(int number)
    {
        TypeBuilder type = Emit.Type($"Plugin{number}", AssemblyBuilderAccess.RunAndCollect);
        for (int i = 0; i < number % 3; i++)
        {
            type.DefineField($"padding{i}", typeof(long), FieldAttributes.Public);
        }
        FieldInfo field = type.DefineField($"value{number}", typeof(int), FieldAttributes.Public);
        FieldInfo kept = type.DefineField("kept", typeof(object), FieldAttributes.Public | FieldAttributes.Static);
        FieldBuilder calls = type.DefineField("calls", typeof(int), FieldAttributes.Public | FieldAttributes.Static);
        calls.SetCustomAttribute(new CustomAttributeBuilder(typeof(ThreadStaticAttribute).GetConstructor([])!, []));
        ConstructorInfo constructor = type.DefineDefaultConstructor(MethodAttributes.Public);
        MethodBuilder helper = Emit.Method(type, $"Helper{number}", 1, il =>
        {
            il.Emit(OpCodes.Ldstr, $"plugin {number}");
            il.Emit(OpCodes.Stsfld, kept);
            il.Emit(OpCodes.Ldsfld, calls);
            il.Ops(OpCodes.Ldarg_0, OpCodes.Add, OpCodes.Ret);
        });
        helper.SetImplementationFlags(MethodImplAttributes.NoInlining);
        Emit.Method(type, $"Run{number}", 1, il =>
        {
            il.Emit(OpCodes.Newobj, constructor);
            il.Emit(OpCodes.Dup);
            il.Emit(OpCodes.Stsfld, kept);
            il.Emit(OpCodes.Ldfld, field);
            il.Ops(OpCodes.Ldarg_0, OpCodes.Add);
            il.Emit(OpCodes.Call, helper);
            il.Emit(OpCodes.Ret);
        });
        return Emit.Call(type.CreateType(), $"Run{number}", number);
    }

    public static string Run()
    {
        int sum = 0;
        for (int number = 1; number <= Assemblies; number++)
        {
            sum += LoadAndCall(number);
            Collect();
        }
        return sum.ToString();
    }
}
