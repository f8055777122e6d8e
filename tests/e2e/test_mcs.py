"""`mcs`, on decks and on upstream's own collections."""

import csv
import shutil

from harness import COMPAT, INSTALLED_JIT, SAMPLES, TestCase, jitdeck, jitdeck_json, needs_samples, run
from recordings import assert_verifies, tiers_deck


def records(collection):
    while collection:
        size = len("mc") + 4 + int.from_bytes(collection[2:6], "little") + len("42")
        yield collection[:size]
        collection = collection[size:]


class McsCase(TestCase):
    def mcs(self, *arguments, **options):
        return run(COMPAT / "mcs", *arguments, cwd=self.scratch, **options)

    def content(self, name):
        return (self.scratch / name).read_bytes()


class OnDecks(McsCase):
    def setUp(self):
        super().setUp()
        shutil.copy(tiers_deck(), self.scratch / "app.mch")
        self.methods = jitdeck_json("list", tiers_deck())["methods"]
        self.all = self.ids("app.mch")

    def test_the_log_cannot_replace_an_input(self):
        before = self.content("app.mch")
        self.assertIn("also names",
                      self.mcs("-writeLogFile", "./app.mch", "-integ", "app.mch", status=255).stderr)
        self.assertEqual(self.content("app.mch"), before)

    def ids(self, name):
        return [method["id"] for method in jitdeck_json("list", self.scratch / name)["methods"]]

    def test_copy_strip_and_concat(self):
        (self.scratch / "my list.mcl").write_bytes(b"\xef\xbb\xbf3\r\n1\r\n\r\n2")
        self.assertIn("Loaded 3, Saved 3", self.mcs("-copy", "my list.mcl", "app.mch", "début.mc").stdout)
        self.mcs("-STRIP", "1-3", "app.mch", "rest.mch")
        self.assertEqual((self.ids("début.mc"), self.ids("rest.mch")), (self.all[:3], self.all[3:]))
        self.mcs("-concat", "début.mc", "rest.mch")
        self.assertEqual(self.ids("début.mc"), self.all)
        assert_verifies(self, self.scratch / "début.mc")

    def test_strip_of_a_clean_replay_keeps_all(self):
        run(COMPAT / "superpmi", "-f", "fail.mcl", INSTALLED_JIT, "app.mch", cwd=self.scratch)
        self.mcs("-strip", "fail.mcl", "app.mch", "clean.mch")
        self.assertEqual(self.ids("clean.mch"), self.all)

    def test_fracture_and_merge(self):
        (self.scratch / "parts" / "deeper").mkdir(parents=True)
        self.mcs("-fracture", 40, "app.mch", "parts/p")
        self.assertEqual(self.ids("parts/p-00001.mch"), self.all[40:80])
        shutil.copy(self.scratch / "app.mch", self.scratch / "parts" / "deeper" / "again.mch")
        for expected, *arguments in [(self.all, "parts/*.mch"), (self.all, "parts"),
                                     (self.all * 2, "parts/*.mch", "-recursive"),
                                     (self.all, "parts", "-recursive", "-dedup", "-thin")]:
            self.mcs("-merge", "parts/all.mch", *arguments)
            self.assertEqual(self.ids("parts/all.mch"), expected)
        self.assertEqual(jitdeck_json("info", self.scratch / "parts/all.mch")["with_results"], 0)

    def test_index_holds_the_ids_that_superpmi_takes(self):
        self.mcs("-toc", "app.mch")
        lines = self.mcs("-dumpToc", "app.mch.mct").stdout.splitlines()
        self.assertEqual([bytes.fromhex("".join(line.split()[2:34])).decode() for line in lines], self.all)
        done = run(COMPAT / "superpmi", "-m", self.all[7], INSTALLED_JIT, "app.mch.mct", cwd=self.scratch)
        self.assertIn("Loaded 1  Jitted 1", done.stdout)

    def test_integ(self):
        self.assertIn(f"integrity of {len(self.all)} methodContexts", self.mcs("-integ", "app.mch").stdout)
        damaged = bytearray(self.content("app.mch"))
        damaged[len(damaged) // 2] ^= 1
        (self.scratch / "app.mch").write_bytes(damaged)
        self.assertIn("damaged", self.mcs("-integ", "app.mch", status=255).stderr)

    def test_dumps(self):
        for verb, options in (("-dump", []), ("-ildump", ["--il"])):
            self.assertEqual(self.mcs(verb, 2, "app.mch").stdout,
                             jitdeck("dump", tiers_deck(), "-c", 2, *options).stdout)
        self.mcs("-ASMDump", "2-3", "app.mch", "code")
        self.assertEqual(self.content("code-3.asm").decode().strip(),
                         jitdeck("disasm", tiers_deck(), "-c", 3).stdout.strip())

    def test_tables(self):
        rows = list(csv.DictReader(self.mcs("-dumpMap", "app.mch").stdout.splitlines()))
        self.assertEqual([row["full signature"] for row in rows], [method["name"] for method in self.methods])
        self.assertEqual(rows[0]["method name"], self.methods[0]["name"].split("(")[0])
        tier1 = sum("TIER1" in row["jit flags"].split() for row in rows)
        self.assertGreater(tier1, 0)
        self.assertRegex(self.mcs("-jitflags", "app.mch").stdout, rf"(?m)^ +{tier1} +[\d.]+%  TIER1$")
        self.mcs("-stat", "2-4", "app.mch", "stat.csv")
        rows = list(csv.DictReader(self.content("stat.csv").decode().splitlines()))
        self.assertEqual([(row["MC#"], row["compileMethod"]) for row in rows],
                         [("2", "1"), ("3", "1"), ("4", "1")])

    def test_version(self):
        self.assertEqual(self.mcs("-printJITEEVersion").stdout.strip(),
                         jitdeck_json("info", tiers_deck())["recorders"][0]["guid"])

    def test_mistakes(self):
        for message, *arguments in [("absent", "-merge", "out.mch", "absent/*.mc"),
                                    ("nothing to merge", "-merge", "out.mch", "*.mc"),
                                    ("in quotes", "-merge", "out.mch", "app.mch", "-recursive"),
                                    ("usage: mcs -copy SET IN OUT", "-copy", "app.mch", "out.mch"),
                                    ("one verb", "-toc", "-integ", "app.mch"),
                                    ("did you mean -removeDup", "-removDup", "app.mch", "out.mch"),
                                    ("cannot write", "-copy", 1, "app.mch", "absent/out.mch")]:
            self.assertIn(message, self.mcs(*arguments, status=255).stderr)
        self.assertFalse((self.scratch / "out.mch").exists())
        self.assertIn("-removeDup", self.mcs("-?").stdout)


@needs_samples
class OnUpstreamCollections(McsCase):
    def setUp(self):
        super().setUp()
        for name in ("raw.mch", "pick.mcl", "thin.mch.mct"):
            shutil.copyfile(SAMPLES / "mch" / name, self.scratch / name)

    def test_same_bytes_and_words_as_upstream(self):
        for verb in ("copy", "strip"):
            done = self.mcs(f"-{verb}", "pick.mcl", "raw.mch", f"{verb}.mch")
            self.assertEqual(self.content(f"{verb}.mch"), (SAMPLES / "mch" / f"{verb}.mch").read_bytes())
            self.assertEqual(done.stdout, (SAMPLES / "mch" / f"{verb}.stdout").read_text())
        self.assertEqual(self.mcs("-dumpToc", "thin.mch.mct").stdout,
                         (SAMPLES / "mch" / "dumpToc.stdout").read_text())

    def test_fracture_merge_concat_and_duplicates(self):
        self.assertIn("fileCount 4", self.mcs("-fracture", 30, "raw.mch", "part").stdout)
        self.mcs("-merge", "all.mch", "part-*.mch")
        self.assertEqual(self.content("all.mch"), self.content("raw.mch"))
        self.mcs("-concat", "all.mch", "raw.mch")
        self.assertEqual(self.content("all.mch"), self.content("raw.mch") * 2)
        distinct = list(dict.fromkeys(records(self.content("raw.mch"))))
        self.assertIn(f"Loaded 200, Saved {len(distinct)}",
                      self.mcs("-removeDup", "all.mch", "unique.mch").stdout)
        self.assertEqual(self.content("unique.mch"), b"".join(distinct))
        self.assertIn(f"added {len(distinct)} to", self.mcs("-toc", "unique.mch").stdout)

    def test_integ(self):
        self.assertIn("of 100 methodContexts", self.mcs("-integ", "raw.mch").stdout)
        (self.scratch / "cut.mch").write_bytes(self.content("raw.mch")[:-9])
        self.assertIn("cut.mch", self.mcs("-integ", "cut.mch", status=255).stderr)

    def test_verbs_that_need_a_deck(self):
        for verb, *rest in (["-dump"], ["-ildump"], ["-dumpMap"], ["-jitflags"], ["-stat", "a"],
                            ["-ASMDump", "a"]):
            self.assertRegex(self.mcs(verb, "raw.mch", *rest, status=255).stderr,
                             "upstream SuperPMI.*jitdeck collect")
        self.assertIn("cannot be joined",
                      self.mcs("-merge", "out.mch", "raw.mch", tiers_deck(), status=255).stderr)
