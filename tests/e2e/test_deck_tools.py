"""merge, extract, dump, info, list and --repro, on real recordings."""

import os
import re
import shlex
import shutil
import tempfile
from collections import Counter

from harness import (BUILD, DEFAULT_MAJOR, JITDECK, TestCase, jitdeck, jitdeck_json, program, run,
                     run_on_every_version)
from recordings import OPTIMISED, WRAPPER_JIT, assert_verifies, get_host, rare_deck, recording, tiers_deck
from test_faults import wait_until

# So that the inliner asks about more than was recorded.
EAGER = "JitExtDefaultPolicyMaxIL=200"


def methods(deck, *options):
    return jitdeck_json("list", deck, *options)["methods"]


def ids(deck, *options):
    return [method["id"] for method in methods(deck, *options)]


def distinct(items):
    return list(dict.fromkeys(items))


def statics_deck(name, *options, env=None, major=DEFAULT_MAJOR):
    """A short, deterministic run with tiering off."""
    return recording(f"statics-{name}", [get_host(major), program("rare"), "--hot", "StaticFolding"],
                     {"DOTNET_TieredCompilation": "0", **(env or {})}, *options)


def unpacked(deck):
    """Everything that the deck's frames hold, with no regard to whether a command would show it."""
    data, start, payloads = deck.read_bytes(), 16, []
    while start < len(data) - 40:
        end = start + 32 + int.from_bytes(data[start + 8:start + 12], "little")
        payloads.append(data[start + 32:end])
        start = end
    packed = deck.with_suffix(".zst")
    packed.write_bytes(b"".join(payloads))
    return run("zstd", "--decompress", "--stdout", packed).stdout


class DeckCase(TestCase):
    def setUp(self):
        super().setUp()
        self.output = self.scratch / "output.deck"

    def merge(self, *arguments):
        return jitdeck_json("merge", "-o", self.output, *arguments)

    def extract(self, deck, *options):
        return jitdeck_json("extract", deck, "-o", self.output, *options)


@run_on_every_version
class MergeDuplicates(DeckCase):
    def test_two_runs_of_one_program_come_to_one(self):
        again = recording("rare-again", [get_host(self.major), program("rare"), "--hot"], OPTIMISED)
        merged = self.merge(rare_deck(self.major), again)
        self.assertLessEqual(merged["contexts"], 1.1 * len(ids(again)))
        self.assertLessEqual(merged["bytes"], 1.1 * again.stat().st_size)
        self.assertEqual(ids(self.output), distinct(ids(rare_deck(self.major)) + ids(again)))
        assert_verifies(self, self.output)

    def test_other_tiers_and_instantiations_stay(self):
        self.merge(tiers_deck(self.major), rare_deck(self.major), tiers_deck(self.major))
        kept = {(method["name"], method["tier"]) for method in methods(self.output)}
        self.assertEqual(kept, {(method["name"], method["tier"]) for record in (tiers_deck, rare_deck)
                                for method in methods(record(self.major))})

    def test_other_settings_are_other_compiles(self):
        plain = statics_deck("plain", major=self.major)
        other = statics_deck("heap", env={"DOTNET_JitObjectStackAllocation": "0"}, major=self.major)
        self.assertEqual(set(ids(plain)) & set(ids(other)), set())

    def test_the_answers_of_variants_stay(self):
        plain = statics_deck("plain", major=self.major)
        rich = statics_deck("variant", "--also-option", EAGER, major=self.major)
        self.assertGreater(len(set(ids(plain)) & set(ids(rich))), len(ids(rich)) / 2)
        for inputs in ((plain, rich), (rich, plain)):
            self.merge(*inputs)
            recorders = jitdeck_json("info", self.output)["recorders"]
            self.assertEqual([recorder["contexts"] for recorder in recorders if recorder["variants"]],
                             [len(set(ids(rich)))])
            self.assertEqual(len(ids(self.output)), len(set(ids(plain) + ids(rich))))

    def test_thin_drops_results_and_a_result_wins(self):
        thin = self.scratch / "thin.deck"
        self.assertLess(jitdeck_json("merge", "--thin", "-o", thin, tiers_deck(self.major))["bytes"],
                        0.8 * tiers_deck(self.major).stat().st_size)
        self.assertEqual(jitdeck_json("info", thin)["with_results"], 0)
        self.assertEqual(jitdeck("disasm", thin).stdout, jitdeck("disasm", tiers_deck(self.major)).stdout)
        self.merge(thin, tiers_deck(self.major))
        assert_verifies(self, self.output, at_least=len(ids(thin)))


