"""What the end-to-end tests share: running the built commands, and building what they run on."""

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("JITDECK_BUILD", ROOT / "build")).resolve()
JITDECK = BUILD / "bin" / "jitdeck"
COMPAT = BUILD / "compat"
SAMPLES = ROOT.parent / "shared" / "samples"
WORK = BUILD / "test-work"
DOTNET_ROOT = Path(shutil.which("dotnet")).resolve().parent

# The .NET version that global.json requires. `dotnet` on the PATH runs it.
DEFAULT_MAJOR = int(json.loads((ROOT / "global.json").read_text())["sdk"]["version"].split(".")[0])
RUNTIME_VERSIONS = {8: "8.0.34", 9: "9.0.23", 10: "10.0.15", 11: "11.0.0"}
SUPPORTED_MAJORS = tuple(RUNTIME_VERSIONS)
# Two real JITs with one interface: the first release of a version, and its patch in RUNTIME_VERSIONS.
PATCHED_MAJOR, UNPATCHED_VERSION = 10, "10.0.0"
BASE_FRAMEWORK = "Microsoft.NETCore.App"
WEB_FRAMEWORK = "Microsoft.AspNetCore.App"

needs_samples = unittest.skipUnless(SAMPLES.is_dir(), f"no samples in {SAMPLES}")


def run(*command, status=0, env=None, **options):
    """Runs a command and checks its exit status: a number, a tuple of them, or None for any."""
    options.setdefault("timeout", 600)
    words = [str(word) for word in command]
    environment = {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}
    done = subprocess.run(words, env=environment, capture_output=True, text=True, errors="replace", **options)
    if status is not None and done.returncode not in (status if isinstance(status, tuple) else (status,)):
        raise AssertionError(f"{' '.join(words)}\nexited with {done.returncode}, not {status}\n"
                             f"{done.stdout[-3000:]}\n{done.stderr[-3000:]}")
    return done


def jitdeck(*arguments, **options):
    return run(JITDECK, *arguments, **options)


def jitdeck_json(verb, *arguments, **options):
    return json.loads(jitdeck(*verb.split(), "--json", *arguments, **options).stdout)


def made_once(name, inputs, make):
    """The folder that make(folder) filled. Tests share it until an input file, the SDK or the installed
    runtime changes."""
    contents = [f"{SDK.name} {FRAMEWORK.name}".encode(), *(Path(path).read_bytes() for path in inputs)]
    digest = hashlib.sha256(b"".join(contents)).hexdigest()
    folder, stamp = WORK / name, WORK / f"{name}.stamp"
    WORK.mkdir(parents=True, exist_ok=True)
    with open(WORK / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text() != digest:
            stamp.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            stamp.write_text(digest)
    return folder


def hash_parameters(*parameters):
    """A suffix for a fixture's name that differs whenever the parameters do."""
    return hashlib.sha256(repr(parameters).encode()).hexdigest()[:8]


def newest(folder, pattern="*"):
    """The subfolder with the highest version number, of those that match the pattern."""
    return max(folder.glob(pattern), key=lambda path: [int(n) for n in path.name.split("-")[0].split(".")])


def find_installed(*names):
    """The newest directory of the default .NET version under DOTNET_ROOT/NAMES."""
    return newest(DOTNET_ROOT.joinpath(*names), f"{DEFAULT_MAJOR}.*")


def package(name, version):
    """The folder of a NuGet package, fetched through dotnet and kept in NuGet's own cache."""
    cache = Path(os.environ.get("NUGET_PACKAGES", Path.home() / ".nuget" / "packages"))
    folder = cache / name.lower() / version
    if not (folder / ".nupkg.metadata").exists():
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "fetch.csproj").write_text(
                '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>'
                f"<TargetFramework>net{DEFAULT_MAJOR}.0</TargetFramework></PropertyGroup>"
                f'<ItemGroup><PackageDownload Include="{name}" Version="[{version}]" />'
                "</ItemGroup></Project>")
            run("dotnet", "restore", "--disable-build-servers", scratch)
    return folder


FRAMEWORK = find_installed("shared", BASE_FRAMEWORK)
INSTALLED_JIT = FRAMEWORK / "libclrjit.so"
SDK = find_installed("sdk")
CSC = SDK / "Roslyn" / "bincore" / "csc.dll"


def runtime_pack(version, framework=BASE_FRAMEWORK):
    return package(f"{framework}.Runtime.linux-x64", version) / "runtimes" / "linux-x64"


