"""jitdeck analyze, jit-analyze and jit-tp-analyze."""

import json
import re
import shutil

from harness import COMPAT, CSC, JITDECK, SAMPLES, TestCase, jitdeck, jitdeck_json, needs_samples, run
from listings import ListingsTest, method

BASE = method("C:Grows()", 10) + method("C:Shrinks(é)", 30, "nop") + method("C:Swaps()", 7, "inc eax") \
    + method("C:Stays()", 5) + method("C:Goes()", 100)
DIFF = method("C:Stays()", 5) + method("C:Grows()", 14, "nop") + method("C:Shrinks(é)", 20) \
    + method("C:Swaps()", 7, "dec eax") + method("C:Comes()", 1000)


def checked(scale):
    figures = (f"prolog size {2 * scale}, PerfScore {1.25 * scale:.2f}, instruction count {3 * scale}, "
               f"allocated bytes for code {14 * scale}, SpillCount {5 * scale} SpillCountWt {6.5 * scale:f} "
               f"ResolutionMovs {7 * scale} ResolutionMovsWt {8.5 * scale:f}")
    return method("C:M()", 10 * scale, figures=figures) + \
        f"; Variable debug info: {9 * scale} live range(s), {11 * scale} var(s) for method C:M()\n"


CHECKED_FIGURES = {"PrologSize": 2, "PerfScore": 1.25, "InstrCount": 3, "AllocSize": 14, "ExtraAllocBytes": 4,
                   "DebugClauseCount": 9, "DebugVarCount": 11, "SpillCount": 5, "SpillWeight": 6.5,
                   "ResolutionCount": 7, "ResolutionWeight": 8.5}


def footer_sum(*paths):
    return sum(int(size) for path in paths
               for size in re.findall(r"; Total bytes of code (\d+)", path.read_text()))


def names(methods):
    return [entry["name"] for entry in methods]


