"""`compare` on real recordings: of an edited program, of one program twice, and of two .NET versions."""

import json
import unittest

from harness import (DEFAULT_MAJOR, ROOT, RUNTIME_VERSIONS, TestCase, jitdeck, jitdeck_json, program,
                     run_on_every_version, runtime_pack)
from recordings import DEFAULT, NO_TIERING, OPTIMISED, get_host, record_awaits, recording, tiers_deck

EDITED = {f"Edited:{name}" for name in (
    "Constant LikeAnAddress Data Literal LongLiteral Message Allocation Cast TypeObject EnumArgument "
    "EnumArray EnumOverload ReferenceOverload Static StaticValue Inlining Handler Interface Table "
    "Hashed").split()}
ALSO_EDITED = {"Program:Emit", "(dynamicClass):Emitted", "Settings:.cctor", "Callees:Twin"}


def edits(edited, major=DEFAULT_MAJOR, env=NO_TIERING):
    assembly = program("edits", *(["-define:EDITED"] if edited else []))
    return recording(f"edits-{'new' if edited else 'old'}", [get_host(major), assembly], env)


def rare(label, major, *before):
    return recording(f"rare-{label}", [*before, get_host(major), program("rare")], OPTIMISED)


def names(methods):
    return [method["name"].rpartition("(")[0] for method in methods]


def by_name(report):
    return dict(zip(names(report["methods"]), report["methods"]))


def notes(report):
    return " ".join(note["text"] for note in report["notes"])


def changed_lines(method):
    """The words of the lines that only the old listing has, and of those that only the new one has."""
    old, new = (set(method[key].splitlines()) for key in ("base_listing", "diff_listing"))
    return tuple(" ".join(" ".join(sorted(lines)).split()) for lines in (old - new, new - old))


@run_on_every_version
class Edits(TestCase):
    def get_decks(self):
        return edits(False, self.major), edits(True, self.major)

    def test_finds_each_edit_and_nothing_else(self):
        report = jitdeck_json("compare", *self.get_decks(), status=2)
        self.assertCountEqual(names(report["methods"]), EDITED | ALSO_EDITED)
        self.assertEqual((names(report["added"]), names(report["removed"])), (["Added:Run"], ["Removed:Run"]))
        self.assertEqual(report["changed"], len(report["methods"]))
        self.assertEqual(report["diff_bytes"] - report["base_bytes"],
                         sum(method["diff_bytes"] - method["base_bytes"] for method in report["methods"]))
        methods = by_name(report)
        self.assertEqual([methods[f"Edited:{name}"]["parts"] for name in ("Literal", "Data", "Handler")],
                         [["code"], ["rodata"], ["eh"]])

    def test_finds_them_at_tier0(self):
        decks = [edits(edited, self.major, DEFAULT) for edited in (False, True)]
        report = jitdeck_json("compare", *decks, "-m", "Edited:* Kept:*", status=2)
        self.assertCountEqual(names(report["methods"]), EDITED - {"Edited:StaticValue", "Edited:Inlining"})

    def test_listings_show_what_an_address_stands_for(self):
        methods = by_name(jitdeck_json("compare", *self.get_decks(), "--listings", 100,
                                       "--show-values", status=2))
        for name, old, new in (
                ("Literal", '"hello \\u001b[31m"', '"hullo \\u001b[31m"'),
                ("Message", '"too large"', '"too small"'),
                ("LikeAnAddress", "0x7F123456789A", "0x7F123456789B"),
                ("Allocation", "<Cat>", "<Dog>"),
                ("TypeObject", "typeof(Cat)", "typeof(Dog)"),
                ("Static", "static(Cat:Count)", "static(Dog:Count)"),
                ("StaticValue", "Settings:Limit = 0x000004D2", "Settings:Limit = 0x000004D3"),
                ("EnumArgument", "List`1[Colour]", "List`1[Size]"),
                ("EnumArray", "<Colour[]>", "<Size[]>"),
                ("EnumOverload", "Take(edits!Colour)", "Take(edits!Size)"),
                ("ReferenceOverload", "Twin(int&)", "Twin(short&)"),
                ("Handler", "!System.OverflowException", "!System.FormatException")):
            with self.subTest(name):
                before, after = changed_lines(methods[f"Edited:{name}"])
                self.assertIn(old, before)
                self.assertIn(new, after)
        for name, method in methods.items():
            self.assertNotEqual(method["base_listing"], method["diff_listing"], name)
        self.assertRegex(methods["Edited:Inlining"]["inlining"],
                         r"^-  Callees:Small\(int\):int: inlined .*\n"
                         r"\+  Callees:Small\(int\):int: not inlined")

    def test_methods_of_one_name_pair_with_their_like(self):
        methods = by_name(jitdeck_json("compare", *self.get_decks(), "--listings", 100,
                                       "--show-values", status=2))
        self.assertEqual(changed_lines(methods["(dynamicClass):Emitted"]), ("mov eax, 20", "mov eax, 21"))
        self.assertEqual(changed_lines(methods["Callees:Twin"]), ("add eax, 0x4D2", "add eax, 0x4D3"))


