namespace Jitdeck.Startup;

/// <summary>
/// Hands out the plan's methods in order. Compiling a method loads and initialises the modules that it uses, so
/// when a step needs a module that is not ready, the later ones queue behind it. Only the frameworks' own
/// methods pass that queue.
/// </summary>
internal sealed class Schedule(Plan plan)
{
    private Step? _firstWaiting;
    private Step? _lastWaiting;

    /// <summary>Null where there is no method to compile now; <paramref name="isOver"/> where there will be none.</summary>
    internal Step? Take(out bool isOver)
    {
        lock (this)
        {
            Step? step = TakeWaiting() ?? TakeNew();
            isOver = step == null && _firstWaiting == null;
            return step;
        }
    }

    private Step? TakeWaiting()
    {
        while (_firstWaiting is { } step && IsReady(step))
        {
            _firstWaiting = step.NextWaiting;
            if (step.Kind == StepKind.Method)
            {
                return step;
            }
        }
        return null;
    }

    private Step? TakeNew()
    {
        while (plan.NextStep() is { } step)
        {
            if (!IsReady(step) || (_firstWaiting != null && !IsFrameworkOnly(step)))
            {
                Queue(step);
            }
            else if (step.Kind == StepKind.Method)
            {
                return step;
            }
        }
        return null;
    }

    private void Queue(Step step)
    {
        if (_firstWaiting == null)
        {
            _firstWaiting = step;
        }
        else
        {
            _lastWaiting!.NextWaiting = step;
        }
        _lastWaiting = step;
    }

    private static bool IsReady(Step step)
    {
        step.Module.LoadIfKnown();
        bool isReady = step.Kind == StepKind.Load ? step.Module.IsLoaded : step.Module.IsActive;
        foreach (TypeNode type in step.Types)
        {
            type.Module.LoadIfKnown();
            isReady &= type.Module.IsActive;
        }
        return isReady;
    }

    private static bool IsFrameworkOnly(Step step)
    {
        bool isFramework = step.Module.IsFramework;
        foreach (TypeNode type in step.Types)
        {
            isFramework &= type.Module.IsFramework;
        }
        return isFramework;
    }
}
