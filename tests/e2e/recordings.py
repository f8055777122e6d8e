"""Decks that several tests share, and what it takes to check one against a live run."""

import os
import re
import shutil
import uuid
from collections import defaultdict, namedtuple
from unittest import mock

from harness import (BUILD, DEFAULT_MAJOR, INSTALLED_JIT, JITDECK, ROOT, TestCase, dotnet, get_jit,
                     hash_parameters, jitdeck, jitdeck_json, made_once, program, run)

DEFAULT = {}
NO_TIERING = {"DOTNET_TieredCompilation": "0"}
TIERED = {"DOTNET_ReadyToRun": "0"}
OPTIMISED = {"DOTNET_ReadyToRun": "0", "DOTNET_TieredCompilation": "0"}

# The installed JIT with the faults of tests/fixtures/wrapper_jit.c.
WRAPPER_JIT = BUILD / "tests" / "libwrapper_jit.so"
os.environ["WRAPPED_JIT"] = str(INSTALLED_JIT)


def recording(name, command, env, *options):
    """A deck of the command, made again only when jitdeck or the program changes. Do not write to it."""
    inputs = [JITDECK, BUILD / "lib" / "jitdeck" / "libjitdeck-shim.so",
              *(word for word in command if str(word).endswith(".dll") and os.path.isfile(word))]

    def record(folder):
        jitdeck("collect", "-o", folder / f"{name}.deck", *options, "--", *command, env=env)

    variant = hash_parameters(*map(str, (*command, *options)), sorted(env.items()))
    return made_once(f"deck-{name}-{variant}-{BUILD.name}", inputs, record) / f"{name}.deck"


def get_host(major):
    """The `dotnet` command that runs programs on that version: the installed one for the default version."""
    return "dotnet" if major == DEFAULT_MAJOR else dotnet(major)


def tiers_deck(major=DEFAULT_MAJOR):
    """About 100 contexts, of every tier, with profiles."""
    return recording("tiers", [get_host(major), program("tiers")], DEFAULT)


def rare_deck(major=DEFAULT_MAJOR):
    """About 1,900 optimised contexts that reach the rare calls. Some are compiles that fail."""
    return recording("rare", [get_host(major), program("rare"), "--hot"], OPTIMISED)


def record_awaits(env):
    """Methods that the runtime, not the C# compiler, makes asynchronous."""
    assembly = program("awaits", "-features:runtime-async=on", major=DEFAULT_MAJOR)
    return recording("awaits", ["dotnet", assembly], env)


class VersionCase(TestCase):
    """For run_on_every_version: `self.jit` is the JIT of `self.major`, and WRAPPER_JIT wraps it."""

    def setUp(self):
        super().setUp()
        self.jit = INSTALLED_JIT if self.major == DEFAULT_MAJOR else get_jit(self.major)
        self.enterContext(mock.patch.dict(os.environ, WRAPPED_JIT=str(self.jit)))


def assert_verifies(case, deck, *options, at_least=1):
    replay = jitdeck_json("replay", deck, "--verify", *options, status=None)
    case.assertEqual(replay["problems"][:5], [])
    case.assertEqual((replay["compiled"], replay["mismatched"], replay["assumed"]),
                     (replay["contexts"], 0, 0))
    case.assertGreaterEqual(replay["contexts"], at_least)


def split_listings(text):
    """Each method's listings, by its header line."""
    methods = defaultdict(list)
    for listing in re.split(r"(?m)^(?=; Assembly listing for method )", text)[1:]:
        methods[listing.split("\n", 1)[0]].append(listing.strip())
    return {header: sorted(listings) for header, listings in methods.items()}


def live_listings(command, env, path, pattern="*"):
    """What a plain run prints under JitDisasm. The stock .NET 8 and 11 may crash at exit when they do."""
    settings = {"DOTNET_JitDisasm": pattern, "DOTNET_JitDisasmDiffable": "1", "DOTNET_JitStdOutFile": path}
    run(*command, env={**env, **settings}, status=None)
    return split_listings(path.read_text(errors="replace"))


def share_listed_alike(deck, live):
    """The share of a live run's methods whose listings the deck gives exactly."""
    replayed = split_listings(jitdeck("disasm", "--diffable", deck).stdout)
    return sum(replayed.get(header) == listings for header, listings in live.items()) / len(live)


Runtime = namedtuple("Runtime", "host jit guid")


def with_new_guid(major):
    """A copy of that .NET version whose runtime and JIT have a GUID that jitdeck does not know."""
    description = (ROOT / "interfaces" / f"net{major}.jitee").read_text()
    old = uuid.UUID(re.search(r"(?m)^guid (.*)", description)[1])
    new = uuid.UUID(int=old.int ^ 0xffff << 112)

    def copy(root):
        shutil.copytree(dotnet(major).parent, root, dirs_exist_ok=True, copy_function=os.link)
        for library in [*root.rglob("libclrjit.so"), *root.rglob("libcoreclr.so")]:
            content = library.read_bytes()
            library.unlink()
            library.write_bytes(content.replace(old.bytes_le, new.bytes_le))

    root = made_once(f"new-guid-{major}", [], copy)
    return Runtime(root / "dotnet", next(root.rglob("libclrjit.so")), str(new))
