"""`compare` pairs what C#, Visual Basic and F# compilers name by an ordinal, a line or a path hash."""

import re
import shutil
import unittest

from harness import (CSC, DEFAULT_MAJOR, ROOT, SDK, TestCase, compile_program, jitdeck, jitdeck_json,
                     made_once,
                     references, run, write_runtime_config)
from recordings import NO_TIERING, recording
from workloads import fsharp_compiler

# Members that never run. # stands for a number.
INSERTIONS = {
    "cs": "static object Unused#(int n) => "
          "new { Other# = Call(v => v + n) + Call(v => v) + Call(Math.Abs) };",
    "vb": "Shared Function Unused#(n As Integer) As Object\n"
          "Return New With {.Other# = Invoke(Function(v) v + n)}\nEnd Function",
    "fs": "let unused# (n: int) : int list = List.map (fun v -> v + n) [ 1; 2 ]\n"
          "let table# (n: int) : int = [| 9; 8; 7; 6; 5; 4; 3; 2; 1; 0 |].[n]\n",
}
GROWTH = " + ".join(f"(value * {number}) / (factor + {number})" for number in range(2, 40))


def compile_source(language, source):
    directory = source.parent
    if language == "cs":
        return compile_program([source], directory / "app.dll")
    if language == "vb":
        run("dotnet", CSC.with_name("vbc.dll"), "-nologo", "-optimize", "-deterministic", "-nostdlib",
            "-vbruntime-", '-define:_MyType="Empty"', f"-out:{directory / 'app.dll'}", *references(), source)
    else:
        shutil.copy(SDK / "FSharp" / "FSharp.Core.dll", directory)
        run(*fsharp_compiler(directory, source))
    [assembly] = [path for path in (directory / "app.dll", directory / "fsharp.dll") if path.exists()]
    write_runtime_config(assembly, DEFAULT_MAJOR)
    return assembly


def record(language, is_edited):
    """An edited build has more members, a lambda that has grown, and in F# other static data."""
    original = ROOT / "tests" / "programs" / "generated_names" / f"Program.{language}"

    def build(directory):
        text = original.read_text()
        if is_edited:
            numbers = iter(range(9))
            text = re.sub(r"(?m)^ *(//|') INSERT$",
                          lambda _: INSERTIONS[language].replace("#", str(next(numbers))), text)
            growth = GROWTH.replace("/", "\\") if language == "vb" else GROWTH
            text = text.replace("+ 1111", f"+ {growth}").replace("19; 23", "19; 29")
        (directory / original.name).write_text(text)
        (directory / "assembly").write_text(str(compile_source(language, directory / original.name)))

    directory = made_once(f"generated-names-{language}-{is_edited}", [original, __file__], build)
    return recording("generated-names", ["dotnet", (directory / "assembly").read_text()], NO_TIERING)


class GeneratedNames(TestCase):
    def assert_changes(self, language, *expected_patterns):
        decks = [record(language, is_edited) for is_edited in (False, True)]
        selection = ["-m", "app!* fsharp!*"]
        old, new = ({method["name"] for method in jitdeck_json("list", deck, *selection)["methods"]}
                    for deck in decks)
        self.assertGreaterEqual(len(old - new), 6)
        report = jitdeck_json("compare", *decks, status=2)
        self.assertEqual((report["added"], report["removed"], report["undecided"]), ([], [], []))
        changed = sorted(method["name"] for method in report["methods"])
        self.assertEqual(len(changed), len(expected_patterns), changed)
        for name, pattern in zip(changed, expected_patterns):
            self.assertRegex(name, pattern)
        self.assertIn("past the bound",
                      jitdeck("compare", *decks, *selection, "--max-growth", 1, status=2).stdout)

    def test_csharp(self):
        self.assert_changes("cs", r"DisplayClass\d+_0:<Grown>b__0")

    def test_visual_basic(self):
        self.assert_changes("vb", r"_Closure\$__\d+-0:_Lambda\$__0")

    def test_fsharp(self):
        self.assert_changes("fs", r"grown@\d+:Invoke", r"Program:(main|table)")


if __name__ == "__main__":
    unittest.main()
