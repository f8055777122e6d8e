using System;
using System.IO;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Jitdeck.Startup;

/// <summary>A module that the profile names, and what has become of it in this process.</summary>
internal sealed class ProfileModule(string name, Guid mvid)
{
    private const int GlobalTypeToken = 0x02000001;

    /// <summary>The folder of all shared frameworks; null where the application carries its own runtime.</summary>
    private static readonly string? s_sharedFrameworks = FindSharedFrameworks();

    private readonly string _namePrefix = name + ",";
    private volatile Loaded? _loaded;
    private bool _loadTried;

    /// <summary>Null until it is loaded, and for good where another build was loaded in its place.</summary>
    internal Module? Current => _loaded is { IsCurrent: true } loaded ? loaded.Module : null;

    internal bool IsLoaded => _loaded != null;

    /// <summary>Such a module refers to nothing of the application's.</summary>
    internal bool IsFramework => _loaded is { IsFramework: true };

    /// <summary>Whether using the module now is sure not to start its initialiser.</summary>
    internal bool IsActive => _loaded is { } loaded && loaded.InitialiserHasStarted();

    internal bool HasNameOf(string assemblyFullName) =>
        assemblyFullName.StartsWith(_namePrefix, StringComparison.Ordinal);

    /// <summary>Call it as soon as the assembly is loaded, before any of its code can run.</summary>
    internal void Offer(Assembly assembly)
    {
        bool isCurrent = assembly.ManifestModule.ModuleVersionId == mvid;
        if (_loaded == null || (isCurrent && !_loaded.IsCurrent))
        {
            _loaded = new Loaded(assembly, isCurrent);
        }
    }

    /// <summary>
    /// Loads the module where the host knows its file. Asking for any other would call the application's
    /// resolvers, so those are left for the application to load.
    /// </summary>
    internal void LoadIfKnown()
    {
        if (_loaded != null || _loadTried)
        {
            return;
        }
        _loadTried = true;
        if (AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES") is string paths && paths.Contains("/" + name + ".dll"))
        {
            try
            {
                Offer(Assembly.Load(new AssemblyName { Name = name }));
            }
            catch (Exception failure) when (failure is IOException or BadImageFormatException)
            {
                // The application will meet this itself, if it needs the module.
            }
        }
    }

    private static string? FindSharedFrameworks()
    {
        const string CoreFramework = "/Microsoft.NETCore.App/";
        string core = typeof(object).Assembly.Location;
        int end = core.IndexOf(CoreFramework, StringComparison.Ordinal);
        return end < 0 ? null : core.Substring(0, end + 1);
    }

    private sealed class Loaded
    {
        internal readonly Module Module;
        internal readonly bool IsCurrent;
        internal readonly bool IsFramework;

        private readonly IntPtr _initialiser;
        private readonly long _flagsWhenLoaded;
        private readonly IntPtr _codeWhenLoaded;

        internal Loaded(Assembly assembly, bool isCurrent)
        {
            Module = assembly.ManifestModule;
            IsCurrent = isCurrent;
            IsFramework = assembly == typeof(object).Assembly ||
                          (s_sharedFrameworks != null &&
                           assembly.Location.StartsWith(s_sharedFrameworks, StringComparison.Ordinal));
            if (!IsFramework &&
                Type.GetTypeFromHandle(Module.ModuleHandle.ResolveTypeHandle(GlobalTypeToken))?.TypeInitializer
                    is { } initialiser)
            {
                _initialiser = initialiser.MethodHandle.Value;
                _flagsWhenLoaded = Flags;
                _codeWhenLoaded = Code;
            }
        }

        private long Flags => Marshal.ReadInt64(_initialiser);

        private IntPtr Code => Marshal.ReadIntPtr(_initialiser, sizeof(long));

        /// <summary>
        /// No API tells this without running the initialiser. But a method handle points to the runtime's flags
        /// for the method, followed by a pointer that leads to its code, and the first call changes those. From
        /// then on, the runtime makes any other thread that needs the module wait for the initialiser to end.
        /// Were they never to change, the player would only go on waiting.
        /// </summary>
        internal bool InitialiserHasStarted() =>
            _initialiser == IntPtr.Zero || Flags != _flagsWhenLoaded || Code != _codeWhenLoaded;
    }
}
