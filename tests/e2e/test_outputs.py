"""Outputs go through descriptors and devices, replace only their own kind, and never widen permissions."""

import contextlib
import os
import shlex
import shutil
import signal
import struct
import subprocess
import unittest
from pathlib import Path

from harness import COMPAT, INSTALLED_JIT, JITDECK, ROOT, TestCase, jitdeck, jitdeck_json, program, run
from recordings import WRAPPER_JIT, rare_deck, tiers_deck

REPORT = ROOT / "tests" / "reports" / "version-1" / "analyze.json"
# One context with one empty packet.
COLLECTION = b"mc" + struct.pack("<IBI", 6, 1, 0) + b"\x42" + b"42"


class OutputCase(TestCase):
    def setUp(self):
        super().setUp()
        self.enterContext(contextlib.chdir(self.scratch))
        shutil.copy(tiers_deck(), "in.deck")
        shutil.copy(REPORT, "in.json")
        Path("in.mch").write_bytes(COLLECTION)
        Path("in.dasm").write_text("; Assembly listing for method C:M()\n; Total bytes of code 1\n")
        self.application = shlex.join(["dotnet", str(program("rare")), "Literals"])

    def run_shell(self, script, **options):
        return run("bash", "-c", f"set -o pipefail; umask 022; {script}",
                   env={"PATH": f"{JITDECK.parent}:{COMPAT}:{os.environ['PATH']}"}, **options)


class StreamTest(OutputCase):
    def test_every_name_of_a_descriptor_writes_at_its_offset(self):
        self.run_shell("jitdeck report in.json --csv expected.csv; ln -s /dev/fd/3 link", status=0)
        expected = Path("expected.csv").read_text()
        for name in ("/dev/stderr", "/dev/fd/3", "/proc/self/fd/3", "/proc/thread-self/fd/3", "link", "log"):
            for redirection, earlier in ((">", ""), (">>", "earlier\n")):
                with self.subTest(name=name, redirection=redirection):
                    Path("log").write_text("earlier\n")
                    self.run_shell(f"{{ echo before >&3; jitdeck report in.json --csv {name}; "
                                   f"echo after >&3; }} 3{redirection} log 2>&3")
                    self.assertEqual(Path("log").read_text(), f"{earlier}before\n{expected}after\n")

    def test_each_text_output_appends_to_a_log(self):
        for command, expected in (
                ("jitdeck report in.json --markdown", "P:Grow"), ("jitdeck report in.json --html", "<html"),
                ("jitdeck replay in.deck -c 1 --csv", "context,"), ("mcs -stat in.deck", "Title"),
                ("jit-analyze -b in.dasm -d in.dasm --tsv", "File\t"),
                ("mcs -v q -integ in.deck -writeLogFile", ""),
                (f"superpmi {INSTALLED_JIT} in.deck -c 1 -details", "Context,")):
            with self.subTest(command):
                Path("log").write_text("earlier\n")
                self.run_shell(f"{{ {command} /dev/stdout; echo after; }} >> log")
                self.assertRegex(Path("log").read_text(), f"(?s)^earlier\n.*{expected}.*after\n$")

    def test_another_process_s_descriptor_is_appended_to(self):
        Path("log").write_text("earlier\n")
        with open("log", "a") as log:
            jitdeck("report", "in.json", "--csv", f"/proc/{os.getpid()}/fd/{log.fileno()}", status=2)
        self.assertRegex(Path("log").read_text(), "(?s)^earlier\n.*P:Grow")

    def test_a_descriptor_that_is_not_open_for_writing_is_refused(self):
        for redirection in ("3>&-", "3<in.dasm"):
            done = self.run_shell(f"jitdeck extract in.deck -o /dev/fd/3 {redirection}", status=255)
            self.assertIn("/dev/fd/3: Bad file descriptor", done.stderr)

    def test_a_deck_has_standard_output_to_itself(self):
        for command in ("jitdeck extract in.deck -o /dev/stdout", "jitdeck merge --json in.deck -o /dev/fd/1",
                        "mcs -merge /dev/stdout in.deck",
                        f"jitdeck collect -o /dev/stdout -- {self.application}"):
            for redirection in ("> out.deck", "| cat > out.deck"):
                with self.subTest(command=command, redirection=redirection):
                    done = self.run_shell(f"{command} {redirection}")
                    self.assertGreater(jitdeck_json("check", "--deep", "out.deck")["contexts"], 0)
                    self.assertRegex(done.stderr, "Literals:" if "collect" in command else "contexts|Saved")

    def test_a_deck_is_not_appended_to_a_file(self):
        shutil.copy("in.deck", "out.deck")
        done = self.run_shell("jitdeck merge in.deck -o /dev/stdout >> out.deck", status=255)
        self.assertIn("cannot be appended", done.stderr)
        self.assertEqual(Path("out.deck").read_bytes(), Path("in.deck").read_bytes())

    def test_fifos_devices_and_links_stay(self):
        self.run_shell("mkfifo fifo; cat fifo > piped.deck & jitdeck extract in.deck -o fifo && wait $! && "
                       "mkdir links && ln -s ../linked.deck links/deck")
        for path in ("links/deck", "links/deck", "/dev/null"):
            jitdeck("extract", "in.deck", "-o", path)
        self.assertTrue(Path("fifo").is_fifo() and Path("links/deck").is_symlink())
        self.assertEqual(Path("piped.deck").read_bytes(), Path("linked.deck").read_bytes())
        jitdeck("check", "piped.deck")