class Selection(TestCase):
    def test_thin_decks_give_the_same_report(self):
        thin = [self.scratch / "old.deck", self.scratch / "new.deck"]
        for path, edited in zip(thin, (False, True)):
            jitdeck("merge", "--thin", "--keep-duplicates", "-o", path, edits(edited))
        for old in (thin[0], edits(False)):
            report = jitdeck_json("compare", old, thin[1], status=2)
            self.assertCountEqual(names(report["methods"]), EDITED | ALSO_EDITED)

    def test_decks_of_several_processes(self):
        both, swapped = self.scratch / "both.deck", self.scratch / "swapped.deck"
        jitdeck("merge", "--keep-duplicates", "-o", both, edits(False), edits(True))
        jitdeck("merge", "--keep-duplicates", "-o", swapped, edits(True), edits(False))
        self.assertEqual(jitdeck_json("compare", both, swapped)["changed"], 0)
        report = jitdeck_json("compare", both, edits(True), status=2)
        self.assertEqual((report["changed"], report["added_methods"], report["removed_methods"]),
                         (0, 0, len(jitdeck_json("list", edits(False))["methods"])))

    def test_choosing_methods(self):
        decks = edits(False), edits(True)
        self.assertEqual(jitdeck_json("compare", *decks, "-m", "Kept:*")["compared"], 9)
        literal = by_name(jitdeck_json("compare", *decks, status=2))["Edited:Literal"]
        for option in (("-c", literal["context"]), ("--id", literal["id"])):
            report = jitdeck_json("compare", *decks, *option, status=2)
            self.assertEqual((report["compared"], names(report["methods"])), (1, ["Edited:Literal"]))
        self.assertIn("no context", jitdeck("compare", *decks, "-m", "Nowhere", status=255).stderr)

    def test_excluding_methods(self):
        decks = edits(False), edits(True)
        report = jitdeck_json("compare", *decks, "--exclude", "Edited:* Added:*", "--exclude", "Emit*",
                              status=2)
        self.assertCountEqual(names(report["methods"]), ["Settings:.cctor", "Callees:Twin"])
        self.assertEqual((report["added"], names(report["removed"])), ([], ["Removed:Run"]))

    def test_a_static_constructor_outside_the_selection_explains_a_value(self):
        report = jitdeck_json("compare", edits(False), edits(True), "-m", "StaticValue", status=2)
        self.assertEqual((report["contexts"], names(report["methods"])), (1, ["Edited:StaticValue"]))

    def test_shards_join_into_the_whole(self):
        decks = edits(False), edits(True)
        paths = [self.scratch / f"{shard}.json" for shard in (1, 2, 3)]
        for shard, path in enumerate(paths, 1):
            report = jitdeck_json("compare", *decks, "--shard", f"{shard}/3", status=(0, 2))
            self.assertLess(report["changed"], len(EDITED | ALSO_EDITED))
            path.write_text(json.dumps(report))
        whole = jitdeck("compare", *decks, status=2).stdout
        self.assertEqual(jitdeck("report", *paths, status=2).stdout, whole)

    def test_the_gate(self):
        decks = edits(False), edits(True)
        report = jitdeck_json("compare", *decks, status=2)
        self.assertGreater(report["added_bytes"], report["removed_bytes"])
        growth = ((report["diff_bytes"] + report["added_bytes"])
                  / (report["base_bytes"] + report["removed_bytes"]) - 1) * 100
        self.assertIn("within", jitdeck("compare", *decks, "--max-growth", f"{growth * 1.01:f}%").stdout)
        past = jitdeck("compare", *decks, "--max-growth", f"{growth * 0.99:f}", status=2)
        self.assertIn("past the bound", past.stdout)
        jitdeck("compare", *reversed(decks), "--max-growth", 0)
        for bound in ("", "some", "1,5", "nan", "1e999", "2%%"):
            refused = jitdeck("compare", *decks, f"--max-growth={bound}", status=255)
            self.assertIn("--max-growth", refused.stderr)
        refused = jitdeck("compare", *decks, "-m", "Added:* Removed:*", "--max-growth", 5, status=255)
        self.assertIn("in common", refused.stderr)


