"""jit-diff, jit-dasm and jit-dasm-pmi."""

import json
import os
import re
import shutil
import unittest

from harness import (COMPAT, DOTNET_ROOT, FRAMEWORK, INSTALLED_JIT, PATCHED_MAJOR, UNPATCHED_VERSION,
                     TestCase, dotnet, get_jit, run)
from recordings import WRAPPER_JIT, split_listings
from test_crossgen import library, tools

CHANNELS = "System.Threading.Channels"
CLAIMS = "System.Security.Claims"
FACADE = "System.Runtime"


def figure(text, pattern):
    return int(re.search(pattern, text).group(1))


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


class JitDiffCase(TestCase):
    def setUp(self):
        super().setUp()
        self.env = {"JIT_UTILS_ROOT": ""}

    def command(self, name, *arguments, env=None, **options):
        options.setdefault("cwd", self.scratch)
        return run(COMPAT / name, *arguments, env={**self.env, **(env or {})}, **options)

    def diff(self, *arguments, **options):
        return self.command("jit-diff", "diff", *arguments, **options)

    def folder(self, name, *contents):
        folder = self.scratch / name
        folder.mkdir(parents=True, exist_ok=True)
        for path in contents:
            shutil.copy(path, folder)
        return folder

    def assert_no_difference(self, done, folder, at_least):
        self.assertGreaterEqual(figure(done.stdout, r"0 total methods with .*, (\d+) unchanged"), at_least)
        self.assertNotIn("do not show", done.stdout)
        self.assertEqual(files(folder / "base"), files(folder / "diff"))
        for name in files(folder / "base"):
            self.assertEqual((folder / "base" / name).read_bytes(), (folder / "diff" / name).read_bytes())


