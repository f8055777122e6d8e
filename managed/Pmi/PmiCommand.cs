using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Jitdeck.Pmi;

/// <summary>
/// <c>pmi JOB</c> has the runtime compile methods of one assembly, on one thread so that the runtime's state at each
/// compile is the same in every run. Only the core library is used here, and none of its generics over a struct
/// of ours: when it is the assembly, what this code calls is recorded too.
/// </summary>
internal sealed class PmiCommand
{
    /// <summary>The step that loads the assembly and runs its module initialiser.</summary>
    private const int ModuleToken = 1;

    private readonly Job _job;
    private readonly Journal _journal;
    private readonly Module _module;
    private readonly Instantiator _instantiator;
    private readonly AsyncVariants? _asyncVariants = AsyncVariants.CreateIfSupported();

    private PmiCommand(Job job, Journal journal, Assembly assembly)
    {
        _job = job;
        _journal = journal;
        _module = assembly.ManifestModule;
        _instantiator = new Instantiator(assembly);
    }

    internal static int Run(string[] arguments)
    {
        var job = new Job(arguments[0]);
        var journal = new Journal(job.JournalPath);
        // A process that the assembly's initialisers start is not to be recorded.
        Environment.SetEnvironmentVariable("JITDECK_SPOOL", null);
        PmiCommand? command = null;
        Step(journal, ModuleToken, _ =>
        {
            Assembly assembly = Loader.Load(job);
            RuntimeHelpers.RunModuleConstructor(assembly.ManifestModule.ModuleHandle);
            command = new PmiCommand(job, journal, assembly);
            return null;
        });
        command?.Work();
        // Returning would wait for the threads that initialisers have started.
        Environment.Exit(0);
        return 0;
    }

    /// <summary>The action returns why it failed, or null.</summary>
    private static void Step(Journal journal, int token, Func<int, string?> action)
    {
        journal.Begin(token);
        string? failure;
        try
        {
            failure = action(token);
        }
        catch (Exception thrown)
        {
            failure = Describe(thrown);
        }
        journal.End(token, failure);
    }

    private static string Describe(Exception thrown) =>
        thrown is TypeInitializationException { InnerException: { } cause }
            ? "an initialiser threw " + Describe(cause)
            : thrown.GetType().Name + ": " + thrown.Message;

    private void Work()
    {
        // All of them first, so that no compile depends on how far they have got.
        foreach (int token in _job.Types)
        {
            Step(_journal, token, RunStaticConstructors);
        }
        foreach (int token in _job.Methods)
        {
            Step(_journal, token, Compile);
        }
    }

    private string? RunStaticConstructors(int token) =>
        ForEach(_instantiator.InstancesOf(_module.ResolveType(token)).ToArray(),
                type => RuntimeHelpers.RunClassConstructor(type.TypeHandle));

    private string? Compile(int token)
    {
        MethodBase definition = _module.ResolveMethod(token)!;
        List<object> asyncVariants = _asyncVariants?.FindVariants(definition) ?? [];
        return ForEach(_instantiator.InstancesOf(definition).ToArray(), method =>
        {
            MethodPreparer.Prepare(method);
            foreach (RuntimeMethodHandle variant in asyncVariants)
            {
                RuntimeHelpers.PrepareMethod(variant, MethodPreparer.InstantiationOf(method));
            }
        });
    }

    /// <summary>One success is enough: the arguments that a generic refuses were our own guess.</summary>
    private static string? ForEach<T>(T[] instances, Action<T> action)
        where T : class
    {
        bool hasSucceeded = false;
        string? failure = null;
        foreach (T instance in instances)
        {
            try
            {
                action(instance);
                hasSucceeded = true;
            }
            catch (Exception thrown)
            {
                failure ??= Describe(thrown);
            }
        }
        return hasSucceeded ? null : failure ?? "no type arguments were found that meet its constraints";
    }
}
