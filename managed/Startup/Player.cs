using System;
using System.IO;
using System.Reflection;
using System.Threading;

namespace Jitdeck.Startup;

/// <summary>Compiles a plan's methods on background threads, which the runtime does not wait for at exit.</summary>
internal sealed class Player
{
    private const int LongestPauseMilliseconds = 32;

    private readonly Plan _plan;
    private readonly string _countsPath;
    private readonly Schedule _schedule;
    private readonly long _deadline;
    private int _threadsStarted;
    private int _threadsEnded;
    private int _compiled;
    private int _hadCode;
    private int _skipped;

    private Player(Plan plan, string countsPath)
    {
        _plan = plan;
        _countsPath = countsPath;
        _schedule = new Schedule(plan);
        _deadline = Environment.TickCount64 + plan.TimeLimitMilliseconds;
    }

    internal static void Start(Plan plan, string countsPath)
    {
        var player = new Player(plan, countsPath);
        AppDomain.CurrentDomain.AssemblyLoad += player.OnAssemblyLoad;
        foreach (Assembly assembly in AppDomain.CurrentDomain.GetAssemblies())
        {
            player.Notice(assembly);
        }
        if (plan.Reports)
        {
            AppDomain.CurrentDomain.ProcessExit += player.WriteCounts;
        }
        player.StartThread();
    }

    private void StartThread() => new Thread(RunThread) { IsBackground = true, Name = "jitdeck player" }.UnsafeStart();

    private void OnAssemblyLoad(object? sender, AssemblyLoadEventArgs load) => Notice(load.LoadedAssembly);

    private void Notice(Assembly assembly)
    {
        // Holding on to a collectible assembly would keep it from being unloaded.
        if (assembly.IsDynamic || assembly.IsCollectible || assembly.FullName is not string name)
        {
            return;
        }
        foreach (ProfileModule module in _plan.Modules)
        {
            if (module.HasNameOf(name))
            {
                module.Offer(assembly);
            }
        }
    }

    private void RunThread()
    {
        try
        {
            // Each starts the next, so that the application's thread has to start only one.
            if (Interlocked.Increment(ref _threadsStarted) < _plan.Threads)
            {
                StartThread();
            }
            Work();
        }
        catch (Exception failure)
        {
            StartupHook.Warn(failure);
        }
    }

    private void Work()
    {
        int pause = 1;
        bool isOver = false;
        while (!isOver && Environment.TickCount64 < _deadline)
        {
            if (_schedule.Take(out isOver) is { } step)
            {
                Play(step);
                pause = 1;
            }
            else if (!isOver)
            {
                Thread.Sleep(pause);
                pause = Math.Min(pause * 2, LongestPauseMilliseconds);
            }
        }
        if (Interlocked.Increment(ref _threadsEnded) == _plan.Threads)
        {
            AppDomain.CurrentDomain.AssemblyLoad -= OnAssemblyLoad;
        }
    }

    private void Play(Step step)
    {
        Preparation outcome;
        try
        {
            outcome = MethodFinder.Find(step) is { } method ? MethodPreparer.Prepare(method) : Preparation.NoBody;
        }
        catch (Exception)
        {
            // Whatever is wrong with this method is the application's to meet, if it ever calls it.
            outcome = Preparation.NoBody;
        }
        Interlocked.Increment(ref outcome == Preparation.Compiled ? ref _compiled
                              : ref outcome == Preparation.HadCode ? ref _hadCode
                              : ref _skipped);
    }

    private void WriteCounts(object? sender, EventArgs exit)
    {
        try
        {
            using var writer = new BinaryWriter(File.Create(_countsPath));
            writer.Write(_compiled);
            writer.Write(_hadCode);
            writer.Write(_skipped);
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            // jitdeck will say that there is no report; the application's exit status stays its own.
        }
    }
}
