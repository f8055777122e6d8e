"""--interface FILE, and what a Checked JIT needs of its host."""

import re
import uuid

from harness import ROOT, TestCase, jitdeck, jitdeck_json, program
from recordings import WRAPPER_JIT, assert_verifies, tiers_deck, with_new_guid


class InterfaceCase(TestCase):
    def save(self, text, encoding="utf-8", newline="\n", name="new.jitee"):
        path = self.scratch / name
        path.write_text(text, encoding=encoding, newline=newline)
        return path


class NewGuid(InterfaceCase):
    """A deck of .NET 10, and a JIT whose GUID has changed since."""

    def setUp(self):
        super().setUp()
        self.deck = tiers_deck(10)
        self.new = with_new_guid(10)

    def describe(self, changes="", **form):
        text = f"# This week’s build.\ninterface mine extends 10\nguid {self.new.guid}\n{changes}\n"
        return ["--jit", self.new.jit, "--interface", self.save(text, **form)]

    def helpers(self, change):
        text = (ROOT / "interfaces" / "net10.jitee").read_text()
        names = re.findall(r"\w+", re.search(r"enum HELPER \{(.*?)\}", text, re.S)[1])
        return f"enum HELPER {{ {', '.join(change(names))} }}"

    def test_without_a_description(self):
        message = jitdeck("replay", self.deck, "--jit", self.new.jit, status=254).stderr
        self.assertRegex(message, f"{self.new.guid}.*--interface FILE")

    def test_unchanged_calls_are_answered(self):
        assert_verifies(self, self.deck, *self.describe(), at_least=50)

    def test_a_changed_call_is_a_miss(self):
        changed = self.describe("call getOSRInfo(out u32* ilOffset, unused u32 added) -> PATCHPOINT_INFO*\n"
                                "call getMethodVTableOffset(method ftn, out u32* first, out u32* second,\n"
                                "    out bool* isRelative)\n"
                                "call neverAsked(class cls) -> bool after getJitFlags")
        replay = jitdeck_json("replay", self.deck, "--verify", *changed, status=3)
        self.assertEqual([miss["call"] for miss in replay["misses"]], ["getMethodVTableOffset"])
        self.assertEqual(replay["compiled"] + replay["missing"], replay["contexts"])
        self.assertEqual(replay["mismatched"], 0)
        self.assertGreater(replay["compiled"], replay["missing"])

    def test_an_added_helper_costs_nothing(self):
        assert_verifies(self, self.deck, *self.describe(self.helpers(lambda names: [*names, "ADDED"])))

    def test_helpers_are_matched_by_name(self):
        # The JIT has not really changed, so it takes one helper for the other and its listing shows that.
        swap = {"NEWSFAST": "NEWFAST", "NEWFAST": "NEWSFAST"}
        swapped = self.describe(self.helpers(lambda names: [swap.get(name, name) for name in names]))
        before = jitdeck("disasm", self.deck, "-m", "Program:.cctor").stdout
        self.assertIn("CORINFO_HELP_NEWSFAST", before)
        self.assertEqual(jitdeck("disasm", self.deck, "-m", "Program:.cctor", *swapped).stdout,
                         before.replace("HELP_NEWSFAST", "HELP_NEWFAST"))

    def test_renumbered_bits_are_misses(self):
        for change in ("constant flag_tier0 40", "feature x64 EnableAVX2 60"):
            replay = jitdeck_json("replay", self.deck, *self.describe(change), status=3)
            self.assertEqual(replay["missing"], replay["contexts"])

    def test_diff_across_the_change(self):
        _, jit, *interface = self.describe()
        diff = jitdeck_json("diff", self.deck, "--diff", jit, *interface)
        self.assertEqual((diff["compared"], diff["changed"]), (diff["contexts"], 0))

    def test_one_file_extends_another(self):
        with_one = uuid.UUID(int=1)
        first = self.save(f"interface monday extends 10\nguid {with_one}\n", name="a")
        second = self.save(f"interface friday extends monday\nguid {self.new.guid.upper()}\n", name="b")
        assert_verifies(self, self.deck, "--jit", self.new.jit, "--interface", first, "--interface", second)

    def test_files_as_editors_save_them(self):
        for encoding, newline in (("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")):
            with self.subTest(encoding):
                form = {"encoding": encoding, "newline": newline}
                assert_verifies(self, self.deck, "-c", "1-5", *self.describe(**form))
                mistaken = self.describe("\ncall isEnum(klass cls) -> i32", **form)
                self.assertIn("new.jitee: line 5: there is no type 'klass'",
                              jitdeck("replay", self.deck, *mistaken, status=255).stderr)

    def test_collect_reports_a_mistake_before_it_runs_anything(self):
        done = jitdeck("collect", "-o", self.scratch / "a.deck", *self.describe("remove nothing")[2:], "--",
                       "echo", "ran", status=255)
        self.assertEqual(done.stdout, "")
        self.assertIn("new.jitee: line 4: there is no call 'nothing'", done.stderr)


class VersionFromFile(InterfaceCase):
    def test_net_11_described_only_by_a_file(self):
        new = with_new_guid(11)
        text = (ROOT / "interfaces" / "net11.jitee").read_text().replace("interface 11", "interface next")
        interface = ["--interface", self.save(re.sub(r"(?m)^guid .*", f"guid {new.guid}", text))]
        deck = self.scratch / "next.deck"
        jitdeck("collect", "-o", deck, *interface, "--", new.host, program("tiers"))
        assert_verifies(self, deck, "--jit", new.jit, *interface, at_least=50)

        # The deck's own copy of the description is for reading only.
        self.assertIn("Hot:LongLoop(IShape,int):long", jitdeck("list", deck).stdout)
        self.assertIn("--interface FILE", jitdeck("replay", deck, "--jit", new.jit, status=254).stderr)


class CheckedJit(TestCase):
    """The wrapper JIT does what only a Checked one does."""

    def run_verb(self, verb, *options, **more):
        return jitdeck(verb, tiers_deck(), "-m", "Hot:LongLoop", "--tier", "Tier1-OSR", "--jit", WRAPPER_JIT,
                       "--option", "WrapperMethod=LongLoop", *options, **more)

    def test_dump(self):
        for verb in ("replay", "disasm"):
            printed = self.run_verb(verb, "--option", "JitDump=*").stdout
            self.assertEqual(printed.count("****** START compiling LongLoop"), 1)

    def test_assertion(self):
        done = self.run_verb("replay", "--option", "WrapperFault=assert", status=1)
        self.assertRegex(done.stdout, r"Hot:LongLoop.*size > 0 \(wrapper.cpp:42\)")

    def test_its_settings_are_refused_for_a_stock_jit(self):
        done = jitdeck("replay", tiers_deck(), "--option", "JitDump=*", status=255)
        self.assertIn("no setting JitDump", done.stderr)

    def test_metrics(self):
        diff = jitdeck_json("diff", tiers_deck(), "--base", WRAPPER_JIT, "--diff", WRAPPER_JIT,
                            "--base-option", "WrapperMetrics=2", "--diff-option", "WrapperMetrics=3")
        metrics = {metric["name"]: (metric["base"], metric["diff"]) for metric in diff["metrics"]}
        size = diff["base_bytes"]
        self.assertEqual(metrics, {"ActualCodeBytes": (size, size), "PerfScore": (2 * size, 3 * size)})