@run_on_every_version
class GenericLookups(TestCase):
    def compare(self, env):
        decks = [recording("lookups", [get_host(self.major), program("lookups", *options)], env)
                 for options in ([], ["-define:EDITED"])]
        return jitdeck_json("compare", *decks, "-m", "Edited:* Kept*:*", "--listings", 100, status=2)

    def test_a_slot_counts_by_what_it_stands_for(self):
        edited = "Allocation Array Nested Call Concrete Static Interface Constrained".split()
        for env in (NO_TIERING, DEFAULT):
            with self.subTest(env=env):
                report = self.compare(env)
                self.assertCountEqual([name.partition("[")[0] for name in names(report["methods"])],
                                      [f"Edited:{name}" for name in edited])
                self.assertEqual(report["compared"], len(edited) + 4)
                self.assertIn("only by chance", notes(report))

    def test_listings_show_the_types_of_a_slot(self):
        methods = {name.partition("[")[0]: method for name,
                   method in by_name(self.compare(NO_TIERING)).items()}
        for name, old, new in (("Allocation", "List`1[!!0]>", "List`1[!!1]>"),
                               ("Call", "!!0, !!1>", "!!1, !!0>")):
            before, after = changed_lines(methods[f"Edited:{name}"])
            self.assertIn(old, before)
            self.assertIn(new, after)


@run_on_every_version
class OneProgramTwice(TestCase):
    def test_nothing_changes(self):
        report = jitdeck_json("compare", rare("once", self.major), rare("again", self.major),
                              status=(0, 2, 3))
        self.assertEqual(report["methods"], [])
        self.assertGreater(report["compared"], 1500)
        self.assertLess(len(report["added"] + report["removed"] + report["undecided"]), 5)

    def record_process_state(self):
        command = [get_host(self.major), program("process_state")]
        return [recording("process-state", [*command, *arguments], NO_TIERING)
                for arguments in ([], ["other"])]

    def test_other_process_state_leaves_a_pair_undecided(self):
        arguments = [*self.record_process_state(), "-m", "Undecided:* Equal:* Generated_* IL_STUB_Inst*"]
        report = jitdeck_json("compare", *arguments, status=3)
        self.assertEqual((report["methods"], report["added"], report["removed"]), ([], [], []))
        self.assertGreaterEqual(report["compared"], 6)
        causes = dict(zip(names(report["undecided"]), (pair["cause"] for pair in report["undecided"])))
        self.assertCountEqual(causes, ["Undecided:Initialization", "Undecided:Value"])
        self.assertRegex(causes["Undecided:Initialization"], r"whether a static constructor had run \(Late")
        self.assertIn("the value of a static readonly field (Run:ArgumentCount)", causes["Undecided:Value"])
        self.assertEqual(report["uncompared_bytes"], sum(pair["diff_bytes"] for pair in report["undecided"]))
        saved = self.scratch / "report.json"
        saved.write_text(json.dumps(report))
        self.assertEqual(jitdeck("report", saved, status=3).stdout,
                         jitdeck("compare", *arguments, status=3).stdout)

    def test_a_gate_counts_the_growth_of_an_undecided_pair(self):
        uninitialized, initialized = self.record_process_state()
        gate = ["-m", "Undecided:Initialization", "--max-growth", 1]
        self.assertIn("1 undecided", jitdeck("compare", uninitialized, initialized, *gate).stdout)
        self.assertIn("past the bound",
                      jitdeck("compare", initialized, uninitialized, *gate, status=2).stdout)

    def test_context_ids_repeat(self):
        command = [get_host(self.major), program("process_state")]
        lists = [jitdeck_json("list", recording(name, command, NO_TIERING), "-m",
                              "Equal:* IL_STUB_*")["methods"]
                 for name in ("process-state", "process-state-again")]
        self.assertGreaterEqual(len(lists[0]), 6)
        self.assertEqual(*([(method["name"], method["id"]) for method in methods] for methods in lists))


