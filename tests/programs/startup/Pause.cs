using System;
using System.IO;
using System.Threading;

internal static class Pause
{
    /// <summary>
    /// Under WAIT_FOR_PLAYER, gives a player its turn however busy the machine is: returns once every other
    /// thread has been asleep for longer than a player sleeps between two looks at its modules.
    /// </summary>
    public static void ForPlayer()
    {
        if (Environment.GetEnvironmentVariable("WAIT_FOR_PLAYER") == null)
        {
            return;
        }
        for (int quiet = 0; quiet < 12; quiet = RunningThreads() > 1 ? Math.Max(quiet - 3, 0) : quiet + 1)
        {
            Thread.Sleep(10);
        }
    }

    private static int RunningThreads()
    {
        int count = 0;
        foreach (string thread in Directory.GetDirectories("/proc/self/task"))
        {
            try
            {
                string status = File.ReadAllText(thread + "/stat");
                count += status[status.LastIndexOf(')') + 2] == 'S' ? 0 : 1;
            }
            catch (IOException)
            {
                // The thread has ended.
            }
        }
        return count;
    }
}
