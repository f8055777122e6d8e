using System;
using System.IO;
using System.Runtime.CompilerServices;
using Jitdeck.Startup;

/// <summary>The runtime calls this, by its name, before the application's Main. See DOTNET_STARTUP_HOOKS.</summary>
internal static class StartupHook
{
    private const string PlanVariable = "JITDECK_STARTUP_PLAN";
    private const string HooksVariable = "DOTNET_STARTUP_HOOKS";

    public static void Initialize()
    {
        if (Environment.GetEnvironmentVariable(PlanVariable) is not string path)
        {
            return;
        }
        try
        {
            var plan = new Plan(File.ReadAllBytes(path));
            // A launcher, such as `dotnet run`, is left alone and passes the hook on to the application.
            if (plan.IsForThisProcess())
            {
                Player.Start(plan, path + ".counts");
                HideFromChildren();
            }
        }
        catch (DirectoryNotFoundException)
        {
            // The command has ended and its plan is gone; this is a process that it left running.
        }
        catch (Exception failure)
        {
            Warn(failure);
        }
    }

    /// <summary>No failure of the player may end the application. Apart, so that Console loads only if needed.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    internal static void Warn(Exception failure) =>
        Console.Error.WriteLine("jitdeck: warning: the start-up player stopped: " + failure.Message);

    /// <summary>The application's children have no use for the hook, and one on an older .NET would fail on it.</summary>
    private static void HideFromChildren()
    {
        string hooks = Environment.GetEnvironmentVariable(HooksVariable) ?? "";
        int endOfOurs = hooks.IndexOf(Path.PathSeparator);
        Environment.SetEnvironmentVariable(HooksVariable, endOfOurs < 0 ? null : hooks.Substring(endOfOurs + 1));
        Environment.SetEnvironmentVariable(PlanVariable, null);
    }
}
