using System;
using System.Reflection;

namespace Jitdeck.Startup;

internal enum StepKind
{
    /// <summary>The methods after this step need the module.</summary>
    Load,

    /// <summary>They also need its initialiser to have run.</summary>
    Activate,
    Method,
}

/// <summary>One node of a type; its children follow it. See src/startup/method_spec.h.</summary>
internal readonly record struct TypeNode(int Element, ProfileModule Module, int Number, int ChildCount);

internal sealed class Step(StepKind kind, ProfileModule module, int token, TypeNode[] types)
{
    internal readonly StepKind Kind = kind;
    internal readonly ProfileModule Module = module;
    internal readonly int Token = token;

    /// <summary>The method's class, then its type arguments. Empty where all arguments are __Canon.</summary>
    internal readonly TypeNode[] Types = types;

    /// <summary>The step after this one, in the queue of those that wait.</summary>
    internal Step? NextWaiting;
}

/// <summary>
/// Reads the words that src/startup/plan.c writes. The player is compiled while the application starts, and so
/// may the libraries that it calls be; that is why it uses so few of them.
/// </summary>
internal sealed class Plan
{
    private readonly byte[] _bytes;
    private int _position;

    internal readonly int Threads;
    internal readonly int TimeLimitMilliseconds;
    internal readonly bool Reports;
    internal readonly ProfileModule[] Modules;

    internal Plan(byte[] bytes)
    {
        _bytes = bytes;
        Threads = NextWord();
        TimeLimitMilliseconds = NextWord();
        Reports = NextWord() != 0;
        Modules = new ProfileModule[NextWord()];
        for (int i = 0; i < Modules.Length; i++)
        {
            var mvid = new Guid(new ReadOnlySpan<byte>(bytes, _position, 16));
            _position += 16;
            var name = new char[NextWord()];
            for (int unit = 0; unit < name.Length; unit++)
            {
                name[unit] = (char)NextWord();
            }
            Modules[i] = new ProfileModule(new string(name), mvid);
        }
    }

    internal bool IsForThisProcess()
    {
        string? entry = Assembly.GetEntryAssembly()?.FullName;
        foreach (ProfileModule module in Modules)
        {
            if (entry != null && module.HasNameOf(entry))
            {
                return true;
            }
        }
        return false;
    }

    /// <summary>Null after the last.</summary>
    internal Step? NextStep()
    {
        if (_position == _bytes.Length)
        {
            return null;
        }
        var step = new Step((StepKind)NextWord(), Modules[NextWord()], NextWord(), new TypeNode[NextWord()]);
        for (int i = 0; i < step.Types.Length; i++)
        {
            step.Types[i] = new TypeNode(NextWord(), Modules[NextWord()], NextWord(), NextWord());
        }
        return step;
    }

    private int NextWord()
    {
        int at = _position;
        _position += 4;
        return _bytes[at] | _bytes[at + 1] << 8 | _bytes[at + 2] << 16 | _bytes[at + 3] << 24;
    }
}
