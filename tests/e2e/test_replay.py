"""`replay`, `disasm` and `list`."""

import csv
import re
import shutil

from harness import INSTALLED_JIT, TestCase, jitdeck, jitdeck_json, program, runtime_pack
from recordings import (OPTIMISED, WRAPPER_JIT, assert_verifies, rare_deck, recording, split_listings,
                        tiers_deck)


class BadInputTest(TestCase):
    def assert_refused(self, status, cause, *words, **options):
        done = jitdeck(*words, status=status, **options)
        self.assertEqual((done.stdout, len(done.stderr.splitlines())), ("", 1), done.stderr)
        self.assertIn(cause, done.stderr)

    def test_a_file_that_is_absent_or_no_deck(self):
        text = self.scratch / "notes.deck"
        text.write_text("these are not the contexts\n")
        for verb in ("replay", "diff", "disasm", "list", "info"):
            self.assert_refused(255, "absent.deck: No such file", verb, self.scratch / "absent.deck")
            self.assert_refused(255, "notes.deck: not a deck", verb, text)

    def test_a_jit_with_another_guid(self):
        nine = runtime_pack("9.0.23") / "native" / "libclrjit.so"
        self.assert_refused(254, "interface of .NET 9", "replay", tiers_deck(), "--jit", nine)
        self.assert_refused(254, "interface 12345678-", "diff", tiers_deck(), "--diff", WRAPPER_JIT,
                            env={"WRAPPER_GUID": "12345678"})

    def test_a_library_that_is_no_jit(self):
        self.assert_refused(254, "is not a JIT", "replay", tiers_deck(), "--jit",
                            INSTALLED_JIT.with_name("libclrgc.so"))
        self.assert_refused(254, "cannot load", "replay", tiers_deck(), "--jit", tiers_deck())

    def test_options_that_would_do_nothing(self):
        self.assert_refused(255, "no setting JitNoSuch", "replay", tiers_deck(), "--option", "JitNoSuch=1")
        self.assert_refused(255, "hexadecimal", "replay", tiers_deck(), "--option", "JitEdgeProfiling=off")
        self.assert_refused(255, "NAME=VALUE", "replay", tiers_deck(), "--option", "JitEdgeProfiling")

    def test_selections_that_match_nothing(self):
        self.assert_refused(255, "no context 99999", "replay", tiers_deck(), "-c", "99999")
        self.assert_refused(255, "matches", "disasm", tiers_deck(), "-m", "NoSuch:Method")
        self.assert_refused(255, "no tier 'Tier7'", "list", tiers_deck(), "--tier", "Tier7")


