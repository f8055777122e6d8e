"""Real programs to record. Each function returns a command line, as a list."""

import shutil

from harness import (CSC, DEFAULT_MAJOR, ROOT, SDK, WEB_FRAMEWORK, get_web_host, made_once, program,
                     references, run, write_runtime_config)

PROGRAMS = ROOT / "tests" / "programs"


def web_application(rounds=40, major=DEFAULT_MAJOR):
    """An ASP.NET Core application that answers five loopback requests of its own each round."""
    host = "dotnet" if major == DEFAULT_MAJOR else get_web_host(major)
    return [host, program("web", major=major, framework=WEB_FRAMEWORK), str(rounds)]


def csharp_compiler(output_folder, name="web"):
    """The SDK's C# compiler, compiling tests/programs/NAME into output_folder/NAME.dll."""
    libraries = references() + (references(framework=WEB_FRAMEWORK) if name == "web" else [])
    return ["dotnet", CSC, "-nologo", "-optimize", "-unsafe", "-deterministic", "-nullable:enable",
            f"-out:{output_folder / name}.dll", *libraries, *sorted((PROGRAMS / name).glob("*.cs"))]


def dotnet_build(folder):
    """`dotnet build` of a small project laid out in folder. It needs no feed, and leaves no server."""
    project = folder / "project"
    shutil.copytree(PROGRAMS / "web", project)
    (project / "web.csproj").write_text(
        '<Project Sdk="Microsoft.NET.Sdk.Web"><PropertyGroup>'
        f"<TargetFramework>net{DEFAULT_MAJOR}.0</TargetFramework>"
        "<Nullable>enable</Nullable><NuGetAudit>false</NuGetAudit><UseAppHost>false</UseAppHost>"
        "</PropertyGroup></Project>")
    return ["dotnet", "build", "--disable-build-servers", project]


def reused_handles(rare, host="dotnet"):
    """The `rare` program, run so that unloaded assemblies' handles are given out again (.NET 9 and later).

    The runtime reuses no address in the range that it reserves at start-up, which takes thousands of
    assemblies to fill. Under an address space limit, it can be told to reserve none.
    """
    return ["prlimit", f"--as={1 << 40}", "env", "DOTNET_InitialExecMemoryPercent=0", host, rare,
            "Collectibles", "DynamicMethods"]


def fsharp_compiler(output_folder, source=PROGRAMS / "fsharp" / "Program.fs"):
    """The SDK's F# compiler, compiling a small program into output_folder/fsharp.dll."""
    return ["dotnet", SDK / "FSharp" / "fsc.dll", "--nologo", "--optimize+", "--tailcalls+", "--warnaserror+",
            "--deterministic+", "--targetprofile:netcore", "--noframework", "--nocopyfsharpcore",
            "--nowin32manifest", f"--out:{output_folder / 'fsharp.dll'}",
            f"-r:{SDK / 'FSharp' / 'FSharp.Core.dll'}", *references(), source]


def fsharp_program():
    """That program, built."""
    def build(folder):
        shutil.copy(SDK / "FSharp" / "FSharp.Core.dll", folder)
        run(*fsharp_compiler(folder))
        write_runtime_config(folder / "fsharp.dll", DEFAULT_MAJOR)

    return ["dotnet", made_once("fsharp", [PROGRAMS / "fsharp" / "Program.fs"], build) / "fsharp.dll"]