class Diffing(JitDiffCase):
    def use_patched_runtime(self):
        """Makes PATCHED_MAJOR the installed version for later commands, and returns its directory."""
        root = dotnet(PATCHED_MAJOR).parent
        framework = get_jit(PATCHED_MAJOR).parent
        for version in (UNPATCHED_VERSION, framework.name):
            tools(version)  # fetched now, since that host has no SDK
        self.env |= {"DOTNET_ROOT": root, "PATH": f"{root}:{os.environ['PATH']}"}
        return framework

    def test_frameworks_with_two_real_jits_and_with_one(self):
        framework = self.use_patched_runtime()
        assemblies = [framework / f"{name}.dll" for name in (CHANNELS, CLAIMS, FACADE)]
        core_root = self.folder("racine à part", *assemblies)
        output = self.scratch / "mes écarts"
        common = ["--frameworks", "--core_root", core_root, "-o", output]
        for number, mode, header in ((1, ["--crossgen", framework.name], "; ReadyToRun compilation"),
                                     (3, ["--pmi"], "; FullOpts code")):
            with self.subTest(mode):
                two = self.diff(*mode, *common, "--base", UNPATCHED_VERSION, "--diff", "--tsv")
                first = output / f"dasmset_{number}"
                self.assertEqual(files(first), [f"base/{CLAIMS}.dasm", f"base/{CHANNELS}.dasm",
                                                f"diff/{CLAIMS}.dasm", f"diff/{CHANNELS}.dasm", "diffs.tsv"])
                text = "".join(path.read_text() for path in (first / "diff").iterdir())
                self.assertIn(header, text)
                self.assertEqual(figure(two.stdout, r"Total bytes of diff: (\d+)"),
                                 sum(map(int, re.findall(r"; Total bytes of code (\d+)", text))))
                one = self.diff(*mode, *common, "-b", framework, "-d", framework)
                self.assert_no_difference(one, output / f"dasmset_{number + 1}", at_least=300)

    def test_each_side_has_the_code_that_crossgen2_makes_with_its_jit(self):
        """A fix after 10.0.0 changed one method of this assembly."""
        framework = self.use_patched_runtime()
        assembly = framework / "System.Diagnostics.DiagnosticSource.dll"
        done = self.diff("--base", UNPATCHED_VERSION, "--diff", "--assembly", assembly, "-t", "run")
        self.assertRegex(done.stdout, r"\(.* % of base\) : .*LegacyPropagator:TryExtractBaggage")
        for side, folder in (("base", tools(UNPATCHED_VERSION)), ("diff", tools(framework.name))):
            live = self.scratch / f"{side}.txt"
            run(tools(framework.name) / "crossgen2", assembly, "-O", "-r", framework / "*.dll",
                "-o", self.scratch / "out", "--jitpath", folder / "libclrjit_unix_x64_x64.so",
                "--parallelism", 1,
                "--codegenopt", "JitDisasm=*", "--codegenopt", "JitDisasmDiffable=1",
                "--codegenopt", f"JitStdOutFile={live}")
            whole = {header: texts for header, texts in split_listings(live.read_text()).items()
                     if "; Total bytes" in texts[0]}
            listed = self.scratch / "diffs" / "run" / side / assembly.with_suffix(".dasm").name
            self.assertTrue(split_listings(listed.read_text()) == whole, side)

    def test_a_change_that_listings_do_not_show_is_counted(self):
        done = self.diff("--pmi", "--assembly", library(), "--base", "--diff", WRAPPER_JIT,
                         env={"DOTNET_WrapperMethod": "Scale", "DOTNET_WrapperChange": "rodata"})
        self.assertRegex(done.stdout, "the listings do not show.*: 1 method[.]")

    def test_a_method_that_one_jit_cannot_compile_is_left_out_on_both_sides(self):
        done = self.diff("--pmi", "--assembly", library(), "--base", "--diff", WRAPPER_JIT, "-t", "run",
                         status=1, env={"DOTNET_WrapperMethod": "Scale", "DOTNET_WrapperFault": "error"})
        self.assertRegex(done.stderr, "Library:Scale.* is left out")
        self.assertIn("1 assembly are incomplete", done.stderr)
        self.assert_no_difference(done, self.scratch / "diffs" / "run", at_least=3)

    def test_one_side_at_a_time_and_other_targets(self):
        common = ["--assembly", library(), "--core_root", FRAMEWORK, "-t", "run"]
        folder = self.scratch / "diffs" / "run"
        self.assertNotIn("Summary", self.diff("--base", "--arch", "arm64", *common).stdout)
        self.assertEqual(files(folder), ["base/ahead.dasm"])
        self.diff("--diff", "--altjit", "clrjit_win_x86_x64.dll", *common)
        self.assertIn("for arm64 on", (folder / "base" / "ahead.dasm").read_text())
        self.assertIn("for x86", (folder / "diff" / "ahead.dasm").read_text())
        stray = self.diff("-b", "-d", "--assembly", FRAMEWORK / f"{CLAIMS}.dll", "-t", "run", status=255)
        self.assertIn("holds ahead.dasm, which is not a part of this run", stray.stderr)

    def test_a_checkout_gives_the_defaults_and_is_left_as_it_was(self):
        built = "artifacts/bin/coreclr/linux.x64"
        self.folder(f"old/{built}.Debug", INSTALLED_JIT)
        self.folder(f"new/{built}.Debug", INSTALLED_JIT)
        self.folder(f"new/{built}.Checked")
        tests = "new/artifacts/tests/coreclr/linux.x64.Release"
        (self.folder(f"{tests}/Tests/Core_Root") / "crossgen2").symlink_to(tools())
        self.folder(f"{tests}/JIT/Performance/CodeQuality/Math", library())
        self.folder(f"{tests}/JIT/Other", library())
        inside = self.folder("new/src/coreclr/jit")
        before = files(self.scratch)

        self.assertIn("needs --base_root", self.diff("--base", "--diff", cwd=inside, status=255).stderr)
        common = ["--base", "--diff", "--base_root", self.scratch / "old"]
        done = self.diff(*common, "--tests", cwd=inside)
        for option, path in (("base", f"old/{built}.Debug"), ("diff", f"new/{built}.Debug"),
                             ("crossgen", f"{tests}/Tests/Core_Root/crossgen2")):
            self.assertIn(f"using --{option} {self.scratch / path}\n", done.stderr)
        self.diff(*common, "--benchmarks", "--noanalyze", "--diff_root", "new")
        added = [name for name in files(self.scratch) if name not in before and "/diff/" not in name]
        self.assertEqual(added, [
            "new/artifacts/diffs/dasmset_1/base/JIT/Other/ahead.dasm",
            "new/artifacts/diffs/dasmset_1/base/JIT/Performance/CodeQuality/Math/ahead.dasm",
            "new/artifacts/diffs/dasmset_2/base/Math/ahead.dasm"])
        unbuilt = self.diff(*common, "--build", "Release", cwd=inside, status=255)
        self.assertIn("no Release build", unbuilt.stderr)

    def test_mistakes_are_named(self):
        twin = self.folder("twin", library()) / library().name
        mistakes = [
            ([], 255, "give --base, --diff or both"),
            (["-b", "absent"], 255, "--base: cannot find the JIT 'absent'"),
            (["-b", "--tier0"], 255, "--tier0 goes with --pmi"),
            (["-b", "--pmi", "--arch", "arm64"], 255, "needs crossgen2"),
            (["-b", "--arch", "z80"], 255, "not 'z80'"),
            (["-b", "--core_root", "absent"], 255, "--core_root absent: no such folder"),
            (["-b", "--interface", "absent.jitee"], 255, "absent.jitee"),
            (["-b", "--tests"], 255, "--tests needs --test_root"),
            (["-b", "--count", "many"], 255, "not 'many'"),
            (["-b", "--assembly", twin], 255, "would both be listed in ahead.dasm"),
            (["-b", "--gcinfo"], 255, "--gcinfo needs a Checked JIT"),
            (["-b", "-d", "--metrics", "PerfScore"], 1, "only a Checked JIT"),
            (["-b", "-d", "9.0.23"], 1, "has the interface"),
        ]
        for arguments, status, cause in mistakes:
            with self.subTest(cause):
                self.assertIn(cause, self.diff(*arguments, "--assembly", library(), status=status).stderr)


