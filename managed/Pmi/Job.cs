using System;
using System.Collections.Generic;
using System.IO;

namespace Jitdeck.Pmi;

/// <summary>What one process is to do, as src/dotnet/pmi_process.c writes it: texts, each ended by a NUL.</summary>
internal sealed class Job
{
    private readonly string[] _texts;
    private int _position;

    internal readonly string JournalPath;
    internal readonly string AssemblyPath;
    internal readonly string AssemblyName;

    /// <summary>Files that may be dependencies, the most likely first.</summary>
    internal readonly string[] References;

    /// <summary>The tokens of the types whose static constructors are to run.</summary>
    internal readonly int[] Types;

    internal readonly int[] Methods;

    internal Job(string path)
    {
        _texts = File.ReadAllText(path).Split('\0');
        JournalPath = NextText();
        AssemblyPath = NextText();
        AssemblyName = NextText();
        References = NextList();
        Types = Array.ConvertAll(NextList(), int.Parse);
        Methods = Array.ConvertAll(NextList(), int.Parse);
    }

    private string NextText() => _texts[_position++];

    /// <summary>An empty text ends a list.</summary>
    private string[] NextList()
    {
        var items = new List<string>();
        for (string item = NextText(); item.Length > 0; item = NextText())
        {
            items.Add(item);
        }
        return items.ToArray();
    }
}
