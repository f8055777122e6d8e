"""What the tests of start-up profiles share."""

import json
import os
import re
import shutil
import struct
from collections import namedtuple
from unittest import mock

from harness import ROOT, TestCase, compile_program, dotnet, jitdeck, jitdeck_json, program, run

STOCK_SUFFIX = "_clrhost_clrhost_1.prof"
PROGRAMS = ROOT / "tests" / "programs"
WAIT = {"WAIT_FOR_PLAYER": 1}

# What host_program() prints when nothing of it runs early.
IN_ORDER = ("host initialiser on thread 1\nmain\nlibrary initialiser on thread 1\nlibrary used\n"
            "resolver on thread 1\n")

# The first counters in a profile's header: what the runtime's player did in the run that wrote it.
StockCounts = namedtuple("StockCounts", "seen had_code tried stored used filtered missing_module")


def compiled_by_application(done):
    return int(re.search(r"compiled by the application: (\d+)", done.stderr)[1])


def host_program():
    """An application with module initialisers, a library beside it and a plug-in that it resolves itself."""
    library = program("startup_library", "-target:library")
    plugin = program("startup_plugin", "-target:library")
    host = program("startup_host", f"-r:{library}", f"-r:{plugin}", str(PROGRAMS / "startup" / "Pause.cs"))
    if not (host.parent / "plugins" / plugin.name).exists():
        (host.parent / "plugins").mkdir(exist_ok=True)
        shutil.copy(library, host.parent)
        shutil.copy(plugin, host.parent / "plugins")
    return host


def build_async_program(*options, major=8):
    return program("startup_async", str(PROGRAMS / "startup" / "Pause.cs"), *options, major=major)


class StartupCase(TestCase):
    def setUp(self):
        super().setUp()
        self.app = program("startup")
        self.dotnet = dotnet(self.major)
        self.enterContext(mock.patch.dict(os.environ, DOTNET_ROOT=str(self.dotnet.parent)))

    def record(self, name, *command, **options):
        path = self.scratch / name
        jitdeck("startup", "record", "-o", path, "--", *command, **options)
        return path

    def show(self, profile, app=None):
        return jitdeck_json("startup show", profile, "--app", (app or self.app).parent)

    def names(self, profile, app=None):
        return [method["name"] for method in self.show(profile, app)["methods"]]

    def play_with_stock(self, profile, *command):
        """Runs the command with no jitdeck. Returns the run, and the counts of the runtime's player."""
        played = shutil.copy(profile, self.scratch / f"played{STOCK_SUFFIX}")
        done = run(*command, env={"DOTNET_MultiCoreJitProfile": self.scratch / "played",
                                  "DOTNET_MultiCoreJitMinNumCpus": 1, **WAIT})
        return done, StockCounts(*struct.unpack_from("<7H", played.read_bytes(), 24))

    def rebuilt_app(self, extra_source):
        """Another build of the application."""
        folder = self.scratch / "rebuilt"
        folder.mkdir()
        (folder / "Extra.cs").write_text(extra_source)
        sources = [folder / "Extra.cs", *sorted((PROGRAMS / "startup").glob("*.cs"))]
        return compile_program(sources, folder / self.app.name)


class PlayingCase(StartupCase):
    def play(self, profile, options, *command, env=None, **others):
        """Returns the run, with only the command's own output, and the report."""
        done = jitdeck("startup", "run", "--json", "--profile", profile, *options.split(), "--", *command,
                       env={"DOTNET_MultiCoreJitMinNumCpus": 1, **WAIT, **(env or {})}, **others)
        done.stdout, start, rest = done.stdout.partition('{\n  "stock"')
        return done, json.loads(start + rest)
