"""The command line that every verb shares: help, mistakes, terminals, man pages and completion."""

import os
import re
import shlex
import shutil
import signal
import subprocess

from harness import BUILD, INSTALLED_JIT, JITDECK, ROOT, TestCase, jitdeck, run
from listings import ListingsTest, method

MAN = BUILD / "share" / "man"
SHELLS = ROOT / "src" / "cli" / "shells"


def verbs():
    """The summary of each verb that `jitdeck --help` lists, by name."""
    return dict(re.findall(r"^  ([a-z-]+(?: [a-z-]+)?) +([A-Z].*)$", jitdeck("--help").stdout, re.M))


def help_of(verb):
    return jitdeck(*verb.split(), "--help").stdout


def options_of(verb):
    """Every spelling in the verb's --help, short or long."""
    table = help_of(verb).split("\nOptions:\n")[1].split("\nExample:\n")[0]
    return [name for row in re.findall(r"^  (?:(-\w), |    )(--\S+)", table, re.M) for name in row if name]


def on_terminal(*command, **options):
    return run("script", "--quiet", "--return", "--command", shlex.join(map(str, command)), "/dev/null",
               timeout=60, **options)


class Help(TestCase):
    def test_version(self):
        self.assertRegex(jitdeck("--version").stdout, r"^jitdeck \d+\.\d+\.\d+\n$")

    def test_overview_lists_every_verb_that_is_not_hidden(self):
        sources = [path.read_text() for path in (ROOT / "src" / "cli" / "verbs").glob("*.c")]
        self.assertEqual(len(verbs()), sum("VERBS_HIDDEN" not in source for source in sources))

    def test_every_verb_has_an_example_that_uses_its_own_options(self):
        for verb in verbs():
            with self.subTest(verb):
                text = help_of(verb)
                self.assertTrue(text.startswith(f"Usage: jitdeck {verb} "), text)
                self.assertNotIn("(null)", text)
                examples = re.findall(rf"jitdeck {verb}\b(.*)", text.split("\nExample:\n")[1])
                self.assertTrue(examples, text)
                for example in examples:
                    own_part = re.split(r" -- | \| | && ", example)[0]
                    used = re.findall(r" (--?[a-z][\w-]*)", own_part)
                    self.assertLessEqual(set(used), set(options_of(verb)))

    def test_no_verb_has_two_options_of_one_spelling(self):
        for verb in verbs():
            self.assertCountEqual(options_of(verb), set(options_of(verb)), verb)

    def test_other_ways_to_ask(self):
        self.assertEqual(jitdeck("help", "jits", "list").stdout, help_of("jits list"))
        self.assertEqual(jitdeck("analyze", "-h").stdout, help_of("analyze"))
        family = jitdeck("jits", "--help").stdout
        self.assertIn("jits install", family)
        self.assertNotIn("analyze", family)


class Mistakes(TestCase):
    def test_unknown_verb_is_bad_usage(self):
        self.assertEqual(jitdeck("frobnicate", status=255).stderr,
                         "jitdeck: unknown verb 'frobnicate'; see 'jitdeck --help'\n")

    def test_nearest_is_suggested(self):
        for typed, meant in (("analyse", "'analyze'"), ("jits lsit", "'jits list'"),
                             ("statup run", "'startup'"), ("--verison", "'--version'"),
                             ("analyze --hmtl x", "--html"),
                             ("analyze --markdwon=x", "--markdown"), ("analyze -json", "--json")):
            with self.subTest(typed):
                done = jitdeck(*typed.split(), status=255)
                self.assertTrue(done.stderr.endswith(f"; did you mean {meant}?\n"), done.stderr)
                self.assertEqual(done.stdout, "")


class Output(ListingsTest):
    def setUp(self):
        super().setUp()
        self.write(method("App:Main()", 10, "nop"), method("App:Main()", 12, "nop", "nop"))
        self.report = [JITDECK, "analyze", "-b", self.scratch / "base", "-d", self.scratch / "diff"]

    def test_colour_needs_a_terminal_and_no_NO_COLOR(self):
        def is_coloured(start, **env):
            done = start(*self.report, status=2, env={"TERM": "xterm", "NO_COLOR": "", **env})
            return "\x1b" in done.stdout

        self.assertTrue(is_coloured(on_terminal))
        self.assertFalse(is_coloured(on_terminal, NO_COLOR=1))
        self.assertFalse(is_coloured(on_terminal, TERM="dumb"))
        self.assertFalse(is_coloured(run))

    def test_closed_pipe_ends_quietly(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for command in ([JITDECK, "--help"], [JITDECK, "jits", "list", "--json"], self.report):
            # Python ignores SIGPIPE, and restore_signals says whether the child does not.
            for restore_signals in (True, False):
                done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE,
                                      restore_signals=restore_signals)
                self.assertEqual(done.stderr, b"", command)
                self.assertIn(done.returncode, (-signal.SIGPIPE, 128 + signal.SIGPIPE))

    def test_full_disk_is_an_error(self):
        done = run("sh", "-c", '"$@" >/dev/full', "sh", *self.report, status=255)
        self.assertIn("cannot write to standard output: No space left", done.stderr)