class Analyze(ListingsTest):
    def test_sorts_methods_into_changed_added_and_removed(self):
        self.write(BASE, DIFF)
        result = self.result()
        counts = [result[key] for key in ("compared", "changed", "improved", "regressed", "same_size")]
        self.assertEqual(counts, [4, 3, 1, 1, 1])
        self.assertEqual((result["base_bytes"], result["diff_bytes"]), (152, 1046))
        methods = result["methods"]
        self.assertEqual([(m["name"], m["tier"], m["base_bytes"], m["diff_bytes"]) for m in methods],
                         [("C:Grows()", "FullOpts", 10, 14), ("C:Shrinks(é)", "FullOpts", 30, 20),
                          ("C:Swaps()", "FullOpts", 7, 7)])
        self.assertEqual((names(result["added"]), names(result["removed"])), (["C:Comes()"], ["C:Goes()"]))
        text = self.analyze().stdout
        self.assertIn("52 -> 46 bytes (-6, -11.54%) in the 4 of 4 methods compared; 3 changed.", text)
        self.assertIn("With those: 152 -> 1,046 bytes", text)
        self.assertIn("-       inc eax\n+       dec eax\n", text)
        self.assertIn("2 -> 1 instructions", text)

    def test_listings_as_people_save_them_give_the_same_report(self):
        self.write(BASE, DIFF)
        expected = self.result()
        crlf = DIFF.replace("\n", "\r\n")
        forms = {
            "CRLF": crlf, "CR": DIFF.replace("\n", "\r"), "BOM": "\ufeff" + DIFF, "no newline": DIFF.rstrip(),
            "UTF-16": ("\ufeff" + crlf).encode("utf-16-le"),
            "UTF-16BE": ("\ufeff" + DIFF).encode("utf-16-be"),
            "output": DIFF.replace("; Assembly", "Hello; world\n       mov eax, 1\nWorking...; Assembly"),
            "long line": "x" * 400_000 + "\n" + DIFF,
            "trailing space": DIFF.replace("\n", " \t\n"),
            "other bytes": b"\xff\x00\xe9\n" + DIFF.encode(),
        }
        for form, content in forms.items():
            with self.subTest(form):
                self.write(BASE, content)
                self.assertEqual(self.result(), expected)

    def test_block_boundaries_change_nothing(self):
        text = "".join(method(f"C:M{n}()", n, *["add rax, 1"] * (n % 37)) for n in range(4000))
        self.write(text, ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"))
        self.assertEqual(self.result(status=0)["compared"], 4000)

    def test_reads_pipes(self):
        self.write(BASE, DIFF)
        done = run("bash", "-c", '"$0" analyze -b <(cat base/*) -d <(cat diff/*)', JITDECK, status=2,
                   cwd=self.scratch)
        self.assertIn("+       dec eax", done.stdout)

    def test_methods_of_one_name_pair_by_likeness(self):
        stubs = [method("Stub()", 8, f"mov eax, {n}") for n in range(4)]
        self.write("".join(stubs), stubs[3] + stubs[1] + method("Stub()", 9) + stubs[0])
        result = self.result()
        self.assertEqual((result["compared"], result["changed"]), (4, 1))
        self.assertIn("mov eax, 2", result["methods"][0]["base_listing"])

    def test_tiers_are_kept_apart(self):
        self.write(method("M()", 9, tier="Tier0") + method("M()", 4, tier="Tier1"),
                   method("M()", 3, tier="Tier1") + method("M()", 9, tier="Tier0"))
        self.assertEqual([(tier["name"], tier["changed"]) for tier in self.result()["tiers"]],
                         [("Tier0", 0), ("Tier1", 1)])

    def test_comments_are_no_difference(self):
        listing = method("M()", 9, "mov rax, 0x7F0011223344")
        reworded = listing.replace("optimized code", "other words")
        self.write(listing, reworded.replace("IG01:", "IG01:   ;; offset=0x0000"))
        self.analyze(status=0)

    def test_number_that_may_be_an_address_is_undecided(self):
        for base, diff in (("call [(reloc 0x7f00112233f8)]", "call [(reloc 0x7e99aabbcc08)]"),
                           (f"mov rax, 0x{2 * 10**12:X}", f"mov rax, 0x{3 * 10**12:X}")):
            self.write(method("M()", 9, base), method("M()", 9, diff))
            result = json.loads(self.analyze("--json", status=3).stdout)
            self.assertEqual([(pair["name"], pair["cause"]) for pair in result["undecided"]],
                             [("M()", "a number that may be an address differs")])
            self.assertEqual([result[key] for key in ("methods", "compared", "base_bytes")], [[], 0, 9])

    def test_constants_literals_and_data_are_differences(self):
        for base, diff in (("mov rax, 0x1122334455667788", "mov rax, 0x1122334455667789"),
                           ("mov rax, 0xD1FFAB1E ; 'yes'", "mov rax, 0xD1FFAB1E ; 'no'"),
                           ("nop\nRWD00  \tdq\t3FF0000000000000h", "nop\nRWD00  \tdq\t4000000000000000h")):
            self.write(method("M()", 9, base), method("M()", 9, diff))
            self.assertEqual(self.result()["same_size"], 1)

    def test_all_twelve_metrics(self):
        self.write(checked(1), checked(2))
        self.assertEqual({m["name"]: (m["base"], m["diff"]) for m in self.result()["metrics"]},
                         {name: (value, 2 * value) for name, value in CHECKED_FIGURES.items()})
        self.assertIn("Top regressions in PerfScore", self.analyze("--metrics", "perfscore,CodeSize").stdout)

    def test_a_metric_that_the_listings_lack_is_an_error(self):
        self.write(BASE, DIFF)
        self.assertIn("metric 'PerfScore'", self.analyze("--metrics", "PerfScore", status=255).stderr)

    def test_damaged_methods_are_reported_and_not_compared(self):
        first, second, third = method("A()", 1, "nop"), method("B()", 2), method("C()", 3)
        head, tail = first.split("nop")
        cases = {"is cut off": (second + third + head, ["A()"]),
                 "line 1 is cut off": (head + "\n" + second + third, ["A()"]),
                 "another thread": (head + second + tail + third, ["A()", "B()"])}
        for words, (text, damaged) in cases.items():
            with self.subTest(words):
                self.write(first + second + third, text)
                result = self.result(status=1)
                self.assertEqual(names(result["failures"]), damaged)
                self.assertIn(words, result["failures"][0]["detail"])
                self.assertEqual((result["compared"], result["changed"]), (3 - len(damaged), 0))
        self.write(first + second, tail + second)
        self.assertIn("has lost its start", self.analyze(status=1).stdout)

    def test_files_on_one_side_only(self):
        self.write(BASE, BASE)
        self.write(None, method("New()", 6), "sub folder/né.dasm")
        self.assertIn("Files only in the diff: sub folder/né.dasm", self.analyze().stdout)
        self.assertEqual(self.result()["added_bytes"], 6)

    def test_nothing_to_compare_is_an_error(self):
        self.assertIn("no file or folder base", self.analyze(status=255).stderr)
        self.write(BASE, BASE, "app.txt")
        self.assertIn("no file named *.dasm", self.analyze(status=255).stderr)
        self.analyze("--files", "*.txt", status=0)
        for diff, words in (("", "has no"), ("Hello\n", "has no"), (method("Other()", 1), "on both sides"),
                            (BASE.encode("utf-16-le"), "not UTF-8")):
            self.write(BASE, diff)
            self.assertIn(words, self.analyze(status=255).stderr)

    def test_a_report_never_replaces_an_input(self):
        self.write(BASE, DIFF)
        self.assertIn("it is an input", self.analyze("--csv", "diff/../base/app.dasm", status=255).stderr)
        self.assertEqual((self.scratch / "base" / "app.dasm").read_text(), BASE)

    def test_listings_of_the_real_jit(self):
        def listing(name, **settings):
            settings.update(JitDisasm="System.SpanHelpers:* System.String:* System.Text.*:*", ReadyToRun=0,
                            TieredCompilation=0, JitStdOutFile=self.scratch / name)
            run("dotnet", CSC, "-version", env={f"DOTNET_{key}": value for key, value in settings.items()})
            return self.scratch / name

        base, scalar = listing("base"), listing("diff", EnableHWIntrinsic=0)
        result = self.result()
        self.assertEqual((result["base_bytes"], result["diff_bytes"]), (footer_sum(base), footer_sum(scalar)))
        self.assertGreater(result["improved"], 3)
        first, second = (listing(name, JitDisasmDiffable=1) for name in ("first", "second"))
        rerun = jitdeck_json("analyze", "-b", first, "-d", second, status=0)
        self.assertGreater(rerun["compared"], 50)

    @needs_samples
    def test_samples_give_their_totals(self):
        for sample in ("retail", "checked-style", "jitutils"):
            base, diff = (SAMPLES / "listings" / sample / side for side in ("base", "diff"))
            result = jitdeck_json("analyze", "-b", base, "-d", diff, status=2)
            stated = (24184, 22603) if sample != "jitutils" else \
                (footer_sum(*base.iterdir()), footer_sum(*diff.iterdir()))
            self.assertEqual((result["base_bytes"], result["diff_bytes"]), stated)

    def test_needs_both_sides(self):
        self.assertIn("--diff PATH", jitdeck("analyze", "--base", ".", status=255).stderr)


class JitAnalyze(ListingsTest):
    def compat(self, *options, status=255):
        return run(COMPAT / "jit-analyze", "-b", "base", "-d", "diff", *options, status=status,
                   cwd=self.scratch)

    @needs_samples
    def test_matches_upstream(self):
        sample = SAMPLES / "listings" / "checked-style"
        for listings in (sample, sample.with_name("retail")):
            done = run(COMPAT / "jit-analyze", "--base", listings / "base", "--diff", listings / "diff",
                       "--tsv", self.scratch / f"{listings.name}.tsv",
                       status=int((sample / "exitcode.txt").read_text()))
            self.assertEqual(done.stdout, (sample / "stdout.txt").read_text())
        self.assertEqual((self.scratch / "checked-style.tsv").read_bytes(), (sample / "out.tsv").read_bytes())

    def test_reconciles_unless_told_not_to(self):
        self.write(BASE, DIFF)
        self.assertIn("Total bytes of delta: 894 (588.16 % of base)", self.compat().stdout)
        self.assertIn("Total bytes of delta: -6 (-11.54 % of base)", self.compat("--no-reconcile").stdout)

    def test_sums_methods_that_share_a_name(self):
        self.write(method("S()", 4) * 2, method("S()", 4) + method("S()", 6))
        self.assertIn("2 (25.00 % of base) : app.dasm - S() (FullOpts) (2 methods)", self.compat().stdout)

    def test_an_installation_that_cannot_compare_texts_fails(self):
        self.write(method("M()", 4, "inc eax"), method("M()", 4, "dec eax"))
        (self.scratch / "bin").mkdir()
        alone = shutil.copy(JITDECK, self.scratch / "bin" / "jitdeck")
        (self.scratch / "bin" / "jit-analyze").symlink_to(alone)
        for command, status in (([alone, "analyze"], 255), ([self.scratch / "bin" / "jit-analyze"], 1)):
            done = run(*command, "-b", "base", "-d", "diff", status=status, cwd=self.scratch)
            self.assertIn("libjitdeck-text-diff.so is missing", done.stderr)

    def test_changes_that_move_no_metric(self):
        self.write(method("M()", 4, "inc eax"), method("M()", 4, "dec eax"))
        self.assertIn("1 files had text diffs but no metric diffs.\napp.dasm had 2 diffs",
                      self.compat(status=0).stdout)
        self.assertNotIn("text", self.compat("--skip-text-diff", status=0).stdout)

    def test_metrics(self):
        self.write(checked(1), checked(2))
        text = self.compat("-m", "PerfScore", "-m", ",".join(CHECKED_FIGURES)).stdout
        self.assertEqual([float(total) for total in re.findall(r"s of base: (.*)", text)],
                         [1.25, *CHECKED_FIGURES.values()])
        self.assertIn("unknown metric 'Speed'", self.compat("-m", "Speed", status=1).stderr)
        self.write(checked(1), method("C:M()", 3))
        self.assertIn("diff listings have no PerfScore", self.compat("-m", "PerfScore", status=1).stderr)

    def test_choice_of_files(self):
        self.write(BASE, BASE, "a.dasm")
        self.write(BASE, DIFF, "deep/b.dasm")
        self.write(BASE, DIFF, "c.asm")
        self.write(method("Moved()", 2), None, "from.dasm")
        self.write(None, method("Moved()", 3), "to.dasm")
        self.assertIn("only in the base are left out: 1", self.compat(status=0).stderr)
        self.assertIn("Only in diff files:\nto.dasm", self.compat("-w", status=0).stdout)
        self.assertIn("Mismatched methods in deep/b.dasm\nBase:\n    C:Goes()",
                      self.compat("-r", "-w").stdout)
        self.assertIn("(using filter 'a*')", self.compat("-r", "--filter", "a*", status=0).stdout)
        self.assertIn("c.asm - C:Grows()", self.compat("--file-extension", ".asm").stdout)
        self.assertIn("base - Moved()", self.compat("--concat-files").stdout)

    def test_outputs(self):
        self.write(BASE, DIFF)
        text = self.compat("--json", "r.json", "--md", "r.md", "--note", "Nightly", "-c", "1",
                           "--is-diffs-only", "--override-total-base-metric", "2000",
                           "--override-total-diff-metric", "2894").stdout
        self.assertIn("Total bytes of delta: 894 (44.70 % of base)", text)
        self.assertIn("(2 improved, 2 regressed).", text)
        self.assertNotIn("C:Grows()", text)
        self.assertEqual(json.loads((self.scratch / "r.json").read_text()), self.result())
        self.assertRegex((self.scratch / "r.md").read_text(), r"(?s)^```\n\nNightly\n.*<details>.*C:Comes")

    def test_errors_are_not_mistaken_for_results(self):
        self.assertIn("no file or folder", self.compat(status=1).stderr)
        self.write(BASE, BASE[:-30])
        self.assertIn("C:Goes() (FullOpts) is cut off", self.compat(status=1).stderr)
        self.assertIn("it is an input", self.compat("--tsv", "base/app.dasm", status=1).stderr)


class JitTpAnalyze(TestCase):
    def compare(self, base, diff, *options, status=0):
        (self.scratch / "basetp.txt").write_text(base)
        (self.scratch / "difftp.txt").write_text(diff, encoding="utf-16", newline="\r\n")
        return run(COMPAT / "jit-tp-analyze", *options, status=status, cwd=self.scratch)

    def test_columns(self):
        base = "Count at 12:30 : all\n600   : lower\n 300 : morph(int)\n50 : same\n50 : same\n"
        diff = "450 : lower\n330 : morph(int)\n100 : same\n20 : fresh\n"
        self.assertEqual(self.compare(base, diff).stdout.splitlines(), [
            "Base: 1000, Diff: 900, -10.0000%",
            "",
            "morph(int) : 30   : +10.00% : 15.00% : +3.0000%",
            "fresh      : 20   : NA      : 10.00% : +2.0000%",
            "lower      : -150 : -25.00% : 75.00% : -15.0000%"])
        self.assertNotIn("fresh", self.compare(base, diff, "--noise", "10").stdout)

    def test_a_file_with_no_counts_is_an_error(self):
        self.assertIn("difftp.txt has no line", self.compare("1 : f\n", "nothing\n", status=1).stderr)
        self.assertIn("63 bits", self.compare("9" * 30 + " : f\n", "1 : f\n", status=1).stderr)
