"""Compiles that hang or are too large: each is named, and the rest of the recording is kept."""

import os
import signal
import subprocess

from harness import INSTALLED_JIT, JITDECK, TestCase, jitdeck, jitdeck_json, program
from recordings import WRAPPER_JIT, assert_verifies
from test_faults import wait_until


def list_names(deck, pattern):
    return [method["name"] for method in jitdeck_json("list", deck, "-m", pattern)["methods"]]


def make_fault_settings(fault):
    return {"DOTNET_WrapperMethod": "After", "DOTNET_WrapperFault": fault,
            "DOTNET_WrapperFaultAt": "allocMem"}


class HangingCompile(TestCase):
    def setUp(self):
        super().setUp()
        self.deck = self.scratch / "output" / "app.deck"
        self.deck.parent.mkdir()
        self.arguments = ["collect", "-o", self.deck, "--jit", WRAPPER_JIT, "--", "dotnet",
                          program("waiting")]

    def interrupt_hang(self, signal_number, method="After"):
        """Returns collect's standard error."""
        def has_snapshot():
            return any(method.encode() in path.read_bytes()
                       and f"Program:{method}(" in jitdeck("list", path).stdout
                       for path in self.scratch.glob("*/*/*.spool"))

        environment = {**os.environ, **make_fault_settings("hang"), "TMPDIR": str(self.scratch)}
        with subprocess.Popen([JITDECK, *self.arguments], env=environment, stdin=subprocess.DEVNULL,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as collect:
            try:
                wait_until(has_snapshot)
            finally:
                with open(f"/proc/{collect.pid}/task/{collect.pid}/children") as children:
                    os.kill(int(children.read().split()[0]), signal_number)
            return collect.communicate(timeout=60)[1]

    def test_it_is_named_and_kept_and_replay_times_out(self):
        for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            with self.subTest(signal_number):
                self.assertRegex(self.interrupt_hang(signal_number),
                                 r"the JIT hung .* in Program:After\(.* -c 3 ")
                self.assertEqual(list_names(self.deck, "After"), ["Program:After(System.String[])"])
        replay = jitdeck_json("replay", self.deck, "--jit", WRAPPER_JIT, "--timeout", 2, status=1)
        self.assertEqual([(problem["name"], problem["outcome"]) for problem in replay["problems"]],
                         [("Program:After(System.String[])", "timed_out")])
        replay = jitdeck_json("replay", self.deck, "--verify", "--jit", INSTALLED_JIT, status=None)
        self.assertEqual((replay["not_reproduced"], replay["mismatched"]), (1, 0))

    def test_a_hang_in_a_variant_names_that_jit(self):
        self.arguments[3:5] = ["--also-jit", WRAPPER_JIT, "--also-option", "WrapperFault=hang"]
        self.assertIn(f"'{WRAPPER_JIT} WrapperFault=hang' hung or was still running in Program:Main(",
                      self.interrupt_hang(signal.SIGINT, "Main"))

    def test_a_slow_compile_that_ends_is_kept_once(self):
        done = jitdeck(*self.arguments, env=make_fault_settings("slow"), input="")
        self.assertNotIn("hung", done.stderr)
        self.assertEqual(list_names(self.deck, "After"), ["Program:After(System.String[])"])
        self.assertTrue(jitdeck_json("check", self.deck)["complete"])
        assert_verifies(self, self.deck, "--jit", WRAPPER_JIT)


class OversizedCompile(TestCase):
    def assert_only_it_is_dropped(self, il_megabytes, expected_limit):
        deck = self.scratch / "app.deck"
        done = jitdeck("collect", "-o", deck, "--", "dotnet", program("host_process"), "compile-huge",
                       il_megabytes)
        self.assertEqual(done.stdout, "invalid\ndone\n")
        self.assertRegex(done.stderr,
                         rf"the compile of \(dynamicClass\):Huge\(\) .* dropped: .* {expected_limit}")
        self.assertEqual(list_names(deck, "Main Huge GetLastLine"),
                         ["Program:Main(System.String[])", "Program:GetLastLine():System.String"])
        self.assertFalse(jitdeck_json("check", "--deep", deck)["complete"])
        assert_verifies(self, deck)

    def test_past_the_limit_of_a_frame(self):
        self.assert_only_it_is_dropped(129, 1 << 27)

    def test_past_the_limit_of_a_spool_record(self):
        self.assert_only_it_is_dropped(257, 1 << 28)
