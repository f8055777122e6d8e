// What the themes that write their own IL share.
static class Emit
{
    public static TypeBuilder Type(string name, AssemblyBuilderAccess access = AssemblyBuilderAccess.Run,
                                   CustomAttributeBuilder[]? assemblyAttributes = null) =>
        AssemblyBuilder.DefineDynamicAssembly(new AssemblyName(name), access, assemblyAttributes)
            .DefineDynamicModule(name).DefineType(name, TypeAttributes.Public);

    // A static method from some integers to an integer.
    public static MethodBuilder Method(TypeBuilder type, string name, int parameterCount, Action<ILGenerator> body)
    {
        var parameters = new Type[parameterCount];
        Array.Fill(parameters, typeof(int));
        MethodBuilder method =
            type.DefineMethod(name, MethodAttributes.Public | MethodAttributes.Static, typeof(int), parameters);
        body(method.GetILGenerator());
        return method;
    }

    public static void Ops(this ILGenerator il, params OpCode[] codes) => Array.ForEach(codes, il.Emit);

    public static int Call(Type type, string name, int argument) =>
        type.GetMethod(name)!.CreateDelegate<Func<int, int>>()(argument);

    // The result, or the kind of exception that came instead.
    public static string Outcome(Func<int> action)
    {
        try
        {
            return action().ToString();
        }
        catch (Exception exception)
        {
            return exception.GetType().Name;
        }
    }
}
