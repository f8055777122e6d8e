"""startup run and bench."""

import re
import shutil
import signal
import time

from harness import JITDECK, compile_program, jitdeck, jitdeck_json, program, run, run_on_every_version
from startup_case import IN_ORDER, PROGRAMS, PlayingCase, StartupCase, compiled_by_application, host_program


@run_on_every_version
class Run(PlayingCase):
    def test_the_command_takes_over_the_process_and_no_file_is_left(self):
        temporary = self.scratch / "temporary"
        temporary.mkdir()
        profile = self.record("a.prof", self.dotnet, self.app)
        done = run("sh", "-c", 'echo $$; exec "$@"', "sh", JITDECK, "startup", "run", "--profile", profile,
                   "--",
                   "sh", "-c", 'echo $$; ls "$TMPDIR"', env={"TMPDIR": temporary})
        before, after, folder = done.stdout.split()
        self.assertEqual(before, after)
        deadline = time.monotonic() + 30
        while (temporary / folder).exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        self.assertEqual(list(temporary.iterdir()), [])

    def test_our_player_compiles_every_kind_of_method(self):
        command = (self.dotnet, self.app)
        plain = run(*command)
        profile = self.record("a.prof", *command)
        done, report = self.play(profile, "--own-player --threads 2", *command)
        self.assertEqual(done.stdout, plain.stdout)  # the static constructor too is in its place
        self.assertEqual(compiled_by_application(done), 0)
        own = report["own"]
        self.assertEqual((report["stock"]["threads"], own["skipped"], own["unreached"]), (0, 0, 0))
        self.assertGreaterEqual(own["ahead"], compiled_by_application(plain) - 10)

    def test_the_stock_player_takes_the_first_thread(self):
        profile = self.record("a.prof", self.dotnet, self.app)
        recorded, methods = profile.read_bytes(), len(self.names(profile))
        for threads in (1, 3):
            done, report = self.play(profile, f"--threads {threads}", self.dotnet, self.app)
            stock, own = report["stock"], report["own"]
            self.assertEqual((stock["threads"], own["threads"]), (1, threads - 1))
            self.assertEqual(stock["methods"] + own["methods"], methods)
            self.assertEqual((stock["ahead"] > 0, own["ahead"] > 0), (True, threads > 1))
            self.assertLess(compiled_by_application(done), 10)
        self.assertEqual(profile.read_bytes(), recorded)

    def test_it_reaches_an_application_behind_a_script(self):
        profile = self.record("a.prof", self.dotnet, self.app)
        done, _ = self.play(profile, "--threads 1", "sh", "-c", 'cd /; "$0" "$1" fail', self.dotnet, self.app,
                            status=3)
        self.assertEqual(compiled_by_application(done), 0)

    def test_another_application_is_left_alone(self):
        profile = self.record("a.prof", self.dotnet, host_program())
        _, report = self.play(profile, "--threads 1", self.dotnet, self.app)
        self.assertFalse(report["own"]["reported"])

    def test_stale_modules_are_skipped_and_the_rest_is_played(self):
        profile = self.record("a.prof", self.dotnet, self.app)
        of_application = sum("Shop." in name or name.startswith("Pause") for name in self.names(profile))
        done, report = self.play(profile, "--threads 1", self.dotnet, self.rebuilt_app("class Extra {}"))
        self.assertIn("skipping 1 of", done.stderr)
        self.assertEqual((report["own"]["skipped"], report["own"]["unreached"]), (of_application, 0))
        self.assertGreater(report["own"]["ahead"], 0)

    def test_it_stops_at_the_time_limit(self):
        profile = self.record("a.prof", self.dotnet, self.app)
        _, report = self.play(profile, "--threads 1 --time-limit 0", self.dotnet, self.app)
        self.assertEqual(report["own"]["unreached"], len(self.names(profile)))

    def test_a_bad_profile_gives_a_warning_and_a_normal_start(self):
        data = self.record("a.prof", self.dotnet, self.app).read_bytes()
        cut, wrong = self.scratch / "cut", self.scratch / "wrong"
        cut.write_bytes(data[:1501])
        # A generic method of the application, moved to the class in the next row.
        wrong.write_bytes(re.sub(rb"(?s)(\x01\0\x01\x05.\0\x44\x12)(.)",
                                 lambda found: found[1] + bytes([found[2][0] + 4]), data))
        absent = self.scratch / "absent"
        for profile, cause in ((cut, "truncated"), (wrong, "those types"), (absent, "No such file")):
            done = jitdeck("startup", "run", "--profile", profile, "--", self.dotnet, self.app, "fail",
                           status=3)
            self.assertRegex(done.stderr, f"warning: starting without a profile: .*{cause}")
            self.assertIn("main\n", done.stdout)

    def test_an_application_with_its_own_profile_keeps_it(self):
        app = program("startup_own_profile")
        profile = self.record("a.prof", self.dotnet, app)
        _, report = self.play(profile, "--threads 1", self.dotnet, app, self.scratch, cwd=app.parent)
        self.assertEqual((report["stock"]["threads"], report["own"]["threads"]), (0, 1))
        self.assertGreater((self.scratch / "own.prof").stat().st_size, 0)

    def test_input_and_signals_pass_through(self):
        profile = self.record("a.prof", self.dotnet, self.app)
        done = jitdeck("startup", "run", "--profile", profile, "--", "sh", "-c", "cat; kill $$", input="text",
                       status=-signal.SIGTERM)
        self.assertEqual((done.stdout, done.stderr), ("text", ""))


