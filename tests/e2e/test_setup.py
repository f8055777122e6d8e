"""scripts/setup, on a pretend machine whose commands only note how they were called."""

import shutil

from harness import DEFAULT_MAJOR, ROOT, TestCase, run

BUILD_TOOLS = ("cc", "make", "cmake", "ninja", "pkg-config")
LINT_TOOLS = ("clang-format", "clang-tidy", "flake8", "mypy", "shellcheck")
SDK_PACKAGE = f"dotnet-sdk-{DEFAULT_MAJOR}.0"


class Setup(TestCase):
    def setUp(self):
        super().setUp()
        self.commands = self.scratch / "bin"
        self.commands.mkdir()
        self.log = self.scratch / "log"
        self.log.touch()
        self.tree = self.scratch / "tree"
        (self.tree / "scripts").mkdir(parents=True)
        for name in ("scripts/setup", "global.json", "package.json", "package-lock.json"):
            shutil.copy2(ROOT / name, self.tree / name)
        for name in BUILD_TOOLS:
            self.pretend(name)
        self.pretend("id", "echo 1000")
        self.pretend("dotnet", f"echo '8.0.100 [/sdk]'; echo '{DEFAULT_MAJOR}.0.100 [/sdk]'")
        self.pretend("apt-get", "exit 1")
        self.pretend("apt-cache")
        self.pretend("sudo", f'echo "$*" >>"{self.log}"')

    def pretend(self, name, script=""):
        (self.commands / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.commands / name).chmod(0o755)

    def setup(self, job, status=0):
        done = run(shutil.which("bash"), self.tree / "scripts" / "setup", job, env={"PATH": self.commands},
                   status=status)
        return done.stderr, self.log.read_text().splitlines()

    def test_nothing_happens_where_nothing_is_missing(self):
        self.assertEqual(self.setup("build"), ("", []))

    def test_only_what_is_missing_is_installed(self):
        (self.commands / "ninja").unlink()
        self.pretend("pkg-config", '[ "$2" != jansson ]')
        said, as_root = self.setup("build")
        self.assertEqual(said, "setup: installing ninja-build libjansson-dev\n")
        self.assertRegex(as_root[0], "^apt-get update")
        self.assertRegex(as_root[1], "apt-get install .*recommends ninja-build libjansson-dev$")

    def test_the_sdk_comes_from_the_distribution_where_it_can(self):
        (self.commands / "dotnet").unlink()
        self.pretend("apt-cache", f"echo '{SDK_PACKAGE} - .NET SDK'")
        self.assertRegex(self.setup("build")[1][-1], f"apt-get install .* {SDK_PACKAGE}$")

    def test_the_sdk_comes_from_its_installer_otherwise(self):
        (self.commands / "dotnet").unlink()
        self.pretend("curl", "exit 6")
        self.assertIn("cannot download the installer", self.setup("build", status=1)[0])
        self.pretend("curl")
        self.assertIn(f"--channel {DEFAULT_MAJOR}.0", self.setup("build")[1][-2])

    def test_an_older_sdk_is_named_and_left_alone(self):
        self.pretend("dotnet", f"echo '{DEFAULT_MAJOR - 1}.0.{DEFAULT_MAJOR}0 [/sdk]'")
        said, as_root = self.setup("build", status=1)
        self.assertIn(f"has no .NET {DEFAULT_MAJOR} SDK", said)
        self.assertEqual(as_root, [])

    def mock_lint_tools(self, node_version):
        for name in LINT_TOOLS:
            self.pretend(name)
        (self.scratch / "lib" / "linux").mkdir(parents=True)
        (self.scratch / "lib" / "linux" / "libclang_rt.fuzzer.a").touch()
        self.pretend("clang", f"echo '{self.scratch}'")
        self.pretend("node", f"echo {node_version}")
        self.pretend("npm", f'echo "npm $1" >>"{self.log}"')

    def test_eslint_is_installed_once_from_the_lock_file(self):
        self.mock_lint_tools("v26.0.0")
        self.assertEqual(self.setup("lint")[1], ["npm ci"])
        (self.tree / "node_modules").mkdir()
        (self.tree / "node_modules" / ".package-lock.json").touch()
        self.assertEqual(self.setup("lint"), ("", ["npm ci"]))

    def test_an_older_node_is_supplemented_from_conda_forge_or_named(self):
        self.mock_lint_tools("v18.19.0")
        self.assertIn("lint needs Node.js 26", self.setup("lint", status=1)[0])
        self.pretend("micromamba", f'echo "$*" >>"{self.log}"')
        self.assertRegex(self.setup("lint")[1][0], r"^create .*/tree/\.node .*conda-forge nodejs=26$")

    def test_another_system_gets_the_list(self):
        for name in ("apt-get", "cmake"):
            (self.commands / name).unlink()
        self.assertIn("install the equivalents of: cmake", self.setup("build", status=1)[0])
