#!/usr/bin/env python3
"""Times the deck tools, `replay` and `diff` on a deck of a million distinct contexts and on a tenth of it.

    python3 bench/decks.py [--contexts N] [--only NAME]...

Growth is the CPU time of a context in the large deck over that in the small one, so 1.0 is linear.
Memory is the peak of the largest process. A million contexts need about 3 GB in $TMPDIR.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "e2e"))

import workloads  # noqa: E402
from cost import cost_of  # noqa: E402
from harness import BUILD, JITDECK, jitdeck, jitdeck_json, run  # noqa: E402
from recordings import OPTIMISED, TIERED  # noqa: E402

Arguments = Sequence[str | Path]


@dataclass(frozen=True)
class Speed:
    name: str
    contexts: int
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def record(deck: Path, environment: dict[str, str]) -> Path:
    """The C# compiler at work."""
    jitdeck("collect", "-o", deck, "--", *workloads.csharp_compiler(deck.parent), env=environment)
    return deck


def record_tier0(scratch: Path) -> Path:
    jitdeck("extract", record(scratch / "tiered.deck", TIERED), "--tier", "Tier0", "--tier",
            "Instrumented Tier0", "-o", scratch / "tier0.deck")
    return scratch / "tier0.deck"


def grow(deck: Path, contexts: int, *recordings: Path) -> Path:
    """A deck of that many distinct contexts, derived from the recordings."""
    run(BUILD / "tests" / "grow_deck", deck, contexts, *recordings, timeout=None)
    return deck


def speed_of(name: str, contexts: int, arguments: Arguments, statuses: Collection[int] = ()) -> Speed:
    cost = cost_of([JITDECK, *arguments], statuses=statuses or ((2,) if arguments[0] == "diff" else (0,)))
    return Speed(name, contexts, cost.seconds, cost.cpu_seconds, cost.peak_megabytes)


def commands_on(deck: Path, contexts: int) -> dict[str, Arguments]:
    output = deck.with_name("output.deck")
    odd = deck.with_suffix(".mcl")
    odd.write_text("".join(f"{number}\n" for number in range(1, contexts + 1, 2)))
    return {
        "check": ["check", deck],
        "check --deep": ["check", "--deep", deck],
        "info": ["info", deck],
        "list": ["list", deck],
        "list --sort name --json": ["list", "--sort", "name", "--json", deck],
        "dump --il": ["dump", "--il", deck],
        "merge": ["merge", "-o", output, deck],
        "merge with itself": ["merge", "-o", output, deck, deck],
        "merge --salvage --thin": ["merge", "--salvage", "--thin", "-o", output, deck],
        "extract every other": ["extract", "-c", odd, "-o", output, deck],
        "replay --verify": ["replay", "--verify", deck],
        "diff": ["diff", "--no-cache", "--diff-option", "EnableAVX2=0", deck],
        "compare": ["compare", deck, deck],
    }


def growth_of(small: Speed, large: Speed) -> float:
    return (large.cpu_seconds / large.contexts) / (small.cpu_seconds / small.contexts)


def measure_scale(scratch: Path, contexts: int, only: Collection[str] = ()) -> Iterator[tuple[Speed, float]]:
    """Each command on that many tier-0 contexts, with its growth."""
    recording = record_tier0(scratch)
    few = contexts // 10
    small = commands_on(grow(scratch / "small.deck", few, recording), few)
    large = commands_on(grow(scratch / "large.deck", contexts, recording), contexts)
    if jitdeck_json("merge", "-o", os.devnull, scratch / "large.deck")["contexts"] != contexts:
        raise RuntimeError("the contexts are not distinct")
    for name in large:
        if not only or name in only:
            before, speed = speed_of(name, few, small[name]), speed_of(name, contexts, large[name])
            yield speed, growth_of(before, speed)


def measure_merge(scratch: Path) -> Iterator[Speed]:
    """Optimised contexts: two recordings of one program, and the worst case, where no segment stays whole."""
    first, second = (record(scratch / f"{name}.deck", OPTIMISED) for name in ("first", "second"))
    counts = [jitdeck_json("check", deck)["contexts"] for deck in (first, second)]
    output, odd = scratch / "output.deck", scratch / "odd.mcl"
    yield speed_of("merge, two optimised runs", sum(counts), ["merge", "-o", output, first, second])
    odd.write_text("".join(f"{number}\n" for number in range(1, counts[0] + 1, 2)))
    half = jitdeck_json("extract", first, "-c", odd, "-o", first.with_name("half.deck"))["contexts"]
    yield speed_of("merge, every other known", half + counts[1],
                   ["merge", "-o", output, first.with_name("half.deck"), second])


def describe(speed: Speed) -> str:
    return (f"{speed.name:26} {speed.contexts / speed.seconds:12,.0f}/s "
            f"{speed.contexts / speed.cpu_seconds:12,.0f} a CPU second {speed.peak_megabytes:5.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--contexts", type=int, default=1_000_000)
    parser.add_argument("--only", action="append", default=[], metavar="NAME", help="a row, such as 'check'")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for speed in () if options.only else measure_merge(Path(scratch)):
            print(describe(speed), flush=True)
        for speed, growth in measure_scale(Path(scratch), options.contexts, options.only):
            print(f"{describe(speed)}  growth {growth:.2f}", flush=True)


if __name__ == "__main__":
    main()
