"""The manual: its commands run as they are written, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import textwrap
import unittest

from harness import (BUILD, COMPAT, DOTNET_ROOT, FRAMEWORK, INSTALLED_JIT, JITDECK, ROOT, TestCase,
                     compile_program, dotnet, made_once, newest, program, run)

DOCS = ROOT / "docs"
HELLO = ROOT / "examples" / "hello"
FRAMEWORKS = "shared/Microsoft.NETCore.App"
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)


def blocks(page, language):
    return [text for marked, text in FENCED.findall((ROOT / page).read_text()) if marked == language]


def commands(page):
    """Each line of the page's `sh` blocks."""
    return [line for text in blocks(page, "sh") for line in text.splitlines() if line]


def hello():
    """examples/hello as app.dll, for .NET 8 and later."""
    def build(folder):
        usings = folder / "Usings.cs"
        usings.write_text("global using System;")
        compile_program([HELLO / "Program.cs", usings], folder / "app.dll")

    return made_once("hello", [HELLO / "Program.cs"], build) / "app.dll"


class CommandTest(TestCase):
    """Each test lays out what its page takes the reader to have, and then types the page into one shell."""

    def setUp(self):
        super().setUp()
        self.path = [JITDECK.parent, os.environ["PATH"]]
        self.place(hello())

    def place(self, assembly):
        for ending in (".dll", ".runtimeconfig.json"):
            shutil.copy(assembly.with_suffix(ending), self.scratch / f"app{ending}")

    def place_jit(self, folder, jit=INSTALLED_JIT):
        (self.scratch / folder).mkdir(parents=True)
        shutil.copy(jit, self.scratch / folder)

    def shell(self, script, env=None, **options):
        env = {"PATH": ":".join(map(str, self.path)), **(env or {})}
        return run("bash", "-c", script, cwd=self.scratch, env=env, input="", **options).stdout

    def type(self, lines, differing=(), env=None, before=""):
        """Lines that hold one of the `differing` texts must exit with 2, and the others with 0."""
        self.assertTrue(lines)
        script = [before]
        for line in lines:
            status = 2 if any(text in line for text in differing) else 0
            complaint = f'echo {shlex.quote(line)} "gave $status, not {status}" >&2'
            script += [line, f"status=$?; ((status == {status})) || {{ {complaint}; exit 1; }}"]
        return self.shell("\n".join(script), env)

    def assert_holds(self, file, text):
        self.assertTrue(text in (self.scratch / file).read_text(), f"{file} lacks {text}")

    def test_every_guide_has_a_test(self):
        for page in (DOCS / "guides").glob("*.md"):
            self.assertTrue(hasattr(self, f"test_{page.stem.replace('-', '_')}"), page)

    def test_readme(self):
        self.path.remove(JITDECK.parent)
        (self.scratch / "build").mkdir()
        (self.scratch / "build" / "bin").symlink_to(JITDECK.parent)
        # A real make would install packages, build, and run this test again. Of its plan, only the demo runs.
        make = """make() {
            plan=$(MAKEFLAGS= command make -n -C "$ROOT" BUILD="$PWD/build" "$@") &&
                (cd "$ROOT" && eval "$(grep ^scripts/demo <<<"$plan")")
        }"""
        printed = self.type(commands("README.md"), ["jitdeck diff"], {"ROOT": ROOT}, make)
        self.assertRegex(printed, r"(?s)\$ jitdeck replay.* 0 mismatched.*\$ jitdeck diff hello.deck")
        for deck in ("hello.deck", "app.deck"):
            self.assertRegex(printed, rf"{deck} #\d+ +Hello:Distance")
        self.assert_holds("report.html", "CORINFO_HELP_NEWSFAST")

    def test_record_and_replay(self):
        printed = self.type(commands("docs/record-and-replay.md"), ["EnableHWIntrinsic=0"])
        self.assertIn("; 0 mismatched", printed)
        self.assertIn("; Assembly listing for method Hello:Sum", printed)

    def test_tier1(self):
        # examples/hello ends before any method gets hot.
        self.place(program("tiers"))
        printed = self.type(commands("docs/guides/tier1.md"))
        self.assertEqual(len(re.findall(r"listing for method Hot:ClassHistogram.* \(Tier1\)", printed)), 2)
        self.assertIn("a guess for IShape:Area", printed)

    def test_upgrade(self):
        root = self.scratch / "dotnet"
        (root / FRAMEWORKS).mkdir(parents=True)
        shutil.copy(DOTNET_ROOT / "dotnet", root)
        (root / "host").symlink_to(DOTNET_ROOT / "host")
        for framework in (*(newest(dotnet(major).parent / FRAMEWORKS) for major in (8, 10)), FRAMEWORK):
            (root / FRAMEWORKS / framework.name).symlink_to(framework)
        (root / "sdk").symlink_to(DOTNET_ROOT / "sdk")
        self.path.insert(0, root)
        printed = self.type(commands("docs/guides/upgrade.md"), ["jitdeck compare"])
        self.assert_holds("upgrade.html", "Hello:Distance")
        self.assertIn("base: 10.0.0\ndiff: 10.0.15\n", printed)

    def test_ci(self):
        for side in ("old", "new"):
            project = self.scratch / side / "src" / "MyApp"
            project.mkdir(parents=True)
            shutil.copy(HELLO / "hello.csproj", project / "MyApp.csproj")
            source = (HELLO / "Program.cs").read_text()
            grown = source.replace("sum += value;", "sum += value; Console.Write($\"{sum} \");")
            (project / "Program.cs").write_text(grown if side == "new" else source)
        job, = blocks("docs/guides/ci.md", "yaml")
        record, compare, summarise = [textwrap.dedent(text) for text in re.findall(
            r"^ {8}run: (?:\|\n)?(.*\n(?: {10}.*\n)*)", job, re.M)]
        env = {"GITHUB_STEP_SUMMARY": "summary.md", "UseSharedCompilation": "false",
               "MSBUILDDISABLENODEREUSE": 1}
        for step, status in ((record, 0), (compare, 2), (summarise, 0)):
            self.shell(f"set -e\n{step}", env, status=status)
        self.assert_holds("summary.md", "Hello:Sum")
        self.assert_holds("report.html", "Hello:Sum")

    def test_jit_change(self):
        self.place_jit("artifacts/bin/coreclr/linux.x64.Checked")
        printed = self.type(commands("docs/guides/jit-change.md"))
        self.assertRegex(printed, r"in the (\d+) of \1 contexts compared")
        self.assertIn("instructions", printed)

    def test_bug_report(self):
        printed = self.type(commands("docs/guides/bug-report.md"))
        self.assertIn("1 context: 1 compiled", printed)
        self.assert_holds("bug.asm", "; Assembly listing for method Hello:Sum")

    def test_startup(self):
        (self.scratch / "deployed").mkdir()
        lines = [line.replace("/srv/app", "$PWD/deployed") for line in commands("docs/startup.md")]
        self.assertIn("distance: 5", self.type(lines))
        deployed, = (self.scratch / "deployed").iterdir()
        self.assertEqual(deployed.read_bytes(), (self.scratch / "app.prof").read_bytes())

    def test_upstream(self):
        root = shutil.copytree(dotnet(self.major).parent, self.scratch / "dotnet")
        runtime = newest(root / FRAMEWORKS)
        self.path.insert(0, root)
        self.place_jit("changed", runtime / "libclrjit.so")
        lines = [line.replace("/usr/local/lib/jitdeck/compat", '"$COMPAT"').replace("/usr/local", '"$BUILD"')
                 for line in commands("docs/upstream.md")]
        printed = self.type(lines, env={"RUNTIME": runtime, "COMPAT": COMPAT, "BUILD": BUILD})
        self.assertRegex(printed, r"Loaded ([1-9]\d*) +Jitted \1 .*Diffs 0")


def prose(page):
    return FENCED.sub("", page.read_text())


def links(page):
    """Each link to a file of the project, as its path and its anchor."""
    text = re.sub(r"(`+).+?\1", "", prose(page))
    targets = [link.partition("#") for link in re.findall(r"\]\(([^)]+)\)", text) if "://" not in link]
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in targets]


def anchors(page):
    """As GitHub makes them from the headings."""
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)]


class LinkTest(unittest.TestCase):
    def test_every_link_resolves(self):
        pages = [*ROOT.glob("*.md"), *DOCS.rglob("*.md")]
        found = [(page, path, anchor) for page in pages for path, anchor in links(page)]
        self.assertGreater(len(found), len(pages))
        self.assertEqual([f"{page.name}: {path.name}#{anchor}" for page, path, anchor in found
                          if not path.is_file() or (anchor and anchor not in anchors(path))], [])

    def test_every_page_is_in_the_table_of_the_readme(self):
        rows = re.findall(r"^\| \[.*?\]\((.*?)\)", (ROOT / "README.md").read_text(), re.M)
        self.assertEqual({str(page.relative_to(ROOT)) for page in DOCS.rglob("*.md")} - set(rows), set())
