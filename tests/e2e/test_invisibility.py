"""A recorded application observes what it does alone, and a deck is complete only if it has every compile."""

import os
import shlex
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from harness import BUILD, JITDECK, TestCase, jitdeck, jitdeck_json, program, run
from recordings import TIERED, assert_verifies
from test_faults import wait_until

DROP_ROOT = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
needs_root = unittest.skipUnless(os.geteuid() == 0, "only root can change its user")


class RecordingCase(TestCase):
    def setUp(self):
        super().setUp()
        self.output_directory = self.scratch / "output"
        self.output_directory.mkdir()
        self.deck = self.output_directory / "app.deck"
        self.application = [shutil.which("dotnet"), str(program("host_process"))]

    def collect(self, *command, options=(), executable=JITDECK, **run_options):
        return run(executable, "collect", "-o", self.deck, *options, "--", *command, **run_options)

    def assert_same_output(self, *command, options=(), **run_options):
        plain = run(*command, **run_options)
        recorded = self.collect(*command, options=options, **run_options)
        self.assertEqual(recorded.stdout, plain.stdout)
        self.assertEqual([line for line in recorded.stderr.splitlines() if not line.startswith("jitdeck: ")],
                         plain.stderr.splitlines())
        return plain.stdout

    def assert_recorded_completely(self, process_count=1):
        self.assertEqual(len(jitdeck_json("list", self.deck, "-m", "GetLastLine")["methods"]), process_count)
        self.assertTrue(jitdeck_json("check", self.deck)["complete"])

    def assert_incomplete(self, collect_result, expected_cause):
        self.assertRegex(collect_result.stderr, expected_cause)
        merged_deck = self.scratch / "merged.deck"
        jitdeck("merge", "-o", merged_deck, self.deck)
        for deck in (self.deck, merged_deck):
            info = jitdeck_json("info", deck)
            self.assertFalse(info["complete"])
            self.assertRegex("\n".join(info["loss_causes"]), expected_cause)

    def install_copy(self, directory_mode):
        """Copies jitdeck and the application to where other users can read them, if `directory_mode` lets
        them. Returns the executable."""
        self.scratch.chmod(0o755)
        self.application[1] = str(shutil.copytree(program("host_process").parent, self.scratch / "app")
                                  / "host_process.dll")
        prefix = self.scratch / "prefix"
        shutil.copytree(BUILD / "lib", prefix / "lib", symlinks=True)
        (prefix / "bin").mkdir()
        prefix.chmod(directory_mode)
        return shutil.copy(JITDECK, prefix / "bin")


class Descriptors(RecordingCase):
    def test_the_application_has_no_extra_descriptor(self):
        self.assert_same_output(*self.application, "list-descriptors",
                                options=["--also-option", "FastTailCalls=0"])
        self.assert_recorded_completely()

    def test_recording_continues_after_descriptors_are_closed_and_reused(self):
        self.collect(*self.application, "reuse-descriptors", self.scratch)
        self.assertEqual([path.read_text() for path in self.scratch.glob("*.txt")], ["done"] * 4)
        self.assert_recorded_completely()
        assert_verifies(self, self.deck)


class Environment(RecordingCase):
    def test_the_application_and_its_children_see_no_extra_variable(self):
        for variables in ({}, {"LD_PRELOAD": "", "ASAN_OPTIONS": "verbosity=0"}, {"LD_PRELOAD": "libm.so.6"}):
            prefix = ["env", *(f"{name}={value}" for name, value in variables.items())]
            self.assertIn("PATH=", self.assert_same_output(*prefix, *self.application, "print-environment"))
        self.assertEqual(self.assert_same_output(*self.application, "start", "env"), "done\n")
        self.assertIn("PATH=", self.assert_same_output(*self.application, "system", "env"))

    def test_children_are_recorded_however_they_are_started(self):
        command_line = shlex.join(self.application)
        for arguments in (["start", *self.application], ["spawn", *self.application],
                          ["system", command_line], ["start", "env", "-i", *self.application],
                          ["start", "awk", f'BEGIN {{ "{command_line}" | getline; print }}']):
            with self.subTest(arguments):
                self.assertEqual(self.collect(*self.application, *arguments).stdout, "done\ndone\n")
                self.assert_recorded_completely(process_count=2)

    def test_a_child_with_address_sanitizer_starts(self):
        sanitized_program = BUILD / "tests" / "sanitized_program"
        for prefix, expected in (([], "no options"), (["env", "ASAN_OPTIONS=verbosity=0"], "verbosity=0")):
            self.assertEqual(self.assert_same_output(*self.application, "start", *prefix, sanitized_program),
                             f"{expected}\ndone\n")


@unittest.skipUnless(Path("/lib/ld-linux.so.2").exists(), "there is no loader for 32-bit programs")
class Program32Bit(RecordingCase):
    def test_its_loader_prints_nothing_and_its_child_is_recorded(self):
        launcher, script = self.scratch / "launcher", self.scratch / "script"
        # execve(argv[1], argv + 1, envp)
        source = """.globl _start
            _start: mov (%esp), %eax; lea 8(%esp, %eax, 4), %edx; lea 8(%esp), %ecx; mov (%ecx), %ebx
            mov $11, %eax; int $0x80
            """
        run("cc", "-m32", "-nostdlib", "-pie", "-x", "assembler", "-", "-o", launcher, input=source)
        script.write_text(f"#!{launcher} /bin/sh\nexec \"$@\"\n")
        script.chmod(0o755)
        for prefix in ([launcher], ["env", launcher], ["env", script]):
            self.assert_same_output(*prefix, *self.application, "start", "printenv")
            self.assert_recorded_completely()


