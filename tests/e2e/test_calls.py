"""Which calls of the .NET 11 interface the tests reach, and whether their marks hold."""

import re

from harness import BUILD, DEFAULT_MAJOR, ROOT, TestCase, jitdeck, jitdeck_json, run, run_on_every_version
from recordings import DEFAULT, NO_TIERING, WRAPPER_JIT, rare_deck, record_awaits, tiers_deck
from test_crossgen import linq_deck

# The stock JIT makes none of these in any test, but jitdeck's own naming or the wrapper JIT does.
NOT_BY_THE_JIT = {"doAssert", "getClassAssemblyName", "getMethodDefFromMethod", "printFieldName"}

# No test reaches these.
UNREACHED = {
    "GetCookieForInterpreterCalliSig", "GetProfilingHandle", "LongLifetimeFree", "LongLifetimeMalloc",
    "MethodCompileComplete", "canCast", "checkMethodModifier", "convertPInvokeCalliToCall",
    "embedModuleHandle", "expandRawHandleIntrinsic", "getAsyncOtherVariant", "getFieldThreadLocalStoreID",
    "getFpStructLowering", "getMethodHash", "getParentType", "getSpecialCopyHelper",
    "getThreadLocalStaticInfo_NativeAOT", "getThreadTLSIndex", "getVarArgsHandle", "getWasmLowering",
    "getWasmTypeSymbol", "getWasmWellKnownGlobals", "isFieldStatic", "logMsg", "printObjectDescription",
    "recordCallSite", "recordWasmManagedCallSig", "satisfiesMethodConstraints",
}


def read_described_calls(major):
    text = (ROOT / "interfaces" / f"net{major}.jitee").read_text()
    parent = re.search(r"(?m)^interface \d+ extends (\d+)", text)
    removed = {name for names in re.findall(r"(?m)^remove (.*)", text) for name in names.split(", ")}
    inherited = read_described_calls(parent[1]) if parent else set()
    return (inherited - removed) | set(re.findall(r"(?m)^call (\w+)", text))


class CoverageTest(TestCase):
    def test_the_calls_that_no_test_reaches(self):
        described = read_described_calls(DEFAULT_MAJOR)
        self.assertEqual(len(described), 184)
        reached = set()
        for deck in (rare_deck(), tiers_deck(), record_awaits(DEFAULT), record_awaits(NO_TIERING)):
            done = jitdeck("disasm", deck, "--jit", WRAPPER_JIT, "--option", "WrapperCalls=1", "--option",
                           "RichDebugInfo=1")
            reached |= set(re.findall(r"called (\w+)", done.stderr))
        for target in ("linux-x64", "linux-arm64", "win-x86", "linux-arm"):
            reached |= {call["name"] for call in jitdeck_json("info", linq_deck(target))["calls"]}
        self.maxDiff = None
        self.assertEqual(sorted(described - reached), sorted(UNREACHED | NOT_BY_THE_JIT))


@run_on_every_version
class InvariantCallTest(TestCase):
    def test_some_answers_change_but_none_that_is_marked_as_unchanging(self):
        checker = BUILD / "tests" / "changing_answers"
        self.assertIn("getMethodAttribs", run(checker, rare_deck(self.major), "--all").stdout)
        self.assertEqual(run(checker, rare_deck(self.major)).stdout, "")