class ProcessLayout(TestCase):
    def test_nothing_changes_where_every_call_is_far(self):
        # Under an address space limit, the runtime can be told to reserve no range near itself.
        near = rare("once", self.major)
        far = rare("far", self.major, "prlimit", f"--as={1 << 40}", "env",
                   "DOTNET_InitialExecMemoryPercent=0")
        sizes = [sum(method["code_bytes"] for method in jitdeck_json("list", deck)["methods"])
                 for deck in (near, far)]
        self.assertGreater(sizes[1], sizes[0] * 1.02)
        report = jitdeck_json("compare", near, far, status=(0, 2, 3))
        self.assertEqual(report["methods"], [])
        self.assertLess(len(report["undecided"]), 5)
        self.assertEqual(report["base_bytes"], report["diff_bytes"])
        self.assertIn("only by chance", notes(report))

    def test_edits_are_found_without_address_randomization(self):
        decks = [recording("edits-fixed", ["setarch", "-R", "dotnet", program("edits", *options)], NO_TIERING)
                 for options in ([], ["-define:EDITED"])]
        self.assertCountEqual(names(jitdeck_json("compare", *decks, status=2)["methods"]),
                              EDITED | ALSO_EDITED)

    def test_runtime_async_code_does_not_change(self):
        decks = [record_awaits({**OPTIMISED, "JITDECK_TEST_RUN": run}) for run in ("1", "2")]
        report = jitdeck_json("compare", *decks, "-m", "awaits!*", status=(0, 3))
        self.assertGreater(report["compared"], 10)
        self.assertEqual([pair for pair in report["undecided"] if "process state" not in pair["cause"]], [])

    def test_other_instruction_sets_are_named_as_a_cause(self):
        plain = edits(False, env={**NO_TIERING, "DOTNET_EnableHWIntrinsic": "0"})
        report = jitdeck_json("compare", edits(False), plain, status=2)
        self.assertIn("different instruction sets", notes(report))


class Upgrade(TestCase):
    def test_pairs_names_that_the_versions_spell_differently(self):
        decks = edits(False, 8), edits(False)
        spelt = [{method["name"] for method in jitdeck_json("list", deck, "-m", "Edited:*")["methods"]}
                 for deck in decks]
        self.assertNotEqual(*spelt)
        report = jitdeck_json("compare", *decks, "-m", "Edited:*", status=2)
        self.assertEqual((report["compared"], report["added"], report["removed"]), (len(spelt[0]), [], []))
        # These are a few instructions in any version, with a literal, a type, a helper or a static in them.
        self.assertFalse({"Edited:Constant", "Edited:Literal", "Edited:TypeObject", "Edited:Allocation",
                          "Edited:Static"} & set(names(report["methods"])))
        self.assertTrue(report["base"].endswith("(.NET 8)")
                        and report["diff"].endswith(f"(.NET {DEFAULT_MAJOR})"))

    def test_every_change_shows_in_its_listings(self):
        report = jitdeck_json("compare", edits(False, 10), edits(False, 11), "-m", "Edited:Data")
        self.assertEqual((report["compared"], report["changed"]), (1, 0))
        report = jitdeck_json("compare", rare("once", 10), rare("once", 11), "-m", "rare!*", "--listings",
                              1000,
                              "--show-values", status=2)
        self.assertGreater(report["compared"] - report["changed"], 50)
        for method in report["methods"]:
            self.assertNotEqual(method["parts"], ["relocs"], method["name"])
            self.assertNotEqual(method["base_listing"], method["diff_listing"], method["name"])

    def test_an_edit_shows_across_versions(self):
        report = jitdeck_json("compare", edits(False, 8), edits(True), "-m", "Edited:*", status=2)
        self.assertLessEqual(EDITED, set(names(report["methods"])))

    def test_without_the_jit_a_pair_that_needs_a_replay_is_undecided(self):
        report = jitdeck_json("compare", edits(False, 8), edits(True, 8),
                              env={"NUGET_PACKAGES": self.scratch},
                              status=2)
        changed, undecided = set(names(report["methods"])), set(names(report["undecided"]))
        self.assertLessEqual(changed, EDITED | ALSO_EDITED)
        self.assertLessEqual(EDITED | ALSO_EDITED | {"Kept:Seeded", "Kept:Hashed"}, changed | undecided)
        self.assertGreater(len(changed), 20)
        self.assertIn("no listings", notes(report))
        self.assertIn("JIT is not installed", report["undecided"][0]["cause"])

    def test_a_deck_of_format_1_pairs_with_a_new_one(self):
        runtime_pack(RUNTIME_VERSIONS[10])
        stored = ROOT / "tests" / "decks" / "version-1.deck"
        report = jitdeck_json("compare", stored, tiers_deck(10), "--tier", "Tier0", status=2)
        self.assertEqual((report["compared"], report["methods"], report["removed"]), (3, [], []))
        self.assertIn("deck format 1", notes(report))


if __name__ == "__main__":
    unittest.main()
