"""Finding, fetching and tagging JITs. Packages come from a folder feed that each test makes."""

import os
import re
import shutil
import zipfile
from pathlib import Path

from harness import DOTNET_ROOT, FRAMEWORK, INSTALLED_JIT, TestCase, jitdeck, jitdeck_json, run

HOST_PACK, = (DOTNET_ROOT / "packs").glob("Microsoft.NETCore.App.Host.*")
RID = HOST_PACK.suffix[1:]
CROSS_JIT = "libclrjit_universal_arm64_x64.so"


def listed(env=None, **wanted):
    return [jit for jit in jitdeck_json("jits list", env=env)["jits"] if wanted.items() <= jit.items()]


def write_jit(path, ending=b""):
    """The installed JIT, told apart by the bytes after its end."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(INSTALLED_JIT.read_bytes() + ending)
    return path


class JitsTestCase(TestCase):
    def install(self, *arguments, **options):
        return Path(jitdeck_json("jits install", *arguments, **options)["folder"])

    def assert_refused(self, cause, *arguments, **options):
        message = jitdeck("jits", *arguments, status=255, **options).stderr
        self.assertIn(cause, message)
        self.assertEqual(message.count("\n"), 1)


class Runtimes(JitsTestCase):
    def test_the_installed_runtime_is_listed_once_with_its_build_id(self):
        jit, = listed(env={"DOTNET_ROOT": DOTNET_ROOT}, path=str(INSTALLED_JIT))
        build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", INSTALLED_JIT).stdout)[1]
        self.assertEqual((jit["origin"], jit["version"], jit["build_id"]),
                         ("runtime", FRAMEWORK.name, build_id))
        self.assertRegex(jitdeck("jits", "list").stdout, rf"\n{FRAMEWORK.name} +runtime +{build_id[:8]} +/")

    def test_a_short_version_means_the_newest(self):
        versions = ["1.0.10", "1.0.10-rc.2", "1.0.9"]
        shared = self.scratch / "root" / "shared" / "Microsoft.NETCore.App"
        for version in versions:
            write_jit(shared / version / "libclrjit.so")
            (shared / version / "Microsoft.NETCore.App.deps.json").touch()
        env = {"DOTNET_ROOT": self.scratch / "root"}
        self.assertEqual([jit["version"] for jit in listed(env, origin="runtime")][-3:], versions)
        self.assertEqual(self.install("1", env=env).name, "1.0.10")
        self.assert_refused("give a full version, such as 1.1.0", "install", "1.1", env=env)


class Tags(JitsTestCase):
    def test_a_tag_outlives_its_source_until_it_is_removed(self):
        source = write_jit(self.scratch / "my büild" / "patched.so", b"mine")
        self.install(source, "--tag", "première version")
        source.unlink()
        jit, = listed(origin="tag")
        self.assertEqual((jit["tag"], jit["version"], jit["library"]),
                         ("première version", None, "libclrjit.so"))
        self.assertTrue(Path(jit["path"]).read_bytes().endswith(b"mine"))
        self.assertTrue(jit["path"].startswith(os.environ["XDG_DATA_HOME"]))
        jitdeck("jits", "uninstall", "première version")
        self.assertEqual(listed(origin="tag"), [])

    def test_a_folder_gives_every_jit_and_its_symbols(self):
        build = self.scratch / "build"
        names = ["libclrjit.so", "libclrjit.so.dbg", CROSS_JIT]
        for name in [*names, "libcoreclr.so"]:
            write_jit(build / name)
        folder = self.install(build)
        self.assertRegex(folder.name, "^jit-[0-9a-f]{8}$")
        self.assertEqual(sorted(os.listdir(folder)), names)

    def test_a_tag_is_replaced_only_by_force(self):
        old, new = write_jit(self.scratch / "old.so", b"old"), write_jit(self.scratch / "new.so", b"new")
        kept = self.install(old, "--tag", "base") / "libclrjit.so"
        self.install(old, "--tag", "base")
        self.assert_refused("add --force", "install", new, "--tag", "base")
        self.assertTrue(kept.read_bytes().endswith(b"old"))
        self.install(new, "--tag", "base", "--force")
        self.assertTrue(kept.read_bytes().endswith(b"new"))
        self.assertEqual(os.listdir(kept.parents[1]), ["base"])

    def test_a_name_that_is_both_a_tag_and_a_path_is_refused(self):
        self.install(INSTALLED_JIT, "--tag", "base")
        write_jit(self.scratch / "base" / "libclrjit.so")
        self.assert_refused("write ./base", "install", "base", "--tag", "copy", cwd=self.scratch)

    def test_bad_input_is_named(self):
        self.install(INSTALLED_JIT, "--tag", "kept")
        self.assert_refused("is no JIT", "install", FRAMEWORK / "libcoreclr.so")
        self.assert_refused("is no JIT", "install", __file__)
        self.assert_refused("holds no libclrjit.so", "install", self.scratch)
        self.assert_refused("no such file or folder", "install", self.scratch / "absent.so")
        self.assert_refused("no file, folder, .NET version or tag", "install", "absent")
        self.assert_refused("would hide the .NET version", "install", INSTALLED_JIT, "--tag", "9.0.0")
        for tag in ("", "..", "../outside"):
            self.assert_refused("cannot be a tag", "install", INSTALLED_JIT, "--tag", tag)
            self.assert_refused("there is no tag", "uninstall", tag)
        self.assert_refused("give one tag", "uninstall")
        self.assertEqual([jit["tag"] for jit in listed(origin="tag")], ["kept"])


class Fetching(JitsTestCase):
    def setUp(self):
        super().setUp()
        self.project = self.scratch / "my prøject"
        (self.project / "feed").mkdir(parents=True)
        (self.project / "NuGet.config").write_text(
            '<configuration><config><add key="globalPackagesFolder" value="moved" /></config>'
            '<packageSources><clear /><add key="own" value="feed" /></packageSources></configuration>')
        # None of these is meant for a download.
        (self.scratch / "global.json").write_text('{"sdk": {"version": "1.0.0", "rollForward": "disable"}}')
        for name in ("Directory.Build.props", "Directory.Build.targets", "Directory.Packages.props"):
            (self.scratch / name).write_text("<broken")
        self.options = {"cwd": self.project, "env": {"TMPDIR": self.scratch, "NUGET_PACKAGES": ""}}

    def test_a_version_is_fetched_once_through_the_users_own_settings(self):
        name = f"Microsoft.NETCore.App.Runtime.{RID}"
        with zipfile.ZipFile(self.project / "feed" / f"{name}.1.2.3.nupkg", "w") as package:
            package.writestr(f"{name}.nuspec", f"<package><metadata><id>{name}</id><version>1.2.3</version>"
                             "<authors>-</authors><description>-</description></metadata></package>")
            package.write(INSTALLED_JIT, f"runtimes/{RID}/native/libclrjit.so")
        self.assertEqual(self.install("1.2.3", **self.options).name, "1.2.3")
        self.assertTrue((self.project / "moved" / name.lower() / "1.2.3").is_dir())
        self.assertEqual(list(self.scratch.glob("jitdeck-*")), [])

        jitdeck("jits", "uninstall", "--tag", "1.2.3")
        shutil.rmtree(self.project / "feed")
        self.install("1.2.3", "--tag", "again")
        self.assertEqual([jit["origin"] for jit in listed(version="1.2.3")], ["tag", "package"])

    def test_a_version_that_no_feed_has(self):
        self.assert_refused("1.2.4: NU1101: Unable to find package", "install", "1.2.4", **self.options)

    def test_a_dotnet_with_no_sdk(self):
        root = self.scratch / "root"
        shutil.copytree(DOTNET_ROOT / "host", root / "host")
        shutil.copy(DOTNET_ROOT / "dotnet", root)
        self.assert_refused("takes the .NET SDK", "install", "1.2.4", env={"PATH": root})
