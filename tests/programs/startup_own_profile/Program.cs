// Given a directory, keeps a Multicore JIT profile of its own there.
using System.Runtime;
using System.Threading;

if (args.Length > 0)
{
    ProfileOptimization.SetProfileRoot(args[0]);
    ProfileOptimization.StartProfile("own.prof");
    Thread.Sleep(300);
}