class Configuration(JitDiffCase):
    def setUp(self):
        super().setUp()
        self.env = {"JIT_UTILS_ROOT": self.folder("boîte à outils")}
        self.path = self.env["JIT_UTILS_ROOT"] / "config.json"

    def refusal(self, *arguments):
        return self.command("jit-diff", *arguments, status=255).stderr

    def test_defaults_and_tools_however_the_file_is_saved(self):
        defaults = {"base": "avant", "diff": str(FRAMEWORK), "output": "où ça", "frameworks": "True",
                    "noanalyze": False, "core_root": str(self.folder("core", library()))}
        tool = {"tag": "avant", "path": str(self.folder("mon jit", INSTALLED_JIT))}
        text = json.dumps({"asmdiff": {"default": defaults, "tools": [tool]}}, indent=2, ensure_ascii=False)
        loose = "\r\n" + text.replace("\n", "\r\n\r\n") + "\r\n"
        listed = set()
        for number, saved in enumerate((text.encode(), loose.encode("utf-8-sig"), loose.encode("utf-16")), 1):
            self.path.write_bytes(saved)
            self.assert_no_difference(self.diff(), self.scratch / "où ça" / f"dasmset_{number}", at_least=3)
            listed.add(self.command("jit-diff", "list").stdout)
        self.assertEqual(len(listed), 1)
        self.assertIn(f"\tavant: {tool['path']}\n", listed.pop())
        self.diff("--diff", "-o", "elsewhere", "--assembly", FRAMEWORK / f"{CLAIMS}.dll")
        self.assertEqual(files(self.scratch / "elsewhere"), [f"dasmset_1/diff/{CLAIMS}.dasm"])

    def test_a_mistake_gets_its_line(self):
        for body, cause in (('"default": {\n"corelib": "true",\n}', "line 5: "),
                            ('"default": {\n\n"corelib": "yes"}', 'line 5: "corelib" must be true or false'),
                            ('"default": {"output": "C:\\diffs"}', "line 3: invalid escape"),
                            ('"default": {"tag": "a",\n"tag": "b"}', "line 4: duplicate"),
                            ('\n"tools": [{"tag": "a"}]', 'line 4: "tools" must be')):
            with self.subTest(cause):
                self.path.write_text('{\n"asmdiff": {\n' + body + "}}", newline="\r\n")
                self.assertIn(f"config.json: {cause}", self.diff("--base", status=255).stderr)

    def test_install_and_uninstall_keep_the_rest_of_the_file(self):
        theirs = self.folder("theirs", INSTALLED_JIT)
        config = {"format": {"arch": "x64"},
                  "asmdiff": {"default": {}, "tools": [{"tag": "theirs", "path": str(theirs)}]}}
        self.path.write_text(json.dumps(config))
        self.assertIn("--force", self.refusal("install", FRAMEWORK, "-t", "theirs"))
        self.assertIn("build server", self.refusal("install", "-j", "x", "-l"))
        self.command("jit-diff", "install", FRAMEWORK.name, "--tag", "première")
        copy = json.loads(self.path.read_text())["asmdiff"]["tools"][1]["path"]
        self.assertIn(f"\tpremière: {copy}\n", self.command("jit-diff", "list").stdout)
        self.diff("--base", "première", "--arch", "arm", "--assembly", library(), "--core_root", FRAMEWORK)

        self.command("jit-diff", "uninstall", "-t", "première")
        self.assertFalse(os.path.exists(copy))
        self.assertEqual(json.loads(self.path.read_text()), config)
        self.command("jit-diff", "uninstall", "-t", "theirs")
        self.assertEqual(files(theirs), ["libclrjit.so"])
        self.assertIn("no tag 'theirs'", self.refusal("uninstall", "-t", "theirs"))


