// Prints "Class:Method" for each method of an assembly that has IL, from its metadata alone.
using System;
using System.IO;
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;

using var image = new PEReader(File.OpenRead(args[0]));
MetadataReader metadata = image.GetMetadataReader();
using var output = new StreamWriter(Console.OpenStandardOutput());
foreach (MethodDefinitionHandle handle in metadata.MethodDefinitions)
{
    MethodDefinition method = metadata.GetMethodDefinition(handle);
    if (method.RelativeVirtualAddress != 0)
    {
        output.WriteLine($"{NameOf(method.GetDeclaringType())}:{metadata.GetString(method.Name)}");
    }
}

string NameOf(TypeDefinitionHandle handle)
{
    TypeDefinition type = metadata.GetTypeDefinition(handle);
    string space = metadata.GetString(type.Namespace);
    string prefix = type.IsNested ? NameOf(type.GetDeclaringType()) + "+" : space == "" ? "" : space + ".";
    return prefix + metadata.GetString(type.Name);
}
