"""`tpdiff`: the work of two JITs, by Valgrind and by a perf event."""

import csv
import json
import re
import unittest

from harness import COMPAT, TestCase, jitdeck, jitdeck_json, program, run
from recordings import OPTIMISED, WRAPPER_JIT, recording, tiers_deck

REPEAT = "JitOptRepeat=*"


def deck():
    """Optimised contexts, with the answers that the option needs."""
    return recording("tpdiff", ["dotnet", program("tiers")], OPTIMISED, "--also-option", REPEAT)


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


class Valgrind(TestCase):
    def tpdiff(self, *arguments, **options):
        return jitdeck_json("tpdiff", "--counter", "valgrind", *arguments, **options)

    def test_a_jit_against_itself(self):
        result = self.tpdiff(tiers_deck(), "--sample", 25)
        self.assertEqual((result["unit"], result["compared"]), ("instructions", 25))
        self.assertGreater(result["base"], 25 * 10000)
        self.assertLess(abs(result["percent"]), 0.01)
        self.assertGreater(len(result["tiers"]), 1)
        self.assertEqual(sum(tier["diff"] for tier in result["tiers"]), result["diff"])
        self.assertIsNone(result["functions"])

    def test_an_option_that_adds_work(self):
        table, page = self.scratch / "each.csv", self.scratch / "page.md"
        result = self.tpdiff(deck(), "--diff-option", REPEAT, "--sample", 30, "--csv", table,
                             "--markdown", page)
        self.assertEqual(result["compared"], 30)
        self.assertGreater(result["percent"], max(5, result["margin"]))
        self.assertGreater(result["arena_total"]["diff"], result["arena_total"]["base"])
        rows = rows_of(table)
        self.assertEqual(sum(int(row["diff"]) for row in rows), result["diff"])
        self.assertEqual(max(int(row["base_arena_bytes"]) for row in rows), result["arena_peak"]["base"])
        worst = max(rows, key=lambda row: int(row["diff"]) - int(row["base"]))
        self.assertEqual(result["methods"][0]["name"], worst["name"])
        self.assertIn(f"{result['base']:,} -> {result['diff']:,} instructions", page.read_text())

    def test_only_the_library_counts_and_its_symbols_name_the_functions(self):
        """The wrapper is the library here, so neither the real JIT's work nor the player's may show."""
        traces = self.scratch / "new" / "traces"
        result = self.tpdiff(tiers_deck(), "--sample", 5, "--base", WRAPPER_JIT, "--diff", WRAPPER_JIT,
                             "--diff-option", "WrapperMetrics=1", "--traces", traces)
        self.assertGreater(result["diff"], result["base"])
        trace = (traces / "difftp.txt").read_text()
        self.assertRegex(trace, r"(?m)^\d+ : meddle$")
        self.assertNotRegex(trace, "answer_question|no symbol")
        analysis = run(COMPAT / "jit-tp-analyze", cwd=traces).stdout
        self.assertIn(f"Base: {result['base']}, Diff: {result['diff']},", analysis)
        self.assertIn(result["functions"][0]["name"], analysis)

    def test_contexts_that_fail_never_reach_it(self):
        result = self.tpdiff(tiers_deck(), "--sample", 3, "--diff", WRAPPER_JIT, "--diff-option",
                             "WrapperFault=crash", status=1)
        self.assertEqual([result[key] for key in ("compared", "crashed", "base", "percent")], [0, 3, 0, None])


class PerfEvent(TestCase):
    """cpu-time takes the hardware counter's path, with a software event."""

    counter = "cpu-time"

    def setUp(self):
        super().setUp()
        trial = jitdeck("tpdiff", tiers_deck(), "-c", 1, "--counter", self.counter, status=(0, 255))
        if trial.returncode:
            self.assertRegex(trial.stderr, "cannot count|did not run all the time")
            self.skipTest(trial.stderr)

    def tpdiff(self, *arguments, **options):
        table = self.scratch / "each.csv"
        done = jitdeck("tpdiff", "--counter", self.counter, "--csv", table, *arguments, **options)
        self.rows = rows_of(table)
        return done.stdout

    def test_every_context_is_counted(self):
        result = json.loads(self.tpdiff(deck(), "--json"))
        self.assertEqual(result["compared"], len(jitdeck_json("list", deck())["methods"]))
        self.assertIsNone(result["seed"])
        self.assertTrue(all(int(row["base"]) > 0 and int(row["diff"]) > 0 for row in self.rows))

    def test_what_one_side_cannot_compile_is_in_neither_total(self):
        result = json.loads(self.tpdiff(tiers_deck(), "--json", "--base", WRAPPER_JIT, "--base-option",
                                        "WrapperFault=crash", "--base-option", "WrapperMethod=Main", "--diff",
                                        WRAPPER_JIT, "--diff-option", "WrapperFault=ask", "--diff-option",
                                        "WrapperMethod=.ctor", status=1))
        self.assertGreater(min(result["crashed"], result["missing"]), 0)
        self.assertEqual(result["compared"] + result["crashed"] + result["missing"], result["contexts"])
        self.assertEqual([row for row in self.rows if re.search(r":(Main|\.ctor)", row["name"])], [])
        for side in ("base", "diff"):
            self.assertEqual(sum(int(row[side]) for row in self.rows), result[side])

    def test_the_report_shows_coverage(self):
        text = self.tpdiff(tiers_deck(), "--diff", WRAPPER_JIT, "--diff-option", "WrapperFault=ask",
                           "--diff-option", "WrapperMethod=Main", status=3)
        self.assertRegex(text, rf"in {len(self.rows)} of \d+ contexts.\nLeft out: [1-9]\d* missing, 0 failed")
        self.assertRegex(text, "missing .*getClassSize.*:Main")
        self.assertIn("jitdeck collect", text)

    def test_a_sample_follows_its_seed(self):
        def sample(*options):
            self.assertIn("sample of", self.tpdiff(deck(), "--sample", 20, *options))
            return [row["context"] for row in self.rows]

        first = sample("-j", 1)
        self.assertEqual(len(first), 20)
        self.assertEqual(sample("-j", 2), first)
        self.assertNotEqual(sample("--seed", 2), first)


class Hardware(PerfEvent):
    counter = "hardware"

    def test_a_jit_against_itself(self):
        self.assertLess(abs(json.loads(self.tpdiff(deck(), "--json"))["percent"]), 0.01)

    def test_an_option_that_adds_work(self):
        self.assertGreater(json.loads(self.tpdiff(deck(), "--json", "--diff-option", REPEAT))["percent"], 5)


class BadInput(TestCase):
    def test_each_gets_its_own_message(self):
        for options, message in ((["--counter", "pin"], "not 'pin'"),
                                 (["--sample", -1], "--sample takes"),
                                 (["--counter", "cpu-time", "--traces", self.scratch], "--traces needs"),
                                 (["--csv", tiers_deck()], "it is an input")):
            with self.subTest(message):
                self.assertIn(message, jitdeck("tpdiff", tiers_deck(), *options, status=255).stderr)

    def test_without_valgrind(self):
        refusal = jitdeck("tpdiff", tiers_deck(), "--counter", "valgrind", env={"PATH": self.scratch},
                          status=255)
        self.assertIn("valgrind is not in PATH", refusal.stderr)


if __name__ == "__main__":
    unittest.main()