class ReplacementTest(OutputCase):
    def assert_refused(self, command, path, content):
        with self.subTest(command):
            Path(path).write_bytes(content)
            before = sorted(os.listdir())
            done = self.run_shell(command, status=255)
            self.assertIn(f"{path}: it would replace a file that is not", done.stderr)
            self.assertEqual((Path(path).read_bytes(), sorted(os.listdir())), (content, before))

    def test_a_deck_or_profile_replaces_no_other_kind(self):
        assembly = program("rare")
        for command in ("jitdeck collect -o out -- touch ran", f"jitdeck collect -o out --pmi {assembly}",
                        f"jitdeck collect -o out --crossgen {assembly}", "jitdeck merge -o out in.deck",
                        "jitdeck extract -o out in.deck", "mcs -merge out in.deck", "mcs -merge out in.mch",
                        "mcs -copy 1 in.deck out", "mcs -strip 1 in.mch out", "mcs -removeDup in.deck out",
                        "jitdeck startup record -o out -- touch ran", "jitdeck startup build in.deck -o out"):
            for content in (b"notes\n", assembly.read_bytes()):
                self.assert_refused(command, "out", content)

    def test_generated_names_replace_no_other_kind(self):
        self.assert_refused("jitdeck extract in.deck --split 2 -o part", "part-2.deck", b"notes\n")
        for name in ("in.deck", "in.mch"):
            self.assert_refused(f"mcs -fracture 1 {name} piece", "piece-00000.mch", b"notes\n")
        self.assert_refused(f"jitdeck replay in.deck -c 1 --repro . --jit {WRAPPER_JIT} "
                            "--option WrapperFault=error", "in-1.deck", b"notes\n")

    def test_text_replaces_no_binary_file(self):
        for command in ("jitdeck report in.json --html out", "jitdeck replay in.deck --csv out",
                        "jitdeck diff in.deck --markdown out", "mcs -stat in.deck out",
                        f"superpmi {INSTALLED_JIT} in.deck -f out", "mcs -integ in.deck -writeLogFile out"):
            self.assert_refused(command, "out", Path("in.deck").read_bytes())

    def test_a_deck_replaces_an_empty_file_or_any_recording(self):
        deck = Path("in.deck").read_bytes()
        for content in (b"", deck, deck[:100], COLLECTION, (ROOT / "tests/decks/version-1.mc").read_bytes()):
            Path("out").write_bytes(content)
            jitdeck("extract", "in.deck", "-c", "1-2", "-o", "out")
            self.assertEqual(jitdeck_json("check", "out")["contexts"], 2)

    def test_permissions_never_widen(self):
        for command, old_mode, expected_mode in (
                ("report in.json --html", 0o600, 0o600), ("report in.json --csv", 0o640, 0o640),
                ("report in.json --csv", 0o777, 0o644), ("merge in.deck -o", 0o666, 0o600),
                ("merge in.deck -o", 0o400, 0o400)):
            with self.subTest(command=command, mode=oct(old_mode)):
                self.run_shell(f"rm -f out; touch out; chmod {old_mode:o} out; jitdeck {command} out",
                               status=(0, 2))
                self.assertGreater(os.stat("out").st_size, 0)
                self.assertEqual(os.stat("out").st_mode & 0o777, expected_mode)

    @unittest.skipUnless(os.geteuid() == 0, "changing a file's group needs root")
    def test_the_group_bits_stay_with_their_group(self):
        self.run_shell("touch out; chgrp 12345 out; chmod 640 out; jitdeck report in.json --csv out",
                       status=2)
        self.assertEqual((os.stat("out").st_gid, os.stat("out").st_mode & 0o777), (12345, 0o640))

    def test_an_acl_is_kept(self):
        # Version 2; then the owner reads and writes, user 12345 reads, and the group and others cannot.
        entries = [(0x01, 6, -1), (0x02, 4, 12345), (0x04, 0, -1), (0x10, 4, -1), (0x20, 0, -1)]
        acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
        Path("out").touch()
        try:
            os.setxattr("out", "system.posix_acl_access", acl)
        except OSError as error:
            self.skipTest(f"the file system has no ACLs: {error}")
        self.run_shell("jitdeck report in.json --csv out", status=2)
        self.assertEqual(os.getxattr("out", "system.posix_acl_access"), acl)


class ClosedOutputTest(OutputCase):
    def test_closed_standard_output_stops_the_command_before_its_work(self):
        for command in ("jitdeck replay in.deck --csv out", f"superpmi {INSTALLED_JIT} in.deck -details out"):
            done = self.run_shell(f"{command} >&-", status=255)
            self.assertIn("cannot write to standard output: it is closed", done.stderr)
            self.assertFalse(Path("out").exists())

    def test_messages_for_closed_standard_error_reach_no_file(self):
        self.run_shell("jitdeck merge in.deck -o expected.deck; jitdeck merge in.deck -o out.deck <&- 2>&-")
        self.assertEqual(Path("out.deck").read_bytes(), Path("expected.deck").read_bytes())

    def test_a_recorded_command_inherits_closed_standard_output(self):
        self.run_shell("jitdeck collect -o out.deck -- sh -c "
                       f"'test ! -e /proc/$$/fd/1 && {self.application} > /dev/null' >&-")
        jitdeck("check", "out.deck")

    def test_a_lost_reader_stops_the_work_though_sigpipe_is_ignored(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        done = subprocess.run([JITDECK, "disasm", rare_deck(), "-j", "1", "--jit", WRAPPER_JIT, "--option",
                               "WrapperCount=1"], stdout=writer, stderr=subprocess.PIPE,
                              restore_signals=False)
        self.assertEqual(done.returncode, -signal.SIGPIPE)
        self.assertLess(done.stderr.count(b"compiled\n"), 1500)
