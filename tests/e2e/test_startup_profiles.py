"""startup record, show, check and merge."""

import os
import re
import shutil
import struct
import subprocess
import uuid

from harness import (DEFAULT_MAJOR, JITDECK, SAMPLES, compile_program, dotnet, hash_parameters, jitdeck,
                     jitdeck_json, made_once, needs_samples, program, run, run_on_every_version)
from startup_case import (PROGRAMS, STOCK_SUFFIX, WAIT, PlayingCase, StartupCase, build_async_program,
                          compiled_by_application)


def get_entry_limit(major):
    return 65535 if major >= 11 else 16384


def with_methods(profile, count, row_count=20000):
    """The profile's bytes with `count` more methods, from the first `row_count` of the core library."""
    data = bytearray(profile.read_bytes())
    struct.pack_into("<I", data, 16, struct.unpack_from("<I", data, 16)[0] + count)
    return data + b"".join(struct.pack("<II", 0x04010000, 0x06000001 + index % row_count)
                           for index in range(count))


def build_renamed_program(name):
    sources = sorted((PROGRAMS / "startup").glob("*.cs"))
    return made_once(f"startup-{hash_parameters(name)}", sources,
                     lambda directory: compile_program(sources, directory / f"{name}.dll")) / f"{name}.dll"


def publish_bundles():
    """The directories `single` and `compressed` each hold the program as one self-contained file."""
    sources = sorted((PROGRAMS / "startup").glob("*.cs"))

    def publish(directory):
        for source in sources:
            shutil.copy(source, directory)
        (directory / "app.csproj").write_text(
            '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>'
            f"<TargetFramework>net{DEFAULT_MAJOR}.0</TargetFramework><Nullable>enable</Nullable>"
            "<PublishSingleFile>true</PublishSingleFile><NuGetAudit>false</NuGetAudit>"
            "</PropertyGroup></Project>")
        for name in ("single", "compressed"):
            run("dotnet", "publish", "--disable-build-servers", "-r", "linux-x64", "--self-contained",
                f"-p:EnableCompressionInSingleFile={name == 'compressed'}", "-o", directory / name, directory)

    return made_once("startup-bundles", sources, publish)


@run_on_every_version
class Record(PlayingCase):
    def test_the_printed_settings_deploy_it_read_only(self):
        profile = self.scratch / "é it's.prof"
        done = jitdeck("startup", "record", "-o", profile, "--", self.dotnet, self.app)
        self.assertEqual(done.stdout, run(self.dotnet, self.app).stdout)
        settings = done.stderr.split("without jitdeck:\n")[1]
        played = run("sh", "-ec", settings + '"$0" "$1"', self.dotnet, self.app,
                     env={"DOTNET_MultiCoreJitMinNumCpus": 1, **WAIT})
        self.assertLess(compiled_by_application(played), compiled_by_application(done) / 10)
        self.assertEqual((self.scratch / f"é it's{STOCK_SUFFIX}").read_bytes(), profile.read_bytes())

    def test_it_returns_the_commands_status_and_leaves_nothing_behind(self):
        temporary = self.scratch / "tmp"
        temporary.mkdir()
        profile = self.record("a.prof", self.dotnet, self.app, "fail", status=3, env={"TMPDIR": temporary})
        jitdeck("startup", "check", profile, "--app", self.app.parent)
        self.assertEqual(list(temporary.iterdir()), [])

    def test_a_failed_recording_keeps_the_old_profile(self):
        profile = self.scratch / "a.prof"
        jitdeck("startup", "record", "-o", profile, "--", self.dotnet, self.app)
        content = profile.read_bytes()
        done = jitdeck("startup", "record", "-o", profile, "--", "true", status=255)
        self.assertIn("wrote no profile", done.stderr)
        jitdeck("startup", "record", "-o", profile, "--", "sh", "-c", "exit 7", status=7)
        self.assertEqual(profile.read_bytes(), content)

    def test_an_unwritable_output_is_refused_before_the_command_runs(self):
        profile = self.scratch / "absent" / "a.prof"
        done = jitdeck("startup", "record", "-o", profile, "--", "echo", "ran", status=255)
        self.assertEqual(done.stdout, "")

    def test_it_records_on_one_core(self):
        core = min(os.sched_getaffinity(0))
        profile = self.record("a.prof", "taskset", "-c", core, self.dotnet, self.app)
        self.assertIn("Shop.Program:Main", self.names(profile))

    def test_a_program_that_awaits(self):
        app = build_async_program()
        command = (self.dotnet, app, self.scratch / "note")
        profile = self.record("a.prof", *command)
        checked = jitdeck_json("startup check", profile, "--app", app.parent)
        self.assertEqual((checked["problems"], checked["warnings"]), ([], []))
        names = self.names(profile, app)
        self.assertIn("Program:Last", names)
        _, counts = self.play_with_stock(profile, *command)
        self.assertEqual(counts.seen, len(names))

        # That run left the runtime's own recording, with its records of async variants.
        raw = self.scratch / f"played{STOCK_SUFFIX}"
        warnings = jitdeck_json("startup check", raw, "--app", app.parent)["warnings"]
        self.assertEqual([warning["kind"] for warning in warnings], ["async"] if self.major >= 11 else [])

    def test_an_assembly_name_that_needs_escaping_or_is_not_ascii(self):
        for name, expected in (("it's,a=b", []), ("café", ["name"])):
            with self.subTest(name):
                app = build_renamed_program(name)
                profile = self.record("a.prof", self.dotnet, app)
                checked = jitdeck_json("startup check", profile, "--app", app.parent)
                self.assertEqual([warning["kind"] for warning in checked["warnings"]], expected)
                done, _ = self.play(profile, "--threads 1", self.dotnet, app)
                self.assertLess(compiled_by_application(done), 10)

    def test_it_says_where_the_applications_own_profile_ended_the_recording(self):
        command = ("startup", "record", "-o", "a.prof", "--", self.dotnet, program("startup_own_profile"))
        self.assertNotIn("warning", jitdeck(*command, cwd=self.scratch).stderr)
        for tiering in (0, 1):  # without tiering, StartProfile is inlined
            done = jitdeck(*command, self.scratch, cwd=self.scratch,
                           env={"DOTNET_TieredCompilation": tiering})
            self.assertIn("StartProfile call ended the recording", done.stderr)


