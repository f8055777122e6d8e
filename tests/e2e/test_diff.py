"""`diff` hides nothing and invents nothing."""

import json
import os
import shutil
import subprocess
import time
from collections import Counter

from harness import (JITDECK, PATCHED_MAJOR, UNPATCHED_VERSION, TestCase, dotnet, jitdeck, jitdeck_json,
                     program, run_on_every_version, runtime_pack)
from recordings import OPTIMISED, WRAPPER_JIT, VersionCase, assert_verifies, rare_deck, tiers_deck

PARTS = ["code", "rodata", "relocs", "unwind", "gc", "eh", "vars", "boundaries", "patchpoints"]
UNLISTED = ["--top", "0"]


def own_name(name):
    """Of `Class:Method[T](int):int`, `Method`."""
    return name.split(":")[1].split("(")[0].split("[")[0]


def compiles(done):
    """How often a wrapper JIT under WrapperCount=1 compiled."""
    return done.stderr.count("compiled\n")


@run_on_every_version
class ExactnessTest(VersionCase):
    def test_a_jit_equals_a_copy_of_itself(self):
        copies = [shutil.copy(self.jit, self.scratch / name) for name in ("one.so", "other.so")]
        with open(copies[0], "ab") as library:
            library.write(b"so that it is not known as the recording JIT")
        for base in copies:
            report = jitdeck_json("diff", tiers_deck(self.major), rare_deck(self.major), "--base", base,
                                  "--diff", copies[1])
            self.assertEqual((report["changed"], report["compared"]), (0, report["contexts"]))
            self.assertEqual(report["base_bytes"], report["diff_bytes"])

    def test_one_changed_byte_is_caught_in_just_those_contexts(self):
        for part in PARTS:
            with self.subTest(part):
                record, prefix = (rare_deck, "R") if part in ("eh", "rodata") else (tiers_deck, "L")
                done = jitdeck("diff", record(self.major), "--json", *UNLISTED, "--diff", WRAPPER_JIT,
                               "--diff-option", f"WrapperChange={part}",
                               "--diff-option", f"WrapperMethod={prefix}", status=2)
                methods = json.loads(done.stdout)["methods"]
                self.assertEqual(Counter(own_name(method["name"]) for method in methods),
                                 Counter(line.split(" ", 1)[1] for line in done.stderr.splitlines()))
                self.assertEqual({tuple(method["parts"]) for method in methods}, {(part,)})

    def test_a_thin_deck_gives_the_same_differences(self):
        thin = self.scratch / "thin.deck"
        jitdeck("merge", "--thin", "-o", thin, tiers_deck(self.major))
        reports = [jitdeck_json("diff", deck, "--diff-option", "JitScalableProfiling=0", "--show-values",
                                status=2)
                   for deck in (thin, tiers_deck(self.major))]
        self.assertEqual(*([(method["id"], method["diff_bytes"], method["parts"])
                            for method in report["methods"]]
                           for report in reports))
        self.assertIn("thin", jitdeck("replay", thin, "--verify", status=255).stderr)

    def test_a_failure_names_its_side_and_stays_out_of_the_totals(self):
        report = jitdeck_json("diff", tiers_deck(self.major), "--base", WRAPPER_JIT, "--base-option",
                              "WrapperMethod=Main",
                              "--base-option", "WrapperFault=crash", status=1)
        self.assertEqual({(failure["side"], failure["outcome"]) for failure in report["failures"]},
                         {("base", "crashed")})
        self.assertEqual(report["compared"] + report["crashed"], report["contexts"])
        self.assertEqual(report["base_bytes"], report["diff_bytes"])

    def test_the_listing_diff_of_a_picked_method_is_shown(self):
        text = jitdeck("diff", tiers_deck(self.major), "--diff-option", "JitScalableProfiling=0",
                       "-m", "Hot:LongLoop", status=2).stdout
        self.assertRegex(text, r"\n- +call +CORINFO_HELP_COUNTPROFILE32\n")
        self.assertRegex(text, r"\n\+ +inc +dword ptr ")


