"""startup build."""

import shutil
import signal

from harness import JITDECK, jitdeck, jitdeck_json, program, run, run_on_every_version
from startup_case import IN_ORDER, PlayingCase, build_async_program, compiled_by_application, host_program


class BuildCase(PlayingCase):
    def collect(self, *command, name="a.deck", **options):
        jitdeck("collect", "-o", self.scratch / name, "--", *command, **options)
        return self.scratch / name

    def build(self, *arguments):
        done = jitdeck("startup", "build", "-o", self.scratch / "built", *arguments)
        self.assertNotIn("warning", done.stderr)
        return self.scratch / "built"

    def refusal(self, *arguments):
        done = jitdeck("startup", "build", "-o", self.scratch / "refused", *arguments, status=255)
        self.assertFalse((self.scratch / "refused").exists())
        return done.stderr

    def copied_app(self):
        return shutil.copytree(self.app.parent, self.scratch / "copy") / self.app.name


@run_on_every_version
class Build(BuildCase):
    def test_it_spells_each_method_as_the_runtimes_recorder_does(self):
        deck = self.scratch / "a.deck"
        recorded = self.record("a.prof", JITDECK, "collect", "-o", deck, "--", self.dotnet, self.app,
                               env={"DOTNET_ReadyToRun": 0})
        built = self.build(deck)
        # Merging drops only what is equal byte for byte.
        both = jitdeck_json("startup merge", "-o", self.scratch / "both", built, recorded)
        ours, theirs = self.show(built), self.show(recorded)
        self.assertEqual(both["methods"], len(ours["methods"]))
        self.assertEqual(both["modules"], len(theirs["modules"]))
        self.assertEqual(ours["modules"][0], theirs["modules"][0])
        self.assertEqual(*([method for method in shown["methods"] if method["module"] == "startup"]
                           for shown in (ours, theirs)))

    def test_both_players_compile_from_it(self):
        command = (self.dotnet, self.app)
        built = self.build(self.collect(*command))
        jitdeck("startup", "check", built, "--app", self.app.parent)
        names = self.names(built)
        self.assertIn("Shop.Box`1[System.UriKind]:Pair[System.UriKind]", names)
        done, counts = self.play_with_stock(built, *command)
        self.assertEqual((counts.seen, counts.filtered, counts.missing_module), (len(names), 0, 0))
        self.assertGreater(counts.used, 80)
        self.assertLess(compiled_by_application(done), 10)
        done, _ = self.play(built, "--own-player --threads 1", *command)
        self.assertEqual(compiled_by_application(done), 0)

    def test_our_player_still_waits_for_initialisers_and_plugins(self):
        command = (self.dotnet, host_program())
        done, _ = self.play(self.build(self.collect(*command)), "--threads 2", *command)
        self.assertEqual(done.stdout, IN_ORDER)
        self.assertEqual(compiled_by_application(done), 0)

    def test_dynamic_and_collectible_code_is_left_out(self):
        command = (self.dotnet, program("rare"), "Collectibles", "DynamicMethods", "Generics", "PInvokes")
        built = self.scratch / "built"
        jitdeck("startup", "build", "-o", built, self.collect(*command))
        jitdeck("startup", "check", built, "--app", command[1].parent)
        names = [method["name"] for method in self.show(built, app=command[1])["methods"]]
        self.assertIn("DynamicMethods:Run", names)
        self.assertNotIn(None, names)


class Inputs(BuildCase):
    def test_a_killed_process_needs_the_applications_folder(self):
        deck = self.collect(self.dotnet, self.app, "killed", status=-signal.SIGKILL)
        self.assertIn("cannot find startup; name the application's folder with --app", self.refusal(deck))
        done, _ = self.play_with_stock(self.build(deck, "--app", self.app.parent), self.dotnet, self.app)
        self.assertLess(compiled_by_application(done), 10)
        rebuilt = self.rebuilt_app("class Extra { void First() {} }")
        self.assertIn("have changed since", self.refusal(deck, "--app", rebuilt.parent))

    def test_a_rebuilt_assembly_is_not_taken_for_the_recorded_one(self):
        copy = self.copied_app()
        deck = self.collect(self.dotnet, copy)
        expected = self.build(deck).read_bytes()
        # It has the same methods in the same rows.
        shutil.copy(self.rebuilt_app("[assembly: System.CLSCompliant(false)]"), copy)
        self.assertIn(f"{copy} has changed", self.refusal(deck))
        self.assertEqual(self.build(deck, "--app", self.app.parent).read_bytes(), expected)

    def test_an_assembly_with_no_file_is_named(self):
        host = shutil.copytree(host_program().parent, self.scratch / "copy") / host_program().name
        deck = self.collect(self.dotnet, host)
        shutil.rmtree(host.parent / "plugins")
        done = jitdeck("startup", "build", "-o", self.scratch / "built", deck)
        self.assertRegex(done.stderr, r"warning: left out \d+ methods .* not found: startup_plugin\n")

    def test_processes_of_one_program_are_merged(self):
        deck = self.collect("sh", "-c", '"$2" "$0" shapes; "$2" "$1"; "$2" "$0" queries', self.app,
                            host_program(), self.dotnet)
        self.assertIn("--program from: startup, startup_host", self.refusal(deck))
        self.assertIn("no recorded process ran other", self.refusal(deck, "--program", "other"))
        names = self.names(self.build(deck, "--program", "startup"))
        self.assertLessEqual({"Shop.Program:Shapes", "Shop.Program:Queries"}, set(names))
        self.assertNotIn(None, names)

    def test_an_extract_needs_the_applications_folder_too(self):
        part = self.scratch / "part.deck"
        jitdeck("extract", self.collect(self.dotnet, self.app), "-m", "*:Queries", "-o", part)
        self.assertIn("--app", self.refusal(part))
        self.assertEqual(self.names(self.build(part, "--app", self.app.parent)), ["Shop.Program:Queries"])

    def test_a_selection_and_the_deck_itself(self):
        deck = self.collect(self.dotnet, self.app)
        self.assertEqual(self.names(self.build(deck, "-m", "*:Queries")), ["Shop.Program:Queries"])
        self.assertIn("would replace", jitdeck("startup", "build", deck, "-o", deck, status=255).stderr)

    def test_async_variants_are_left_out(self):
        app = build_async_program("-features:runtime-async=on", major=11)
        deck = self.collect(self.dotnet, app, self.scratch / "note")
        compiled = jitdeck_json("list", deck, "-m", "Program:OnlyAwaited")["methods"]
        self.assertEqual([method["name"] for method in compiled],
                         ["Program:OnlyAwaited(System.String):System.String"])
        names = self.names(self.build(deck), app)
        self.assertIn("Program:Last", names)
        self.assertNotIn("Program:OnlyAwaited", names)

    def test_memory_does_not_grow_with_the_process_count(self):
        deck = self.collect(self.dotnet, self.app)
        limit = 'ulimit -d 65536; exec "$@"'  # kB; keeping every process would need more than twice that
        run("sh", "-c", limit, "sh", JITDECK, "startup", "build", "-o", self.scratch / "many", *[deck] * 200)
        self.assertEqual((self.scratch / "many").read_bytes(), self.build(deck).read_bytes())
