"""`collect --pmi`: a deck of every method of an assembly, and of nothing else."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
import unittest
from collections import Counter

from harness import (DOTNET_ROOT, FRAMEWORK, JITDECK, SDK, TestCase, compile_program, dotnet, jitdeck,
                     jitdeck_json, package, program, run)
from recordings import WRAPPER_JIT, assert_verifies


def dependency():
    return program("pmi_dependency", "-target:library")


def library():
    return program("pmi", "-target:library", f"-r:{dependency()}")


def definition(name):
    """A compiled method's "Class:Method", without type arguments and signature."""
    shorter = re.sub(r"\[[^\[\]]*\]", "", name)
    return definition(shorter) if shorter != name else re.sub(r"\([^()]*\)(:[^:]+)?(:this)?$", "", name)


def definitions(assembly):
    return set(map(definition, run("dotnet", program("method_lister"), assembly).stdout.splitlines()))


class PmiCase(TestCase):
    def collect(self, *arguments, **options):
        """Sets the summary, the deck's methods, and the skipped ones by name."""
        self.deck = self.scratch / "pmi.deck"
        done = jitdeck("collect", "--json", "-o", self.deck, "--pmi", *arguments, cwd=self.scratch, **options)
        self.notes, self.summary = done.stderr, json.loads(done.stdout)
        self.methods = jitdeck_json("list", self.deck)["methods"]
        self.names = [method["name"] for method in self.methods]
        self.skipped = {skip["name"]: skip for one in self.summary["assemblies"] for skip in one["skipped"]}
        self.assertEqual(self.summary["compiled"], sum(method["code_bytes"] > 0 for method in self.methods))
        self.assertTrue(self.summary["complete"])
        self.assertEqual(list(self.scratch.glob("*.spool*")), [])

    def collect_library(self, *arguments, **options):
        self.collect(library(), "-r", dependency().parent, *arguments, **options)

    def assert_holds_all(self, assembly, but=()):
        self.assertEqual(set(map(definition, self.names)), definitions(assembly) - set(but))

    def instances(self, name):
        return [found for found in self.names if definition(found) == name]

    def initialised(self):
        return [name for name in ("module", "precise", "relaxed") if (self.scratch / name).exists()]


