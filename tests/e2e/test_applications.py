"""Applications as people run and ship them."""

import shutil

from harness import DEFAULT_MAJOR, TestCase, jitdeck, jitdeck_json, made_once, run
from recordings import assert_verifies

TARGET_FRAMEWORK = f"net{DEFAULT_MAJOR}.0"
PROGRAM = """
System.Console.WriteLine(Work.Sum(10));
if (args.Length > 0) System.Diagnostics.Process.Start(args[0], args[1..]).WaitForExit();
static class Work { public static int Sum(int count) => count == 0 ? 0 : count + Sum(count - 1); }
"""
TEST = """
using Microsoft.VisualStudio.TestTools.UnitTesting;
[TestClass] public class Work { [TestMethod] public void Sum() => Assert.AreEqual("3", $"{1 + 2}"); }
"""


def write_project(folder, source, properties="<OutputType>Exe</OutputType>", items=""):
    (folder / "Program.cs").write_text(source)
    (folder / "app.csproj").write_text(
        '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>'
        f"<TargetFramework>{TARGET_FRAMEWORK}</TargetFramework>"
        f"<NuGetAudit>false</NuGetAudit>{properties}</PropertyGroup><ItemGroup>{items}</ItemGroup></Project>")


def published():
    """The folder `single` has one file, and `loose` the same application with its runtime beside it."""
    def publish(folder):
        write_project(folder, PROGRAM)
        run("dotnet", "publish", "--disable-build-servers", "-r", "linux-x64", "--self-contained",
            "-p:PublishSingleFile=true", "-o", folder / "single", folder)
        shutil.move(folder / "bin" / "Release" / TARGET_FRAMEWORK / "linux-x64", folder / "loose")

    return made_once("published", [__file__], publish)


class Applications(TestCase):
    def collect(self, *command, options=(), **more):
        self.deck = self.scratch / "app.deck"
        return jitdeck("collect", "-o", self.deck, *options, "--", *command, **more)

    def assert_recorded(self, at_least=2):
        methods = jitdeck_json("list", self.deck, "-m", "Work:Sum")["methods"]
        self.assertEqual([method["assembly"] for method in methods], ["app"])
        assert_verifies(self, self.deck, at_least=at_least)

    def test_dotnet_run_and_then_the_apphost(self):
        write_project(self.scratch, PROGRAM)
        done = self.collect("dotnet", "run", "--disable-build-servers",
                            options=["--only", "Work:* Program:*"], cwd=self.scratch)
        self.assertEqual(done.stdout, "55\n")
        self.assert_recorded()
        self.assertEqual(self.collect(self.scratch / f"bin/Debug/{TARGET_FRAMEWORK}/app").stdout, "55\n")
        self.assert_recorded()

    def test_dotnet_test(self):
        def build(folder):
            write_project(folder, TEST, "", '<PackageReference Include="MSTest" Version="4.5.3" />')
            run("dotnet", "build", "--disable-build-servers", folder)

        done = self.collect("dotnet", "test", "--no-build", "--disable-build-servers",
                            made_once("tested", [__file__], build))
        self.assertIn("Passed!", done.stdout)
        self.assert_recorded(at_least=500)

    def test_self_contained(self):
        self.assertTrue((published() / "loose" / "libclrjit.so").exists())
        self.assertEqual(self.collect(published() / "loose" / "app").stdout, "55\n")
        self.assert_recorded()

    def test_single_file_is_recorded_as_the_loose_files_are(self):
        def listing_of(layout):
            done = self.collect(published() / layout / "app", env={"DOTNET_ReadyToRun": "0"})
            self.assertEqual(done.stdout, "55\n")
            self.assert_recorded(at_least=200)
            return jitdeck("disasm", "--diffable", self.deck, "-m", "Work:* Program:*").stdout

        self.assertEqual(listing_of("single"), listing_of("loose"))

    def test_child_of_a_single_file(self):
        done = self.collect(published() / "single" / "app", published() / "loose" / "app")
        self.assertEqual(done.stdout, "55\n55\n")
        self.assertIn("of 2 processes", done.stderr)

    def test_single_file_runs_unrecorded_with_the_wrong_jit(self):
        done = self.collect(published() / "single" / "app", options=["--jit", "9.0.23"], status=255)
        self.assertEqual(done.stdout, "55\n")
        self.assertRegex(done.stderr, "app ran unrecorded: it is single-file .* has another interface")