@run_on_every_version
class NothingRunsEarly(PlayingCase):
    def setUp(self):
        super().setUp()
        self.host = host_program()

    def test_the_stock_player_would_run_an_initialiser_early(self):
        done, _ = self.play_with_stock(self.record("a.prof", self.dotnet, self.host), self.dotnet, self.host)
        self.assertLess(done.stdout.index("library initialiser"), done.stdout.index("main"))

    def test_ours_waits_for_initialisers_and_plugins_and_then_goes_on(self):
        for tiering in (0, 1):
            with self.subTest(tiering=tiering):
                command, env = (self.dotnet, self.host), {"DOTNET_TieredCompilation": tiering}
                profile = self.record("a.prof", *command, env=env)
                done, _ = self.play(profile, "--threads 2", *command, env=env)
                self.assertEqual(done.stdout, IN_ORDER)
                self.assertEqual(compiled_by_application(done), 0)

    def test_a_stale_modules_initialiser_waits_too(self):
        copy = shutil.copytree(self.host.parent, self.scratch / "copy") / self.host.name
        profile = self.record("a.prof", self.dotnet, copy)
        compile_program([PROGRAMS / "startup_library" / "Library.cs"], copy.parent / "startup_library.dll",
                        "-target:library", "-checked", "-optimize-")
        done, _ = self.play(profile, "--threads 1", self.dotnet, copy)
        self.assertIn("skipping 1 of", done.stderr)
        self.assertEqual(done.stdout, IN_ORDER)

    def test_a_waiting_player_does_not_delay_exit_or_reach_children(self):
        profile = self.record("a.prof", self.dotnet, self.host)
        done, report = self.play(profile, "--threads 1 --time-limit 3600", self.dotnet, self.host,
                                 "DOTNET_STARTUP_HOOKS", timeout=120)
        self.assertEqual(done.stdout, "host initialiser on thread 1\nmain\nunset\n")
        self.assertGreater(report["own"]["unreached"], 0)


class Bench(StartupCase):
    def test_it_times_every_way_and_gives_a_verdict(self):
        result = jitdeck_json("startup bench", "--runs", 5, "--threads", 1, "--", self.dotnet, self.app)
        self.assertEqual({way: len(times["seconds"]) for way, times in result["ways"].items()},
                         {"none": 5, "stock": 5, "run": 5, "own": 5})
        self.assertEqual(result["ways"]["stock"]["median"], sorted(result["ways"]["stock"]["seconds"])[2])
        self.assertEqual(result["best"] == "none", result["verdict"].startswith("no gain here"))

    def test_the_ways_take_turns(self):
        profile, log = self.record("a.prof", self.dotnet, self.app), self.scratch / "log"
        script = 'echo "${DOTNET_MultiCoreJitProfile:+stock}${DOTNET_STARTUP_HOOKS:+own}" >>"$0"'
        done = jitdeck("startup", "bench", "--runs", 5, "--threads", 1, "--profile", profile, "--",
                       "sh", "-c", script, log)
        self.assertEqual(log.read_text().splitlines()[1:9],
                         ["", "stock", "own", "own", "stock", "own", "own", ""])
        self.assertIn("Verdict: ", done.stdout)

    def test_a_failing_command_is_refused(self):
        done = jitdeck("startup", "bench", "--", self.dotnet, self.app, "fail", status=255)
        self.assertIn("ended with status 3", done.stderr)