class OutputDirectory(RecordingCase):
    def test_the_application_does_not_see_the_spool(self):
        output = self.assert_same_output(*self.application, "start", "ls", "-A", self.output_directory)
        self.assertEqual(output, "done\n")

    def test_deleting_the_output_directory_loses_nothing(self):
        self.collect(*self.application, "start", "rm", "-r", self.output_directory)
        self.assert_recorded_completely()

    def test_the_spool_is_in_tmpdir_and_is_removed(self):
        temp_directory = self.scratch / "temp"
        temp_directory.mkdir()
        done = self.collect(*self.application, "start", "find", temp_directory, "-name", "*.spool",
                            env={"TMPDIR": temp_directory})
        self.assertRegex(done.stdout, r"\.spool\ndone\n")
        self.assertEqual(list(temp_directory.iterdir()), [])

    def test_the_link_of_a_killed_collect_is_removed_after_its_spool(self):
        temp_directory = self.scratch / "temp"
        temp_directory.mkdir()
        environment = {"TMPDIR": temp_directory}
        self.collect("sh", "-c", "kill -KILL $PPID", env=environment, status=-signal.SIGKILL)
        [spool] = wait_until(lambda: [path for path in self.output_directory.iterdir() if path.is_dir()])
        self.collect(*self.application, env=environment)
        self.assertEqual([link.resolve() for link in temp_directory.glob("*/*")], [spool])
        shutil.rmtree(spool)
        self.collect(*self.application, env=environment)
        self.assertEqual(list(temp_directory.iterdir()), [])

    def test_a_deleted_spool_makes_the_deck_incomplete(self):
        temp_directory = self.scratch / "temp"
        temp_directory.mkdir()
        done = self.collect("sh", "-c", '"$@"; rm "$TMPDIR"/*/*/*.spool; "$@"', "sh", *self.application,
                            env={"TMPDIR": temp_directory})
        self.assert_incomplete(done, "1 of 2 spools were deleted")


@needs_root
class Privileges(RecordingCase):
    def test_a_child_that_drops_root_is_recorded(self):
        executable = self.install_copy(0o755)
        self.collect(*self.application, "start", *DROP_ROOT, *self.application, executable=executable)
        self.assert_recorded_completely(process_count=2)

    def test_a_process_that_drops_root_is_recorded_to_its_end(self):
        executable = self.install_copy(0o755)
        done = self.collect(*self.application, "setuid", executable=executable, env=TIERED)
        self.assertEqual(done.stdout, '0\n["setuid"]\ndone\n')
        self.assert_recorded_completely()

    def test_a_child_that_cannot_read_the_recorder_makes_the_deck_incomplete(self):
        executable = self.install_copy(0o700)
        done = self.collect(*self.application, "start", *DROP_ROOT, *self.application, executable=executable)
        self.assertNotIn("ld.so", done.stderr)
        self.assert_incomplete(done, "dotnet and its children ran unrecorded: they cannot read .*/prefix/lib")

    def test_a_set_group_id_program_makes_the_deck_incomplete(self):
        launcher = Path(shutil.copy(shutil.which("env"), self.scratch / "launcher"))
        os.chown(launcher, 0, 65534)
        launcher.chmod(0o2755)
        done = self.collect(*self.application, "start", launcher, *self.application)
        self.assert_incomplete(done, "launcher and its children ran unrecorded: .* gains privileges")


class Daemons(RecordingCase):
    def test_a_daemon_that_has_not_started_dotnet_yet_makes_the_deck_incomplete(self):
        script = 'exec 3<&0; "$@"; setsid sh -c \'read line <&3; exec "$@"\' sh "$@" 2>&1 &'
        command = [JITDECK, "collect", "-o", self.deck, "--", "sh", "-c", script, "sh", *self.application]
        with subprocess.Popen(command, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as process:
            self.assertEqual(process.wait(60), 0)
            done = subprocess.CompletedProcess(command, 0, *process.communicate("\n"))
        self.assertEqual(done.stdout, "done\ndone\n")
        self.assert_incomplete(done, r"sh \(process \d+\) was still running when the command ended")

    def test_an_orphan_that_exits_before_the_command_is_recorded(self):
        self.collect("sh", "-c", '(setsid "$@" &) | cat', "sh", *self.application)
        self.assert_recorded_completely()


class Stack(RecordingCase):
    def test_a_compile_takes_little_more_stack(self):
        for type_depth in (0, 190):
            for env, options in (({}, []), ({"DOTNET_TieredCompilation": "0"}, []),
                                 ({}, ["--only", "GetOne"])):
                command = [*self.application, "measure-stack", type_depth]
                plain_bytes = int(run(*command, env=env).stdout)
                recorded_bytes = int(self.collect(*command, options=options, env=env).stdout)
                with self.subTest(type_depth=type_depth, env=env, options=options):
                    self.assertGreater(plain_bytes, 4096)
                    self.assertLessEqual(recorded_bytes - plain_bytes, 1024)
