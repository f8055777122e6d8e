"""`collect`: the application runs as it does alone, and every compile is kept."""

import os
import shutil
import signal
import stat
import subprocess
import time

from harness import (BUILD, INSTALLED_JIT, JITDECK, PATCHED_MAJOR, ROOT, SUPPORTED_MAJORS, UNPATCHED_VERSION,
                     TestCase, compile_program, dotnet, jitdeck, jitdeck_json, program, run, runtime_pack)
from recordings import (DEFAULT, NO_TIERING, OPTIMISED, assert_verifies, get_host, live_listings, rare_deck,
                        share_listed_alike, tiers_deck)


def methods(deck, *options):
    return jitdeck_json("list", deck, *options)["methods"]


class CollectTest(TestCase):
    def setUp(self):
        super().setUp()
        self.deck = self.scratch / "app.deck"
        self.quick = ["dotnet", program("rare"), "Literals"]

    def collect(self, *words, **options):
        return jitdeck("collect", "-o", self.deck, *words, **options)

    def test_the_output_is_that_of_a_plain_run(self):
        command = ["dotnet", program("rare")]
        self.assertEqual(self.collect("--", *command).stdout, run(*command).stdout)

    def test_an_assembly_that_the_application_finds_late_still_loads_and_is_named(self):
        sources = ROOT / "tests" / "programs" / "late_assembly"
        (self.scratch / "hidden").mkdir()
        library = compile_program([sources / "Optional.cs"], self.scratch / "hidden" / "optional.dll",
                                  "-t:library")
        command = ["dotnet", compile_program([sources / "Program.cs"], self.scratch / "app.dll",
                                             f"-r:{library}"), library]
        self.assertEqual(self.collect("--", *command).stdout, "asked\nOptional\n")
        self.assertEqual([method["name"] for method in methods(self.deck, "-m", "Use")],
                         ["Program:Use(Optional):System.String"])
        assert_verifies(self, self.deck)

    def test_a_type_that_only_a_signature_mentions_is_named_and_not_loaded(self):
        programs = ROOT / "tests" / "programs"
        library = compile_program([programs / "late_assembly" / "Optional.cs"], self.scratch / "optional.dll",
                                  "-t:library")
        application = compile_program([programs / "optional_types" / "Program.cs"], self.scratch / "app.dll",
                                      f"-r:{library}")
        for major in SUPPORTED_MAJORS:
            for env in (DEFAULT, NO_TIERING):
                with self.subTest(major=major, env=env):
                    command = [get_host(major), application]
                    output = self.collect("--", *command, env=env).stdout
                    self.assertEqual(output, run(*command, env=env).stdout)
                    self.assertNotIn("optional", output)
                    live = live_listings(command, env, self.scratch / f"{major}-{len(env)}.txt", "Call")
                    self.assertIn("List`1[Optional[]],int)", str(live))
                    self.assertEqual(share_listed_alike(self.deck, live), 1)

    def test_input_and_exit_status_pass_through(self):
        done = self.collect("--", "sh", "-c", '"$@" >/dev/null; cat; exit 7', "sh", *self.quick,
                            input="typed\n", status=7)
        self.assertEqual(done.stdout, "typed\n")
        self.assertTrue(methods(self.deck, "-m", "Literals:Run"))

    def test_the_deck_is_private_and_nothing_else_is_left(self):
        self.collect("--", *self.quick)
        self.assertEqual(stat.S_IMODE(self.deck.stat().st_mode), 0o600)
        self.assertEqual(list(self.scratch.iterdir()), [self.deck])

    def test_the_summary_says_how_to_record_precompiled_code(self):
        self.assertIn("DOTNET_ReadyToRun=0", self.collect("--", *self.quick).stderr)
        self.assertNotIn("DOTNET_ReadyToRun=0", self.collect("--", *self.quick, env=OPTIMISED).stderr)

    def test_children_are_recorded(self):
        summary = jitdeck_json("collect", "-o", self.deck, "--", "sh", "-c",
                               '"$@" >/dev/null & "$@" >/dev/null; wait', "sh", *self.quick)
        self.assertEqual((summary["processes"], summary["complete"]), (2, True))
        self.assertEqual(len(methods(self.deck, "-m", "Literals:Run")), 2)
        self.assertEqual(len(methods(self.deck)), summary["contexts"])

    def test_a_server_that_outlives_the_command_neither_blocks_nor_is_harmed(self):
        gate, log = self.scratch / "gate", self.scratch / "log"
        os.mkfifo(gate)
        script = (f'"$@" <>{gate} >{log} 2>&1 & '
                  f'until grep -q waiting {log} 2>/dev/null; do sleep 0.05; done')
        done = self.collect("--", "sh", "-c", script, "sh", "dotnet", program("server"), timeout=60)
        self.assertRegex(done.stderr, r"dotnet \(process \d+\) was still running")
        self.assertFalse(jitdeck_json("check", self.deck)["complete"])
        gate.write_text("go on\n")
        deadline = time.monotonic() + 60
        while "served" not in log.read_text() and time.monotonic() < deadline:
            time.sleep(0.05)
        self.assertEqual(log.read_text(), "waiting\nserved GO ON\n")
        self.assertEqual(sorted(self.scratch.iterdir()), [self.deck, gate, log])

    def test_a_signal_reaches_the_application_and_the_deck_is_kept(self):
        command = [JITDECK, "collect", "-o", self.deck, "--", "dotnet", program("server")]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL,
                              text=True) as process:
            self.assertEqual(process.stdout.readline(), "waiting\n")
            process.send_signal(signal.SIGTERM)
            self.assertEqual(process.stdout.readline(), "told to stop\n")
            self.assertIn(process.wait(60), (-signal.SIGTERM, 128 + signal.SIGTERM))
        self.assertTrue(methods(self.deck, "-m", "Program:*"))

    def test_nothing_recorded_is_explained_and_an_earlier_deck_stays(self):
        shutil.copy(tiers_deck(), self.deck)
        self.assertIn("may not be a .NET program", self.collect("--", "true", status=255).stderr)
        self.assertIn("--only", self.collect("--only", "NoSuch:Method", "--", *self.quick, status=255).stderr)
        self.assertIn("command not found", self.collect("--", "no-such-command", status=255).stderr)
        self.assertEqual([path.read_bytes() for path in self.scratch.iterdir()], [tiers_deck().read_bytes()])

    def test_mistakes_are_refused_before_the_command_runs(self):
        marker = self.scratch / "ran"
        for words, status, cause in [(["-o", self.scratch / "absent" / "a.deck"], 255, "No such file"),
                                     (["-o", self.scratch], 255, "Is a directory"),
                                     (["-o", self.deck, "--also-option", "Nonsense"], 255, "NAME=VALUE"),
                                     (["-o", self.deck, "--jit", INSTALLED_JIT.with_name("libclrgc.so")],
                                      254, "not a JIT")]:
            self.assertIn(cause, jitdeck("collect", *words, "--", "touch", marker, status=status).stderr)
        self.assertFalse(marker.exists())

    def test_a_variant_that_no_process_can_use_fails_the_recording(self):
        older = next(dotnet(8).parent.rglob("libclrjit.so"))
        for option, variant in (("--also-option", "JitNoSuchSetting=1"), ("--also-jit", older)):
            done = self.collect("--also-option", "FastTailCalls=0", option, variant, "--", *self.quick,
                                status=255)
            self.assertIn(f"no process could use '{variant}'", done.stderr)
            self.assertNotIn("'FastTailCalls=0'", done.stderr)
            self.assertTrue(jitdeck_json("check", self.deck)["complete"])
            self.deck.unlink()
        self.collect("--also-jit", older, "--", "sh", "-c", '"$@"; exit 7', "sh", *self.quick, status=7)

    def test_a_variant_that_fits_one_of_two_versions_is_a_note(self):
        older = next(dotnet(8).parent.rglob("libclrjit.so"))
        done = self.collect("--also-jit", older, "--", "sh", "-c", '"$0" "$2" "$3" && "$@"', dotnet(8),
                            *self.quick)
        self.assertIn(f"a process was recorded without '{older}'", done.stderr)
        self.assertNotIn("failed", done.stderr)

    def test_the_deck_cannot_replace_an_assembly(self):
        library = shutil.copy(program("tiers"), self.scratch)
        self.assertIn("would replace", jitdeck("collect", "-o", library, "--pmi", library, status=255).stderr)

    def test_only_keeps_the_methods_that_match(self):
        self.collect("--only", "Literals:*", "--", *self.quick)
        self.assertEqual({method["name"].split(":")[0] for method in methods(self.deck)}, {"Literals"})
        assert_verifies(self, self.deck)

    def test_another_jit_runs_in_place_of_the_installed_one(self):
        older = runtime_pack(UNPATCHED_VERSION) / "native" / "libclrjit.so"
        self.collect("--jit", older, "--", dotnet(PATCHED_MAJOR), *self.quick[1:], env=OPTIMISED)
        assert_verifies(self, self.deck, "--jit", older, at_least=100)
        self.assertIn(str(older), jitdeck("info", self.deck).stdout)

    def test_paths_may_have_spaces_and_accents(self):
        moved = self.scratch / "mes outils é"
        shutil.copytree(BUILD / "lib", moved / "lib", symlinks=True)
        (moved / "bin").mkdir()
        tool = shutil.copy(JITDECK, moved / "bin")
        run(tool, "collect", "-o", "mon jeu é.deck", "--", *self.quick, cwd=moved)
        assert_verifies(self, moved / "mon jeu é.deck")

    def test_every_kind_of_compile_is_kept(self):
        tiers = {method["tier"] for method in methods(tiers_deck())}
        self.assertLessEqual({"Tier0", "Instrumented Tier0", "Tier1-OSR", "Tier1"}, tiers)
        rare = methods(rare_deck())
        self.assertLessEqual({"FullOpts", "MinOpts"}, {method["tier"] for method in rare})
        self.assertTrue([method for method in rare if "IL_STUB" in method["name"]])
        self.assertTrue([method for method in rare if method["name"].startswith("(dynamicClass)")])
        threw = [method for method in rare if method["name"].startswith("LoadFailures:UsesOverlapping")]
        self.assertEqual([method["code_bytes"] for method in threw], [0])
