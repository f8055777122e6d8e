"""Instrumented code, and code that was optimised with a profile."""

from harness import SUPPORTED_MAJORS, TestCase, jitdeck, jitdeck_json
from recordings import tiers_deck


class Pgo(TestCase):
    def decks(self):
        for major in SUPPORTED_MAJORS:
            yield major, tiers_deck(major)

    def assert_only_instrumented_code_changes(self, option):
        for major, deck in self.decks():
            with self.subTest(major):
                diff = jitdeck_json("diff", deck, "--diff-option", option, status=2)
                self.assertEqual((diff["misses"], diff["compared"]), ([], diff["contexts"]))
                self.assertGreater(diff["changed"], 5)
                self.assertEqual({method["tier"] for method in diff["methods"]},
                                 {"Instrumented Tier0", "Instrumented Tier1"})

    def test_inline_counters_in_place_of_helper_calls(self):
        self.assert_only_instrumented_code_changes("JitScalableProfiling=0")

    def test_block_counts_in_place_of_edge_counts(self):
        self.assert_only_instrumented_code_changes("JitEdgeProfiling=0")

    def test_the_profile_reaches_the_jit(self):
        for major, deck in self.decks():
            with self.subTest(major):
                tier1 = [deck, "--tier", "Tier1", "-m"]
                self.assertIn("class histograms: Square (x",
                              jitdeck("dump", "--profile", *tier1, "Hot:ClassHistogram").stdout)
                self.assertIn("; optimized using Dynamic PGO",
                              jitdeck("disasm", *tier1, "Hot:BlockCounts").stdout)