def dotnet(major):
    """A `dotnet` host that has only that version of the runtime."""
    version = RUNTIME_VERSIONS[major]

    def lay_out(root):
        pack = runtime_pack(version)
        framework = root / "shared" / BASE_FRAMEWORK / version
        shutil.copytree(pack / "native", framework)
        shutil.copytree(pack / "lib" / f"net{major}.0", framework, dirs_exist_ok=True)
        resolver = root / "host" / "fxr" / version
        resolver.mkdir(parents=True)
        shutil.copy(framework / "libhostfxr.so", resolver)
        shutil.copy(DOTNET_ROOT / "dotnet", root)

    return made_once(f"dotnet-{version}", [], lay_out) / "dotnet"


def get_web_host(major):
    """A `dotnet` host that has only that version of the runtime and of ASP.NET Core."""
    version = RUNTIME_VERSIONS[major]

    def lay_out(root):
        shutil.copytree(dotnet(major).parent, root, dirs_exist_ok=True, copy_function=os.link)
        shutil.copytree(runtime_pack(version, WEB_FRAMEWORK) / "lib" / f"net{major}.0",
                        root / "shared" / WEB_FRAMEWORK / version)

    return made_once(f"dotnet-web-{version}", [], lay_out) / "dotnet"


def get_jit(major):
    """The JIT library that dotnet(major) loads."""
    return dotnet(major).parent / "shared" / BASE_FRAMEWORK / RUNTIME_VERSIONS[major] / "libclrjit.so"


def references(major=DEFAULT_MAJOR, framework=BASE_FRAMEWORK):
    """Compiler arguments that name the reference assemblies of a .NET version."""
    if major == DEFAULT_MAJOR:
        pack = find_installed("packs", f"{framework}.Ref")
    else:
        pack = package(f"{framework}.Ref", RUNTIME_VERSIONS[major])
    assemblies = sorted((pack / "ref" / f"net{major}.0").glob("*.dll"))
    assert assemblies, f"{pack} has no reference assemblies for .NET {major}"
    return [f"-r:{path}" for path in assemblies]


def write_runtime_config(assembly, major, framework=BASE_FRAMEWORK):
    options = {"rollForward": "Major", "framework": {"name": framework, "version": f"{major}.0.0"}}
    assembly.with_suffix(".runtimeconfig.json").write_text(json.dumps({"runtimeOptions": options}))


def compile_program(sources, assembly, *options, major=8, framework=BASE_FRAMEWORK):
    """Compiles C# into an assembly that runs on that .NET version and every later one."""
    libraries = references(major) + (references(major, framework) if framework != BASE_FRAMEWORK else [])
    run("dotnet", CSC, "-nologo", "-optimize", "-unsafe", "-deterministic", "-nullable:enable",
        "-warnaserror", f"-out:{assembly}", *libraries, *options, *sources)
    write_runtime_config(assembly, major, framework)
    return assembly


def program(name, *options, major=8, framework=BASE_FRAMEWORK):
    """tests/programs/NAME/*.cs, compiled."""
    sources = sorted((ROOT / "tests" / "programs" / name).glob("*.cs"))

    def build(directory):
        compile_program(sources, directory / f"{name}.dll", *options, major=major, framework=framework)

    return made_once(f"{name}-{hash_parameters(options, major, framework)}", sources, build) / f"{name}.dll"


def run_on_every_version(test_class):
    """Class decorator: the tests run once for each of SUPPORTED_MAJORS, which they read from `self.major`.

    The class itself tests DEFAULT_MAJOR. Its module gets a subclass for each other one, such as NameNet8,
    unless $JITDECK_DEFAULT_VERSION_ONLY is set.
    """
    if os.environ.get("JITDECK_DEFAULT_VERSION_ONLY"):
        return test_class
    for major in SUPPORTED_MAJORS:
        if major != DEFAULT_MAJOR:
            name = f"{test_class.__name__}Net{major}"
            subclass = type(name, (test_class,), {"major": major, "__module__": test_class.__module__})
            setattr(sys.modules[test_class.__module__], name, subclass)
    return test_class


class TestCase(unittest.TestCase):
    """Gives each test a scratch folder, and keeps it away from the user's own caches and settings."""

    major = DEFAULT_MAJOR

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in ("XDG_CACHE_HOME", "XDG_DATA_HOME"):
            os.environ[name] = str(self.scratch / name.lower())
