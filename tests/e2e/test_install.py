"""Each way to install gives a jitdeck that another user can work with."""

import json
import os
import pwd
import re
import shutil
import unittest

from harness import BUILD, COMPAT, DEFAULT_MAJOR, ROOT, TestCase, compile_program, made_once, run

HELLO = ROOT / "examples" / "hello" / "Program.cs"


def hello():
    """The folder of examples/hello, compiled."""
    def build(folder):
        (folder / "Usings.cs").write_text("global using System;")
        compile_program([HELLO, folder / "Usings.cs"], folder / "hello.dll", major=DEFAULT_MAJOR)

    return made_once("installed-hello", [HELLO], build)


def make(*arguments, folder=ROOT):
    """Runs make afresh, even under `make test`, and with a umask that hides new files from other users."""
    return run("make", "-C", folder, *arguments, env={"MAKEFLAGS": ""}, umask=0o077)


def names_under(folder):
    return {path.relative_to(folder) for path in folder.rglob("*")}


class Installation(TestCase):
    def setUp(self):
        super().setUp()
        self.scratch.chmod(0o755)
        self.home = shutil.copytree(hello(), self.scratch / "home")
        self.account = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self.account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            run("chown", "-R", nobody.pw_uid, self.home)

    def as_user(self, *command, env=None, **options):
        environment = {"HOME": self.home, "XDG_CACHE_HOME": self.home / "cache",
                       "XDG_DATA_HOME": self.home / "data", "NUGET_PACKAGES": self.home / "nuget"}
        return run(*command, cwd=self.home, env=environment | (env or {}), **self.account, **options)

    def check(self, prefix):
        self.check_files(prefix)
        # Through a link, as when only the executable is put in PATH.
        (self.home / "jitdeck").symlink_to(prefix / "bin" / "jitdeck")
        self.check_decks(self.home / "jitdeck")
        self.check_pmi(self.home / "jitdeck")
        self.check_startup(self.home / "jitdeck")
        self.assertIn("--base", self.as_user(prefix / "lib/jitdeck/compat/jit-analyze", "--help").stdout)
        page = self.as_user("man", "jitdeck-analyze", env={"MANPATH": prefix / "share" / "man"})
        self.assertIn("jitdeck analyze --base", page.stdout)

    def check_files(self, prefix):
        self.assertEqual(os.listdir(prefix / "bin"), ["jitdeck"])
        self.assertCountEqual(os.listdir(prefix / "lib/jitdeck/compat"), os.listdir(COMPAT))
        self.assertLessEqual(names_under(BUILD / "lib"), names_under(prefix / "lib"))
        self.assertTrue((prefix / "share/bash-completion/completions/jitdeck").is_file())
        self.assertEqual(len(list(prefix.glob("share/zsh/*/_jitdeck"))), 1)
        for path in prefix.rglob("*"):
            self.assertTrue(path.resolve(strict=True).is_relative_to(prefix.resolve()), path)
            self.assertEqual(path.stat().st_mode & 0o006, 0o004, f"others may read {path}, and not write it")
        for binary in (prefix / "bin" / "jitdeck", *prefix.rglob("*.so")):
            self.assertNotRegex(run("readelf", "--dynamic", binary).stdout, "RPATH|RUNPATH")

    def check_decks(self, jitdeck):
        setting = "JitObjectStackAllocation=0"
        recorded = self.as_user(jitdeck, "collect", "-o", "app.deck", "--also-option", setting,
                                "--", "dotnet", "hello.dll", env={"DOTNET_TieredCompilation": 0})
        self.assertIn("distance: 5", recorded.stdout)
        replayed = json.loads(self.as_user(jitdeck, "replay", "app.deck", "--verify", "--json").stdout)
        self.assertGreaterEqual(replayed["contexts"], 4)
        self.assertEqual((replayed["compiled"], replayed["mismatched"]), (replayed["contexts"], 0))
        diff = self.as_user(jitdeck, "diff", "app.deck", "--diff-option", setting, status=2)
        self.assertIn("Hello:Distance", diff.stdout)

    def check_pmi(self, jitdeck):
        self.as_user(jitdeck, "collect", "-o", "all.deck", "--pmi", "hello.dll")
        self.assertIn("Hello:Distance", self.as_user(jitdeck, "list", "all.deck").stdout)

    def check_startup(self, jitdeck):
        application = ["--", "dotnet", "hello.dll"]
        self.as_user(jitdeck, "startup", "record", "-o", "app.prof", *application)
        played = self.as_user(jitdeck, "startup", "run", "--profile", "app.prof", "--own-player",
                              "--threads", 1, "--report", *application)
        self.assertIn("distance: 5", played.stdout)
        self.assertIn("jitdeck's player, 1 thread", played.stderr)


class Packages(Installation):
    @classmethod
    def setUpClass(cls):
        cls.made = re.findall(r"package: (.*) generated", make("package", f"BUILD={BUILD}").stdout)

    def package(self, suffix):
        [path] = [path for path in self.made if path.endswith(suffix)]
        return path

    def test_deb(self):
        root = self.scratch / "root"
        run("dpkg-deb", "--extract", self.package(".deb"), root)
        self.check(root / "usr")
        self.assertTrue((root / "usr/share/zsh/vendor-completions/_jitdeck").is_file())

    def test_deb_depends_on_the_package_of_each_library(self):
        field = run("dpkg-deb", "--field", self.package(".deb"), "Depends").stdout
        files = run("dpkg-query", "--listfiles", *(entry.split()[0] for entry in field.split(","))).stdout
        binaries = [BUILD / "bin" / "jitdeck", *(BUILD / "lib").rglob("*.so")]
        needed = re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "--dynamic", *binaries).stdout)
        self.assertIn("libglib-2.0.so.0", needed)
        self.assertLessEqual(set(needed), {os.path.basename(path) for path in files.splitlines()})

    def test_tarball_moved(self):
        run("tar", "--extract", "--file", self.package(".tar.gz"), "--directory", self.scratch)
        [unpacked] = self.scratch.glob("jitdeck-*")
        self.check(unpacked.rename(self.scratch / "my café tools"))


class MakeInstall(Installation):
    def test_destdir_and_default_prefix(self):
        stage = self.scratch / "a stage"
        make("install", f"BUILD={BUILD}", f"DESTDIR={stage}")
        self.check_files(stage / "usr" / "local")

    @unittest.skipUnless((ROOT / ".git").exists(), "this is not a git checkout")
    def test_clone_then_delete_it(self):
        clone, prefix = self.scratch / "clone", self.scratch / "opt" / "my tools"
        run("git", "clone", "--quiet", "--depth", 1, ROOT.as_uri(), clone)
        # A build type with no flags compiles fastest.
        make("install", f"PREFIX={prefix}", "CMAKE_FLAGS=-DCMAKE_BUILD_TYPE=None", folder=clone)
        shutil.rmtree(clone)
        self.check(prefix)
