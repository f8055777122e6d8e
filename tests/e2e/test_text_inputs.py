"""Text inputs are read correctly or refused by line, and oversized ones are refused in bounded memory."""

import json
import os

from harness import COMPAT, JITDECK, ROOT, TestCase, jitdeck, jitdeck_json, run
from listings import ListingsTest, method
from recordings import tiers_deck

BASE = method("C:Stays()", 5, "mov      eax, 1", "lea      rdi, <\"a  b\">") \
    + method("C:Swaps()", 7, "inc eax")
DIFF = BASE.replace("inc eax", "dec eax")


def add_prefix(text, format_prefix):
    return "".join(f"{format_prefix(index)}{line}".rstrip() + "\n"
                   for index, line in enumerate(text.splitlines()))


class ListingLayoutTest(ListingsTest):
    def assert_only_the_edit_is_found(self, base, diff):
        self.write(base, diff)
        result = self.result()
        self.assertEqual((result["compared"], [entry["name"] for entry in result["methods"]]),
                         (2, ["C:Swaps()"]))
        return result["methods"][0]

    def test_tabs_in_place_of_spaces(self):
        for width in (4, 8):
            with self.subTest(width):
                tabs = run("unexpand", "-t", width, input=DIFF.replace("a  b", "a__b")).stdout
                self.assertIn("\t", tabs)
                self.assert_only_the_edit_is_found(BASE, tabs.replace("a__b", "a  b"))

    def test_spacing_in_a_literal_still_counts(self):
        self.write(BASE, BASE.replace("       ", "\t").replace("a  b", "a b"))
        self.assertEqual([entry["name"] for entry in self.result()["methods"]], ["C:Stays()"])

    def test_a_prefix_of_fixed_width_is_dropped(self):
        for format_prefix in (lambda index: f"2027-01-08T11:00:{index:02}Z ", lambda index: "app-1  | ",
                              lambda index: "    "):
            with self.subTest(format_prefix(0)):
                diff = add_prefix(DIFF, format_prefix).replace("\n", "\r\n")
                changed = self.assert_only_the_edit_is_found(BASE, diff)
                self.assertIn("\nG_M000_IG01:\n       dec eax\n", changed["diff_listing"])

    def test_a_prefix_of_varying_width_is_refused_by_line(self):
        self.write(BASE, add_prefix(BASE, lambda index: f"{index + 5}:"))
        [failure] = self.result(status=1)["failures"]
        self.assertRegex(failure["detail"], "line 1 has a prefix of varying width")

    def test_the_verdict_follows_overridden_totals(self):
        self.write(method("C:M()", 50), method("C:M()", 40, "nop"))
        for diff_total, expected in ((9100, ["    diff is a regression."]), (9000, []),
                                     (8999, ["    diff is an improvement."])):
            text = run(COMPAT / "jit-analyze", "-b", "base", "-d", "diff",
                       "--override-total-base-metric", 9000, "--override-total-diff-metric", diff_total,
                       status=255, cwd=self.scratch).stdout
            self.assertEqual([line for line in text.splitlines() if line.startswith("    diff is")], expected)


class MistakeTest(TestCase):
    def compare_traces(self, line, status):
        (self.scratch / "basetp.txt").write_text("300 : morph\n")
        (self.scratch / "difftp.txt").write_text(f"Run 7: Release\n{line}\n300 : morph\n")
        return run(COMPAT / "jit-tp-analyze", status=status, cwd=self.scratch)

    def test_a_count_in_another_spelling_is_refused_by_line(self):
        for count in ("1,000", "1.000", "1 000", "1\u202f000", "1'000", "-5", "1.2E+09", "12k", '"1000',
                      "2027-01-08T11:00:00Z 1000"):
            with self.subTest(count):
                self.assertRegex(self.compare_traces(f"{count} : lower", 1).stderr, "difftp.txt:2: the count")

    def test_spacing_around_a_trace_s_colon(self):
        for line in ("1000: A::lower", "1000 :A::lower", "\t1000\t:\tA::lower ", "\ufeff1000 : A::lower"):
            with self.subTest(line):
                self.assertRegex(self.compare_traces(line, 0).stdout, r"Diff: 1300.*\n\nA::lower : 1000 ")

    def test_a_mistake_in_a_report_is_named_by_line(self):
        report = json.loads((ROOT / "tests" / "reports" / "version-1" / "analyze.json").read_text())
        text = json.dumps(report, indent=1)
        path = self.scratch / "report.json"
        for old, new in (('"picked": false', '"picked": False'), ('"name": "P:Gone', 'name: "P:Gone')):
            path.write_text(text.replace(old, new))
            line_number = text[:text.index(old)].count("\n") + 1
            self.assertIn(f"report.json:{line_number}: not JSON", jitdeck("report", path, status=255).stderr)


class SizeTest(TestCase):
    def run_capped(self, script, status):
        """Runs `script` with 300 MB of address space."""
        return run("bash", "-c", f"ulimit -v 300000; {script}", status=status, cwd=self.scratch,
                   env={"PATH": f"{JITDECK.parent}:{COMPAT}:{os.environ['PATH']}", "DECK": tiers_deck(),
                        "JIT_UTILS_ROOT": self.scratch})

    def test_a_gigabyte_of_zeros_is_refused_by_every_reader(self):
        with open(self.scratch / "config.json", "wb") as file:
            file.truncate(1 << 30)
        too_large, too_long = "larger than the limit", "config.json:1: the line is longer"
        for command, status, cause in (
                ("jitdeck list $DECK -c config.json", 255, too_large),
                ("jitdeck replay $DECK --interface config.json", 255, too_large),
                ("jit-tp-analyze --base config.json --diff config.json", 1, too_large),
                ("jit-dasm --file config.json", None, too_large), ("jit-diff list", 255, too_large),
                ("jitdeck analyze -b config.json -d config.json", 255, too_long),
                ("jitdeck report config.json", 255, "config.json:1: not JSON"),
                ("superpmi -jit 11 $DECK -streaming config.json", 255, "config.json:1: not UTF-8")):
            with self.subTest(command):
                self.assertIn(cause, self.run_capped(command, status).stderr)

    def test_an_endless_pipe_is_refused(self):
        done = self.run_capped("yes | jitdeck replay $DECK --interface /dev/stdin", 255)
        self.assertIn("larger than the limit", done.stderr)

    def test_a_method_with_no_end_is_refused_by_line(self):
        done = self.run_capped("{ echo; echo '; Assembly listing for method C:M()'; yes '  mov eax, 1' | "
                               "head -c 40M; } > a.dasm; jitdeck analyze -b a.dasm -d a.dasm", 255)
        self.assertIn("a.dasm:2: the method is longer than the limit", done.stderr)

    def test_memory_does_not_follow_the_number_of_lines(self):
        done = self.run_capped("{ yes '' | head -n 10000000; echo 2; } > a.mcl; "
                               "jitdeck list --json $DECK -c a.mcl", 0)
        self.assertEqual(json.loads(done.stdout), jitdeck_json("list", tiers_deck(), "-c", 2))