class OneSide(JitDiffCase):
    def test_jit_dasm_takes_folders_and_lists_of_them(self):
        tree = self.folder("mes dll/sous", library()).parent
        (self.scratch / "list").write_bytes(f'\r\n "{FRAMEWORK / CLAIMS}.dll" \r\n\r\n'.encode("utf-8-sig"))
        self.command("jit-dasm", "-c", tools() / "crossgen2", "-j", INSTALLED_JIT, "-p", FRAMEWORK,
                     "-o", "out", "-r", "-f", "list", tree)
        self.assertEqual(files(self.scratch / "out"), [f"{CLAIMS}.dasm", "sous/ahead.dasm"])
        text = (self.scratch / "out" / "sous" / "ahead.dasm").read_text()
        self.assertEqual(text.count("; Assembly listing"), text.count("; Total bytes of code"))
        self.assertEqual(list(split_listings(text)), sorted(split_listings(text)))
        self.assertEqual(self.command("jit-dasm", library()).stdout, text)
        self.assertNotEqual(self.command("jit-dasm", library(), env={"DOTNET_JitNoInline": 1}).stdout, text)
        self.assertIn("holds no .NET assembly", self.command("jit-dasm", tree, status=1).stderr)

    def test_jit_dasm_pmi_prints_the_methods_and_the_tier_that_are_asked_for(self):
        done = self.command("jit-dasm-pmi", "-c", DOTNET_ROOT / "dotnet", "--nocopy", "--tier0",
                            "-m", "Scale", library())
        self.assertEqual(list(split_listings(done.stdout)),
                         ["; Assembly listing for method Library:Scale(double):double (Tier0)"])


if __name__ == "__main__":
    unittest.main()
