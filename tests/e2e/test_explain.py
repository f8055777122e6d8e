"""`explain`, checked against programs whose fate in the JIT is certain, and against the JIT's listings."""

import re
import unittest

from harness import BUILD, TestCase, jitdeck, jitdeck_json, program, run
from recordings import OPTIMISED, rare_deck, recording, tiers_deck


def decisions_deck():
    return recording("decisions", ["dotnet", program("decisions")], {"DOTNET_TieredCompilation": "0"})


def explain(deck, *options):
    return jitdeck_json("explain", deck, *options)["methods"]


def decided(name):
    (method,) = explain(decisions_deck(), "-m", f"Decide:{name}")
    return method


def outline(calls):
    """'+Outer(-Never)' for an inlined Outer that calls Never."""
    return " ".join(("+" if call["outcome"] == "inlined" else "-") + re.search(r":(\w+)", call["callee"])[1] +
                    (f"({outline(call['calls'])})" if call["calls"] else "") for call in calls)


def count_inlined(calls):
    return sum((call["outcome"] == "inlined") + count_inlined(call["calls"]) for call in calls)


class Inlining(TestCase):
    def test_each_call_is_under_its_own_caller(self):
        calls = decided("Tree")["inlining"]
        self.assertEqual(outline(calls), "+Outer(+Inner(+Leaf -Never) +Leaf) +Leaf -Never")
        self.assertEqual([call["reason"] for call in calls],
                         ["aggressive inline attribute", "below ALWAYS_INLINE size",
                          "noinline per IL/cached result"])

    def test_counts_are_those_in_the_jits_listings(self):
        listings = jitdeck_json("disasm", rare_deck(), "-c", "1-700")["methods"]
        header = r"; (\d+) inlinees with PGO data; (\d+) single block inlinees; (\d+) inlinees without"
        listed = {method["context"]: sum(map(int, match.groups())) if match else 0
                  for method in listings for match in [re.search(header, method["listing"])]}
        explained = {method["context"]: count_inlined(method["inlining"])
                     for method in explain(rare_deck(), "-c", "1-700")}
        self.assertGreater(sum(listed.values()), 3000)
        self.assertEqual(explained, listed)

    def test_diff_shows_the_decisions_that_changed(self):
        option = "JitExtDefaultPolicyMaxIL=20"
        deck = recording("rare", ["dotnet", program("rare")], OPTIMISED, "--also-option", option)
        report = jitdeck_json("diff", deck, "-m", "System.Decimal:.cctor", "--diff-option", option, status=2)
        self.assertRegex(report["methods"][0]["inlining"],
                         r"(?m)^-  System.Decimal:.ctor\(int\):this: inlined \(profitable inline\)\n"
                         r"\+  System.Decimal:.ctor\(int\):this: not inlined \(noinline per IL.*\) x\d+$")
        self.assertIn("not inlined (too many il bytes)", report["methods"][0]["inlining"])

    def test_a_thin_deck_is_replayed(self):
        thin = self.scratch / "thin.deck"
        jitdeck("merge", "--thin", "--keep-duplicates", "-o", thin, decisions_deck())
        self.assertEqual(explain(thin, "-m", "*"), explain(decisions_deck(), "-m", "*"))


class Calls(TestCase):
    def test_tail_calls(self):
        for name, outcome, reason in (("Jump", "jump", None), ("Loop", "loop", None),
                                      ("Pinned", "refused", "Local address taken"),
                                      ("Forbidden", "refused", "by the runtime")):
            with self.subTest(name):
                (call,) = decided(name)["tail_calls"]
                self.assertEqual(call["outcome"], outcome)
                self.assertEqual(call["reason"] and call["reason"].split(",")[0], reason)
                listing = jitdeck("disasm", decisions_deck(), "-m", f"Decide:{name}").stdout
                self.assertEqual("call " in listing, outcome == "refused")

    def test_devirtualisation(self):
        self.assertEqual(decided("Exact")["devirtualisation"],
                         [{"method": "IShape:Area():int:this", "class": "Square",
                           "target": "Square:Area():int:this", "outcome": "inlined", "reason": None}])
        self.assertEqual([item["outcome"] for item in decided("Open")["devirtualisation"]], ["not used"])


