"""Reports keep the application's run-time values out, and still show what changed."""

import json
import re
import struct
import unittest

from harness import TestCase, jitdeck, jitdeck_json, program, run_on_every_version
from recordings import NO_TIERING, WRAPPER_JIT, get_host, recording

OLD = {"API_KEY": "11223344-5566-7788-99aa-bbccddeeff00", "CARD": 4111111111111111, "PIN": 4821, "LEVEL": 173,
       "ACCOUNT": 86861418597986, "RATE": 1.23456789, "PASSWORD": "hunter2-" + "x" * 163}
NEW = {"API_KEY": "99887766-5544-3322-11aa-bbccddeeff77", "CARD": 5500005555555559, "PIN": 7359, "LEVEL": 181,
       "ACCOUNT": 86861418602430, "RATE": 9.87654321, "PASSWORD": "sesame7-" + "y" * 171}
READERS = {f"Reader:{name}" for name in
           "Key Card Account Pin Folded Negated Indexed Level Rate Length Character".split()}
SELECTION = ("-m", "Reader:* Plain:* Emitted:* *:Dynamic *:lambda_method* *:Regex*")


def list_leaks(secrets):
    """A pattern for each form in which a listing has one of the secrets."""
    pin = secrets["PIN"]
    numbers = (secrets["CARD"], secrets["ACCOUNT"] * 100000, pin, pin * 3, pin * 4, secrets["LEVEL"],
               len(secrets["PASSWORD"]))
    start = secrets["PASSWORD"][:4]
    return [*(f"0x0*{number:X}\\b|, {number}$" for number in numbers),
            f"-0x{pin:X}|{2 ** 32 - pin:X}",
            secrets["API_KEY"][:8],
            struct.pack(">d", secrets["RATE"]).hex().upper(),
            re.escape(str(secrets["RATE"])[:6]),
            start]


def get_listings(method):
    return method.get("base_listing", ""), method.get("diff_listing", "")


def index_by_name(report):
    return {method["name"].rpartition("(")[0]: method for method in report["methods"]}


class MaskingCase(TestCase):
    def record(self, secrets, *compiler_options, collect_options=()):
        return recording("secrets", [get_host(self.major), program("secrets", *compiler_options)],
                         {**NO_TIERING, **secrets}, *collect_options)

    def run_report(self, *arguments):
        """Returns the JSON report, and the text of every format."""
        files = [self.scratch / f"report.{suffix}" for suffix in ("md", "html", "csv")]
        options = ("--top", 100, "--markdown", files[0], "--html", files[1], "--csv", files[2])
        outputs = [jitdeck(*arguments, *options, *more, status=(0, 2, 3)) for more in ((), ("--json",))]
        texts = [*(done.stdout + done.stderr for done in outputs), *(path.read_text() for path in files)]
        return json.loads(outputs[1].stdout), "\n".join(texts)

    def find_leaks(self, text, *all_secrets):
        patterns = [pattern for secrets in all_secrets for pattern in list_leaks(secrets)]
        return [pattern for pattern in patterns if re.search(pattern, text, re.MULTILINE)]


@run_on_every_version
class Compare(MaskingCase):
    def setUp(self):
        super().setUp()
        self.command = ("compare", self.record(OLD), self.record(NEW, "-define:EDITED"), *SELECTION)

    def test_no_format_has_a_value_and_each_change_shows(self):
        shown, text = self.run_report(*self.command, "--show-values")
        self.assertEqual(self.find_leaks(text, OLD, NEW), list_leaks(OLD) + list_leaks(NEW))
        masked, text = self.run_report(*self.command)
        self.assertEqual(self.find_leaks(text, OLD, NEW), [])
        self.assertNotIn("mode-", text)

        methods = index_by_name(masked)
        self.assertLessEqual(READERS | {"Program:Dynamic", "Emitted:Run"}, set(methods))
        self.assertEqual(list(methods), list(index_by_name(shown)))
        for name, method in index_by_name(shown).items():
            with self.subTest(name):
                base, diff = (listing.splitlines() for listing in get_listings(method))
                masked_base, masked_diff = (listing.splitlines() for listing in get_listings(methods[name]))
                self.assertEqual([old == new for old, new in zip(base, diff)],
                                 [old == new for old, new, _, _ in zip(masked_base, masked_diff, base, diff)])
                self.assertEqual("id" in methods[name], name == "Plain:Constant")
        self.assertEqual(methods["Plain:Constant"], index_by_name(shown)["Plain:Constant"])
        self.assertRegex(methods["Reader:Pin"]["diff_listing"], r"cmp +edi, <Config:Pin #2>\n")
        self.assertIn("Config:Level", methods["Reader:Level"]["diff_listing"].splitlines()[-1])

    def test_values_alone_make_a_reader_undecided(self):
        report, text = self.run_report("compare", self.record(OLD), self.record(NEW), *SELECTION)
        self.assertEqual(self.find_leaks(text, OLD, NEW), [])
        causes = {pair["name"].rpartition("(")[0]: pair["cause"] for pair in report["undecided"]}
        self.assertLessEqual(READERS, set(causes))
        self.assertIn("Config:Pin", causes["Reader:Pin"])

    def test_extract_lists_each_value(self):
        extracted = jitdeck_json("extract", self.record(OLD), *SELECTION, "-o", self.scratch / "bug.deck")
        values = [(value["name"], value["value"]) for value in extracted["static_values"]]
        self.assertIn(("Config:Pin", "4821 (0x12d5)"), values)
        self.assertIn(("Config:Password.Length", "171"), values)
        owners = " ".join(name for name, value in values if value.startswith('"hunter2-x'))
        for method in ("Dynamic", "Emitted:Run", "lambda_method", "Regex"):
            self.assertIn(method, owners)


class OtherReports(MaskingCase):
    def test_diff(self):
        deck = self.record(OLD, collect_options=("--also-option", "EnableAVX=0"))
        command = ("diff", deck, "--diff-option", "EnableAVX=0", "--base-option",
                   "JitDisasmWithCodeBytes=1")
        shown, text = self.run_report(*command, "--show-values")
        self.assertNotEqual(self.find_leaks(text, OLD), [])
        masked, text = self.run_report(*command)
        self.assertEqual(self.find_leaks(text, OLD), [])
        self.assertEqual(masked["changed"], shown["changed"])
        self.assertRegex(index_by_name(masked)["Reader:Rate"]["diff_listing"], r"RWD00\s+dq\s+<Config:Rate>")

    def test_the_reproduction_that_diff_prints(self):
        command = ("diff", self.record(OLD), "--diff", WRAPPER_JIT, "--diff-option", "WrapperFault=crash",
                   "--diff-option", "WrapperMethod=Pin", "-m", "Reader:Pin", "--repro", self.scratch)
        self.assertIn("Config:Pin = <masked>", jitdeck(*command, status=1).stdout)
        self.assertIn("Config:Pin = 4821", jitdeck(*command, "--show-values", status=1).stdout)

    def test_report_masks_a_result_that_has_the_values(self):
        saved = self.scratch / "saved.json"
        saved.write_text(jitdeck("compare", self.record(OLD), self.record(NEW, "-define:EDITED"), *SELECTION,
                                 "--show-values", "--json", status=(2, 3)).stdout)
        self.assertEqual(self.run_report("report", saved, "--show-values")[0], json.loads(saved.read_text()))
        masked, text = self.run_report("report", saved)
        self.assertEqual(self.find_leaks(text, OLD, NEW), [])
        self.assertNotIn("id", index_by_name(masked)["Reader:Pin"])
        self.assertIn("new literal", text)


if __name__ == "__main__":
    unittest.main()
