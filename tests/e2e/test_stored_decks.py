"""A deck of each released format version must open, whole, for ever. Never record these files again."""

import json

from harness import ROOT, TestCase, jitdeck, jitdeck_json, runtime_pack
from recordings import assert_verifies, split_listings


class StoredDeckTest(TestCase):
    def test_version_1(self):
        """Of tests/programs/tiers, under the 10.0.15 JIT, with --also-option JitCollect64BitCounts=1."""
        deck = ROOT / "tests" / "decks" / "version-1.deck"
        methods = json.loads(deck.with_suffix(".json").read_text())
        jit = ["--jit", runtime_pack("10.0.15") / "native"]
        assert_verifies(self, deck, *jit)
        self.assertEqual(set(split_listings(jitdeck("disasm", deck, *jit).stdout)),
                         {f"; Assembly listing for method {method['name']} ({method['tier']})"
                          for method in methods})
        report = jitdeck_json("diff", deck, "--base", jit[1], "--diff", jit[1], "--diff-option",
                              "JitCollect64BitCounts=1", status=2)
        self.assertEqual((report["compared"], report["assumed"]), (len(methods), 0))

    def assert_lists(self, path, expected_methods):
        self.assertEqual(jitdeck_json("check", "--deep", path)["contexts"], len(expected_methods))
        self.assertEqual([{key: method[key] for key in expected_methods[0]}
                          for method in jitdeck_json("list", path)["methods"]], expected_methods)

    def test_version_1_files_keep_their_contexts_through_every_edit(self):
        for name, listing in [("version-1.deck", "version-1.json"), ("version-1.mc", "version-1.mc.json")]:
            path = ROOT / "tests" / "decks" / name
            methods = json.loads(path.with_name(listing).read_text())
            output = self.scratch / "output.deck"
            self.assert_lists(path, methods)
            for arguments, expected_methods in [(["merge"], methods), (["merge", "--salvage"], methods),
                                                (["extract", "-c", f"2-{len(methods)}"], methods[1:])]:
                with self.subTest(name=name, arguments=arguments):
                    jitdeck(*arguments, path, "-o", output)
                    self.assertEqual(output.read_bytes()[8], 2)
                    self.assert_lists(output, expected_methods)
                    self.assertEqual(jitdeck_json("info", output)["recorders"][0]["process_list"], [])

    def test_a_spool_of_a_later_version_is_refused_by_name(self):
        spool = self.scratch / "later.mc"
        spool.write_bytes(b"JDSPOOL7" + (ROOT / "tests" / "decks" / "version-1.mc").read_bytes()[8:])
        for arguments in [["list"], ["merge", "--salvage", "-o", self.scratch / "output.deck"]]:
            self.assertRegex(jitdeck(*arguments, spool, status=255).stderr, "version is 7.*newer jitdeck")
