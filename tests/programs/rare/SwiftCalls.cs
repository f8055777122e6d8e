// Swift passes and returns a pair of integers in the same registers as C, so libc can stand in for a Swift
// library. The convention came with .NET 9; before that, this makes a plain C call.
public static class SwiftCalls
{
    public record struct Pair(long First, long Second);

    public static string Run()
    {
        Type convention = Type.GetType("System.Runtime.CompilerServices.CallConvSwift") ?? typeof(CallConvCdecl);
        TypeBuilder type = Emit.Type("Swift");
        MethodBuilder divide = type.DefinePInvokeMethod(
            "lldiv", "libc", MethodAttributes.Public | MethodAttributes.Static, CallingConventions.Standard,
            typeof(Pair), [typeof(Pair)], CallingConvention.Winapi, CharSet.Ansi);
        divide.SetImplementationFlags(MethodImplAttributes.PreserveSig);
        Type attribute = typeof(UnmanagedCallConvAttribute);
        divide.SetCustomAttribute(new CustomAttributeBuilder(
            attribute.GetConstructor([])!, [], [attribute.GetField("CallConvs")!], [new[] { convention }]));
        Pair result = type.CreateType().GetMethod("lldiv")!.CreateDelegate<Func<Pair, Pair>>()(new Pair(47, 5));
        return $"{result.First} {result.Second}";
    }
}
