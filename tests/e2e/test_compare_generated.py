"""`compare` on generated pairs of programs. What the programs print says which edits it must find."""

import os
import re
import shutil
import unittest
from pathlib import Path

import edit_generator
from harness import (DEFAULT_MAJOR, RUNTIME_VERSIONS, TestCase, compile_program, dotnet, jitdeck,
                     jitdeck_json,
                     made_once, run, run_on_every_version)

SEED = int(os.environ.get("JITDECK_TEST_SEED", "1"))
ROUND_COUNT = 6


def build_programs():
    """The old and the new build's assembly."""
    def build(directory):
        programs = edit_generator.generate(SEED, ROUND_COUNT)
        (directory / "library.cs").write_text(edit_generator.LIBRARY_SOURCE)
        libraries = [compile_program([directory / "library.cs"], directory / f"{alias}.dll",
                                     "-target:library")
                     for alias in edit_generator.LIBRARY_ALIASES]
        for side, source in (("old", programs.old_source), ("new", programs.new_source)):
            (directory / side).mkdir()
            (directory / f"{side}.cs").write_text(source)
            compile_program([directory / f"{side}.cs"], directory / side / "app.dll",
                            *(f"-r:{library.stem}={library}" for library in libraries))
            for library in libraries:
                shutil.copy(library, directory / side)

    directory = made_once(f"generated-edits-{SEED}", [Path(edit_generator.__file__)], build)
    return [directory / side / "app.dll" for side in ("old", "new")]


def get_cases(methods, pattern=r"Case(\d+)\."):
    return {int(match[1]) for method in methods if (match := re.match(pattern, method["name"]))}


@run_on_every_version
class GeneratedEdits(TestCase):
    def assert_finds_the_edits(self, make_arguments, env=None):
        assemblies = build_programs()
        outputs = [run(dotnet(self.major), assembly).stdout.splitlines() for assembly in assemblies]
        changed_cases = {case for case, lines in enumerate(zip(*outputs, strict=True))
                         if lines[0] != lines[1]}
        edited_cases = edit_generator.generate(SEED, ROUND_COUNT).edited_cases
        self.assertLessEqual(changed_cases, edited_cases)
        self.assertGreater(len(changed_cases), len(edited_cases) * 0.9)

        decks = [self.scratch / "old.deck", self.scratch / "new.deck"]
        for deck, assembly in zip(decks, assemblies):
            jitdeck("collect", "-o", deck, *make_arguments(assembly), env=env)
        report = jitdeck_json("compare", *decks, "-m", "app!Case*:*", "--listings", 1000, status=2)
        self.assertEqual(report["undecided"], [])
        self.assertEqual(changed_cases - get_cases(report["methods"], r"Case(\d+)\.Edit\b"), set())
        reported = report["methods"] + report["added"] + report["removed"]
        self.assertEqual(get_cases(reported) - edited_cases, set())
        for method in report["methods"]:
            self.assertNotEqual(method["base_listing"], method["diff_listing"], method["name"])

    def test_optimized_run(self):
        self.assert_finds_the_edits(lambda assembly: ["--", dotnet(self.major), assembly],
                                    {"DOTNET_TieredCompilation": "0"})

    def test_tier0_run(self):
        self.assert_finds_the_edits(lambda assembly: ["--", dotnet(self.major), assembly],
                                    {"DOTNET_TC_CallCounting": "0"})

    def test_pmi(self):
        self.assert_finds_the_edits(lambda assembly: ["--runtime", dotnet(self.major), "--pmi", assembly])

    def test_crossgen(self):
        compiler = [] if self.major == DEFAULT_MAJOR else ["--compiler", RUNTIME_VERSIONS[self.major]]
        self.assert_finds_the_edits(lambda assembly: [*compiler, "--crossgen", assembly])


if __name__ == "__main__":
    unittest.main()
