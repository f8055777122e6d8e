"""Under `collect`, a command that makes its own process group uses the terminal as it does alone."""

import fcntl
import os
import pty
import re
import select
import shlex
import subprocess
import sys
import termios
from pathlib import Path

from harness import JITDECK, TestCase, run
from test_faults import wait_until

TIMEOUT_SECONDS = 30

# It prints each line that it reads and each SIGINT or SIGCONT, and ends at the end of its input.
READER = """
import os, pathlib, signal, sys
pathlib.Path(sys.argv[0]).with_suffix(".pid").write_text(str(os.getpid()))
for number in (signal.SIGINT, signal.SIGCONT):
    signal.signal(number, lambda number, _: os.write(1, f"<{signal.Signals(number).name}>".encode()))
os.write(1, b"<ready>")
while line := os.read(0, 100):
    os.write(1, b"<" + line.strip() + b">")
"""


class JobControl(TestCase):
    def setUp(self):
        super().setUp()
        reader = self.scratch / "reader.py"
        reader.write_text(READER)
        self.reader = shlex.join([sys.executable, str(reader)])
        self.collect = shlex.join([str(JITDECK), "collect", "-o", str(self.scratch / "app.deck"), "--"])
        self.unread_output = ""
        self.master, terminal = pty.openpty()
        shell = subprocess.Popen(["bash", "--norc", "--noediting", "-i"], stdin=terminal, stdout=terminal,
                                 stderr=terminal, start_new_session=True,
                                 env={**os.environ, "PS1": "<prompt>", "HISTFILE": "/dev/null"},
                                 preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.close(terminal)
        self.shell_process_id = shell.pid
        self.addCleanup(shell.wait)
        self.addCleanup(os.close, self.master)
        self.assert_response("", "prompt")

    def assert_response(self, typed_input, expected):
        """Asserts that the next text in angle brackets on the terminal is `expected`."""
        os.write(self.master, typed_input.encode())
        while not (match := re.search(r"<(\w+)>", self.unread_output)):
            self.assertTrue(select.select([self.master], [], [], TIMEOUT_SECONDS)[0], self.unread_output)
            self.unread_output += os.read(self.master, 4096).decode()
        self.assertEqual(match[1], expected, self.unread_output)
        self.unread_output = self.unread_output[match.end():]

    def test_timeout_lets_its_child_read(self):
        for prefix in ("", self.collect):
            self.assert_response(f"{prefix} timeout 60 {self.reader}\n", "ready")
            self.assert_response("first\n", "first")
            self.assert_response("\x1a", "prompt")
            # The shell waits only for `timeout`, so the reader could still take the next line.
            status = Path("/proc", (self.scratch / "reader.pid").read_text(), "status")
            wait_until(lambda: "T (stopped)" in status.read_text())
            self.assert_response("fg\n", "SIGCONT")
            self.assert_response("second\n", "second")
            self.assert_response("\x04", "prompt")

    def test_control_c_arrives_once(self):
        launcher = shlex.join([sys.executable, "-c",
                               "import os, sys; os.setpgrp(); os.execv(sys.argv[1], sys.argv[1:])"])
        for prefix in ("", self.collect):
            self.assert_response(f"{prefix} {launcher} {self.reader}\n", "ready")
            self.assert_response("\x03", "SIGINT")
            self.assert_response("first\n", "first")
            self.assert_response("\x04", "prompt")

    def test_a_group_that_is_made_without_libc(self):
        source = """#include <sys/syscall.h>
            #include <unistd.h>
            int main(int count, char **argv) { syscall(SYS_setpgid, 0, 0); return execvp(argv[1], argv + 1); }
            """
        run("cc", "-x", "c", "-", "-o", self.scratch / "launcher", input=source)
        command = f"{self.scratch}/launcher sed 's/.*/\\x3c&>/;q'"
        self.assert_response(f"{self.collect} {command}\nfirst\n", "first")
        self.assert_response("", "prompt")

    def test_a_background_job_does_not_take_the_terminal(self):
        command = "timeout 60 sh -c 'echo \\<ready\\>; sleep 60'"
        self.assert_response(f"{self.collect} {command} & read; kill %1; wait\n", "ready")
        self.assertEqual(os.tcgetpgrp(self.master), self.shell_process_id)
        self.assert_response("\n", "prompt")

    def test_an_interactive_shell_has_job_control(self):
        for prefix in ("", self.collect):
            self.assert_response(f"{prefix} env PS1='\\074inner>' bash --norc --noediting -i\n", "inner")
            self.assert_response(f"{self.reader}\n", "ready")
            self.assert_response("\x1a", "inner")
            self.assert_response("suspend\n", "prompt")
            self.assert_response("fg\n", "inner")
            self.assert_response("fg\n", "SIGCONT")
            self.assert_response("\x04", "inner")
            self.assert_response("exit\n", "prompt")

    def test_a_pager_in_the_pipeline_can_read(self):
        pager = "sh -c 'read a; echo \"<\"ready\">\"; read b </dev/tty; echo \"<\"$b\">\"'"
        for prefix in ("", self.collect):
            self.assert_response(f"{prefix} timeout 60 yes | {pager}\n", "ready")
            self.assert_response("first\n", "first")
            self.assert_response("", "prompt")

    def test_a_session_leader_is_not_stopped(self):
        self.assert_response(f"exec {self.collect} timeout 60 {self.reader}\n", "ready")
        self.assert_response("\x1a", "SIGCONT")
        self.assert_response("first\n", "first")
