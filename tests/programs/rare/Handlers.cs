static class Handlers
{
    // C# writes a fault clause only for an iterator's finally block.
    static IEnumerable<int> Faulting(List<string> trail)
    {
        try
        {
            yield return 1;
            throw new ArgumentException("from the iterator");
        }
        finally
        {
            trail.Add("fault");
        }
    }

    static bool Note(List<string> trail, string step, bool result)
    {
        trail.Add(step);
        return result;
    }

    [MethodImpl(NoInlining)]
    static void Nested(List<string> trail)
    {
        try
        {
            try
            {
                foreach (int _ in Faulting(trail))
                {
                    trail.Add("item");
                }
            }
            catch (ArgumentException) when (Note(trail, "declined", false))
            {
                throw;
            }
            finally
            {
                trail.Add("finally");
            }
        }
        catch (Exception exception) when (Note(trail, "accepted", exception is ArgumentException))
        {
            trail.Add("caught");
        }
    }

    [MethodImpl(NoInlining)]
    static int Checked(long value, int divisor) => checked((int)(value * value)) / divisor;

    public static string Run()
    {
        List<string> trail = [];
        Nested(trail);
        return $"{string.Join(',', trail)} {Emit.Outcome(() => Checked(1 << 20, 1))} " +
               $"{Emit.Outcome(() => Checked(1, 0))}";
    }
}
