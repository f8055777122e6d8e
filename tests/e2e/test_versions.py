"""Recording and replaying on each .NET version."""

import re

from harness import TestCase, compile_program, dotnet, jitdeck, jitdeck_json, made_once, program
from recordings import (DEFAULT, NO_TIERING, OPTIMISED, TIERED, assert_verifies, get_host, live_listings,
                        rare_deck, record_awaits, recording, split_listings, tiers_deck, with_new_guid)


class OneVersion:
    major = None
    avx512 = "EnableAVX512"

    def command(self, name, *arguments):
        return [get_host(self.major), program(name), *arguments]

    def deck(self, label, command, env, *options):
        return recording(f"{label}-{self.major}", command, env, *options)

    def test_optimised_code(self):
        assert_verifies(self, rare_deck(self.major), at_least=1500)

    def test_tiered_code(self):
        assert_verifies(self, self.deck("rare-tiered", self.command("rare"), TIERED), at_least=2500)

    def test_every_tier(self):
        deck = tiers_deck(self.major)
        assert_verifies(self, deck, at_least=50)
        tiers = {method["tier"] for method in jitdeck_json("list", deck)["methods"]}
        self.assertLessEqual({"Tier0", "Instrumented Tier0", "Tier1", "Tier1-OSR"}, tiers)

    def test_listings_and_names_are_those_of_a_live_run(self):
        deck = rare_deck(self.major)
        live = live_listings(self.command("rare", "--hot"), OPTIMISED, self.scratch / "live.txt")
        replayed = split_listings(jitdeck("disasm", "--diffable", deck).stdout)
        self.assertGreater(len(live), 1500)
        # Whether a static is within 2 GiB of the code differs from run to run.
        self.assertLess(len([header for header in live if replayed.get(header) != live[header]]), 10)
        listed = {f"; Assembly listing for method {method['name']} ({method['tier']})"
                  for method in jitdeck_json("list", deck)["methods"]}
        self.assertEqual(sorted(replayed.keys() - listed), [])

    def test_cpu_features_are_taken_away_as_the_runtime_does(self):
        command = self.command("rare", "Vectors")
        settings = [self.avx512, "EnableAVX2", "EnableHWIntrinsic"]
        deck = self.deck("vectors", command, OPTIMISED, "--only", "Vectors:*",
                         *(f"--also-option={setting}=0" for setting in settings))
        for setting in settings:
            with self.subTest(setting):
                live = live_listings(command, {**OPTIMISED, f"DOTNET_{setting}": "0"},
                                     self.scratch / f"{setting}.txt", "Vectors:*")
                replayed = split_listings(
                    jitdeck("disasm", "--diffable", deck, f"--option={setting}=0", status=(0, 3)).stdout)
                self.assertGreaterEqual(len(replayed), 4)
                self.assertEqual(replayed, {header: live[header] for header in replayed})

    def test_also_option(self):
        option = "JitExtDefaultPolicyMaxIL=400"
        command = self.command("rare", "DynamicMethods")
        plain = jitdeck_json("diff", self.deck("plain", command, OPTIMISED),
                             "--diff-option", option, status=None)
        both = jitdeck_json("diff", self.deck("also", command, OPTIMISED, "--also-option", option),
                            "--diff-option", option, status=2)
        self.assertGreater(plain["missing"], 0)
        self.assertEqual((both["missing"], both["failed"], both["crashed"]), (0, 0, 0))
        self.assertGreater(both["changed"], plain["changed"])


class Net8(OneVersion, TestCase):
    major = 8
    avx512 = "EnableAVX512F"


class Net9(OneVersion, TestCase):
    major = 9
    avx512 = "EnableAVX512F"