class Methods(PmiCase):
    def test_every_method_and_nothing_else_on_each_version(self):
        for major in (8, 9, 10, 11):
            with self.subTest(major):
                self.collect_library("--runtime", dotnet(major))
                self.assertIn(f"Microsoft.NETCore.App/{major}.", self.summary["runtime"])
                self.assert_holds_all(library(), but=["Generics:Impossible"])
                self.assertEqual(list(self.skipped), ["Generics:Impossible"])
                self.assertIn("skipped Generics:Impossible: no type arguments", self.notes)
                tiers = {one["tier"] for one in self.methods if ".cctor" not in one["name"]}
                self.assertEqual(tiers, {"FullOpts"})
                self.assertEqual(self.initialised(), ["module"])
                assert_verifies(self, self.deck, "--jit", self.summary["runtime"])

    def test_type_arguments_meet_constraints(self):
        self.collect_library()
        self.assertEqual(len(self.instances("Generics:Four")), 8)
        for name in ("Square[double]", "Area[Circle]", "Twice[int,Adder`1[int]]", "Fresh[System.__Canon]"):
            self.assertTrue(any(found.startswith(f"Generics:{name}(") for found in self.names), name)
        self.assertIn("Enumerator", self.instances("Generics:Advance")[0])

    def test_the_deck_does_not_depend_on_the_job_count(self):
        source = self.scratch / "large.cs"
        methods = "".join(f"static void M{index}() {{}}" for index in range(100))
        source.write_text("".join(f"static class C{index} {{ {methods} }}\n" for index in range(125)))
        large = compile_program([source], self.scratch / "large.dll", "-target:library")
        compiles = []
        for job_count in (1, 7):
            self.collect(large, FRAMEWORK / "System.Collections.dll", "-j", job_count)
            self.assertEqual(self.summary["processes"], 3)  # large.dll has two shards
            compiles.append([(method["name"], method["id"], method["code_bytes"]) for method in self.methods])
        self.assertEqual(compiles[0], compiles[1])
        self.assertEqual(self.names[:12500],
                         [f"C{owner}:M{index}()" for owner in range(125) for index in range(100)])

    def test_async_variants_of_every_kind_of_method(self):
        assembly = program("pmi_async", "-target:library", "-features:runtime-async=on", major=11)
        self.collect(assembly, "--runtime", dotnet(11))
        self.assertEqual(self.skipped, {})
        # An async variant's signature has the task's result type in place of the task.
        task = r":System\.Threading\.Tasks\.(?:Value)?Task(?:`1\[(.*)\])?(:this)?$"
        expected = [re.sub(task, lambda found: (f":{found[1]}" if found[1] else "") + (found[2] or ""), name)
                    for name in self.names if re.search(task, name)]
        self.assertEqual(len(set(map(definition, expected))), 23)
        self.assertEqual([name for name in expected if self.names.count(name) != 1], [])
        self.assertIn("Plain:Forward(int):int", expected)
        self.assertIn("Derived:Covariant():this", self.names)  # overrides the variant of Base:Covariant
        assert_verifies(self, self.deck)

    def test_static_constructors_run_first_when_asked(self):
        self.collect_library()
        self.assertNotIn("0x3039", jitdeck("disasm", self.deck, "-m", "Precise:Limit").stdout)
        self.collect_library("--cctors")
        self.assertEqual(self.initialised(), ["module", "precise", "relaxed"])
        self.assertIn("0x3039", jitdeck("disasm", self.deck, "-m", "Precise:Limit").stdout)

    def test_tier0(self):
        self.collect_library("--tier0")
        self.assert_holds_all(library(), but=["Generics:Impossible"])
        self.assertEqual(self.methods[self.names.index("Circle:Area():double:this")]["tier"], "Tier0")
        assert_verifies(self, self.deck)

    def test_the_remedy_for_misses_is_pmi_again(self):
        for options in ([], ["--tier0"]):
            with self.subTest(options):
                self.collect_library(*options)
                text = jitdeck("replay", self.deck, "--jit", WRAPPER_JIT, "--option", "WrapperFault=ask",
                               "--option", "WrapperMethod=Sound", status=3).stdout
                self.assertIn(" ".join(["WrapperMethod=Sound", *options, "--pmi ASSEMBLY...\n"]), text)

    def test_only(self):
        self.collect_library("--only", "Circle:Area")
        self.assertEqual(self.names, ["Circle:Area():double:this"])

    def test_real_libraries(self):
        json_library = package("Newtonsoft.Json", "13.0.4") / "lib" / "net6.0" / "Newtonsoft.Json.dll"
        for assembly in (json_library, SDK / "FSharp" / "FSharp.Core.dll"):
            with self.subTest(assembly.name):
                self.collect(assembly)
                self.assertEqual(self.skipped, {})
                self.assert_holds_all(assembly)
                assert_verifies(self, self.deck, at_least=4000)

    def test_a_precompiled_part_of_another_runtime_runs_there(self):
        assembly = next(dotnet(8).parent.glob("shared/*/*/System.Formats.Asn1.dll"))
        self.collect(assembly)
        self.assertEqual(self.summary["runtime"], str(assembly.parent))
        self.assert_holds_all(assembly)

    def test_a_core_root_starts_through_its_corerun(self):
        """No package has a corerun, so a script takes its command line."""
        root = self.scratch / "Core_Root"
        root.mkdir()
        (root / "System.Private.CoreLib.dll").symlink_to(FRAMEWORK / "System.Private.CoreLib.dll")
        (root / "corerun").write_text(
            f'#!/bin/sh\n[ "$1 $2" = "--clr-path {root}" ] && shift 2 && exec dotnet "$@"\n')
        (root / "corerun").chmod(0o755)
        self.collect(program("pmi_hazards", "-target:library"), "--runtime", root)
        self.assertEqual(self.summary["runtime"], str(root))
        self.assertIn("Exits:.cctor()", self.names)


class Dependencies(PmiCase):
    def copy(self):
        (self.scratch / "my lib").mkdir()
        return shutil.copy(library(), self.scratch / "my lib")

    def test_one_that_is_absent_costs_only_its_users(self):
        self.collect(library())
        self.assertEqual(sorted(self.skipped), ["Generics:Impossible", "Kinds:Weigh"])
        self.assertIn("pmi_dependency", self.skipped["Kinds:Weigh"]["reason"])
        self.assert_holds_all(library(), but=self.skipped)

    def test_deps_json_leads_to_the_package_cache(self):
        assembly = self.copy()
        folder = self.scratch / "packages" / "some.package" / "1.2.3"
        (folder / "lib" / "net8.0").mkdir(parents=True)
        (folder / ".nupkg.metadata").touch()
        shutil.copy(dependency(), folder / "lib" / "net8.0")
        libraries = {"Some.Package/1.2.3": {"runtime": {"lib/net8.0/pmi_dependency.dll": {}}}}
        manifest = self.scratch / "my lib" / "pmi.deps.json"
        manifest.write_text(json.dumps({"runtimeTarget": {"name": "net"}, "targets": {"net": libraries}}),
                            encoding="utf-8-sig")
        self.collect(assembly, env={"NUGET_PACKAGES": self.scratch / "packages"})
        self.assertEqual(len(self.instances("Kinds:Weigh")), 1)
        manifest.write_text("{\n]")
        refusal = jitdeck("collect", "-o", self.deck, "--pmi", assembly, status=255)
        self.assertIn("pmi.deps.json, line 2", refusal.stderr)

    def test_a_folder_with_other_things_in_it(self):
        assembly = self.copy()
        folder = self.scratch / "my lib"
        shutil.copy(dependency(), folder)
        (folder / "native.dll").write_text("MZ")
        self.collect(folder, assembly)
        self.assertEqual(self.summary["processes"], 1)
        self.assert_holds_all(library(), but=["Generics:Impossible"])


