"""The formats of a report, and jitdeck report. tests/unit/test_report.c covers the joining of shards."""

import csv
import json
import os
import pty
import subprocess

from browser import Browser, needs_chromium
from harness import JITDECK, jitdeck
from listings import ListingsTest, method

MARKUP = "</script><img src=x onerror=alert(1)>:`a``b`|[c](d) @you \x1b[2J()"
FORMULA = '=cmd|"/c calc"!A1,()'
LITERAL = "mov rax, 0xD1FFAB1E ; '``` </td><b>\x1b]0;title\x07'"
FORMATS = ("markdown", "html", "csv")


class ReportTest(ListingsTest):
    def write_awkward_names(self):
        self.write(method(MARKUP, 10) + method(FORMULA, 9, "nop"),
                   method(MARKUP, 20, LITERAL) + method(FORMULA, 8))


class Formats(ReportTest):
    def test_a_terminal_gets_colour_but_no_escape_from_a_name(self):
        self.write_awkward_names()
        self.assertNotIn("\x1b", self.analyze().stdout)
        reader, terminal = pty.openpty()
        subprocess.run([JITDECK, "analyze", "-b", "base", "-d", "diff", "--top", "1"], stdout=terminal,
                       cwd=self.scratch, env={**os.environ, "TERM": "xterm", "NO_COLOR": ""}, timeout=60)
        text = b""
        while b"regressed." not in text:
            text += os.read(reader, 1 << 16)
        os.close(reader)
        os.close(terminal)
        self.assertIn(b"\x1b[31m+10\x1b[0m", text)
        self.assertIn(rb"\x1b[2J", text)
        self.assertNotRegex(text, rb"\x1b(?!\[\d+m)")

    def test_markdown_keeps_names_in_code(self):
        self.write_awkward_names()
        self.analyze("--markdown", "r.md")
        text = (self.scratch / "r.md").read_text()
        self.assertIn(r"| ``` </script><img src=x onerror=alert(1)>:`a``b`\|[c](d) @you \x1b[2J() "
                      "(FullOpts) ``` |", text)
        self.assertIn("<code>&lt;/script&gt;&lt;img", text)
        self.assertIn("\n````diff\n", text)

    def test_csv_holds_no_formula(self):
        self.write_awkward_names()
        self.analyze("--csv", "r.csv")
        with open(self.scratch / "r.csv", newline="") as file:
            rows = [(r["name"], r["delta_bytes"], r["diff_instructions"]) for r in csv.DictReader(file)]
        self.assertEqual(rows, [(MARKUP.replace("\x1b", r"\x1b"), "10", "2"), ("'" + FORMULA, "-1", "1")])

    def test_only_shown_methods_are_listed(self):
        self.write(*("".join(method(f"M{n}()", 100 + n * step) for n in range(50)) for step in (0, 1)))

        def listed(*options):
            return sorted(m["diff_bytes"] for m in self.result(*options)["methods"] if "diff_listing" in m)

        self.assertEqual(listed("--top", "2"), [148, 149])
        self.assertEqual(listed("--top", "0", "--listings", "3"), [147, 148, 149])
        self.assertEqual(len(listed("--html", "r.html")), 49)

    def test_bad_options(self):
        self.write_awkward_names()
        self.assertIn("cannot write no/r.md", self.analyze("--markdown", "no/r.md", status=255).stderr)
        self.assertIn("another output", self.analyze("--csv", "r", "--html", "./r", status=255).stderr)
        self.assertIn("--top", self.analyze("--top", "-1", status=255).stderr)