class TwoJitsTest(TestCase):
    def test_two_real_jits(self):
        deck = rare_deck(PATCHED_MAJOR)
        older = runtime_pack(UNPATCHED_VERSION) / "native"
        report = jitdeck_json("diff", deck, "--base", older, status=(0, 2, 3))
        self.assertGreater(report["compared"], 0.99 * report["contexts"])
        sizes = [jitdeck_json("replay", deck, *jit, "-c", method["context"])["code_bytes"]
                 for method in report["methods"][:3] for jit in (["--jit", older], [])]
        self.assertEqual(sizes, [method[side] for method in report["methods"][:3]
                                 for side in ("base_bytes", "diff_bytes")])

    def test_also_jit_leaves_no_miss(self):
        deck, older = self.scratch / "app.deck", runtime_pack(UNPATCHED_VERSION) / "native"
        jitdeck("collect", "-o", deck, "--also-jit", older, "--", dotnet(PATCHED_MAJOR), program("rare"),
                env=OPTIMISED)
        report = jitdeck_json("diff", deck, "--base", older, status=(0, 2))
        self.assertEqual((report["compared"], report["assumed"]), (report["contexts"], 0))

    def test_metrics_that_both_jits_report_are_compared(self):
        report = jitdeck_json("diff", tiers_deck(), "--base", WRAPPER_JIT, "--diff", WRAPPER_JIT,
                              "--base-option",
                              "WrapperMetrics=2", "--diff-option", "WrapperMetrics=3", status=(0, 2))
        metrics = {metric["name"]: (metric["base"], metric["diff"]) for metric in report["metrics"]}
        size = report["base_bytes"]
        self.assertEqual(metrics, {"PerfScore": (2 * size, 3 * size), "ActualCodeBytes": (size, size)})


class BaselineTest(TestCase):
    def test_recorded_results_spare_the_base_all_but_the_changed_contexts(self):
        deck = self.scratch / "app.deck"
        jitdeck("collect", "-o", deck, "--jit", WRAPPER_JIT, "--", "dotnet", program("rare"), "Literals",
                env={"DOTNET_WrapperCount": "1"})
        done = jitdeck("diff", deck, "--json", *UNLISTED, "--base", WRAPPER_JIT, "--diff", WRAPPER_JIT,
                       "--diff-option",
                       "WrapperCount=0", "--diff-option", "WrapperMethod=Run", "--diff-option",
                       "WrapperChange=code", status=2)
        report = json.loads(done.stdout)
        self.assertLess(report["changed"], report["contexts"])
        self.assertEqual(compiles(done), report["changed"])

    def test_recorded_metrics_equal_those_of_a_compiled_base(self):
        thin = self.scratch / "thin.deck"
        jitdeck("merge", "--thin", "--keep-duplicates", "-o", thin, rare_deck())
        recorded, compiled = (jitdeck_json("diff", deck, "-c", "1-300", "--diff-option",
                                           "JitObjectStackAllocation=0", status=(0, 2))["metrics"]
                              for deck in (rare_deck(), thin))
        self.assertTrue(any(metric["base"] != metric["diff"] for metric in recorded))
        self.assertEqual(recorded, compiled)

    def test_the_cache_spares_the_base_and_is_never_stale(self):
        base = shutil.copy(WRAPPER_JIT, self.scratch)
        count = len(jitdeck_json("list", tiers_deck())["methods"])

        def diff(*more, **options):
            return jitdeck("diff", tiers_deck(), *UNLISTED, "--base", base, "--base-option", "WrapperCount=1",
                           *more, **options)

        self.assertEqual(compiles(diff("-c", "1-10")), 10)
        first, second = diff(), diff()
        self.assertEqual((compiles(first), compiles(second), first.stdout), (count - 10, 0, second.stdout))
        self.assertEqual(compiles(diff("--no-cache")), count)
        self.assertEqual(compiles(diff("--base-option", "WrapperChange=gc", status=2)), count)

        for path in (self.scratch / "xdg_cache_home").rglob("results/*"):
            path.write_bytes(bytes(byte ^ (index == 9) for index, byte in enumerate(path.read_bytes())))
        damaged = diff()
        self.assertEqual((compiles(damaged), damaged.stdout), (count, first.stdout))

        with open(base, "ab") as library:
            library.write(b"rebuilt")
        self.assertEqual(compiles(diff()), count)

    def test_parallel_runs_share_the_cache(self):
        command = [JITDECK, "diff", tiers_deck(), "--json", "--base-option", "JitScalableProfiling=0"]
        runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(6)]
        outputs = {process.communicate()[0] for process in runs}
        self.assertEqual(outputs, {jitdeck(*command[1:], "--no-cache", status=2).stdout})

    def test_the_cache_drops_its_oldest_files_past_its_bound(self):
        folder = self.scratch / "xdg_cache_home" / "jitdeck" / "results"
        folder.mkdir(parents=True)
        for age, name in enumerate(["newer", "older"], 1):
            with open(folder / name, "wb") as stream:
                stream.truncate(200 << 20)
            os.utime(folder / name, (time.time() - 60 * age,) * 2)
        jitdeck("diff", tiers_deck(), "--base-option", "JitScalableProfiling=0", status=2)
        self.assertEqual([(folder / name).exists() for name in ("newer", "older")], [True, False])

    def test_a_cache_that_cannot_be_written_costs_nothing(self):
        jitdeck("diff", tiers_deck(), "--base-option", "JitScalableProfiling=0", status=2,
                env={"XDG_CACHE_HOME": tiers_deck()})


