#!/usr/bin/env python3
"""Times each report format, and the verbs that bench/decks.py leaves out, on an input and on a tenth of it.

    python3 bench/reports.py [--contexts N] [--only NAME]...

Growth is the CPU time of a context in the large input over that in the small one, so 1.0 is linear, and less
shows a fixed cost. The setting that is compared changes about a third of the methods.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "e2e"))

import decks  # noqa: E402
from cost import cost_of  # noqa: E402
from harness import CSC, FRAMEWORK, JITDECK  # noqa: E402

CHANGE = "EnableAVX=0"
DIFFERENT = (2, 3)


def save_output(path: Path, *arguments: str | Path) -> Path:
    with path.open("w") as output:
        status = subprocess.run([JITDECK, *arguments], stdout=output, stderr=subprocess.DEVNULL).returncode
    if status not in (0, *DIFFERENT):
        raise RuntimeError(f"{arguments[0]} exited with {status}")
    return path


def commands_on(deck: Path) -> dict[str, decks.Arguments]:
    """Also makes the inputs that they need."""
    diff: decks.Arguments = ["diff", "--no-cache", "--diff-option", CHANGE, deck]
    result = save_output(deck.with_suffix(".json"), *diff, "--json")
    base = save_output(deck.with_suffix(".base.dasm"), "disasm", "--diffable", deck)
    changed = save_output(deck.with_suffix(".diff.dasm"), "disasm", "--diffable", "--option", CHANGE, deck)
    output = deck.with_name("output")
    return {
        "diff": diff,
        "diff --json": [*diff, "--json"],
        "diff --html": [*diff, "--html", output],
        "report": ["report", result],
        "report --json": ["report", "--json", result],
        **{f"report {form}": ["report", form, output, result] for form in ("--markdown", "--csv", "--html")},
        "analyze": ["analyze", "--base", base, "--diff", changed],
        "analyze --html": ["analyze", "--base", base, "--diff", changed, "--html", output],
        "disasm": ["disasm", deck],
        "disasm --json": ["disasm", "--json", deck],
        "explain": ["explain", "-m", "*:get_*", deck],
        "dump": ["dump", deck],
        "dump --json": ["dump", "--json", deck],
        "tpdiff --counter cpu-time": ["tpdiff", "--counter", "cpu-time", "--csv", output, deck],
        "startup build": ["startup", "build", "--app", CSC.parent, "--app", FRAMEWORK, "-o", output, deck],
    }


def warm_speed_of(name: str, contexts: int, arguments: decks.Arguments) -> decks.Speed:
    """With its inputs in the page cache."""
    cost_of(["cat", *(word for word in arguments if isinstance(word, Path) and word.is_file())])
    return decks.speed_of(name, contexts, arguments, statuses=(0, *DIFFERENT))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--contexts", type=int, default=200_000)
    parser.add_argument("--only", action="append", default=[], metavar="NAME", help="a row, such as 'dump'")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        recording = decks.record_tier0(scratch)
        counts = (options.contexts // 10, options.contexts)
        inputs = [commands_on(decks.grow(scratch / f"{count}.deck", count, recording)) for count in counts]
        for name in options.only or inputs[0]:
            small, large = (warm_speed_of(name, count, commands[name])
                            for count, commands in zip(counts, inputs))
            print(f"{decks.describe(large)}  growth {decks.growth_of(small, large):.2f}", flush=True)


if __name__ == "__main__":
    main()