class Merge(DeckCase):
    def test_the_bytes_depend_on_the_inputs_alone(self):
        odd = self.scratch / "odd.deck"
        jitdeck("extract", rare_deck(), "-c", ",".join(map(str, range(1, 1800, 2))), "-o", odd)
        self.merge(odd, rare_deck())
        run("taskset", "-c", min(os.sched_getaffinity(0)), JITDECK, "merge", "-o", odd, odd, rare_deck())
        self.assertEqual(odd.read_bytes(), self.output.read_bytes())
        self.assertEqual(odd.stat().st_mode & 0o777, 0o600)
        assert_verifies(self, odd, at_least=1800)

    def test_a_split_merges_to_the_size_of_the_whole(self):
        jitdeck("extract", tiers_deck(), "--split", 10, "-o", self.scratch / "part")
        self.assertLess(self.merge(self.scratch / "part-*.deck")["bytes"], 1.02 * tiers_deck().stat().st_size)
        self.assertEqual(ids(self.output), distinct(ids(tiers_deck())))

    def test_folders_and_patterns_of_more_decks_than_can_be_open(self):
        folder = self.scratch / "my [decks]"
        (folder / "below").mkdir(parents=True)
        (folder / "notes.txt").write_text("no deck")
        jitdeck("extract", tiers_deck(), "--split", 80, "-o", folder / "below" / "part.deck")
        for operand in (folder, self.scratch / "my*" / "*" / "part-??.deck"):
            run("prlimit", "--nofile=64", JITDECK, "merge", "-o", self.output, operand)
            self.assertEqual(ids(self.output), distinct(ids(tiers_deck())))
        for operand, cause in (("none*.deck", "nothing matches"), ("none.deck", "No such file"),
                               (BUILD / "bin", "holds no .deck")):
            self.assertIn(cause, jitdeck("merge", "-o", self.output, operand, status=255).stderr)

    def test_the_folder_of_a_killed_collect(self):
        temp_directory = self.enterContext(tempfile.TemporaryDirectory())
        jitdeck("collect", "-o", self.scratch / "app.deck", "--", "sh", "-c",
                'dotnet "$0" --hot StaticFolding && kill -9 $PPID', program("rare"),
                env={"DOTNET_TieredCompilation": "0", "TMPDIR": temp_directory}, status=-9)
        [folder] = wait_until(lambda: list(self.scratch.glob("app.deck.spool-*")))
        self.assertTrue(self.merge(folder)["complete"])
        self.assertEqual(set(ids(self.output)), set(ids(statics_deck("plain"))))
        whole = len(ids(self.output))

        [spool] = folder.glob("*.spool")
        data = bytearray(spool.read_bytes())
        data[len(data.rstrip(b"\0")) // 2] ^= 1
        spool.write_bytes(data)
        self.assertIn("damaged", jitdeck("merge", "-o", self.output, folder, status=255).stderr)
        saved = self.merge("--salvage", folder)
        self.assertEqual((saved["complete"], saved["may_have_lost_more"]), (False, True))
        self.assertTrue(0 < saved["contexts"] < whole)
        assert_verifies(self, self.output)


class Extract(DeckCase):
    def test_selections_and_their_inverses(self):
        everything = ids(tiers_deck())
        for selection in (["-c", "2-4,9"], ["--id", everything[5][:10]], ["-m", "Hot:*"], ["--tier", "Tier1"],
                          ["--shard", "2/3"]):
            chosen = ids(tiers_deck(), *selection)
            self.extract(tiers_deck(), *selection)
            self.assertEqual(ids(self.output), chosen)
            self.extract(tiers_deck(), *selection, "--invert")
            self.assertEqual(Counter(ids(self.output) + chosen), Counter(everything))

    def test_each_context_alone_replays_and_lists_as_it_did(self):
        for deck, selection in ((tiers_deck(), []), (rare_deck(), ["-c", "1400-1799"])):
            parts = self.scratch / deck.stem
            parts.mkdir()
            jitdeck("extract", deck, *selection, "--split", len(ids(deck, *selection)), "-o", parts / "one")
            self.merge("--keep-duplicates", parts)
            assert_verifies(self, self.output)
            self.assertEqual(jitdeck("disasm", self.output).stdout,
                             jitdeck("disasm", deck, *selection).stdout)

    def test_nothing_of_other_methods_goes_along(self):
        deck = self.scratch / "app.deck"
        shutil.copy(statics_deck("printing", env={"DOTNET_JitDisasm": "UnrelatedMethod"}), deck)
        self.extract(deck, "-m", "StaticFolding:Values")
        before, after = unpacked(deck), unpacked(self.output)
        self.assertIn("Values", after)
        for trace in ("UnrelatedMethod", "rare.dll", "System.Console", "Program", "StaticFolding+Late"):
            self.assertIn(trace, before)
            self.assertNotIn(trace, after)
        assert_verifies(self, self.output)

    def test_static_values_are_listed(self):
        values = self.extract(statics_deck("plain"), "-m", "StaticFolding:*")["static_values"]
        for name, value in (("Number", "42 (0x2a)"), ("Literal[1]", "'r'"), ("Table.Length", "3")):
            self.assertIn({"name": f"StaticFolding+Ready:{name}", "value": value}, values)
        printed = jitdeck("extract", statics_deck("plain"), "-m", "StaticFolding:Values", "-o", self.output)
        self.assertIn("StaticFolding+Ready:Number = 42", printed.stdout)
        self.assertNotIn("Literal", printed.stdout)

    def test_mistakes_write_nothing(self):
        deck = shutil.copy(tiers_deck(), self.scratch / "part-1.deck")
        for options, cause in ((["-o", deck], "is an input"),
                               (["-o", self.scratch / "part", "--split", 2], "is an input"),
                               (["-o", self.output, "-m", "None"], "no context"),
                               (["-o", self.output, "-c", 9999], "no context 9999"),
                               (["-o", self.output, "--split", 0], "--split"),
                               (["-o", self.output, "--invert"], "--invert"), ([], "-o DECK")):
            self.assertIn(cause, jitdeck("extract", deck, *options, status=255).stderr)
        self.assertEqual(list(self.scratch.iterdir()), [deck])
        self.assertEqual(deck.read_bytes(), tiers_deck().read_bytes())


class Inspect(DeckCase):
    def test_info_agrees_with_list_and_dump(self):
        info, listed = jitdeck_json("info", tiers_deck()), methods(tiers_deck())
        self.assertEqual((info["contexts"], info["complete"], info["bytes"], info["code_bytes"]),
                         (len(listed), True, tiers_deck().stat().st_size,
                          sum(method["code_bytes"] for method in listed)))
        self.assertEqual({row["name"]: row["contexts"] for row in info["tiers"]},
                         Counter(method["tier"] for method in listed))
        self.assertEqual({row["name"]: row["count"] for row in info["calls"]},
                         Counter(call["call"] for method in jitdeck_json("dump", tiers_deck())["methods"]
                                 for call in method["calls"]))
        self.assertIn({"name": "OSR", "contexts": sum("OSR" in method["tier"] for method in listed)},
                      info["flags"])
        self.assertLessEqual({"edge counts", "class histograms", "method histograms", "value histograms"},
                             {row["name"] for row in info["profiles"]})
        self.assertRegex(jitdeck("info", statics_deck("variant", "--also-option", EAGER)).stdout,
                         rf"(?s)\.NET {self.major}, x64.*libclrjit\.so.*Variant +{EAGER}.*"
                         "FullOpts.*resolveToken")

    def test_list_sorts(self):
        listed = methods(tiers_deck())
        for key, field in (("name", "name"), ("tier", "tier"), ("assembly", "assembly"), ("il", "il_bytes"),
                           ("code", "code_bytes"), ("time", "microseconds")):
            expected = sorted(listed, key=lambda method: method[field], reverse=key != field)
            self.assertEqual(methods(tiers_deck(), "--sort", key), expected)
            self.assertEqual(methods(tiers_deck(), "--sort", key, "--top", 3), expected[:3])
        self.assertIn("--sort takes", jitdeck("list", tiers_deck(), "--sort", "size", status=255).stderr)

    def test_dump_names_calls_fields_and_handles(self):
        text = jitdeck("dump", rare_deck(), "-c", "1400-1799").stdout
        self.assertNotIn("does not fit", text)
        text = jitdeck("dump", statics_deck("plain"), "-m", "StaticFolding:Values").stdout
        self.assertRegex(text, r"(?m)^getStaticFieldContent\(field=0x\w+ <StaticFolding\+Ready:Number>, "
                               r"size=4, .*\) -> result=1, value=\(2a000000\)$")

    def test_dump_tells_the_fields_of_inner_structs_apart(self):
        [method] = jitdeck_json("dump", tiers_deck(), "-m", "Hot:LongLoop", "--tier", "Tier1-OSR")["methods"]
        info = method["calls"][0]["answer"]["info"]
        self.assertEqual((info["ftn"]["name"], info["args.numArgs"], info["args.retType"]),
                         (method["name"], 2, 10))
        self.assertIn("locals.numArgs", info)

    def test_dump_shows_the_profile_with_class_names(self):
        selection = ["-m", "Hot:ClassHistogram", "--tier", "Tier1"]
        self.assertRegex(jitdeck("dump", tiers_deck(), *selection).stdout,
                         r"; profile of Hot:ClassHistogram(.*\n)+;   IL_0001 class histograms: Square \(x\d")
        [method] = jitdeck_json("dump", tiers_deck(), "--profile", *selection)["methods"]
        sampled = {value for item in method["profiles"][0]["items"] if item["kind"] == "class histograms"
                   for value in item["values"]}
        self.assertLessEqual({"Square"}, sampled)
        self.assertLessEqual(sampled, {"Square", "Triangle", None})

    def test_il_is_disassembled(self):
        text = jitdeck("dump", "--il", tiers_deck(), "-m", "Hot:ClassHistogram", "--tier", "Tier1").stdout
        self.assertIn("IL_0000  ldarg.0\nIL_0001  callvirt     IShape:Area():int:this\n"
                      "IL_0006  ldarg.0\nIL_0007  isinst       Triangle\n", text)

    def test_every_branch_lands_on_an_instruction(self):
        opcodes = set()
        for method in jitdeck_json("dump", "--il", rare_deck())["methods"]:
            instructions = dict(re.findall(r"(?m)^IL_(\w+)  (\S+)", method["il"]))
            targets = set(re.findall(r"[ (]IL_([0-9a-f]{4,})\b", method["il"]))
            self.assertLessEqual(targets, {*instructions, f"{method['il_bytes']:04x}"}, method["name"])
            opcodes |= set(instructions.values())
        self.assertGreater(len(opcodes), 150)
        self.assertLessEqual({"switch", "constrained.", "ldtoken", "endfinally", "ldc.r8", "conv.u"}, opcodes)


class Repro(DeckCase):
    def faulty(self, fault, method, option="--option"):
        return [option, f"WrapperFault={fault}", option, f"WrapperMethod={method}"]

    def reproduce(self, command, status=1):
        return jitdeck_json(*shlex.split(command)[1:], status=status)

    def test_each_failure_gets_a_deck_and_a_command(self):
        folder = self.scratch / "bug reports" / "new"
        for fault in ("crash", "assert"):
            replay = jitdeck_json("replay", statics_deck("plain"), "--jit", WRAPPER_JIT, "--repro", folder,
                                  *self.faulty(fault, "Values"), status=1)
            [problem], [repro] = replay["problems"], replay["repros"]
            self.assertEqual([str(path) for path in folder.iterdir()], [repro["deck"]])
            self.assertIn({"name": "StaticFolding+Ready:Number", "value": "42 (0x2a)"},
                          repro["static_values"])
            again = self.reproduce(repro["command"])
            self.assertEqual(again["problems"], [{**problem, "deck": repro["deck"], "context": 1}])

    def test_a_mismatch_is_reproduced(self):
        [repro] = jitdeck_json("replay", statics_deck("plain"), "--jit", WRAPPER_JIT, "--verify",
                               "--option", "WrapperChange=gc", "--option", "WrapperMethod=Values",
                               "--repro", self.scratch, status=2)["repros"]
        self.assertEqual(self.reproduce(repro["command"], status=2)["mismatched"], 1)

    def test_diff_names_the_side_that_failed(self):
        for side in ("base", "diff"):
            text = jitdeck("diff", statics_deck("plain"), f"--{side}", WRAPPER_JIT, "--repro", self.scratch,
                           *self.faulty("abort", "Values", f"--{side}-option"), status=1).stdout
            [command] = re.findall(r"(?m)^  (jitdeck replay .*)", text)
            self.assertEqual(self.reproduce(command)["crashed"], 1)
            self.assertIn("StaticFolding+Ready:Number = <masked>", text)

    def test_a_failure_that_needs_lent_answers_is_reproduced(self):
        # With no inlining, the JIT asks for entry points and helpers that only other contexts were given.
        options = ["--jit", WRAPPER_JIT, "--option", "JitNoInline=1", "--option", "WrapperFault=assert",
                   "--option", "WrapperFaultAt=allocGCInfo"]
        replay = jitdeck_json("replay", rare_deck(), "-c", "1400-1459", *options,
                              "--repro", self.scratch / "repro", status=1)
        jitdeck("merge", "--keep-duplicates", "-o", self.output, self.scratch / "repro")
        self.assertEqual(jitdeck_json("replay", self.output, *options, status=1)["failed"], replay["failed"])
        self.assertFalse(any(repro["erratic"] for repro in replay["repros"]))

        failed = ",".join(str(repro["context"]) for repro in replay["repros"])
        jitdeck("extract", rare_deck(), "-c", failed, "--split", replay["failed"],
                "-o", self.scratch / "bare")
        jitdeck("merge", "--keep-duplicates", "-o", self.output, self.scratch / "bare-*.deck")
        self.assertGreater(jitdeck_json("replay", self.output, *options, status=1)["missing"], 0)

    def test_gdb_stops_in_the_jit(self):
        done = run("gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-ex", "run", "-ex", "bt",
                   "--args", JITDECK, "replay", statics_deck("plain"), "-m", "StaticFolding:Values",
                   "--in-process", "--jit", WRAPPER_JIT, *self.faulty("crash", "Values"),
                   "--option", "WrapperFaultAt=allocGCInfo")
        self.assertRegex(done.stdout, r"(?s)SIGSEGV.*commit_fault.*libclrjit\.so.*player_compile")


class Scale(DeckCase):
    def test_a_grown_deck_is_distinct_and_verifies(self):
        grown = self.scratch / "grown.deck"
        run(BUILD / "tests" / "grow_deck", grown, 500, tiers_deck())
        self.assertEqual(self.merge(grown)["contexts"], 500)
        assert_verifies(self, grown, at_least=500)
