using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

// Compiles in which the runtime throws, both in the method itself and in one that the JIT tries to inline.
static class LoadFailures
{
    [StructLayout(LayoutKind.Explicit)]
    struct Overlapping
    {
        [FieldOffset(0)] public object Reference;
        [FieldOffset(0)] public int Number;
    }

    static int UsesOverlapping() => new Overlapping { Reference = "", Number = 1 }.Number;

    [MethodImpl(NoInlining)]
    static int InlinesOverlapping(bool call) => call ? UsesOverlapping() : 0;

    static int secret = 1;

    static int Secret() => secret++;

    static Type Trespasser()
    {
        const BindingFlags Hidden = BindingFlags.NonPublic | BindingFlags.Static;
        TypeBuilder type = Emit.Type("Trespasser");
        Emit.Method(type, "Method", 1, il =>
        {
            il.Emit(OpCodes.Call, typeof(LoadFailures).GetMethod(nameof(Secret), Hidden)!);
            il.Emit(OpCodes.Ret);
        });
        Emit.Method(type, "Field", 1, il =>
        {
            il.Emit(OpCodes.Ldsfld, typeof(LoadFailures).GetField(nameof(secret), Hidden)!);
            il.Emit(OpCodes.Ret);
        });
        Emit.Method(type, "Class", 1, il =>
        {
            il.Emit(OpCodes.Ldnull);
            il.Emit(OpCodes.Isinst, typeof(LoadFailures));
            il.Ops(OpCodes.Ldnull, OpCodes.Ceq, OpCodes.Ret);
        });
        return type.CreateType();
    }

    // Reflection.Emit can name only what exists, so this assembly is written as metadata.
    static Type Outdated()
    {
        var metadata = new MetadataBuilder();
        var bodies = new MethodBodyStreamEncoder(new BlobBuilder());
        StringHandle Text(string text) => metadata.GetOrAddString(text);
        EntityHandle Library(string name) =>
            metadata.AddAssemblyReference(Text(name), new Version(), default, default, 0, default);
        EntityHandle Class(EntityHandle library, string name) =>
            metadata.AddTypeReference(library, Text("System"), Text(name));

        BlobBuilder returnsInt = new(), intField = new();
        new BlobEncoder(returnsInt).MethodSignature().Parameters(0, result => result.Type().Int32(), _ => { });
        new BlobEncoder(intField).FieldSignature().Int32();
        EntityHandle Gone(EntityHandle owner, BlobBuilder signature) =>
            metadata.AddMemberReference(owner, Text("Gone"), metadata.GetOrAddBlob(signature));
        EntityHandle Method(string name, ILOpCode code, EntityHandle operand)
        {
            var il = new InstructionEncoder(new BlobBuilder());
            il.OpCode(code);
            il.Token(operand);
            il.OpCode(ILOpCode.Ret);
            return metadata.AddMethodDefinition(
                MethodAttributes.Public | MethodAttributes.Static, MethodImplAttributes.IL, Text(name),
                metadata.GetOrAddBlob(returnsInt), bodies.AddMethodBody(il), MetadataTokens.ParameterHandle(1));
        }

        GuidHandle moduleId = metadata.GetOrAddGuid(new Guid(1, 0, 0, new byte[8]));
        metadata.AddModule(0, Text("Outdated"), moduleId, default, default);
        metadata.AddAssembly(Text("Outdated"), new Version(), default, default, 0, AssemblyHashAlgorithm.None);
        EntityHandle runtime = Library("System.Runtime"), root = Class(runtime, "Object");
        Method("Inliner", ILOpCode.Call, Method("Method", ILOpCode.Call, Gone(root, returnsInt)));
        Method("Field", ILOpCode.Ldsfld, Gone(root, intField));
        Method("Class", ILOpCode.Call, Gone(Class(runtime, "Gone"), returnsInt));
        Method("Assembly", ILOpCode.Call, Gone(Class(Library("Gone"), "Gone"), returnsInt));
        var (fields, methods) = (MetadataTokens.FieldDefinitionHandle(1), MetadataTokens.MethodDefinitionHandle(1));
        metadata.AddTypeDefinition(0, default, Text("<Module>"), default, fields, methods);
        metadata.AddTypeDefinition(TypeAttributes.Public, default, Text("Outdated"), root, fields, methods);

        var image = new BlobBuilder();
        new ManagedPEBuilder(PEHeaderBuilder.CreateLibraryHeader(), new MetadataRootBuilder(metadata), bodies.Builder)
            .Serialize(image);
        return Assembly.Load(image.ToArray()).GetType("Outdated")!;
    }

    public static string Run()
    {
        List<string> outcomes = [Emit.Outcome(() => InlinesOverlapping(false)), Emit.Outcome(UsesOverlapping)];
        Type trespasser = Trespasser(), outdated = Outdated();
        foreach (string name in new[] { "Method", "Field", "Class" })
        {
            outcomes.Add(Emit.Outcome(() => Emit.Call(trespasser, name, 0)));
        }
        foreach (string name in new[] { "Inliner", "Method", "Field", "Class", "Assembly" })
        {
            outcomes.Add(Emit.Outcome(() => outdated.GetMethod(name)!.CreateDelegate<Func<int>>()()));
        }
        return string.Join(' ', outcomes);
    }
}
