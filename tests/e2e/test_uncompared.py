"""A result that rests on an inherited no-inline flag or on a synthesized address is not compared."""

import re
import shlex
from collections import Counter

from harness import (COMPAT, INSTALLED_JIT, ROOT, TestCase, jitdeck, jitdeck_json, program, run,
                     run_on_every_version)
from recordings import NO_TIERING, OPTIMISED, VersionCase, get_host, rare_deck, recording

LARGER_INLINEES = "JitExtDefaultPolicyMaxIL=200"
FEWER_BLOCKS = "JitExtDefaultPolicyMaxBB=4"
UNRELATED_SETTING = "JitConstCSE=3"
NO_INTRINSICS = "EnableHWIntrinsic=0"

INVALID_FLAG = "a no-inline flag that may differ"
UNKNOWN_SETTER = "the context that set a no-inline flag"
UNKNOWN_ADDRESS = "an address that the code depends on"


def record_callers(major, *options, setting=None):
    environment = {**NO_TIERING, **dict([f"DOTNET_{setting}".split("=")] if setting else [])}
    return recording("no-inline", [get_host(major), program("no_inline")], environment, *options)


def record_scalar_variant():
    command = ["dotnet", program("rare"), "--hot"]
    return recording("rare-scalar", command, OPTIMISED, "--also-option", NO_INTRINSICS)


def run_diff(deck, setting, *options):
    return jitdeck_json("diff", deck, "--diff-option", setting, "--top", "0", *options, status=None)


def get_misses(report):
    return {miss["call"]: miss["contexts"] for miss in report["misses"]}


def get_method(deck, name):
    [method] = jitdeck_json("list", deck, "-m", f"Program:{name}")["methods"]
    return method


@run_on_every_version
class NoInlineFlagTest(VersionCase):
    def assert_not_compared(self, deck, setting, name, cause=INVALID_FLAG):
        report = run_diff(deck, setting, "-m", f"Program:{name}")
        self.assertEqual((report["status"], report["compared"], get_misses(report)), (3, 0, {cause: 1}))
        self.assertEqual(report["uncompared_bytes"], get_method(deck, name)["code_bytes"])

    def test_a_flag_is_valid_only_if_its_setter_sets_it_again(self):
        deck = record_callers(self.major)
        self.assert_not_compared(deck, LARGER_INLINEES, "ReadsLarge")
        self.assertEqual(run_diff(deck, LARGER_INLINEES, "-m", "Program:Unrelated")["status"], 0)
        self.assertEqual(run_diff(deck, UNRELATED_SETTING, "-m", "Program:Reads*")["compared"], 3)

    def test_a_flag_is_invalid_if_its_setter_read_an_invalid_one(self):
        self.assert_not_compared(record_callers(self.major), LARGER_INLINEES, "ReadsSynchronized")

    def test_a_flag_that_only_the_other_side_sets_at_another_call_site(self):
        deck = record_callers(self.major)
        live = record_callers(self.major, setting=FEWER_BLOCKS)
        recorded_bytes = get_method(deck, "PassesConstant")["code_bytes"]
        self.assertNotEqual(get_method(live, "PassesConstant")["code_bytes"], recorded_bytes)
        # Without the comparison, its replay alone gives the recorded code.
        replay = jitdeck_json("replay", deck, "--option", FEWER_BLOCKS, "-m", "Program:PassesConstant")
        self.assertEqual(replay["code_bytes"], recorded_bytes)
        self.assert_not_compared(deck, FEWER_BLOCKS, "PassesConstant")