class Net10(OneVersion, TestCase):
    major = 10

    def test_a_second_jit_hands_the_first_one_s_signatures_to_the_runtime(self):
        deck = self.deck("slow-tail-calls", self.command("rare", "TailCalls"), DEFAULT, "--only", "Tail:*",
                         "--also-option", "FastTailCalls=0")
        diff = jitdeck_json("diff", deck, "--diff-option", "FastTailCalls=0", status=2)
        self.assertEqual(diff["compared"], diff["contexts"])

    def test_a_feature_cannot_be_added(self):
        deck = self.deck("no-avx2", self.command("tiers"), {"DOTNET_EnableAVX2": "0"}, "--only", "Hot:*")
        replay = jitdeck_json("replay", deck, "--option", "EnableAVX2=1", status=3)
        self.assertEqual(replay["missing"], replay["contexts"])
        self.assertIn("CPU feature", str(replay["misses"]))


class Net11(OneVersion, TestCase):
    major = 11

    def test_async_methods(self):
        for label, env in (("default", DEFAULT), ("optimised", NO_TIERING)):
            with self.subTest(label):
                deck = record_awaits(env)
                assert_verifies(self, deck, at_least=10)
                asked = set(re.findall(r"(?m)^\w+(?=\()", jitdeck("dump", deck).stdout))
                self.assertLessEqual({"getAsyncInfo", "getAsyncResumptionStub", "getContinuationType",
                                      "getAwaitReturnCall"}, asked)

    def test_a_method_with_hundreds_of_constants(self):
        def build(folder):
            terms = "".join(f"x = x * {number}.25 - 1;" for number in range(300))
            (folder / "constants.cs").write_text(
                f"double x = args.Length; {terms} System.Console.WriteLine(x);")
            compile_program([folder / "constants.cs"], folder / "constants.dll")

        constants = made_once("constants", [], build) / "constants.dll"
        deck = self.deck("constants", [dotnet(11), constants], DEFAULT)
        assert_verifies(self, deck)
        self.assertGreaterEqual(len(re.findall(r"(?m)^RWD\d+", jitdeck("disasm", deck).stdout)), 300)

    def test_diff_shows_the_metrics_of_the_jit(self):
        deck = tiers_deck(self.major)
        diff = jitdeck_json("diff", deck, "--diff-option", "JitEnableGuardedDevirtualization=0", status=2)
        metrics = {metric["name"]: (metric["base"], metric["diff"]) for metric in diff["metrics"]}
        self.assertEqual(metrics["ActualCodeBytes"], (diff["base_bytes"], diff["diff_bytes"]))
        self.assertGreater(metrics["GDV"][0], 0)
        self.assertEqual(metrics["GDV"][1], 0)
        self.assertTrue(10_000 < metrics["BytesAllocated"][0] / diff["compared"] < 1_000_000)


class SeveralVersions(TestCase):
    def collect(self, *hosts):
        script = 'for host; do "$host" "$0" Literals || exit; done'
        return jitdeck("collect", "-o", self.scratch / "all.deck", "--",
                       "sh", "-c", script, program("rare"), *hosts)

    def test_each_child_is_replayed_by_its_own_jit(self):
        self.assertIn("of 4 processes", self.collect(*map(dotnet, (8, 9, 10, 11))).stderr)
        deck = self.scratch / "all.deck"
        assert_verifies(self, deck, at_least=12)
        runs = [method["context"] for method in jitdeck_json("list", deck, "-m", "Literals:Run")["methods"]]
        self.assertEqual(len(runs), 4)

        only_9 = jitdeck("replay", deck, "-m", "Literals:Run", "--jit", "9.0.23", status=3)
        self.assertIn("1 compiled, 3 missing", only_9.stdout)
        self.assertIn("has the interface of .NET 9", only_9.stderr)

    def test_a_child_of_an_unknown_version_runs_unrecorded(self):
        unknown = with_new_guid(11)
        done = self.collect(unknown.host, dotnet(8))
        self.assertEqual(done.stdout.count("Literals:"), 2)
        self.assertRegex(done.stderr, f"a process ran unrecorded: .* unknown .NET version .*{unknown.guid}")
        self.assertIn("of 1 process ", done.stderr)
        assert_verifies(self, self.scratch / "all.deck")
