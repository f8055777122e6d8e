"""`superpmi`, and the shim under upstream's names."""

import csv
import os
import re
import shutil
import subprocess

from harness import (BUILD, COMPAT, DEFAULT_MAJOR, INSTALLED_JIT, SAMPLES, TestCase, dotnet, jitdeck,
                     jitdeck_json, needs_samples, program, run)
from recordings import WRAPPER_JIT, assert_verifies, recording, tiers_deck

FAULTY = ["-jitoption", "WrapperMethod=LongLoop", "-jitoption", "force"]


def summary(loaded, failed=0, missing=0, diffs=None, jitted=None):
    line = f"Loaded {loaded}  Jitted {jitted or loaded}  FailedCompile {failed} Excluded 0 Missing {missing}"
    return line + ("" if diffs is None else f" Diffs {diffs}")


class SuperpmiCase(TestCase):
    def superpmi(self, *arguments, **options):
        return run(COMPAT / "superpmi", *arguments, cwd=self.scratch, **options)

    def numbers_in(self, name):
        return [int(line) for line in (self.scratch / name).read_text().split()]

    def rows(self, name):
        return list(csv.DictReader((self.scratch / name).read_text().splitlines()))


class Superpmi(SuperpmiCase):
    def setUp(self):
        super().setUp()
        self.deck = self.scratch / "démo app.mch"
        shutil.copy(tiers_deck(), self.deck)
        self.methods = jitdeck_json("list", self.deck)["methods"]
        self.victims = [method["context"] for method in self.methods if ":LongLoop(" in method["name"]]

    def check(self, line, *arguments, **options):
        done = self.superpmi(*arguments, self.deck, **options)
        self.assertIn(line, done.stdout.splitlines())
        return done

    def test_flags_in_any_order_case_and_length(self):
        for flags in (["-c", "2,5-7"], ["-COMP", "5-7,2", "-P", 2], ["-parallel", "-compile", "2,5-7"]):
            self.check(summary(4), *flags, INSTALLED_JIT)
        self.check(summary(2, jitted=6), INSTALLED_JIT, "-c", "1-2", "-repeatCount", 3)
        self.check(summary(1), INSTALLED_JIT, "-m", self.methods[4]["id"].upper())
        self.assertIn("has only",
                      self.check(summary(len(self.methods)), INSTALLED_JIT, "-c", "1-9999").stderr)

    def test_lists_as_people_save_them(self):
        (self.scratch / "my list.mcl").write_bytes(b"\xef\xbb\xbf9\r\n\r\n 3 \r\n4")
        self.check(summary(3), "-c", "my list.mcl", INSTALLED_JIT)
        (self.scratch / "empty.mcl").touch()
        self.check(summary(0), "-c", "empty.mcl", INSTALLED_JIT)
        (self.scratch / "bad.mcl").write_text("1\nx\n")
        self.assertRegex(self.superpmi("-c", "bad.mcl", INSTALLED_JIT, self.deck, status=255).stderr,
                         r"\b2\b")

    def test_verbosity_and_log(self):
        self.assertEqual(self.superpmi("-v", "q", INSTALLED_JIT, self.deck).stdout, "")
        done = self.superpmi("-v", "n", "-w", "log", INSTALLED_JIT, self.deck)
        self.assertEqual([done.stdout, (self.scratch / "log").read_text()],
                         [summary(len(self.methods)) + "\n"] * 2)

    def test_failures(self):
        done = self.check(summary(len(self.methods), len(self.victims)), "-p", "-f", "fail.mcl", "-r",
                          "repro",
                          "-details", "rows.csv", *FAULTY, "WrapperFault=assert", WRAPPER_JIT, status=1)
        self.assertIn(f"ISSUE: <ASSERT> #{self.victims[0]} wrapper.cpp (42) - size > 0\n", done.stdout)
        self.assertIn(f"ERROR: Method {self.victims[0]} of size ", done.stderr)
        self.assertEqual(self.numbers_in("fail.mcl"), self.victims)
        self.assertEqual([int(row["Context"]) for row in self.rows("rows.csv") if row["Result"] == "Error"],
                         self.victims)
        repro = f"repro-{self.victims[0]}.mc"
        self.assertIn(summary(1, 1),
                      self.superpmi(*FAULTY, "WrapperFault=assert", WRAPPER_JIT, repro, status=1).stdout)

    def test_stopping_early(self):
        crash = ["-jitoption", "WrapperFault=crash", WRAPPER_JIT]
        self.check(summary(3, 3), "-failureLimit", 3, *crash, status=1)
        self.assertIn("gdb --args jitdeck replay", self.check(summary(1, 1), "-boe", *crash, status=1).stderr)

    def test_misses(self):
        count = len(self.victims)
        done = self.check(summary(len(self.methods), count, count), "-f", "fail.mcl", *FAULTY,
                          "WrapperFault=ask",
                          WRAPPER_JIT, status=3)
        self.assertRegex(done.stdout,
                         f"MISSING: Method context {self.victims[0]} failed to replay: .*getClassSize")
        self.assertEqual(self.numbers_in("fail.mcl"), self.victims)

    def test_details_of_a_replay(self):
        self.superpmi("-details", "rows.csv", "-jitoption", "WrapperMetrics=2", WRAPPER_JIT, self.deck)
        rows = self.rows("rows.csv")
        self.assertEqual(list(rows[0]), ["Context", "Context size", "Method full name", "Tier name", "Result",
                                         "MinOpts", "Instructions", "ActualCodeBytes", "PerfScore"])
        self.assertEqual(
            [(row["Method full name"], row["Tier name"], int(row["ActualCodeBytes"]), float(row["PerfScore"]))
             for row in rows],
            [(each["name"], each["tier"], each["code_bytes"], 2 * each["code_bytes"])
             for each in self.methods])
        self.assertLessEqual({("Tier0", "True"), ("Tier1", "False")},
                             {(row["Tier name"], row["MinOpts"]) for row in rows})

    def test_diff_of_two_jits(self):
        arguments = ["-a", INSTALLED_JIT, WRAPPER_JIT, "-jit2option", "WrapperMethod=LongLoop", "-jit2option",
                     "WrapperChange=gc"]
        line = summary(len(self.methods), diffs=len(self.victims))
        done = self.check(line, *arguments, "-f", "fail.mcl", status=2)
        self.assertIn(f"ISSUE: <ASM_DIFF> main method {self.victims[0]} of size", done.stdout)
        self.assertEqual(self.numbers_in("fail.mcl"), self.victims)
        self.check(line, *arguments, "-f", "fail.mcl", "-diffMCList", "diff.mcl", "-details", "rows.csv",
                   status=2)
        self.assertEqual((self.numbers_in("fail.mcl"), self.numbers_in("diff.mcl")), ([], self.victims))
        rows = self.rows("rows.csv")
        self.assertEqual(list(rows[0])[4:12], ["Base result", "Diff result", "MinOpts", "Has diff",
                                               "Base instructions", "Diff instructions",
                                               "Base ActualCodeBytes",
                                               "Diff ActualCodeBytes"])
        self.assertEqual([int(row["Context"]) for row in rows if row["Has diff"] == "True"], self.victims)
        self.check(summary(len(self.methods)), *arguments[1:])

    def test_diff_with_the_recorded_results(self):
        self.check(summary(len(self.methods), diffs=0), "-a", INSTALLED_JIT)
        self.check(summary(len(self.methods), diffs=len(self.victims)), "-a", *FAULTY, "WrapperChange=code",
                   WRAPPER_JIT, status=2)

    def test_both_jits_print(self):
        done = self.superpmi("-a", "-jitoption", "JitDisasm=Main", "-jit2option", "JitDisasm=Main",
                             INSTALLED_JIT,
                             INSTALLED_JIT, self.deck)
        self.assertEqual(done.stdout.count("; Assembly listing for method Program:Main"), 2)

    def test_which_setting_wins(self):
        deck = recording("counter-setting", ["dotnet", program("tiers")],
                         {"DOTNET_TC_OnStackReplacement_InitialCounter": "11"})
        self.superpmi("-a", "-jitoption", "TC_OnStackReplacement_InitialCounter=22", "-jitoption",
                      "NoSuchSetting=1",
                      INSTALLED_JIT, "-load", deck)
        self.superpmi("-a", "-jitoption", "force", "TC_OnStackReplacement_InitialCounter=22", INSTALLED_JIT,
                      deck, status=2)
        self.superpmi("-a", "-ignoreStoredConfig", INSTALLED_JIT, deck, status=2)
        done = self.superpmi(INSTALLED_JIT, deck, env={"DOTNET_JitDisasm": "Main"})
        self.assertIn("; Assembly listing for method Program:Main", done.stdout)

    def test_streaming_answers_each_request_at_once(self):
        with subprocess.Popen([COMPAT / "superpmi", "-streaming", "stdin", WRAPPER_JIT, self.deck], text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as server:
            def ask(request):
                print(request, file=server.stdin, flush=True)
                lines = []
                while not lines or not lines[-1].startswith("[streaming] Done."):
                    lines.append(server.stdout.readline())
                    self.assertTrue(lines[-1])
                return "".join(lines)

            self.assertRegex(ask("# a comment\n1!JitDisasm=*"), r"(?s)^; Assembly listing.*Done. Status=0\n$")
            self.assertEqual(ask("1"), "[streaming] Done. Status=0\n")
            self.assertEqual(ask("2!WrapperFault=crash"), "[streaming] Done. Status=1\n")
            self.assertEqual(ask("2!nonsense"), "[streaming] Done. Status=1\n")
            self.assertRegex(ask("2!JitAlignLoops=0!WrapperFault=ask"), r"(?s)^MISSING.*Done. Status=2\n$")
            print("quit", file=server.stdin, flush=True)
            self.assertEqual(server.wait(), 0)

    def test_streaming_from_a_file(self):
        (self.scratch / "requests").write_bytes(b"\xef\xbb\xbf1\r\n\r\n2!JitAlignLoops=0!\r\n!\r\n")
        done = self.superpmi("-streaming", "requests", INSTALLED_JIT, self.deck, status=255)
        self.assertEqual(done.stdout, "[streaming] Done. Status=0\n" * 2)
        self.assertIn("requests:4:", done.stderr)

    def test_mistakes(self):
        for status, message, *arguments in [
                (255, "did you mean -parallel", "-paralel", INSTALLED_JIT, self.deck),
                (255, "-compile needs SET", INSTALLED_JIT, self.deck, "-c"),
                (255, "usage", self.deck),
                (255, "absent.mch", INSTALLED_JIT, "absent.mch"),
                (255, "it is an input", "-f", self.deck, INSTALLED_JIT, self.deck),
                (254, "absent.so", "absent.so", self.deck)]:
            self.assertIn(message, self.superpmi(*arguments, status=status).stderr)
        self.assertIn("-applyDiff", self.superpmi("-?").stdout)

    @needs_samples
    def test_upstream_collection(self):
        done = self.superpmi(INSTALLED_JIT, SAMPLES / "mch" / "raw.mch", status=255)
        self.assertRegex(done.stderr, "upstream SuperPMI.*jitdeck collect")


class UpstreamShim(SuperpmiCase):
    def runtime_with_shims(self, major=DEFAULT_MAJOR):
        """A private `dotnet`, and its JIT."""
        root = self.scratch / f"dotnet {major}"
        shutil.copytree(dotnet(major).parent, root, copy_function=self.link_or_copy)
        [framework] = root.glob("shared/*/*")
        for shim in (BUILD / "lib" / "jitdeck").glob("libsuperpmi-shim-*.so"):
            shutil.copy(shim, framework)
        return root / "dotnet", framework / "libclrjit.so"

    @staticmethod
    def link_or_copy(source, target):
        try:
            os.link(source, target)
        except OSError:
            shutil.copy(source, target)

    def run_under(self, host, mode="collector", **variables):
        environment = {"DOTNET_JitName": f"libsuperpmi-shim-{mode}.so", "SuperPMIShimLogPath": self.scratch,
                       **variables}
        done = run(host, program("waiting"), env=environment, input="")
        self.assertEqual(done.stdout, "waiting\ndone\n")
        return done

    def test_a_damaged_mc_file_is_salvaged_as_far_as_it_is_intact(self):
        self.run_under(self.runtime_with_shims()[0])
        [raw] = self.scratch.glob("*.mc")
        whole = jitdeck_json("info", raw)["contexts"]
        content = bytearray(raw.read_bytes())
        content[-len(content) // 8] ^= 1
        raw.write_bytes(content)
        jitdeck("merge", "--salvage", "-o", self.scratch / "rest.deck", raw, status=None)
        rest = jitdeck_json("info", self.scratch / "rest.deck")
        self.assertTrue(0 < rest["contexts"] < whole and not rest["complete"], rest["contexts"])

    def test_the_workflow_as_written(self):
        host, jit = self.runtime_with_shims()
        script = """
            export SuperPMIShimLogPath=$PWD SuperPMIShimPath=$JIT
            for run in 1 2; do
                DOTNET_ReadyToRun=0 DOTNET_TieredCompilation=0 DOTNET_JitName=libsuperpmi-shim-collector.so \\
                    "$HOST" "$APP" < /dev/null
            done
            cp "$JIT" libclrjit.so
            mcs -merge base.mch *.mc
            mcs -removeDup -thin base.mch unique.mch
            mcs -toc unique.mch
            superpmi -p unique.mch libclrjit.so
            superpmi -a libclrjit.so "$OTHER" unique.mch || echo "status $?"
        """
        done = run("bash", "-ec", script, cwd=self.scratch, env={
            "PATH": f"{COMPAT}:{os.environ['PATH']}", "HOST": host, "JIT": jit, "APP": program("waiting"),
            "OTHER": INSTALLED_JIT})
        self.assertEqual(len(list(self.scratch.glob("*.mc"))), 2)
        (both, _), (_, unique) = [map(int, pair)
                                  for pair in re.findall(r"Loaded (\d+), Saved (\d+)", done.stdout)]
        self.assertGreater(unique, 200)
        self.assertLess(unique, 0.55 * both)
        self.assertIn(summary(unique) + "\n", done.stdout)
        self.assertRegex(done.stdout, rf"Loaded {unique}  Jitted {unique}  FailedCompile \d+ .* Diffs \d+")
        self.assertNotRegex(done.stdout, r"status (1|25.)\b")
        assert_verifies(self, self.scratch / "base.mch", "--jit", jit, at_least=both)
        self.assertIn("is thin", self.superpmi("-a", jit, "unique.mch", status=255).stderr)

    def test_more_files_merge_than_may_be_open(self):
        host, _ = self.runtime_with_shims()
        self.run_under(host, SuperPMIShimFilter="efor")
        self.run_under(host)
        originals = list(self.scratch.glob("*.mc"))
        for copy in range(300):
            shutil.copy(originals[copy % 2], self.scratch / f"copy-{copy:03}.mc")
        run("bash", "-c", 'ulimit -n 256 && exec "$0" -merge all.mch copy-*.mc', COMPAT / "mcs",
            cwd=self.scratch)
        first, second, merged = ([method["id"] for method in jitdeck_json("list", path)["methods"]]
                                 for path in (*originals, self.scratch / "all.mch"))
        self.assertEqual(merged, (first + second) * 150)

    def names(self):
        [recorded] = self.scratch.glob("*.mc")
        return [method["name"].split("(")[0] for method in jitdeck_json("list", recorded)["methods"]]

    def test_filter(self):
        self.run_under(self.runtime_with_shims()[0], SuperPMIShimFilter="efor")
        self.assertEqual(self.names(), ["Program:Before"])

    def test_as_an_altjit(self):
        self.run_under(self.runtime_with_shims()[0], DOTNET_JitName="libclrjit.so", DOTNET_AltJit="*",
                       DOTNET_AltJitName="libsuperpmi-shim-collector.so", SuperPMIShimFilter="Program")
        self.assertEqual(self.names(), ["Program:Main", "Program:Before", "Program:After"])

    def test_simple_runs_the_named_jit_and_writes_nothing(self):
        done = self.run_under(self.runtime_with_shims()[0], "simple", SuperPMIShimPath=WRAPPER_JIT,
                              DOTNET_WrapperCount=1)
        self.assertEqual(set(done.stderr.splitlines()), {"compiled"})
        self.assertEqual([path for path in self.scratch.iterdir() if path.is_file()], [])

    def test_counter(self):
        done = self.run_under(self.runtime_with_shims()[0], "counter", SuperPMIShimPath=WRAPPER_JIT,
                              DOTNET_WrapperCount=1)
        [table] = self.scratch.glob("*.csv")
        counts = {row["FunctionName"]: int(row["Count"]) for row in self.rows(table)}
        self.assertEqual([counts["compileMethod"], counts["allocMem"]], [done.stderr.count("compiled")] * 2)

    def test_mistakes_leave_the_application_running(self):
        host, jit = self.runtime_with_shims()
        for message, variables in [
                ("No such file", {"SuperPMIShimLogPath": self.scratch / "absent"}),
                ("absent.so", {"SuperPMIShimPath": self.scratch / "absent.so"}),
                ("the shim itself", {"SuperPMIShimPath": jit.with_name("libsuperpmi-shim-collector.so")})]:
            self.assertIn(message, self.run_under(host, **variables).stderr)
        done = self.run_under(self.runtime_with_shims(8)[0], SuperPMIShimPath=jit)
        self.assertIn("ran unrecorded", done.stderr)
        self.assertEqual(list(self.scratch.glob("*.mc")), [])
