#!/usr/bin/env python3
"""Measures how evenly `--shard K/N` splits the CPU time of a replay.

    python3 bench/shards.py [--runs N] [DECK...]

Without decks it records three programs, and joins them into a fourth deck. Each figure is the slowest shard's
CPU time over the mean, beside the same for N runs of equally many contexts.
"""

import argparse
import resource
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "e2e"))

import workloads  # noqa: E402
from harness import jitdeck, jitdeck_json  # noqa: E402
from recordings import OPTIMISED, TIERED  # noqa: E402


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def costs(deck: Path, selections: list[list[str]], runs: int) -> list[float]:
    """The least CPU time of each selection. Rounds go through them all, so that a busy spell hits each."""
    least = [float("inf")] * len(selections)
    for _ in range(runs):
        for index, selection in enumerate(selections):
            before = children_seconds()
            jitdeck("replay", deck, "-j", 1, *selection)
            least[index] = min(least[index], children_seconds() - before)
    return least


def record(folder: Path) -> list[Path]:
    decks = [folder / f"{name}.deck" for name in ("web-tiered", "csc-tiered", "csc-optimised", "joined")]
    jitdeck("collect", "-o", decks[0], "--", *workloads.web_application(), env=TIERED)
    jitdeck("collect", "-o", decks[1], "--", *workloads.csharp_compiler(folder), env=TIERED)
    jitdeck("collect", "-o", decks[2], "--", *workloads.csharp_compiler(folder), env=OPTIMISED)
    jitdeck("merge", "-o", decks[3], *decks[:3])
    return decks


def measure(deck: Path, runs: int) -> None:
    total = jitdeck_json("check", deck)["contexts"]
    for count in (4, 16):
        parts = range(count)
        times = costs(deck, [["--shard", f"{k + 1}/{count}"] for k in parts] +
                      [["-c", f"{total * k // count + 1}-{total * (k + 1) // count}"] for k in parts] + [[]],
                      runs)
        by_cost, by_count = times[:count], times[count:-1]
        print(f"{deck.stem:<16}{total:>9}{count:>7}{max(by_cost) / statistics.mean(by_cost):>9.2f}"
              f"{max(by_count) / statistics.mean(by_count):>10.2f}{sum(by_cost) / times[-1]:>16.2f}",
              flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("decks", nargs="*", type=Path)
    arguments = parser.parse_args()
    print(f"{'deck':<16} contexts shards  by cost  by count  sum over whole")
    with tempfile.TemporaryDirectory() as folder:
        for deck in arguments.decks or record(Path(folder)):
            measure(deck, arguments.runs)


if __name__ == "__main__":
    main()
