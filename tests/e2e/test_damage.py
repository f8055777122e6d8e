"""Damaged decks: every command notices, and salvage keeps what is intact."""

import json
import random
import struct
from collections import namedtuple

from harness import TestCase, jitdeck, jitdeck_json
from recordings import assert_verifies, rare_deck, tiers_deck

HEADS, ANSWERS, RESULTS, INDEX = 3, 4, 5, 6
Frame = namedtuple("Frame", "type number start end")


def frames(data):
    """As docs/deck-format.md lays them out."""
    start = 16
    while start < len(data):
        magic, kind, size, _, number = struct.unpack_from("<4sIIII", data, start)
        assert magic == b"JDfr"
        yield Frame(kind, number, start, start + 32 + size)
        start += 32 + size


def flipped(data, *bits):
    changed = bytearray(data)
    for bit in bits:
        changed[bit // 8] ^= 1 << bit % 8
    return changed


def middle_bit(frame):
    return (frame.start + frame.end) // 2 * 8


def ids(deck):
    return [method["id"] for method in jitdeck_json("list", deck)["methods"]]


class DamageCase(TestCase):
    def write(self, data, name="damaged.deck"):
        (self.scratch / name).write_bytes(data)
        return self.scratch / name

    def assert_all_refused(self, contents):
        decks = [self.write(data, f"{index}.deck") for index, data in enumerate(contents)]
        checked = jitdeck_json("check", *decks, status=255)["decks"]
        self.assertEqual([(deck["intact"], deck["complete"]) for deck in checked],
                         [(False, False)] * len(decks))


class Detection(DamageCase):
    def setUp(self):
        super().setUp()
        self.data = tiers_deck().read_bytes()

    def test_an_intact_deck_passes(self):
        for options in ((), ("--deep",)):
            checked = jitdeck_json("check", tiers_deck(), *options)
            self.assertEqual((checked["contexts"], checked["complete"], checked["bytes"]),
                             (len(ids(tiers_deck())), True, len(self.data)))

    def test_500_random_flips_are_found(self):
        bits = random.Random(1).sample(range(8 * len(self.data)), 500)
        self.assert_all_refused(flipped(self.data, bit) for bit in bits)

    def test_truncations_and_additions_are_found(self):
        boundaries = [frame.start for frame in frames(self.data)]
        sizes = [0, 4, *boundaries, *random.Random(2).sample(range(len(self.data)), 50), len(self.data) - 1]
        self.assert_all_refused([*(self.data[:size] for size in sizes), self.data + b"\0", self.data * 2])

    def test_no_command_passes_over_damage(self):
        output = self.scratch / "output.deck"
        commands = [["list"], ["info"], ["dump"], ["replay"], ["disasm"], ["diff"], ["merge", "-o", output],
                    ["merge", "--thin", "-o", output], ["extract", "-o", output]]
        output.write_bytes(tiers_deck().read_bytes())
        for frame in frames(self.data):
            deck = self.write(flipped(self.data, middle_bit(frame)))
            for command in commands:
                with self.subTest(frame=frame, command=command):
                    done = jitdeck(*command, deck, "--json", status=255)
                    self.assertEqual(done.stdout, "")
                    self.assertRegex(done.stderr, "damaged.deck.*damaged.*merge --salvage")
        self.assertEqual([path.name for path in self.scratch.glob("output*")], ["output.deck"])
        self.assertEqual(output.read_bytes(), tiers_deck().read_bytes())

    def test_a_newer_format_is_refused_by_name(self):
        deck = self.write(self.data[:8] + struct.pack("<II", 7, 0xffffffff - 7) + self.data[16:])
        for command in (["check"], ["list"], ["merge", "--salvage", "-o", self.scratch / "output.deck"]):
            self.assertRegex(jitdeck(*command, deck, status=255).stderr, "version is 7.*newer jitdeck")

    def test_what_is_no_deck_is_named(self):
        for content, cause in ((b"", "empty"), (b"hello\n" * 99, "not a deck")):
            self.assertIn(cause, jitdeck("check", self.write(content), status=255).stderr)
        self.assertIn("a folder", jitdeck("check", self.scratch, status=255).stderr)


class Salvage(DamageCase):
    def setUp(self):
        super().setUp()
        self.saved = self.scratch / "saved.deck"
        jitdeck("extract", rare_deck(), "-c", "1-300", "--split", 3, "-o", self.scratch / "part")
        self.whole = self.scratch / "whole.deck"
        jitdeck("merge", "--keep-duplicates", "-o", self.whole, self.scratch / "part-*.deck")
        self.data = self.whole.read_bytes()
        self.ids = ids(self.whole)
        self.second = {frame.type: frame for frame in frames(self.data) if frame.number == 101}

    def salvage(self, data):
        done = jitdeck_json("merge", "--salvage", "--keep-duplicates", "-o", self.saved, self.write(data))
        return done["contexts"], done["lost"], done["lost_results"], done["may_have_lost_more"]

    def test_damaged_answers_cost_their_segment(self):
        self.assertEqual(self.salvage(flipped(self.data, middle_bit(self.second[ANSWERS]))),
                         (200, 100, 0, False))
        self.assertEqual(ids(self.saved), self.ids[:100] + self.ids[200:])
        self.assertFalse(jitdeck_json("check", self.saved)["complete"])
        assert_verifies(self, self.saved)

    def test_damaged_results_cost_no_context(self):
        self.assertEqual(self.salvage(flipped(self.data, middle_bit(self.second[RESULTS]))),
                         (300, 0, 100, False))
        self.assertEqual(jitdeck_json("replay", self.saved)["compiled"], 300)

    def test_missing_bytes_do_not_hide_what_follows(self):
        place = self.second[HEADS].start + 100
        self.assertEqual(self.salvage(self.data[:place] + self.data[place + 77:]), (200, 100, 0, False))

    def test_a_deck_that_is_cut_off_keeps_its_start(self):
        self.assertEqual(self.salvage(self.data[:self.second[ANSWERS].end - 1]), (100, 100, 0, True))
        self.assertEqual(ids(self.saved), self.ids[:100])

    def test_decks_joined_by_cat_are_not_mixed_up(self):
        cut = self.data[:self.second[HEADS].start]
        self.assertEqual(self.salvage(cut + tiers_deck().read_bytes()), (100, 0, 0, True))
        assert_verifies(self, self.saved)

    def test_nothing_intact_leaves_the_input_alone(self):
        deck = self.write(self.data[:12000])
        done = jitdeck("merge", "--salvage", "-o", deck, deck, status=255)
        self.assertIn("no context is intact", done.stderr)
        self.assertEqual(deck.read_bytes(), self.data[:12000])

    def test_false_starts_are_refused(self):
        false_start = struct.pack("<4sIIIIIQ", b"JDfr", HEADS, 1 << 20, 0, 1, 0, 0)
        done = jitdeck("merge", "--salvage", "-o", self.saved, self.write(false_start * 100000), status=255)
        self.assertIn("false starts", done.stderr)

    def test_a_selection_needs_only_its_own_segments(self):
        deck = self.write(flipped(self.data, middle_bit(self.second[RESULTS])))
        self.assertEqual(len(json.loads(jitdeck("list", deck, "-c", "7,250", "--json").stdout)["methods"]), 2)
        self.assertIn("contexts 101-200", jitdeck("list", deck, "-c", "150", status=255).stderr)
