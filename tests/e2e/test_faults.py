"""A JIT that misbehaves, processes that are killed, and disks that are full."""

import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path

from harness import INSTALLED_JIT, JITDECK, TestCase, jitdeck, jitdeck_json, program, run
from recordings import TIERED, WRAPPER_JIT, assert_verifies, tiers_deck

VICTIM = "LongLoop"


def wrapper(flag="--option", **settings):
    """Arguments that give the wrapper JIT those settings."""
    return [word for name, value in settings.items() for word in (flag, f"Wrapper{name}={value}")]


def methods(deck, *options):
    return jitdeck_json("list", deck, *options)["methods"]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def children(process):
    return [int(word)
            for word in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class FaultCase(TestCase):
    def setUp(self):
        super().setUp()
        self.output = self.scratch / "output"
        self.output.mkdir()

    def start(self, *arguments, env=None):
        """jitdeck in a process group of its own, as a shell would start it."""
        process = subprocess.Popen(
            [str(word) for word in (JITDECK, *arguments)], env={**os.environ, **(env or {})}, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def outputs(self):
        return sorted(path.name for path in self.output.iterdir())


class FaultyJit(FaultCase):
    def check(self, fault, outcome, detail, *options, victim="Main"):
        deck = tiers_deck()
        victims = [method["context"] for method in methods(deck, "-m", f"*:{victim}*")]
        self.assertTrue(victims)
        replay = jitdeck_json("replay", deck, "--verify", "--jit", WRAPPER_JIT, *options,
                              *wrapper(Method=victim, Fault=fault, FaultAt="allocMem"), status=1)
        # The other contexts are whole, and not only counted.
        self.assertEqual((replay[outcome], replay["compiled"], replay["mismatched"]),
                         (len(victims), replay["contexts"] - len(victims), 0))
        self.assertEqual([problem["context"] for problem in replay["problems"]], victims)
        for problem in replay["problems"]:
            self.assertIn(f":{victim}(", problem["name"])
            self.assertIn(detail, problem["detail"])

    def test_crash(self):
        for jobs in (1, 3):
            self.check("crash", "crashed", "SIGSEGV", "-j", jobs, victim=VICTIM)

    def test_abort(self):
        self.check("abort", "crashed", "SIGABRT")

    def test_stack_overflow(self):
        self.check("overflow", "crashed", "SIGSEGV")

    def test_exit(self):
        self.check("exit", "crashed", "exited with status")

    def test_assertion(self):
        self.check("assert", "failed", "size > 0")

    def test_hang(self):
        self.check("hang", "timed_out", "no end after 2 seconds", "--timeout", 2)

    def test_eating_memory(self):
        self.check("eat", "crashed", "more than 64 MB", "--max-memory", 64)

    def test_every_context_crashes(self):
        replay = jitdeck_json("replay", tiers_deck(), "-c", "1-12", "--jit", WRAPPER_JIT,
                              *wrapper(Fault="crash"),
                              status=1)
        self.assertEqual([problem["context"] for problem in replay["problems"]], list(range(1, 13)))

    def test_diff_names_the_side(self):
        diff = jitdeck_json("diff", tiers_deck(), "--diff", WRAPPER_JIT,
                            *wrapper("--diff-option", Method="Main", Fault="crash"), status=1)
        self.assertEqual((diff["crashed"], diff["compared"], diff["changed"]), (1, diff["contexts"] - 1, 0))
        self.assertEqual([(failure["name"], failure["side"]) for failure in diff["failures"]],
                         [("Program:Main()", "diff")])


class StoppedReplay(FaultCase):
    def check(self, stop, number):
        table = self.output / "table.csv"
        table.write_text("from before")
        replay = self.start("replay", tiers_deck(), "-j", 2, "--csv", table, "--jit", WRAPPER_JIT,
                            *wrapper(Method=VICTIM, Fault="hang", Count=1))
        self.assertEqual(replay.stderr.readline(), "compiled\n")
        workers = wait_until(lambda: children(replay))
        stop(replay.pid, number)
        self.assertEqual(replay.wait(), -number)
        wait_until(lambda: not any(map(is_running, workers)))
        self.assertEqual((self.outputs(), table.read_text()), (["table.csv"], "from before"))
        self.assertNotIn("crashed", replay.stdout.read())

    def test_ctrl_c(self):
        self.check(os.killpg, signal.SIGINT)

    def test_kill(self):
        self.check(os.kill, signal.SIGKILL)


class Confinement(FaultCase):
    def attempt(self, act, target, *options):
        done = jitdeck("replay", tiers_deck(), "-c", 1, "--jit", WRAPPER_JIT, *options,
                       *wrapper(Try=act, Target=target))
        return set(done.stderr.splitlines())

    def check_refused(self, act, target, has_happened):
        """Also where another file may be written. An unconfined JIT shows that the act itself works."""
        for options in ([], ["--option", f"JitStdOutFile={self.output / 'allowed'}"]):
            self.assertEqual(self.attempt(act, target, *options), {f"{act} refused"})
            self.assertFalse(has_happened())
        self.assertIn(f"{act} done", self.attempt(act, target, "--in-process"))
        self.assertTrue(has_happened())

    def test_no_network(self):
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        listener.setblocking(False)

        def was_called():
            try:
                listener.accept()[0].close()
            except BlockingIOError:
                return False
            return True

        self.check_refused("connect", listener.getsockname()[1], was_called)

    def test_no_new_files_and_no_programs(self):
        for act in ("write", "run"):
            with self.subTest(act):
                self.check_refused(act, self.output / act, (self.output / act).exists)

    def test_no_change_to_files(self):
        for act in ("write", "truncate", "chmod", "remove"):
            path = self.output / act
            path.write_text("mine")
            before = path.stat()
            with self.subTest(act):
                self.check_refused(act, path, lambda: not path.exists() or (
                    path.stat().st_size, path.stat().st_mode) != (before.st_size, before.st_mode))

    def test_files_that_options_name(self):
        names = {"JitStdOutFile": "a listing.txt", "JitTimeLogFile": "times.txt",
                 "JitTimeLogCsv": "times.csv"}
        options = [word for name, file in names.items() for word in ("--option", f"{name}={file}")]
        jitdeck("replay", tiers_deck(), "--option", "JitDisasm=Main", *options, cwd=self.output)
        self.assertEqual(self.outputs(), sorted(names.values()))
        self.assertEqual((self.output / "a listing.txt").read_text().count("; Assembly listing for"), 1)
        self.assertIn("Compiled", (self.output / "times.txt").read_text())
        self.assertIn("Program:Main", (self.output / "times.csv").read_text())

    def test_named_file_that_cannot_be_written(self):
        done = jitdeck("replay", tiers_deck(), "--option", f"JitStdOutFile={self.output}/absent/file",
                       status=255)
        self.assertIn(f"cannot write {self.output}/absent/file: No such file", done.stderr)

    def test_standard_output_by_name(self):
        done = jitdeck("replay", tiers_deck(), "--option", "JitDisasm=Main", "--option",
                       "JitStdOutFile=/dev/stdout")
        self.assertIn("; Assembly listing for method Program:Main", done.stdout)


class KilledRecording(FaultCase):
    def record_until_waiting(self):
        self.deck = self.output / "app.deck"
        (self.scratch / "temp").mkdir()
        collect = self.start("collect", "-o", self.deck, "--", "dotnet", program("waiting"),
                             env={"TMPDIR": str(self.scratch / "temp")})
        self.assertEqual(collect.stdout.readline(), "waiting\n")
        return collect, children(collect)[0]

    def names(self):
        return [method["name"] for method in methods(self.deck, "-m", "Program:*")]

    def test_application_killed(self):
        collect, application = self.record_until_waiting()
        os.kill(application, signal.SIGKILL)
        self.assertEqual(collect.wait(), -signal.SIGKILL)
        self.assertIn("the deck is incomplete", collect.stderr.read())
        self.assertEqual(self.outputs(), ["app.deck"])
        self.assertEqual(self.names(), ["Program:Main(System.String[])", "Program:Before()"])
        self.assertIn("is incomplete", jitdeck("list", self.deck).stderr)
        assert_verifies(self, self.deck)

    def test_ctrl_c_keeps_the_recording(self):
        collect, _ = self.record_until_waiting()
        os.killpg(collect.pid, signal.SIGINT)
        self.assertEqual(collect.wait(), -signal.SIGINT)
        self.assertEqual(self.outputs(), ["app.deck"])
        self.assertIn("Program:Before()", self.names())

    def test_collect_killed(self):
        collect, application = self.record_until_waiting()
        collect.kill()
        self.assertEqual(collect.communicate("\n")[0], "done\n")
        wait_until(lambda: not is_running(application))
        [spool] = wait_until(lambda: [path for path in self.output.iterdir() if path.is_dir()])
        self.assertRegex(spool.name, r"^app\.deck\.spool-\w{6}$")
        jitdeck("merge", "-o", self.deck, spool)
        self.assertEqual(self.names()[1:], ["Program:Before()", "Program:After(System.String[])"])
        self.assertTrue(jitdeck_json("check", self.deck)["complete"])
        assert_verifies(self, self.deck)

    def test_collect_and_application_killed(self):
        collect, _ = self.record_until_waiting()
        os.killpg(collect.pid, signal.SIGKILL)
        [spool] = wait_until(lambda: [path for path in self.output.iterdir() if path.is_dir()])
        jitdeck("merge", "-o", self.deck, spool)
        self.assertEqual(self.names()[1:], ["Program:Before()"])
        self.assertFalse(jitdeck_json("check", self.deck)["complete"])


class FaultInApplication(FaultCase):
    def record(self, fault):
        deck = self.output / "app.deck"
        settings = {"DOTNET_WrapperMethod": "Before", "DOTNET_WrapperFault": fault,
                    "DOTNET_WrapperFaultAt": "allocMem"}
        done = run("prlimit", "--core=0", JITDECK, "collect", "-o", deck, "--jit", WRAPPER_JIT, "--",
                   "dotnet",
                   program("waiting"), env=settings, input="", status=None)
        self.assertEqual([method["name"] for method in methods(deck, "-m", "Before")], ["Program:Before()"])
        return deck, done

    def check(self, fault, outcome, detail):
        deck, done = self.record(fault)
        replay = jitdeck_json("replay", deck, "--jit", WRAPPER_JIT, status=1)
        [problem] = replay["problems"]
        self.assertEqual((problem["name"], problem["outcome"]), ("Program:Before()", outcome))
        self.assertIn(detail, problem["detail"])
        self.assertRegex(done.stderr, r"the JIT crashed .* in Program:Before\(\).* -c 2 ")
        return done

    def test_crash(self):
        self.assertEqual(self.check("crash", "crashed", "SIGSEGV").returncode, -signal.SIGSEGV)

    def test_a_crash_that_replay_does_not_reproduce(self):
        deck, _ = self.record("crash")
        replay = jitdeck_json("replay", deck, "--jit", INSTALLED_JIT, status=(0, 3))
        self.assertEqual(replay["not_reproduced"], 1)
        self.assertEqual((replay["problems"][0]["name"], replay["problems"][0]["outcome"]),
                         ("Program:Before()", "not_reproduced"))
        text = jitdeck("replay", deck, "--jit", INSTALLED_JIT, status=(0, 3)).stdout
        self.assertIn("when this was recorded, but not in this replay", text)
        self.assertNotIn("jitdeck collect", text)

    def test_abort(self):
        self.assertEqual(self.check("abort", "crashed", "SIGABRT").returncode, -signal.SIGABRT)

    def test_stack_overflow(self):
        self.assertLess(self.check("overflow", "crashed", "SIGSEGV").returncode, 0)

    def test_stack_overflow_inside_a_question(self):
        self.assertLess(self.check("overflow-asking", "crashed", "SIGSEGV").returncode, 0)

    def test_assertion(self):
        self.check("assert", "failed", "size > 0")


class FaultInVariant(FaultCase):
    def check(self, fault, message, outcome):
        deck, option = self.output / "app.deck", f"WrapperFault={fault}"
        done = run("prlimit", "--core=0", JITDECK, "collect", "-o", deck, "--jit", WRAPPER_JIT,
                   "--also-option", option, "--", "dotnet", program("waiting"),
                   env={"DOTNET_WrapperMethod": "Before", "DOTNET_WrapperFaultAt": "allocMem"},
                   input="", status=None)
        self.assertRegex(done.stderr, rf"the variant '{option}' {message} in Program:Before\(\).*context 2")
        replay = jitdeck_json("replay", deck, "-c", 2, "--jit", WRAPPER_JIT, "--option", option, status=1)
        self.assertEqual(replay[outcome], 1)
        assert_verifies(self, deck, "-c", 2, "--jit", WRAPPER_JIT)
        return done

    def test_crash(self):
        self.assertEqual(self.check("crash", "crashed", "crashed").returncode, -signal.SIGSEGV)

    def test_the_message_names_another_jit(self):
        done = run("prlimit", "--core=0", JITDECK, "collect", "-o", self.output / "app.deck", "--also-jit",
                   WRAPPER_JIT, "--also-option", "WrapperFault=abort", "--", "dotnet", program("waiting"),
                   input="", status=None)
        self.assertIn(f"the variant '{WRAPPER_JIT} WrapperFault=abort' crashed in Program:Main", done.stderr)

    def test_assertion(self):
        done = self.check("assert", r"failed the assertion size > 0 \(wrapper.cpp:42\)", "failed")
        self.assertEqual(done.stdout, "waiting\ndone\n")


class NoRoom(FaultCase):
    def check(self, cause, *prefix, env=None):
        done = run(*prefix, env={**TIERED, **(env or {})}, input="", status=255)
        self.assertTrue(done.stdout.startswith("waiting\ndone\n"), done.stdout)
        self.assertIn("the recording failed", done.stderr)
        self.assertIn(cause, done.stderr)
        return done

    def collect(self, *arguments):
        return [JITDECK, "collect", "--json", "-o", self.output / "app.deck", "--", "dotnet",
                program("waiting"),
                *arguments]

    def on_small_disk(self, size):
        prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c",
                  f'mount -t tmpfs -o size={size} tmpfs "$0" && mkdir "$0/output" "$0/temp" && '
                  'TMPDIR="$0/temp" "$@"', self.scratch]
        if run(*prefix, "true", status=None).returncode != 0:
            self.skipTest("this user cannot mount a small file system")
        return prefix

    def test_disk_fills_up(self):
        """Room is left for the deck, and for a file of the application's own."""
        done = self.check("No space left", *self.on_small_disk("4m"), *self.collect(self.output / "own.bin"))
        summary = json.loads(done.stdout.split("\n", 2)[2])
        self.assertFalse(summary["complete"])
        self.assertGreater(summary["contexts"], 50)

    def test_disk_is_full_from_the_start(self):
        for size in ("4k", "80k"):
            self.check("No space left", *self.on_small_disk(size), *self.collect())

    def test_file_size_limit(self):
        # With W^X the runtime itself needs a larger limit.
        self.check("File too large", "prlimit", "--fsize=1000000", *self.collect(),
                   env={"DOTNET_EnableWriteXorExecute": 0})
        self.assertEqual(self.outputs(), ["app.deck"])
        assert_verifies(self, self.output / "app.deck", at_least=20)

    def test_unwritable_folder(self):
        self.output.chmod(0o555)
        without_root = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
        self.check("Permission denied", *(without_root if os.geteuid() == 0 else []), *self.collect())
        self.assertEqual(self.outputs(), [])
