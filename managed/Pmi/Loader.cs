using System;
using System.IO;
using System.Reflection;
using System.Runtime.Loader;

namespace Jitdeck.Pmi;

/// <summary>Loads the very file that was asked for, and finds its dependencies as an application would.</summary>
internal sealed class Loader : AssemblyLoadContext
{
    private static readonly string s_framework = Path.GetDirectoryName(typeof(object).Assembly.Location)!;

    private readonly string[] _references;

    private Loader(string[] references) => _references = references;

    internal static Assembly Load(Job job)
    {
        // The framework's other assemblies refer to the runtime's own instance, and not to a second one.
        bool isFramework = job.AssemblyPath == Path.Combine(s_framework, job.AssemblyName + ".dll") ||
                           job.AssemblyName == typeof(object).Assembly.GetName().Name;
        return isFramework ? Default.LoadFromAssemblyName(new AssemblyName { Name = job.AssemblyName })
                           : new Loader(job.References).LoadFromAssemblyPath(job.AssemblyPath);
    }

    /// <summary>Null leaves it to the framework.</summary>
    protected override Assembly? Load(AssemblyName name)
    {
        if (name.Name == typeof(object).Assembly.GetName().Name)
        {
            return null;
        }
        string own = Path.Combine(s_framework, name.Name + ".dll");
        Version? toBeat = File.Exists(own) ? AssemblyName.GetAssemblyName(own).Version : null;
        if (toBeat != null && toBeat >= name.Version)
        {
            return null;
        }
        foreach (string path in _references)
        {
            if (Path.GetFileNameWithoutExtension(path).Equals(name.Name, StringComparison.OrdinalIgnoreCase) &&
                (toBeat == null || AssemblyName.GetAssemblyName(path).Version > toBeat))
            {
                return LoadFromAssemblyPath(path);
            }
        }
        return null;
    }
}