class Survival(PmiCase):
    def test_a_jit_that_crashes_or_hangs(self):
        self.collect_library()
        expected = Counter(self.names) - Counter(self.instances("Animal:Sound"))
        for fault, outcome, timeout in (("crash", "crashed", 60), ("hang", "timed_out", 10),
                                        ("eat", "crashed", 60)):
            with self.subTest(fault):
                self.collect_library("--jit", WRAPPER_JIT, "-j", 4, "--timeout", timeout,
                                     "--max-memory", 200, status=1,
                                     env={"DOTNET_WrapperMethod": "Sound", "DOTNET_WrapperFault": fault})
                self.assertEqual(sorted(self.skipped), ["Animal:Sound", "Generics:Impossible"])
                self.assertEqual(self.skipped["Animal:Sound"]["outcome"], outcome)
                self.assertEqual(Counter(one["name"] for one in self.methods if one["code_bytes"]), expected)
                self.assertEqual(len(self.instances("Animal:Sound")), 1)

    def test_static_constructors_that_go_wrong(self):
        hazards = program("pmi_hazards", "-target:library")
        self.collect(hazards, "--cctors", "--timeout", 10, status=1)
        self.assertEqual({name: skip["outcome"] for name, skip in self.skipped.items()},
                         {"Exits:.cctor": "crashed", "FailsFast:.cctor": "crashed",
                          "Throws:.cctor": "refused", "Sleeps:.cctor": "timed_out"})
        self.assertIn("on purpose", self.skipped["FailsFast:.cctor"]["reason"])
        self.assertIn("on purpose", self.skipped["Throws:.cctor"]["reason"])
        self.assertCountEqual(map(definition, self.names), definitions(hazards))

    def test_an_interruption_leaves_nothing(self):
        hazards = program("pmi_hazards", "-target:library")
        with subprocess.Popen([JITDECK, "collect", "-o", "pmi.deck", "--cctors", "--pmi", hazards],
                              cwd=self.scratch) as process:
            # Exits, FailsFast and Sleeps each get a process.
            while process.poll() is None and len(list(self.scratch.glob("*/*.spool"))) < 3:
                time.sleep(0.05)
            process.terminate()
        self.assertEqual(process.returncode, -signal.SIGTERM)
        self.assertEqual(os.listdir(self.scratch), [])


class BadInput(TestCase):
    def test_each_gets_its_own_message(self):
        (self.scratch / "text.dll").write_text("hello")
        (self.scratch / "empty").mkdir()
        reference = next(DOTNET_ROOT.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*/System.Linq.dll"))
        foreign = next(dotnet(8).parent.glob("shared/*/*/System.Private.CoreLib.dll"))
        for arguments, message in (
                (["--pmi"], "--pmi ASSEMBLY"),
                (["--pmi", "absent.dll"], "absent.dll: No such file"),
                (["--pmi", "text.dll"], "text.dll: not a .NET assembly"),
                (["--pmi", "empty"], "empty holds no .NET assembly"),
                (["--pmi", library(), "-r", "absent"], "absent: No such file"),
                (["--pmi", library(), "--runtime", "empty"], "empty is not a runtime"),
                (["--pmi", library(), "--runtime", "3.1"], ".NET 3.1 is not installed"),
                (["--pmi", reference], "reference assembl"),
                (["--pmi", foreign, "--runtime", FRAMEWORK], "only by its own runtime"),
                (["--cctors", "--", "true"], "--cctors is an option of --pmi"),
                (["--timeout", 1, "--", "true"], "not for a command")):
            with self.subTest(message):
                refusal = jitdeck("collect", "-o", "pmi.deck", *arguments, cwd=self.scratch, status=255)
                self.assertIn(message.lower(), refusal.stderr.lower())
                self.assertEqual(list(self.scratch.glob("pmi.deck*")), [])


if __name__ == "__main__":
    unittest.main()