class ManPages(TestCase):
    def render(self, name):
        """The page's words, once it has rendered with no warning."""
        done = run("man", "--warnings=w", "--manpath", MAN, name, env={"MANWIDTH": 80, "LC_ALL": "C.UTF-8"})
        self.assertEqual(done.stderr, "")
        return " ".join(done.stdout.split())

    def test_overview_names_every_page(self):
        page = self.render("jitdeck")
        names = {f"jitdeck-{verb.replace(' ', '-')}": summary for verb, summary in verbs().items()}
        self.assertCountEqual([path.stem for path in (MAN / "man1").iterdir()], ["jitdeck", *names])
        for name, summary in names.items():
            self.assertIn(f"{name}(1) {summary}", page)

    def test_each_page_says_all_that_help_says(self):
        for verb in verbs():
            with self.subTest(verb):
                page = self.render(f"jitdeck-{verb.replace(' ', '-')}")
                for line in help_of(verb).removeprefix("Usage:").splitlines():
                    if line not in ("Options:", "Example:"):
                        self.assertIn(" ".join(line.split()), page)


class Completion:
    """Types into a real shell on a terminal."""

    def setUp(self):
        super().setUp()
        self.home = self.scratch / "home"
        (self.home / "output").mkdir(parents=True)
        (self.home / "outline.txt").touch()
        (self.home / "my café.json").touch()

    def assert_completes(self, expected):
        """Each line, after a tab, must have become the words of its value."""
        # Control-A and Control-E move to the ends of the line, which then prints itself.
        keys = "".join(f"jitdeck {line}\t\x01show \x05\n" for line in expected)
        self.start_file.write_text(
            f"{self.start_up()}\nshow() {{ shift; printf '%s|' \"$@\" >>../lines; echo >>../lines; }}\n")
        on_terminal(*self.shell(), input=f"{keys}exit\n", cwd=self.home,
                    env={"PATH": f"{JITDECK.parent}:{os.environ['PATH']}", "HOME": self.home, "TERM": "xterm",
                         "ZDOTDIR": self.scratch, "LC_ALL": "C.UTF-8"})
        lines = [line.split("|")[:-1] for line in (self.scratch / "lines").read_text().splitlines()]
        self.assertEqual(dict(zip(expected, lines)),
                         {line: shlex.split(end) for line, end in expected.items()})

    @property
    def start_file(self):
        return self.scratch / ".zshrc"

    def test_verbs_and_options(self):
        self.assert_completes({
            "anal": "analyze",
            "--ver": "--version",
            "star": "startup",
            "startup rec": "startup record",
            "help jits uni": "help jits uninstall",
            "man-p": "man-p",
            "analyze --mark": "analyze --markdown",
            "startup run --report --own": "startup run --report --own-player",
        })

    def test_values_and_operands(self):
        jitdeck("jits", "install", INSTALLED_JIT, "--tag", "before")
        self.assert_completes({
            "report my": "report 'my café.json'",
            "report my\\ c": "report 'my café.json'",
            "report 'my c": "report 'my café.json'",
            "analyze -b outl": "analyze -b outline.txt",
            "analyze --html=outl": "analyze --html=outline.txt",
            "analyze --top outl": "analyze --top outl",
            "startup show --app out\tnew": "startup show --app output/new",
            "jits uninstall b": "jits uninstall before",
            "jits install --tag=b": "jits install --tag=before",
            "replay a.deck --jit=b": "replay a.deck --jit=before",
            "replay a.deck --jit outl": "replay a.deck --jit outline.txt",
            "diff --diff-option A=1 --base b": "diff --diff-option A=1 --base before",
        })

    def test_command_after_two_dashes(self):
        self.assert_completes({
            "startup run -- jitdec": "startup run -- jitdeck",
            "startup run -- cat outl": "startup run -- cat outline.txt",
            "startup run -- true --own": "startup run -- true --own",
        })


class BashCompletion(Completion, TestCase):
    def shell(self):
        return ["bash", "--rcfile", self.start_file, "-i"]

    def start_up(self):
        return f"source {shlex.quote(str(SHELLS / 'bash.sh'))}"


class ZshCompletion(Completion, TestCase):
    def shell(self):
        return ["zsh", "--no-globalrcs", "-i"]

    def start_up(self):
        shutil.copy(SHELLS / "zsh.zsh", self.scratch / "_jitdeck")
        return 'bindkey -e; fpath=("$ZDOTDIR" $fpath); autoload compinit; compinit -u -D'