class RenderingAgain(ReportTest):
    def report(self, content, *options, status=2):
        (self.scratch / "r.json").write_bytes(content)
        return jitdeck("report", "r.json", *options, status=status, cwd=self.scratch)

    def test_every_format_is_the_same_as_the_first_time(self):
        figures = "prolog size 1, PerfScore {}"
        self.write(method(MARKUP, 10, figures=figures.format(0.1)) + method("Old()", 3),
                   method(MARKUP, 20, LITERAL, figures=figures.format(12345.67)) + method("New()", 4))
        text = self.analyze(*(f"--{kind}=first.{kind}" for kind in FORMATS)).stdout
        saved = self.analyze("--json", "--listings", "9").stdout
        reordered = json.dumps(json.loads(saved), sort_keys=True, indent=1).replace("\n", "\r\n")
        for content in (saved.encode(), reordered.encode("utf-16"), reordered.encode("utf-8-sig")):
            again = self.report(content, *(f"--{kind}=again.{kind}" for kind in FORMATS))
            self.assertEqual(again.stdout, text)
            self.assertEqual(self.report(content, "--json").stdout, saved)
            for kind in FORMATS:
                self.assertEqual((self.scratch / f"again.{kind}").read_text(),
                                 (self.scratch / f"first.{kind}").read_text())

    def test_what_is_not_a_whole_result_is_refused(self):
        self.write_awkward_names()
        saved = self.analyze("--json").stdout
        result = json.loads(saved)
        cases = [("", "cut off"), (saved[:len(saved) // 2], "cut off"), (saved[:-3], "cut off"),
                 ("Loaded 12", "not JSON"), ('{"contexts": 3}', "not a result"), (saved * 2, "text follows"),
                 (json.dumps({**result, "methods": []}), "do not match"),
                 (json.dumps({**result, "methods": [3]}), "has no name"),
                 (json.dumps({**result, "compared": -1}), "not a count"),
                 (json.dumps({**result, "shard": 3, "shards": 2}), "no shard 3 of 2"),
                 (json.dumps({**result, "shard": 1, "shards": 3}), "shards 2, 3 of 3 are missing"),
                 (json.dumps({**result, "report_format": 2}), "newer")]
        for text, words in cases:
            with self.subTest(words):
                self.assertIn(words, self.report(text.encode(), status=255).stderr)


@needs_chromium
class Page(ReportTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = cls.enterClassContext(Browser())

    def open_report(self, status=2):
        self.analyze("--html", "r.html", status=status)
        self.browser.open(self.scratch / "r.html")

    def tearDown(self):
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown", "Log.entryAdded"), [])
        requests = [event["request"]["url"] for event in self.browser.seen("Network.requestWillBeSent")]
        self.assertEqual(requests, [(self.scratch / "r.html").as_uri()])

    def test_names_and_literals_stay_text(self):
        self.write_awkward_names()
        self.open_report()
        self.assertEqual(self.browser.texts(".row .name"), [MARKUP, FORMULA])
        self.assertIn("       " + LITERAL, self.browser.texts(".listing td.new"))
        self.assertEqual(self.browser.texts("img, .listing b"), [])

    def test_listings_stand_side_by_side_and_unfold(self):
        filler = [f"add rbx, {n}" for n in range(40)]
        self.write(method("M()", 9, *filler, "nop", "mov eax, 1"), method("M()", 9, *filler, "mov ecx, 1"))
        self.open_report()
        self.assertEqual([text.strip() for text in self.browser.texts("tr:has(.changed) td:not(.line)")],
                         ["mov eax, 1", "mov ecx, 1"])
        self.assertEqual(self.browser.texts(".changed.register"), ["eax", "ecx"])
        self.assertEqual(self.browser.texts(".op").count("add"), 2 * 4)
        self.browser.click(".fold button", "39 unchanged lines")
        self.assertEqual(self.browser.texts(".op").count("add"), 2 * 40)

    def test_a_long_name_keeps_its_class_in_sight(self):
        name = f"{'Namespace.' * 20}List`1[System.String]:Add(System.String):this"
        self.write(method(name, 1), method(name, 2))
        self.open_report()
        self.assertEqual(self.browser.texts(".row .name"), [name])
        self.assertEqual(self.browser.evaluate("[...document.querySelector('.name').children]"
                                               ".filter(e => e.scrollWidth <= e.clientWidth)"
                                               ".map(e => e.textContent)"), [".List`1[System.String]", "Add"])

    def test_no_differences(self):
        self.write(method("M()", 1), method("M()", 1))
        self.open_report(status=0)
        self.assertEqual(self.browser.texts("#headline"), ["No differences"])

    def test_twenty_thousand_methods(self):
        count = 20000
        self.write("".join(method(f"C:M{n}()", 200 + n) for n in range(count)),
                   "".join(method(f"C:M{n}()", 200 + n + (n % 100 + 1) * (-1) ** n) for n in range(count)))
        self.open_report()
        browser = self.browser
        self.assertEqual(browser.texts("#count"), ["20,000 of 20,000"])
        self.assertLess(browser.evaluate("document.querySelectorAll('*').length"), 2000)

        browser.click("#columns button", "Base")
        self.assertEqual(browser.texts(".row .name")[0], "C:M19999()")
        browser.evaluate("document.getElementById('list').scrollTop = 1e9")
        self.assertEqual(browser.texts(".row .name")[-1], "C:M0()")
        browser.click("#filters button", "Improved")
        self.assertEqual(browser.texts("#count"), ["10,000 of 20,000"])
        browser.type("#search", "fullopts m1234")
        self.assertEqual(browser.texts(".row .member"), ["M12349", "M12347", "M12345", "M12343", "M12341"])
        browser.click(".row", "M12345")
        browser.evaluate("document.getElementById('list').focus()")
        browser.call("Input.dispatchKeyEvent", type="keyDown", key="ArrowDown")
        self.assertEqual(browser.texts("#viewer h2"), ["C:M12343() (FullOpts)"])

        # With one method left, the plot's only green is its dot, and a click there picks it.
        browser.type("#search", "m777(")
        x, y = browser.evaluate("""(plot => {
            const bytes = plot.getContext("2d").getImageData(0, 0, plot.width, plot.height).data;
            const at = bytes.findIndex((red, i) => i % 4 === 0 && bytes[i + 1] > red + 60) / 4;
            const box = plot.getBoundingClientRect();
            return [box.x + at % plot.width, box.y + at / plot.width];
        })(document.getElementById("plot"))""")
        for kind in ("mousePressed", "mouseReleased"):
            browser.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.assertEqual(browser.texts("#viewer h2"), ["C:M777() (FullOpts)"])