class Tiers(TestCase):
    def test_a_methods_compiles_stand_together_in_order(self):
        methods = explain(tiers_deck(), "-m", "Hot:*")
        runs = [one["name"] for one, other in zip(methods, [{}, *methods])
                if one["name"] != other.get("name")]
        self.assertEqual(len(runs), len(set(runs)))
        compiles = [method for method in methods if method["name"].startswith("Hot:ClassHistogram")]
        self.assertEqual([method["tier"] for method in compiles], ["Tier0", "Instrumented Tier0", "Tier1"])
        listed = jitdeck_json("list", tiers_deck(), "-m", "Hot:ClassHistogram")["methods"]
        for key in ("context", "id", "il_bytes", "code_bytes"):
            self.assertEqual([method[key] for method in compiles], [method[key] for method in listed])
        self.assertTrue(all(method["microseconds"] > 0 for method in compiles))

    def test_more_compiles_than_stay_in_memory(self):
        def without_places(method):
            return {key: value for key, value in method.items() if key not in ("context", "id")}

        once = explain(decisions_deck(), "-m", "*")
        rounds = 5000 // len(once) + 2
        many = self.scratch / "many.deck"
        run(BUILD / "tests" / "grow_deck", many, rounds * len(once), decisions_deck())
        expected = [without_places(method) for method in explain(decisions_deck(), "-m", "Decide:*")]
        found = [without_places(method) for method in explain(many, "-m", "*")
                 if method["name"].startswith("Decide:")]
        self.assertEqual(found, [method for method in expected for _ in range(rounds)])
        done = jitdeck("explain", many, "-m", "*", env={"TMPDIR": self.scratch / "absent"}, status=255)
        self.assertIn("absent", done.stderr)

    def test_the_profile_and_the_guess_made_from_it(self):
        (method,) = explain(tiers_deck(), "-m", "Hot:ClassHistogram", "--tier", "Tier1")
        (profile,) = method["profiles"]
        likeliest = profile["histograms"][0]["seen"][0]
        self.assertEqual((profile["source"], likeliest["value"]), ("dynamic", "Square"))
        self.assertGreater(likeliest["percent"], 60)
        (call,) = method["inlining"]
        self.assertEqual((call["callee"], call["guess_for"], call["outcome"]),
                         ("Square:Area():int:this", "IShape:Area():int:this", "inlined"))

    def test_on_stack_replacement(self):
        (method,) = explain(tiers_deck(), "-m", "Hot:LongLoop", "--tier", "Tier1-OSR")
        listing = jitdeck("disasm", tiers_deck(), "-c", method["context"]).stdout
        self.assertIn(f"OSR variant for entry point 0x{method['osr_il_offset']:x}\n", listing)
        self.assertGreater(max(count["count"] for count in method["profiles"][0]["counts"]), 500)

    def test_text(self):
        text = jitdeck("explain", tiers_deck(), "-m", "Hot:ClassHistogram").stdout
        self.assertEqual(text.count("Hot:ClassHistogram(IShape):int in tiers\n"), 1)
        self.assertRegex(text, r"  Tier0, context \d+: 17 bytes of IL to \d+ of code in [\d.]+ ms\n")
        self.assertRegex(text, r"\+ Square:Area\(\):int:this  \[.*; a guess for IShape:Area")
        self.assertRegex(text, r"classes at IL_0001, \d+ sampled: \d+% Square")

    def test_a_compile_that_failed_says_so(self):
        failed = [method for method in explain(rare_deck(), "-m", "Invalid!*")
                  if method["ending"] != "compiled"]
        self.assertIn(" by ", jitdeck("explain", rare_deck(), "-c", failed[0]["context"]).stdout)

    def test_needs_a_method(self):
        self.assertIn("-m", jitdeck("explain", tiers_deck(), status=255).stderr)
        self.assertIn("no context", jitdeck("explain", tiers_deck(), "-m", "Nowhere", status=255).stderr)


if __name__ == "__main__":
    unittest.main()