class FlagsInEditedDecksTest(TestCase):
    def setUp(self):
        super().setUp()
        self.deck = record_callers(self.major)
        self.output = self.scratch / "output.deck"

    def test_single_contexts_and_shards_agree_with_the_whole_deck(self):
        whole = run_diff(self.deck, LARGER_INLINEES)
        self.assertEqual(get_misses(whole)[INVALID_FLAG], 3)
        count = whole["contexts"]
        for parts in ([run_diff(self.deck, LARGER_INLINEES, "-c", number + 1) for number in range(count)],
                      [run_diff(self.deck, LARGER_INLINEES, "--shard", f"{shard}/3") for shard in (1, 2, 3)]):
            self.assertEqual(sum((Counter(get_misses(part)) for part in parts), Counter()), get_misses(whole))
            self.assertEqual(sum(part["uncompared_bytes"] for part in parts), whole["uncompared_bytes"])

    def test_a_shard_sees_a_new_flag_that_an_earlier_shard_sets(self):
        count = jitdeck_json("info", self.deck)["contexts"]
        shards = [self.scratch / f"{index}.json" for index in range(1, 2 * count + 1)]
        for shard in shards:
            shard.write_text(jitdeck("diff", self.deck, "--diff-option", FEWER_BLOCKS, "--json",
                                     "--shard", f"{shard.stem}/{len(shards)}", status=None).stdout)
        whole = run_diff(self.deck, FEWER_BLOCKS)
        joined = jitdeck_json("report", *shards, status=whole["status"])
        self.assertIn(INVALID_FLAG, get_misses(whole))
        for key in ("compared", "misses", "uncompared_bytes"):
            self.assertEqual(joined[key], whole[key])

    def test_a_sample_sees_a_new_flag_that_is_set_outside_it(self):
        report = jitdeck_json("tpdiff", self.deck, "-m", "Program:PassesConstant", "-m", "Program:Unrelated",
                              "--counter", "cpu-time", "--diff-option", FEWER_BLOCKS, "--sample", "1",
                              "--seed", "2", status=3)
        self.assertEqual(get_misses(report), {INVALID_FLAG: 1})

    def test_the_cached_base_is_checked_too(self):
        for _ in range(2):
            report = jitdeck_json("diff", self.deck, "--base-option", LARGER_INLINEES,
                                  "--diff-option", UNRELATED_SETTING, status=3)
            self.assertEqual(get_misses(report)[INVALID_FLAG], 3)

    def test_a_thin_deck_keeps_the_setters(self):
        jitdeck("merge", "--thin", "-o", self.output, self.deck)
        self.assertEqual(run_diff(self.output, UNRELATED_SETTING)["missing"], 0)
        self.assertEqual(get_misses(run_diff(self.output, LARGER_INLINEES))[INVALID_FLAG], 3)

    def test_an_absent_setter_leaves_the_flag_unknown(self):
        jitdeck("extract", self.deck, "-m", "Program:ReadsLarge", "-o", self.output)
        self.assertEqual(get_misses(run_diff(self.output, UNRELATED_SETTING)), {UNKNOWN_SETTER: 1})
        self.assertEqual(jitdeck_json("replay", self.output, "--verify")["compiled"], 1)

    def test_a_setter_from_another_process_stands_in_for_its_duplicate(self):
        setter, reader = self.scratch / "setter.deck", self.scratch / "reader.deck"
        jitdeck("collect", "-o", self.output, "--", "dotnet", program("no_inline"), env=NO_TIERING)
        jitdeck("extract", self.output, "-m", "Program:SetsLarge", "-o", setter)
        jitdeck("extract", self.deck, "-m", "Program:SetsLarge", "-m", "Program:ReadsLarge", "-o", reader)
        jitdeck("merge", "-o", self.output, setter, reader)
        self.assertEqual(jitdeck_json("info", self.output)["contexts"], 2)
        self.assertEqual(run_diff(self.output, UNRELATED_SETTING, "-m", "Program:ReadsLarge")["compared"], 1)
        report = run_diff(self.output, LARGER_INLINEES, "-m", "Program:ReadsLarge")
        self.assertEqual(get_misses(report), {INVALID_FLAG: 1})

    def test_a_variant_has_its_own_flags_and_lends_them_to_no_other_setting(self):
        deck = record_callers(self.major, "--also-option", LARGER_INLINEES)
        self.assertEqual(run_diff(deck, LARGER_INLINEES)["missing"], 0)
        self.assertEqual(run_diff(deck, UNRELATED_SETTING)["missing"], 0)
        report = run_diff(deck, "JitExtDefaultPolicyMaxIL=1ff", "-m", "Program:ReadsLarge")
        self.assertEqual(get_misses(report), {INVALID_FLAG: 1})

    def test_verify_tpdiff_and_superpmi_count_it_as_a_miss(self):
        number = get_method(self.deck, "ReadsLarge")["context"]
        replay = ["replay", self.deck, "-c", number, "--option", LARGER_INLINEES]
        self.assertEqual(jitdeck_json(*replay)["compiled"], 1)
        tpdiff = ["tpdiff", self.deck, "-c", number, "--counter", "cpu-time",
                  "--diff-option", LARGER_INLINEES]
        for command in ([*replay, "--verify"], [*replay, "--verify", "--in-process"], tpdiff):
            report = jitdeck_json(*command, status=3)
            self.assertEqual(get_misses(report), {INVALID_FLAG: 1})
            self.assertEqual(report["uncompared_bytes"], get_method(self.deck, "ReadsLarge")["code_bytes"])
        superpmi = [COMPAT / "superpmi", "-c", number, "-jit2option", LARGER_INLINEES,
                    INSTALLED_JIT, INSTALLED_JIT, self.deck]
        self.assertIn("Missing 1 Diffs 0", run(*superpmi, "-a", status=3).stdout)
        self.assertIn("Missing 0", run(*superpmi).stdout)

    def test_format_1_does_not_say_which_context_set_a_flag(self):
        deck = ROOT / "tests" / "decks" / "version-1-flags.deck"
        report = run_diff(deck, UNRELATED_SETTING, "--base", INSTALLED_JIT, "--diff", INSTALLED_JIT)
        self.assertEqual(get_misses(report), {UNKNOWN_SETTER: 3})


