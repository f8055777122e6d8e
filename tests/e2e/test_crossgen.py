"""collect --crossgen, and replaying what it records, against crossgen2's own listings."""

import re
import shutil
import unittest

from harness import (BUILD, CSC, FRAMEWORK, INSTALLED_JIT, JITDECK, PATCHED_MAJOR, RUNTIME_VERSIONS,
                     UNPATCHED_VERSION, TestCase, get_jit, jitdeck, jitdeck_json, made_once, package, program,
                     run, runtime_pack)
from recordings import WRAPPER_JIT, assert_verifies, split_listings

LINQ = FRAMEWORK / "System.Linq.dll"
SMALL = FRAMEWORK / "System.Collections.Concurrent.dll"
TARGETS = {"linux-x64": "linux", "linux-arm64": "linux", "linux-arm": "linux", "win-x64": "windows",
           "win-x86": "windows", "win-arm64": "windows"}


def tools(version=FRAMEWORK.name):
    return package("Microsoft.NETCore.App.Crossgen2.linux-x64", version) / "tools"


def library():
    return program("ahead", "-target:library")


def linq_deck(target):
    """The installed System.Linq, which brings its framework with it, so that no runtime pack is fetched."""
    def record(folder):
        jitdeck("collect", "-o", folder / "linq.deck", "--crossgen", LINQ, "--target", target)

    inputs = [JITDECK, BUILD / "lib" / "jitdeck" / "libjitdeck-shim.so"]
    return made_once(f"deck-crossgen-{target}-{BUILD.name}", inputs, record) / "linq.deck"


def split_without_handles(text):
    """The Arm JIT prints crossgen2's handles even in a diffable listing, and they differ between runs."""
    return split_listings(re.sub(r"RELOC 0x0x[0-9a-f]+", "RELOC", text))


def listings(deck, *options):
    return split_without_handles(jitdeck("disasm", "--diffable", deck, *options).stdout)


class CrossgenCase(TestCase):
    maxDiff = 3000

    def collect(self, *arguments, name="made.deck", **options):
        self.said = jitdeck("collect", "-o", self.scratch / name, "--crossgen", *arguments, **options).stderr
        return self.scratch / name

    def live_listings(self, assembly, target, *arguments):
        """One thread, since the JIT prints a listing in pieces."""
        path = self.scratch / "live.txt"
        path.unlink(missing_ok=True)
        run(tools() / "crossgen2", assembly, "-O", "-r", FRAMEWORK / "*.dll", "-o", self.scratch / "live.dll",
            "--targetos", TARGETS[target], "--targetarch", target.split("-")[1], "--parallelism", 1,
            "--codegenopt", "JitDisasm=*", "--codegenopt", "JitDisasmDiffable=1",
            "--codegenopt", f"JitStdOutFile={path}", *arguments)
        return split_without_handles(path.read_text())

    def assert_listed_alike(self, replayed, live):
        self.assertEqual(sorted(replayed), sorted(live))
        for header, texts in live.items():
            self.assertEqual(replayed[header], texts)


class Replaying(CrossgenCase):
    def test_every_target_verifies_and_lists_as_crossgen2_does(self):
        for target in TARGETS:
            with self.subTest(target):
                assert_verifies(self, linq_deck(target), at_least=1000)
                self.assert_listed_alike(listings(linq_deck(target)), self.live_listings(LINQ, target))

    def test_the_other_versions_verify(self):
        for major, target in ((8, "linux-arm"), (9, "win-x86"), (10, "linux-arm64")):
            with self.subTest(major):
                framework = runtime_pack(RUNTIME_VERSIONS[major]) / "lib" / f"net{major}.0"
                deck = self.collect(framework / LINQ.name, library(), "--target", target)
                assert_verifies(self, deck, at_least=900)

    def test_rewritten_tokens_tables_of_labels_and_refusals(self):
        for target in ("linux-x64", "linux-arm"):
            with self.subTest(target):
                deck = self.collect(library(), "-r", FRAMEWORK, "--target", target)
                assert_verifies(self, deck, at_least=5)
                self.assert_listed_alike(listings(deck), self.live_listings(library(), target))

    def test_hot_and_cold_code(self):
        for target in ("linux-x64", "linux-arm"):
            with self.subTest(target):
                deck = self.collect(LINQ, "--target", target, "--compiler-option=--hot-cold-splitting")
                assert_verifies(self, deck, at_least=1000)
                live = self.live_listings(LINQ, target, "--hot-cold-splitting")
                self.assert_listed_alike(listings(deck), live)
                if target == "linux-x64":
                    self.assertNotEqual(listings(deck), listings(linq_deck(target)))

    def test_two_recordings_have_the_same_ids_and_the_same_code(self):
        def ids(deck):
            return sorted((method["name"], method["id"]) for method in jitdeck_json("list", deck)["methods"])

        for target in ("linux-x64", "linux-arm64", "linux-arm", "win-x86"):
            with self.subTest(target):
                again = self.collect(LINQ, "--target", target, "-j", 1)
                self.assertEqual(ids(again), ids(linq_deck(target)))
                report = jitdeck_json("compare", linq_deck(target), again)
                self.assertEqual(report["changed"], 0)
                self.assertGreater(report["compared"], 1000)
        self.assertFalse(set(ids(linq_deck("linux-x64"))) & set(ids(linq_deck("win-x64"))))

    def test_a_change_to_arm64_data_shows_though_it_lies_after_the_code(self):
        deck = self.collect(library(), "-r", FRAMEWORK, "--target", "linux-arm64")
        report = jitdeck_json("diff", deck, "-m", "Library:Scale", "--diff", WRAPPER_JIT, "--diff-option",
                              "WrapperChange=last", status=2,
                              env={"WRAPPED_JIT": tools() / "libclrjit_universal_arm64_x64.so"})
        self.assertEqual([method["parts"] for method in report["methods"]], [["rodata"]])