class ReplayTest(TestCase):
    def test_verify_names_the_context_and_the_parts_that_differ(self):
        done = jitdeck("replay", tiers_deck(), "--verify", "--jit", WRAPPER_JIT, "--option",
                       "WrapperMethod=Main",
                       "--option", "WrapperChange=gc", status=2)
        self.assertRegex(done.stdout, r"mismatched: #\d+ Program:Main\(\) \(.*Tier0\): gc\n")

    def test_a_relocation_that_the_jit_patches_later_is_no_difference(self):
        deck = recording("forward-label", ["dotnet", program("forward_label")], {})
        assert_verifies(self, deck)
        report = jitdeck_json("diff", deck, "-m", "Checksum", "--diff-option", "JitAlignLoops=0")
        self.assertEqual((report["compared"], report["changed"]), (1, 0))

    def test_the_recorded_code_lacks_what_a_hook_patches_after_the_compile(self):
        """The wrapper stands for a hook such as Harmony's. --pmi never runs the patched method."""
        deck = self.scratch / "hooked.deck"
        jitdeck("collect", "-o", deck, "--jit", WRAPPER_JIT, "--pmi", program("forward_label"),
                env={"DOTNET_WrapperMethod": "Checksum", "DOTNET_WrapperChange": "code"})
        assert_verifies(self, deck, "--jit", INSTALLED_JIT)
        patched = jitdeck_json("replay", deck, "--verify", "--jit", WRAPPER_JIT, status=2)
        self.assertEqual(patched["mismatched"], 1)

    def test_asserts_errors_and_misses_name_the_context_and_the_cause(self):
        main = jitdeck_json("list", tiers_deck(), "-m", "Program:Main")["methods"][0]
        for fault, status, outcome, detail in [("assert", 1, "failed", "size > 0 (wrapper.cpp:42)"),
                                               ("error", 1, "failed", "the JIT returned 0x80000003"),
                                               ("ask", 3, "missing", "getClassSize")]:
            replay = jitdeck_json("replay", tiers_deck(), "--jit", WRAPPER_JIT, "--option",
                                  "WrapperMethod=Main",
                                  "--option", f"WrapperFault={fault}", status=status)
            problem = replay["problems"][0]
            self.assertEqual((problem["context"], problem["name"], problem["outcome"]),
                             (main["context"], main["name"], outcome))
            self.assertIn(detail, problem["detail"])
            self.assertEqual(replay["compiled"] + replay[outcome], replay["contexts"])

    def test_recorded_settings_and_features_hold_unless_an_option_overrides_them(self):
        deck = self.scratch / "app.deck"
        settings = {"DOTNET_JitAlignLoops": "0", "DOTNET_EnableHWIntrinsic": "0"}
        jitdeck("collect", "-o", deck, "--", "dotnet", program("rare"), "Vectors",
                env={**OPTIMISED, **settings})
        assert_verifies(self, deck, at_least=100)
        self.assertEqual(jitdeck_json("replay", deck, "--verify",
                                      env={"DOTNET_JitAlignLoops": "1"})["mismatched"], 0)
        overridden = jitdeck_json("replay", deck, "--verify", "--option", "DOTNET_JitAlignLoops=1", status=2)
        self.assertGreater(overridden["mismatched"], 0)

    def test_a_recorded_setting_writes_no_file(self):
        deck, log = self.scratch / "app.deck", self.scratch / "log.txt"
        jitdeck("collect", "-o", deck, "--", "dotnet", program("rare"), "Literals",
                env={"DOTNET_JitDisasm": "Run", "DOTNET_JitStdOutFile": log})
        log.unlink()
        assert_verifies(self, deck)
        self.assertIn("Literals:Run", jitdeck("disasm", deck, "-m", "Literals:Run").stdout)
        self.assertFalse(log.exists())

    def test_a_jit_that_is_not_installed_gets_a_stand_in_and_that_is_said(self):
        deck, own = self.scratch / "app.deck", shutil.copy(WRAPPER_JIT, self.scratch)
        jitdeck("collect", "-o", deck, "--jit", own, "--", "dotnet", program("rare"), "Literals")
        self.assertIn("stands in", jitdeck("replay", deck).stderr)

    def test_csv_has_a_row_for_each_context(self):
        table = self.scratch / "times.csv"
        jitdeck("replay", tiers_deck(), "--csv", table)
        with open(table, newline="") as stream:
            rows = list(csv.DictReader(stream))
        listed = jitdeck_json("list", tiers_deck())["methods"]
        self.assertEqual([(row["name"], int(row["code_bytes"])) for row in rows],
                         [(method["name"], method["code_bytes"]) for method in listed])
        self.assertTrue(all(float(row["microseconds"]) > 0 for row in rows))

    def test_output_does_not_depend_on_the_number_of_workers(self):
        self.assertEqual(*(jitdeck("disasm", rare_deck(), "--tier", "MinOpts", "--tier", "FullOpts", "-c",
                                   "1-600",
                                   jobs).stdout for jobs in ("-j1", "-j5")))

    def test_list_spells_names_tiers_and_sizes_as_listings_do(self):
        for deck in (tiers_deck(), rare_deck()):
            listings = split_listings(jitdeck("disasm", deck).stdout)
            printed = sorted((header, int(re.search(r"Total bytes of code (\d+)", text)[1]))
                             for header, texts in listings.items() for text in texts if "Total bytes" in text)
            listed = sorted((f"; Assembly listing for method {method['name']} ({method['tier']})",
                             method["code_bytes"])
                            for method in jitdeck_json("list", deck)["methods"] if method["code_bytes"])
            self.assertEqual(listed, printed)

    def test_a_context_is_found_by_number_id_and_name(self):
        wanted = jitdeck_json("list", tiers_deck(), "-m", "Hot:LongLoop", "--tier", "tier1-osr")["methods"][0]
        for selection in (["-c", wanted["context"]], ["--id", wanted["id"][:12]]):
            listed, = jitdeck_json("disasm", tiers_deck(), *selection)["methods"]
            self.assertEqual(listed["context"], wanted["context"])
            self.assertIn(f"method {wanted['name']} (Tier1-OSR)", listed["listing"])
