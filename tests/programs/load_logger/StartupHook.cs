// A startup hook that appends each assembly that the application loads, or fails to find, to $LOAD_LOG.
using System;
using System.IO;

static class StartupHook
{
    public static void Initialize()
    {
        string path = Environment.GetEnvironmentVariable("LOAD_LOG")!;
        void AppendLine(string line)
        {
            lock (path)
            {
                File.AppendAllText(path, line + "\n");
            }
        }
        // The first call loads what the handlers need, so that they load nothing themselves.
        AppendLine("start");
        AppDomain.CurrentDomain.AssemblyLoad += (_, load) => AppendLine("load " + load.LoadedAssembly.GetName().Name);
        AppDomain.CurrentDomain.AssemblyResolve += (_, request) =>
        {
            AppendLine("resolve " + request.Name);
            return null;
        };
    }
}