class SecondJits(CrossgenCase):
    def test_an_option_asks_too_and_gives_what_crossgen2_gives_under_it(self):
        option = "JitAggressiveInlining=1"
        target = "linux-arm64"
        plain = self.collect(SMALL, "--target", target)
        self.assertGreater(jitdeck_json("diff", plain, "--diff-option", option, status=None)["missing"], 0)
        deck = self.collect(SMALL, "--target", target, "--also-option", option)
        assert_verifies(self, deck, at_least=200)
        report = jitdeck_json("diff", deck, "--diff-option", option, status=2)
        self.assertEqual((report["missing"], report["compared"]), (0, report["contexts"]))
        # Crossgen2 does not compile a method that every caller has inlined.
        replayed = listings(deck, "--option", option)
        live = self.live_listings(SMALL, target, "--codegenopt", option)
        self.assertGreater(len(live), 150)
        self.assert_listed_alike({header: replayed[header] for header in live}, live)

    def test_a_version_names_the_jit_for_the_target(self):
        older, newer = UNPATCHED_VERSION, RUNTIME_VERSIONS[PATCHED_MAJOR]
        assembly = get_jit(PATCHED_MAJOR).with_name(SMALL.name)
        deck = self.collect(assembly, "--target", "win-x86", "--jit", older, "--also-jit", newer)
        assert_verifies(self, deck, at_least=300)
        self.assertIn(str(tools(older) / "libclrjit_win_x86_x64.so"), jitdeck("info", deck).stdout)
        report = jitdeck_json("diff", deck, "--base", older, "--diff", newer, status=(0, 2))
        self.assertEqual(report["compared"], report["contexts"])

    def test_the_runtimes_jit_stands_in_for_this_machine_only(self):
        assert_verifies(self, linq_deck("linux-x64"), "--jit", FRAMEWORK, "-c", "1-100", at_least=100)
        refusal = jitdeck("replay", linq_deck("linux-arm64"), "--jit", INSTALLED_JIT, status=255).stderr
        self.assertIn("compiles for linux-x64", refusal)
        self.collect(SMALL, "--target", "win-x64", "--jit", INSTALLED_JIT, status=255)
        self.assertIn("libclrjit_win_x64_x64.so", self.said)


class Inputs(CrossgenCase):
    def test_a_bare_name_is_the_targets_own_assembly(self):
        deck = self.collect("System.Threading.Channels", "--target", "linux-arm64")
        self.assertNotIn("was built for", self.said)
        self.assertIn("for arm64 on Unix", jitdeck("disasm", deck, "-c", 1).stdout)
        self.collect(FRAMEWORK / "System.Threading.Channels.dll", "--target", "linux-arm64")
        self.assertIn("was built for linux-x64", self.said)

    def test_references_come_from_the_own_folder_or_from_r(self):
        folder = self.scratch / "ça va"
        folder.mkdir()
        shutil.copy(CSC, folder / "-csc.dll")
        (folder / "native.dll").write_text("no assembly")

        def code_bytes(*arguments):
            deck = self.collect(*arguments, cwd=self.scratch)
            return sum(method["code_bytes"] for method in jitdeck_json("list", deck)["methods"])

        alone = code_bytes(folder.name)
        self.assertRegex(self.said, r"left out \d+ methods for want of a reference, such as 'Microsoft.Code")
        referenced = code_bytes(folder.name, "-r", CSC.parent)
        self.assertNotIn("left out", self.said)
        self.assertGreater(referenced, alone)
        self.assertEqual(code_bytes(CSC), referenced)
        self.assertCountEqual([path.name for path in folder.iterdir()], ["-csc.dll", "native.dll"])

    def test_mistakes_are_named_and_leave_nothing_behind(self):
        (self.scratch / "text.dll").write_text("text")
        (self.scratch / "empty").mkdir()
        mistakes = [
            ([], "--crossgen ASSEMBLY"),
            ([SMALL, "--", "true"], "--crossgen ASSEMBLY"),
            ([SMALL, "--pmi"], "--crossgen ASSEMBLY"),
            (["absent.dll"], "absent.dll: no such file"),
            (["text.dll"], "text.dll: not a .NET assembly"),
            (["empty"], "holds no .NET assembly"),
            ([SMALL, "--target", "linux-x86"], "no target 'linux-x86'; it has linux-x64"),
            ([SMALL, "-r", "absent"], "cannot find the reference absent"),
            ([SMALL, "--compiler", "empty"], "cannot find crossgen2"),
            ([SMALL, "--compiler", "3"], "has no .NET 3"),
            ([SMALL, "--only", "NoSuchMethod"], "matches --only"),
        ]
        for arguments, cause in mistakes:
            with self.subTest(cause):
                self.collect(*arguments, cwd=self.scratch, status=255)
                self.assertIn(cause, self.said)
        self.collect(SMALL, "--compiler-option=--instruction-set:nonsense", status=1)
        self.assertRegex(self.said, "crossgen2 failed: .*nonsense")
        self.assertIn("go with --crossgen",
                      jitdeck("collect", "-o", "x", "--target", "win-x64", "--", "true", status=255).stderr)
        self.assertEqual(list(self.scratch.glob("made*")), [])


if __name__ == "__main__":
    unittest.main()
