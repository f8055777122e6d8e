"""A command's descriptors and memory do not follow the number of decks."""

import json
import os
import shutil
import subprocess

from harness import JITDECK, ROOT, TestCase, jitdeck, jitdeck_json, run
from recordings import tiers_deck

DESCRIPTOR_LIMIT = ["prlimit", "--nofile=48"]


class ManyDecksTest(TestCase):
    def copy_many(self, source, count):
        return [shutil.copy(source, self.scratch / f"{index}{source.suffix}") for index in range(count)]

    def extract_one_context(self):
        jitdeck("extract", tiers_deck(), "-c", 1, "-o", self.scratch / "one.deck")
        return self.scratch / "one.deck"

    def run_measured(self, *arguments):
        """Returns the command's JSON and its peak resident size in kilobytes."""
        with open(self.scratch / "output.json", "w+") as output:
            # GNU time is a small parent. A child of Python would start with Python's own peak.
            done = subprocess.run(["time", "-f", "%M", *DESCRIPTOR_LIMIT, JITDECK, *map(str, arguments),
                                   "--json"], stdout=output, stderr=subprocess.PIPE, text=True)
            self.assertEqual(done.returncode, 0, done.stderr)
            output.seek(0)
            return json.load(output), int(done.stderr.split()[-1])

    def test_every_command_that_takes_several_decks(self):
        decks = self.copy_many(self.extract_one_context(), 300)
        for command, key in ((["replay", "--verify"], "compiled"), (["diff"], "compared"),
                             (["check"], "contexts"),
                             (["merge", "--keep-duplicates", "-o", self.scratch / "merged"], "contexts")):
            with self.subTest(command[0]):
                _, few_kilobytes = self.run_measured(*command, *decks[:20])
                result, many_kilobytes = self.run_measured(*command, *decks)
                self.assertEqual(result[key], len(decks))
                # A parsed interface alone takes about 400 kB, and its text 30 kB.
                self.assertLess((many_kilobytes - few_kilobytes) / 280, 25)
        listings = run(*DESCRIPTOR_LIMIT, JITDECK, "disasm", *decks).stdout
        self.assertEqual(listings.count("; Assembly listing"), len(decks))

    def test_shim_files_share_one_temporary_file(self):
        files = self.copy_many(ROOT / "tests" / "decks" / "version-1.mc", 60)
        expected_count = len(files) * jitdeck_json("check", files[0])["contexts"]
        replay, _ = self.run_measured("replay", "--verify", "--jit", "11.0.0", *files)
        self.assertEqual(replay["compiled"], expected_count)

    def test_salvage_of_many_truncated_decks(self):
        deck = self.extract_one_context()
        os.truncate(deck, deck.stat().st_size - 8)
        merged, _ = self.run_measured("merge", "--salvage", "--keep-duplicates", "-o", self.scratch / "out",
                                      *self.copy_many(deck, 60))
        self.assertEqual(merged["contexts"], 60)

    def test_a_deck_that_is_replaced_during_the_run_is_an_error(self):
        decks = self.copy_many(tiers_deck(), 20)
        # The listings of the first decks fill the pipe, so the last one has not been replayed yet.
        with subprocess.Popen([JITDECK, "disasm", "-j", "1", *decks], stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as process:
            process.stdout.read(1)
            jitdeck("extract", tiers_deck(), "-c", 1, "-o", decks[-1])
            _, messages = process.communicate()
        self.assertEqual(process.returncode, 255)
        self.assertRegex(messages.decode(), r"19\.deck.*changed while it was being read")