class ParallelRecordings(StartupCase):
    def test_fifty_parallel_recordings_leave_a_valid_profile(self):
        profile = self.scratch / "a.prof"
        command = [JITDECK, "startup", "record", "-o", profile, "--", self.dotnet, self.app]
        runs = [subprocess.Popen([*command, scenario], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
                for scenario in ["shapes", "queries"] * 25]
        self.assertEqual([process.wait() for process in runs], [0] * 50)
        jitdeck("startup", "check", profile, "--app", self.app.parent)
        names = self.names(profile)
        self.assertNotEqual("Shop.Program:Shapes" in names, "Shop.Program:Queries" in names)
        self.assertEqual(list(self.scratch.glob("a.prof*")), [profile])


class SingleFile(PlayingCase):
    def test_assemblies_are_read_from_the_bundle(self):
        for name in ("single", "compressed"):
            with self.subTest(name):
                app = publish_bundles() / name / "app"
                profile = self.record("a.prof", app)
                checked = jitdeck_json("startup check", profile, "--app", app.parent)
                self.assertEqual((checked["ok"], checked["unchecked"]), (True, []))
                shown = self.show(profile, app)
                self.assertEqual({module["path"] for module in shown["modules"]},
                                 {f"{app}/{module['name']}.dll" for module in shown["modules"]})
                self.assertIn("Shop.Program:Queries", [method["name"] for method in shown["methods"]])
                _, report = self.play(profile, "--threads 1", app)
                self.assertGreater(report["stock" if name == "single" else "own"]["ahead"], 20)

    def test_a_profile_from_a_deck(self):
        app = publish_bundles() / "single" / "app"
        deck, built = self.scratch / "a.deck", self.scratch / "built"
        jitdeck("collect", "-o", deck, "--", app)
        jitdeck("startup", "build", deck, "--app", app.parent, "-o", built)
        self.assertIn("Shop.Program:Queries", self.names(built, app))

    def test_another_build_is_stale_and_a_truncated_bundle_is_missing(self):
        app = publish_bundles() / "single" / "app"
        profile, copy = self.record("a.prof", app), self.scratch / "app"
        mvid = {module["name"]: module["mvid"] for module in self.show(profile, app)["modules"]}["app"]
        content = app.read_bytes()
        for damaged, expected in ((content.replace(uuid.UUID(mvid).bytes_le, bytes(range(16))), "stale"),
                                  (content[:-100], "missing")):
            copy.write_bytes(damaged)
            copy.chmod(0o755)
            problems = jitdeck_json("startup check", profile, "--app", self.scratch, status=1)["problems"]
            self.assertIn((expected, "app"), [(problem["kind"], problem["module"]) for problem in problems])


@run_on_every_version
class Show(StartupCase):
    def test_names_are_the_jits_own(self):
        listing = self.scratch / "compiled.txt"
        settings = {"DOTNET_JitDisasmSummary": 1, "DOTNET_JitStdOutFile": listing, "DOTNET_ReadyToRun": 0,
                    "DOTNET_TC_CallCounting": 0}
        profile = self.record("a.prof", self.dotnet, self.app, env=settings)
        compiled = re.findall(r"JIT compiled (.*?)\(.*\) \[", listing.read_text())
        names = self.names(profile)
        self.assertIn("Shop.Box`1[System.ConsoleKey]:Make", names)
        # The JIT prints an enum argument as its underlying type.
        names = [re.sub(r"System.(ConsoleKey|ConsoleColor|UriKind)\b", "int", name) for name in names]
        if self.major < 10:  # those JITs name a primitive type by its size and sign
            older = {"bool": "ubyte", "byte": "ubyte", "char": "ushort", "nint": "long", "nuint": "ulong"}
            argument = re.compile(r"(?<=[\[,])\w+(?=[\],])")
            names, compiled = ([argument.sub(lambda found: older.get(found[0], found[0]), name)
                                for name in group] for group in (names, compiled))
        self.assertEqual(set(names) - set(compiled), set())
        own = [name for name in compiled if name.startswith("Shop.")]
        self.assertEqual([name for name in names if name.startswith("Shop.")], own)

    def test_without_the_application_it_gives_tokens(self):
        profile = self.record("a.prof", self.dotnet, self.app)
        shown = jitdeck_json("startup show", profile)
        own = [method for method in shown["methods"] if method["module"] == "startup"]
        self.assertEqual({(method["name"], method["token"] >> 24) for method in own}, {(None, 6)})
        self.assertTrue(any("Stack`1[startup!0x02" in (method["name"] or "") for method in shown["methods"]))
        text = jitdeck("startup", "show", profile, "--app", self.app.parent).stdout
        self.assertRegex(text, r"\d+  0x06\w{6}  startup  Shop.Program:Main\n")

    @needs_samples
    def test_samples_of_both_versions(self):
        for name, expected in (("v101-csc", (101, 24, 7673)), ("v102-linq-json", (102, 14, 2715))):
            sample = SAMPLES / "profiles" / f"{name}.prof"
            shown = jitdeck_json("startup show", sample)
            self.assertEqual((shown["version"], len(shown["modules"]), len(shown["methods"])), expected)
            jitdeck("startup", "merge", "-o", self.scratch / "copy", sample)
            self.assertEqual((self.scratch / "copy").read_bytes(), sample.read_bytes())


@run_on_every_version
class Check(StartupCase):
    def setUp(self):
        super().setUp()
        self.profile = self.record("a.prof", self.dotnet, self.app)

    def problems(self, data=None, folder=None):
        if data is not None:
            self.profile.write_bytes(data)
        problems = jitdeck_json("startup check", self.profile, "--app", folder or self.app.parent,
                                status=1)["problems"]
        self.assertTrue(all(problem["remedy"] for problem in problems))
        return [(problem["kind"], problem["message"]) for problem in problems]

    def test_damage_has_an_offset(self):
        data = self.profile.read_bytes()
        for damaged, message in ((data[:70], "offset 64: truncated"), (data[:-1], r"offset \d+: truncated"),
                                 (data + b"\0\0\0\x09", f"offset {len(data)}: unknown record type 9"),
                                 (b"text, not a profile", "offset 0: not a Multicore JIT profile")):
            (kind, text), = self.problems(damaged)
            self.assertEqual(kind, "corrupt")
            self.assertRegex(text, message)
            self.assertRegex(jitdeck("startup", "show", self.profile, status=255).stderr, message)

    def test_a_method_that_its_assembly_lacks(self):
        data = with_methods(self.profile, 1)
        data[-2] = 0x7f
        self.assertEqual(self.problems(data), [
            ("corrupt", f"offset {len(data) - 8}: System.Private.CoreLib has no method 0x067f0001")])

    def test_a_damaged_display_name(self):
        data = self.profile.read_bytes()
        start = data.index(b"System.Linq, Version=")
        for old, new in ((b"Culture=", b"Culture#"), (b"Linq,", b"Link,"), (b".0.0.0", b".0.0.1"),
                         (b"=neutral", b"=neutrel"), (b"Token=b", b"Token=c"), (b"Token=b", b"Token=x")):
            with self.subTest(new):
                (kind, text), = self.problems(data[:start] + data[start:].replace(old, new, 1))
                self.assertEqual(kind, "corrupt")
                self.assertIn("the display name of System.Linq", text)

    def test_empty(self):
        header = struct.pack("<II", 0x01000040, 102).ljust(64, b"\0")
        for data in (b"", header):
            self.assertEqual([kind for kind, _ in self.problems(data)], ["empty"])

    def test_cut_at_the_limit(self):
        shown = self.show(self.profile)
        room = get_entry_limit(self.major) - len(shown["methods"]) - len(shown["dependencies"])
        nearly, full = with_methods(self.profile, room - 1), with_methods(self.profile, room)
        self.profile.write_bytes(nearly)
        jitdeck("startup", "check", self.profile)
        self.assertEqual([kind for kind, _ in self.problems(full)], ["cut"])
        # A generic async variant has no record, but it counts as a use of its module and fills the recorder.
        use_count, = struct.unpack_from("<H", nearly, 96)
        struct.pack_into("<H", nearly, 96, use_count + room)
        self.assertEqual([kind for kind, _ in self.problems(nearly)], ["cut"])

    def test_stale_by_mvid(self):
        mvid = self.show(self.profile)["modules"][1]["mvid"]
        (kind, text), = self.problems(folder=self.rebuilt_app("class Extra {}").parent)
        self.assertEqual(kind, "stale")
        self.assertIn(f"startup had MVID {mvid}", text)

    def test_stale_by_version(self):
        rebuilt = self.rebuilt_app('[assembly: System.Reflection.AssemblyVersion("2.1")]')
        (_, text), = self.problems(folder=rebuilt.parent)
        self.assertRegex(text, "startup had version 0.0.0.0, and .* has 2.1.0.0")

    def test_missing_counts_only_with_a_folder(self):
        self.assertEqual([kind for kind, _ in self.problems(folder=self.scratch)], ["missing"])
        self.assertEqual(jitdeck_json("startup check", self.profile)["unchecked"], ["startup"])


@run_on_every_version
class Merge(StartupCase):
    def test_the_runtimes_own_file_comes_out_the_same(self):
        run(self.dotnet, self.app, env={"DOTNET_MultiCoreJitProfile": self.scratch / "original",
                                        "DOTNET_MultiCoreJitMinNumCpus": 1})
        original, copy = self.scratch / f"original{STOCK_SUFFIX}", self.scratch / "copy"
        jitdeck("startup", "merge", "-o", copy, original)
        self.assertEqual(copy.read_bytes(), original.read_bytes())

    def test_the_stock_player_compiles_both_scenarios(self):
        merged = self.scratch / "merged"
        inputs = [self.record(name, self.dotnet, self.app, name) for name in ("queries", "shapes")]
        jitdeck("startup", "merge", "-o", merged, *inputs)
        numbering = [[module["name"] for module in self.show(path)["modules"]]
                     for path in (inputs[1], merged)]
        self.assertNotEqual(numbering[0], numbering[1][:len(numbering[0])])
        names = self.names(merged)
        self.assertEqual(set(names), {name for path in inputs for name in self.names(path)})
        self.assertLess(names.index("Shop.Program:Shapes"), len(self.names(inputs[0])))

        done, counts = self.play_with_stock(merged, self.dotnet, self.app)
        self.assertEqual((counts.seen, counts.filtered, counts.missing_module), (len(names), 0, 0))
        self.assertGreater(counts.used, 80)
        self.assertLess(compiled_by_application(done), 10)

    def test_it_keeps_to_the_limit(self):
        large, merged = self.scratch / "large", self.scratch / "merged"
        limit = get_entry_limit(self.major)
        large.write_bytes(with_methods(self.record("a.prof", self.dotnet, self.app), limit + 999, 2 * limit))
        self.assertIn("ignores a profile", jitdeck("startup", "check", large, status=1).stdout)
        self.assertIn("left out the last", jitdeck("startup", "merge", "-o", merged, large).stderr)
        shown = self.show(merged)
        self.assertEqual(len(shown["methods"]) + len(shown["dependencies"]), limit)


class MergeAcrossVersions(StartupCase):
    def test_different_builds_are_refused(self):
        inputs = [self.record(str(major), dotnet(major), self.app) for major in (8, 9)]
        done = jitdeck("startup", "merge", "-o", self.scratch / "merged", *inputs, status=255)
        self.assertIn("different builds of System.Private.CoreLib", done.stderr)
        self.assertFalse((self.scratch / "merged").exists())