class PlanningAheadTest(TestCase):
    EAGER, SHY = "JitExtDefaultPolicyMaxIL=200", "JitExtDefaultPolicyMaxIL=10"

    def sizes(self, deck):
        """Of the methods that were compiled once."""
        methods = jitdeck_json("list", deck)["methods"]
        counts = Counter(method["name"] for method in methods)
        return {method["name"]: method["code_bytes"] for method in methods if counts[method["name"]] == 1}

    def test_misses_come_with_their_calls_and_the_command_that_records_them(self):
        text = jitdeck("diff", rare_deck(), "--diff-option", self.EAGER, *UNLISTED, status=(2, 3)).stdout
        self.assertIn("biased", text)
        self.assertIn("a no-inline flag that may differ", text)
        self.assertRegex(text, r"Misses by call\n(.+\n)+ +\d+  [a-z]\w+\n")
        self.assertIn(f"--also-option {self.EAGER} -- COMMAND", text)

    def test_also_option_predicts_a_live_run_and_leaves_the_application_alone(self):
        command = ["dotnet", program("rare"), "--hot"]
        deck, live = self.scratch / "also.deck", self.scratch / "live.deck"
        jitdeck("collect", "-o", deck, "--also-option", self.EAGER, "--also-option", self.SHY, "--", *command,
                env=OPTIMISED)
        assert_verifies(self, deck)
        before = self.sizes(rare_deck())
        # Sizes can differ by chance between two runs, which `compare` rules out.
        same = jitdeck_json("compare", rare_deck(), deck, *UNLISTED)
        self.assertEqual((same["changed"], same["added_methods"], same["removed_methods"]), (0, 0, 0))
        for option in (self.EAGER, self.SHY):
            report = jitdeck_json("diff", deck, "--diff-option", option, *UNLISTED, status=2)
            self.assertEqual((report["missing"], report["notes"]), (0, []))
            predicted = {**before, **{method["name"]: method["diff_bytes"] for method in report["methods"]}}
            name, value = option.split("=")
            jitdeck("collect", "-o", live, "--", *command, env={**OPTIMISED, f"DOTNET_{name}": value})
            compared = jitdeck_json("compare", rare_deck(), live, *UNLISTED, status=2)["methods"]
            changed = {method["name"]: method["diff_bytes"] for method in compared
                       if method["name"] in before and method["diff_bytes"] != method["base_bytes"]}
            self.assertGreater(len(changed), 10)
            self.assertGreaterEqual(sum(predicted[name] == size for name, size in changed.items()),
                                    0.95 * len(changed))
