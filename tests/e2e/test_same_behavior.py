"""A recorded run loads the same assemblies in the same order as a plain run, and has the same output and
status."""

from harness import DEFAULT_MAJOR, TestCase, jitdeck, jitdeck_json, program, run
from recordings import OPTIMISED
from workloads import csharp_compiler, web_application

# Tier-1 compiles load assemblies on a background thread, at a time that differs between plain runs too.
# So each setting has one tier. Optimized compiles inline, and so load what tier-1 compiles would.
TIER_0 = {"DOTNET_TC_CallCountingDelayMs": "7fffffff"}


class SameBehavior(TestCase):
    def observe_run(self, run_command, command, env):
        log = self.scratch / "loads.txt"
        hook = {"DOTNET_STARTUP_HOOKS": program("load_logger", "-target:library"), "LOAD_LOG": log}
        done = run_command(*command, env={**env, **hook}, status=None, input="")
        observed = {"loads": log.read_text().splitlines(), "status": done.returncode,
                    "output": done.stdout,
                    "errors": [line for line in done.stderr.splitlines()
                               if not line.startswith("jitdeck: ")],
                    "files": {path.name: path.read_bytes() for path in self.scratch.glob("*.dll")}}
        for path in (log, *self.scratch.glob("*.dll")):
            path.unlink()
        return observed

    def assert_same_behavior(self, command, env, min_load_count=0, max_attempts=1):
        deck = self.scratch / "app.deck"

        def collect(*argv, **options):
            return jitdeck("collect", "-o", deck, "--", *argv, **options)

        for _ in range(max_attempts):
            plain = self.observe_run(run, command, env)
            recorded = self.observe_run(collect, command, env)
            self.assertCountEqual(recorded["loads"], plain["loads"])
            if recorded["loads"] == plain["loads"]:
                break
        self.assertEqual(plain["status"], 0)
        self.assertGreater(len(plain["loads"]), min_load_count)
        self.maxDiff = None
        for key, expected in plain.items():
            self.assertEqual(recorded[key], expected, key)
        self.assertTrue(jitdeck_json("check", deck)["complete"])
        deck.unlink()

    def test_the_test_programs(self):
        assemblies = [program(name) for name in ("rare", "decisions", "edits", "lookups", "waiting")]
        assemblies.append(program("awaits", "-features:runtime-async=on", major=DEFAULT_MAJOR))
        for assembly in assemblies:
            for env in (TIER_0, OPTIMISED):
                with self.subTest(assembly.stem, env=env):
                    self.assert_same_behavior(["dotnet", assembly], env)

    def test_an_asp_net_core_application(self):
        """Its client and server threads sometimes load in another order, in plain runs too. A load that the
        recorder causes would move in every attempt."""
        command = web_application(rounds=1)
        for env in (TIER_0, OPTIMISED):
            with self.subTest(env=env):
                self.assert_same_behavior(command, env, min_load_count=50, max_attempts=5)

    def test_the_csharp_compiler(self):
        command = [*csharp_compiler(self.scratch, "waiting"), "-parallel-"]
        self.assert_same_behavior(command, {**TIER_0, "DOTNET_ReadyToRun": "0"}, min_load_count=15)
