"""A command that jitdeck runs must behave as it does alone."""

import fcntl
import os
import pty
import signal
import subprocess
import sys
import termios
from pathlib import Path

from harness import BUILD, TestCase, run

RUN_COMMAND = BUILD / "tests" / "run_command"

# It prints the number of each signal that it gets, and ends after SIGTERM. The lowest pending comes first.
LISTENER = """
import signal
awaited = {signal.SIGHUP, signal.SIGINT, signal.SIGABRT, signal.SIGUSR1, signal.SIGPIPE, signal.SIGTERM,
           signal.SIGPWR, signal.SIGRTMIN}
signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
print("ready", flush=True)
while (number := signal.sigwait(awaited)) != signal.SIGTERM:
    print(int(number), flush=True)
"""


def list_children(process):
    return Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()


class RunCommand(TestCase):
    def listen(self, *prefix, **options):
        process = subprocess.Popen([RUN_COMMAND, *prefix, sys.executable, "-c", LISTENER], text=True,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
        self.enterContext(process)
        self.addCleanup(process.terminate)
        self.assertEqual(process.stdout.readline(), "ready\n")
        return process

    def listen_on_terminal(self, *prefix, typed_input=b""):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, typed_input)
        process = self.listen(*prefix, stdin=terminal, start_new_session=True,
                              preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.close(terminal)
        return process, self.enterContext(open(keyboard, "wb", buffering=0))

    def assert_nothing_more(self, process):
        process.terminate()
        self.assertEqual((process.stdout.read(), process.stderr.read()), ("", "finished\n"))
        self.assertEqual(process.wait(), 0)

    def test_input_output_and_exit_code(self):
        done = run(RUN_COMMAND, "sh", "-c", "cat; echo warning >&2; exit 143", input="text", status=143)
        self.assertEqual((done.stdout, done.stderr), ("text", "warning\nfinished\n"))

    def test_death_by_signal_is_repeated_after_the_work(self):
        self.assertEqual(run(RUN_COMMAND, "sh", "-c", "kill $$", status=-signal.SIGTERM).stderr, "finished\n")

    def test_signal_state_and_descriptors_are_the_callers(self):
        def unusual_state():
            for number in (signal.SIGPIPE, signal.SIGCHLD, signal.SIGHUP):
                signal.signal(number, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR2})

        extra = self.enterContext(open(os.devnull))
        for prepare in (None, unusual_state):
            for command in (["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"], ["ls", "/proc/self/fd"]):
                options = {"preexec_fn": prepare, "pass_fds": [extra.fileno()]}
                alone = run(*command, **options).stdout
                self.assertEqual(run(RUN_COMMAND, *command, **options).stdout, alone)

    def test_signals_sent_to_us_are_passed_on(self):
        process = self.listen()
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGABRT, signal.SIGUSR1, signal.SIGPIPE,
                       signal.SIGPWR, signal.SIGRTMIN):
            process.send_signal(number)
            self.assertEqual(int(process.stdout.readline()), number)
        self.assert_nothing_more(process)

    def test_a_signal_to_the_group_arrives_once(self):
        for options in ({"process_group": 0}, {"start_new_session": True}):
            process = self.listen(**options)
            for send_signal in (os.killpg, os.kill, os.killpg, os.killpg, os.kill):
                for number in (signal.SIGUSR1, signal.SIGRTMIN):
                    send_signal(process.pid, number)
                    self.assertEqual(int(process.stdout.readline()), number)
                # Its arrival shows that the earlier signals have been relayed.
                process.send_signal(signal.SIGPWR)
                self.assertEqual(int(process.stdout.readline()), signal.SIGPWR)
            self.assert_nothing_more(process)

    def test_a_signal_to_the_group_reaches_a_command_that_has_made_its_own_group(self):
        process = self.listen("setsid", process_group=0)
        os.killpg(process.pid, signal.SIGUSR1)
        self.assertEqual(int(process.stdout.readline()), signal.SIGUSR1)
        self.assert_nothing_more(process)

    def test_killing_by_name_does_not_match_the_probe(self):
        process = self.listen()
        process.send_signal(signal.SIGPWR)
        self.assertEqual(int(process.stdout.readline()), signal.SIGPWR)
        probe = Path(f"/proc/{list_children(process)[1]}")
        self.assertEqual((probe / "comm").read_text(), "signal-probe\n")
        self.assertEqual((probe / "cmdline").read_text().rstrip("\0"), "signal-probe")

    def test_job_control_stops_and_continues_both_processes(self):
        process = self.listen(process_group=0)
        command_status = Path(f"/proc/{list_children(process)[0]}/status")
        for send_signal, stop_signal in ((os.killpg, signal.SIGTSTP), (os.kill, signal.SIGTSTP),
                                         (os.killpg, signal.SIGTTIN), (os.killpg, signal.SIGSTOP)):
            send_signal(process.pid, stop_signal)
            self.assertEqual(os.waitid(os.P_PID, process.pid, os.WSTOPPED).si_status, stop_signal)
            if stop_signal != signal.SIGSTOP:
                self.assertIn("T (stopped)", command_status.read_text())
            (os.kill if stop_signal == signal.SIGSTOP else send_signal)(process.pid, signal.SIGCONT)
            process.send_signal(signal.SIGUSR1)
            self.assertEqual(int(process.stdout.readline()), signal.SIGUSR1)
        self.assert_nothing_more(process)

    def test_a_command_that_ignores_control_z_keeps_running(self):
        process = self.listen("env", "--ignore-signal=TSTP", process_group=0)
        os.killpg(process.pid, signal.SIGTSTP)
        self.assert_nothing_more(process)

    def test_the_command_reads_from_the_terminal(self):
        process, _ = self.listen_on_terminal("sh", "-c", 'read line && test "$line" = typed && exec "$@"',
                                             "sh", typed_input=b"typed\n")
        self.assert_nothing_more(process)

    def test_orphans_are_reaped_as_process_1(self):
        namespace = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"]
        if run(*namespace, "true", status=None).returncode != 0:
            self.skipTest("this user cannot create a PID namespace")
        script = "orphan=$(sleep 0.05 >/dev/null & echo $!); while test -e /proc/$orphan; do sleep 0.02; done"
        run(*namespace, RUN_COMMAND, "timeout", 20, "sh", "-c", script)

    def test_control_c_arrives_once(self):
        process, keyboard = self.listen_on_terminal()
        # While we are stopped, a second copy cannot merge with the first.
        process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, process.pid, os.WSTOPPED)
        keyboard.write(b"\x03")
        self.assertEqual(int(process.stdout.readline()), signal.SIGINT)
        process.send_signal(signal.SIGCONT)
        self.assert_nothing_more(process)

    def test_a_hang_up_reaches_the_command_when_we_lead_the_session(self):
        process, keyboard = self.listen_on_terminal()
        keyboard.close()
        self.assertEqual(int(process.stdout.readline()), signal.SIGHUP)
        self.assert_nothing_more(process)

    def test_a_background_server_is_neither_awaited_nor_harmed(self):
        script = "exec 3<&0; (read word <&3; echo $word) &"
        with subprocess.Popen([RUN_COMMAND, "sh", "-c", script], text=True, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            self.assertEqual(process.wait(timeout=60), 0)
            self.assertEqual(process.communicate("alive\n")[0], "alive\n")

    def test_a_command_that_cannot_start(self):
        self.assertEqual(run(RUN_COMMAND, "no-such-command", status=255).stderr,
                         "cannot run no-such-command: command not found\n")
        self.assertIn("Permission denied", run(RUN_COMMAND, self.scratch, status=255).stderr)
