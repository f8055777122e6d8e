public static class Tokens
{
    public static int Field;

    public static int NameLengths(RuntimeTypeHandle type, RuntimeMethodHandle method, RuntimeFieldHandle field) =>
        Type.GetTypeFromHandle(type)!.Name.Length + MethodBase.GetMethodFromHandle(method)!.Name.Length +
        FieldInfo.GetFieldFromHandle(field).Name.Length;

    public static string Run()
    {
        MethodInfo measure = typeof(Tokens).GetMethod(nameof(NameLengths))!;
        TypeBuilder type = Emit.Type("TokenLoader");
        Emit.Method(type, "Load", 1, il =>
        {
            il.Emit(OpCodes.Ldtoken, typeof(List<>));
            il.Emit(OpCodes.Ldtoken, measure);
            il.Emit(OpCodes.Ldtoken, typeof(Tokens).GetField(nameof(Field))!);
            il.Emit(OpCodes.Call, measure);
            il.Emit(OpCodes.Ret);
        });
        return Emit.Call(type.CreateType(), "Load", 0).ToString();
    }
}
