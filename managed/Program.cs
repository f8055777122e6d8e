using System;
using System.Collections.Generic;

namespace Jitdeck;

/// <summary>Runs one command for jitdeck: <c>dotnet Jitdeck.Helper.dll COMMAND ARGUMENT...</c></summary>
internal static class Program
{
    private const int BadUsage = 255;

    /// <summary>A command gets the arguments after its name, and returns the exit status.</summary>
    private static readonly Dictionary<string, Func<string[], int>> s_commands = new()
    {
        ["pmi"] = Pmi.PmiCommand.Run,
    };

    private static int Main(string[] arguments)
    {
        if (arguments.Length > 0 && s_commands.TryGetValue(arguments[0], out Func<string[], int>? command))
        {
            return command(arguments[1..]);
        }
        Console.Error.WriteLine("This assembly is a part of jitdeck; see 'jitdeck --help'.");
        return BadUsage;
    }
}
