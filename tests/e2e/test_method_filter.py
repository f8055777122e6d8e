"""`--only` and SuperPMIShimFilter keep other methods, and their literals, out of every file."""

import shutil

from harness import BUILD, DEFAULT_MAJOR, TestCase, dotnet, jitdeck, jitdeck_json, program, run
from recordings import OPTIMISED, assert_verifies, rare_deck

SHIM_NAME = "libsuperpmi-shim-collector.so"


def list_names(deck, *options):
    return sorted(method["name"] for method in jitdeck_json("list", deck, *options)["methods"])


class MethodFilter(TestCase):
    def assert_holds_only_get_last_line(self, spool):
        self.assertEqual(list_names(spool), ["Program:GetLastLine():System.String"])
        assert_verifies(self, spool)
        content = spool.read_bytes()
        self.assertIn("done".encode("utf-16-le"), content)
        self.assertNotIn("print-environment".encode("utf-16-le"), content)
        self.assertNotIn(b"PrintEnvironment", content)

    def test_the_spool_of_collect(self):
        deck = self.scratch / "output" / "app.deck"
        deck.parent.mkdir()
        jitdeck("collect", "-o", deck, "--only", "Program:GetLastLine", "--", "sh", "-c",
                '"$@" && cp "$TMPDIR"/*/*/*.spool "$TMPDIR/copy.spool"', "sh", "dotnet",
                program("host_process"), env={"TMPDIR": self.scratch})
        self.assert_holds_only_get_last_line(self.scratch / "copy.spool")

    def test_the_mc_file_of_the_shim(self):
        root = shutil.copytree(dotnet(DEFAULT_MAJOR).parent, self.scratch / "runtime")
        shutil.copy(BUILD / "lib" / "jitdeck" / SHIM_NAME, next(root.rglob("libclrjit.so")).parent)
        run(root / "dotnet", program("host_process"),
            env={"DOTNET_JitName": SHIM_NAME, "SuperPMIShimLogPath": self.scratch,
                 "SuperPMIShimFilter": "GetLastLine"})
        [mc_file] = self.scratch.glob("*.mc")
        self.assert_holds_only_get_last_line(mc_file)

    def test_recording_selects_and_lists_the_same_methods_as_list_does(self):
        pattern = "rare!*[*:* (dynamicClass):* Literals:* *:Get?ash* *:*(System.String) *:*(*,int):int:this"
        deck = self.scratch / "only.deck"
        jitdeck("collect", "-o", deck, "--only", pattern, "--", "dotnet", program("rare"), "--hot",
                env=OPTIMISED)
        expected_names = list_names(rare_deck(), "-m", pattern)
        self.assertGreater(len(expected_names), 50)
        self.assertEqual(list_names(deck), expected_names)
        self.assertEqual(*(jitdeck("disasm", "--diffable", source, "-m", "Literals:*").stdout
                           for source in (deck, rare_deck())))