class SynthesizedAddressTest(TestCase):
    def test_every_compared_size_equals_that_under_the_live_runtime(self):
        """Without hardware intrinsics the JIT calls methods that it expanded, directly or through a cell."""
        variant_report = run_diff(record_scalar_variant(), NO_INTRINSICS)
        expected = {method["id"]: method["diff_bytes"] for method in variant_report["methods"]
                    if "id" in method}
        report = run_diff(rare_deck(), NO_INTRINSICS)
        self.assertGreater(get_misses(report)[UNKNOWN_ADDRESS], 0)
        self.assertGreaterEqual(report["assumed"], get_misses(report)[UNKNOWN_ADDRESS])
        sizes = {method["id"]: method["diff_bytes"] for method in report["methods"]
                 if method.get("id") in expected}
        self.assertGreater(len(sizes), 50)
        self.assertEqual(sizes, {key: expected[key] for key in sizes})

    def test_a_borrowed_address_of_a_helper_is_compared(self):
        report = run_diff(rare_deck(), "JitObjectStackAllocation=0")
        self.assertGreater(report["regressed"] + report["improved"], 0)
        self.assertNotIn(UNKNOWN_ADDRESS, get_misses(report))


class RemedyTest(TestCase):
    def test_it_names_the_deck_that_has_the_miss(self):
        clean, missing = self.scratch / "clean.deck", self.scratch / "missing.deck"
        jitdeck("extract", record_callers(self.major), "-m", "Program:Unrelated", "-o", clean)
        jitdeck("collect", "-o", missing, "--pmi", program("no_inline"))
        for command in (["replay", "--option"], ["diff", "--diff-option"],
                        ["tpdiff", "--counter", "cpu-time", "--diff-option"]):
            text = jitdeck(*command, LARGER_INLINEES, clean, missing, status=3).stdout
            expected = f"jitdeck collect -o {missing} --also-option {LARGER_INLINEES} --pmi ASSEMBLY..."
            self.assertEqual(re.findall(r"jitdeck collect .*", text), [expected])

    def test_it_is_given_only_if_one_recording_has_both_sides(self):
        deck = record_callers(self.major)
        both = ["--diff-option", LARGER_INLINEES, "--diff-option", UNRELATED_SETTING]
        for base in ([FEWER_BLOCKS], ["JitConstCSE=4"], [UNRELATED_SETTING, FEWER_BLOCKS]):
            options = [f"--base-option={option}" for option in base]
            self.assertNotIn("remedy", jitdeck_json("diff", deck, *options, *both, status=3))
        options = ["--base-option", UNRELATED_SETTING, "--diff-option", "JitConstCSE=4", *both]
        remedy = shlex.split(jitdeck_json("diff", deck, *options, status=3)["remedy"])
        variant_deck = record_callers(self.major, *remedy[4:remedy.index("--")])
        self.assertEqual(jitdeck_json("diff", variant_deck, *options, status=2)["missing"], 0)

    def test_there_is_none_if_a_new_recording_would_miss_too(self):
        report = run_diff(record_scalar_variant(), NO_INTRINSICS)
        self.assertEqual(list(get_misses(report)), ["the size of Vector<T>"])
        self.assertNotIn("remedy", report)
