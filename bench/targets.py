#!/usr/bin/env python3
"""Prints each speed target beside upstream's figure and today's. `make bench` runs it.

    python3 bench/targets.py [--runs N] [--contexts N] [--only PART]...

A ratio is the median over rounds, in each of which both of its commands run once.
"""

import argparse
import re
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "e2e"))

import analyze  # noqa: E402
import decks  # noqa: E402
import workloads  # noqa: E402
from cost import Command, Cost, cost_of  # noqa: E402
from harness import FRAMEWORK, JITDECK, jitdeck, jitdeck_json, run  # noqa: E402
from recordings import OPTIMISED, TIERED  # noqa: E402

TIER0 = {**TIERED, "DOTNET_TC_CallCounting": "0"}
WORKLOADS: dict[str, Callable[[Path], Command]] = {
    "C# compiler": workloads.csharp_compiler,
    "F# compiler": workloads.fsharp_compiler,
    "web application": lambda scratch: [*workloads.web_application()],
}
# It changes about 1 method in 1,000, as a typical change to the JIT does.
SMALL_CHANGE = "JitObjectStackAllocation=0"
# Run under `collect`, it tells the application's memory from that of `collect` itself.
PRINT_PEAK = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL); "
              "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")

# Upstream's figure, then the target.
ROWS = {
    "CPU of collect over a plain run, optimised": ("1.47", "1.20"),
    "CPU of collect over a plain run, tier-0": ("1.76", "1.35"),
    "Bytes an optimised context, thin": ("13,259", "1,000"),
    "Bytes an optimised context, with results": ("13,362", "2,500"),
    "Share of replay CPU inside the JIT, optimised": ("75%", "88%"),
    "Share of replay CPU inside the JIT, tier-0": ("62%", "80%"),
    "CPU of diff over pure JIT time, baseline known": ("3.1", "1.3"),
    "CPU of diff over pure JIT time, both sides compiled": ("3.1", "2.4"),
    "Wall speed-up of replay on 2 cores": ("1.9", "1.9"),
    "Wall speed-up of diff on 2 cores": ("1.9", "1.9"),
    "MB added to a recorded process": ("", "64"),
    "MB of a replay worker": ("18", "64"),
    "ms for one context by number from a large deck": ("5 at 10,000", "20"),
    "Optimised contexts a second in merge": ("25,000", "50,000"),
    "Tier-0 contexts a second in check": ("108,000", "500,000"),
    "MB a second in analyze": ("42", "1,000"),
    "MB of analyze": ("324", "100"),
    "Methods a second in collect --pmi of CoreLib": ("2,900, not recording", "4,500"),
}

Figure = tuple[str, str]  # a row, and today's value


@dataclass(frozen=True)
class Bench:
    scratch: Path
    runs: int
    contexts: int

    def rounds(self, commands: Mapping[str, Command],
               settings: Mapping[str, str] | None = None) -> list[dict[str, Cost]]:
        return [{name: cost_of(command, settings, statuses=(0, 2, 3)) for name, command in commands.items()}
                for _ in range(self.runs)]


def share_inside_jit(deck: Path) -> float:
    """By sampling, over the supervisor and its workers, with the kernel's time."""
    samples = deck.with_suffix(".perf")
    run("perf", "record", "-e", "cpu-clock", "-F", "5000", "-o", samples, JITDECK, "replay", deck)
    report = run("perf", "report", "-i", samples, "--sort", "dso", "--stdio").stdout
    return float(re.findall(r"([\d.]+)% +libclrjit\.so", report)[0]) / 100


def measure_workload(bench: Bench, command: Command) -> Iterator[Figure]:
    shares = {}
    for name, settings in (("tier-0", TIER0), ("optimised", OPTIMISED)):
        deck = bench.scratch / f"{name}.deck"
        collect: Command = [JITDECK, "collect", "-o", deck, "--"]
        rounds = bench.rounds({"plain": command, "recorded": [*collect, *command]}, settings)
        ratio = statistics.median(costs["recorded"].cpu_seconds / costs["plain"].cpu_seconds
                                  for costs in rounds)
        yield f"CPU of collect over a plain run, {name}", f"{ratio:.2f}"
        shares[name] = statistics.median(share_inside_jit(deck) for _ in range(bench.runs))
        yield f"Share of replay CPU inside the JIT, {name}", f"{shares[name]:.0%}"

    def peak_kilobytes(*before: str | Path) -> int:
        return int(run(*before, sys.executable, "-c", PRINT_PEAK, *command, env=OPTIMISED).stdout)

    added = statistics.median(peak_kilobytes(*collect) - peak_kilobytes() for _ in range(bench.runs))
    yield "MB added to a recorded process", f"{added * 1024 / 1e6:.0f}"

    thin = bench.scratch / "thin.deck"
    jitdeck("merge", "--thin", "-o", thin, deck)
    for row, path in (("thin", thin), ("with results", deck)):
        facts = jitdeck_json("check", path)
        yield f"Bytes an optimised context, {row}", f"{facts['bytes'] / facts['contexts']:,.0f}"

    # With no listings, as upstream was measured.
    diff: Command = [JITDECK, "diff", "--no-cache", "--top", "0", "--diff-option", SMALL_CHANGE]
    rounds = bench.rounds({"replay": [JITDECK, "replay", "-j", "2", deck],
                           "replay alone": [JITDECK, "replay", "-j", "1", deck],
                           "diff": [*diff, "-j", "2", deck], "diff alone": [*diff, "-j", "1", deck],
                           "thin": [*diff, "-j", "2", thin]})
    for row, name in (("baseline known", "diff"), ("both sides compiled", "thin")):
        ratio = statistics.median(costs[name].cpu_seconds / costs["replay"].cpu_seconds for costs in rounds)
        yield f"CPU of diff over pure JIT time, {row}", f"{ratio / shares['optimised']:.2f}"
    for name in ("replay", "diff"):
        ratio = statistics.median(costs[f"{name} alone"].seconds / costs[name].seconds for costs in rounds)
        yield f"Wall speed-up of {name} on 2 cores", f"{ratio:.2f}"
    yield "MB of a replay worker", f"{max(costs['replay'].peak_megabytes for costs in rounds):.0f}"


def measure_decks(bench: Bench) -> Iterator[Figure]:
    merge = next(decks.measure_merge(bench.scratch))
    yield "Optimised contexts a second in merge", f"{merge.contexts / merge.seconds:,.0f}"
    large = decks.grow(bench.scratch / "large.deck", bench.contexts, decks.record_tier0(bench.scratch))
    seconds = statistics.median(costs["check"].seconds
                                for costs in bench.rounds({"check": [JITDECK, "check", large]}))
    yield "Tier-0 contexts a second in check", f"{bench.contexts / seconds:,.0f}"
    numbers = range(bench.contexts, 0, -(bench.contexts // 41))
    seconds = statistics.median(cost_of([JITDECK, "replay", large, "-c", str(number)]).seconds
                                for number in numbers)
    yield "ms for one context by number from a large deck", f"{seconds * 1000:.0f}"
    large.unlink()


def measure_analyze(bench: Bench) -> Iterator[Figure]:
    speed = analyze.measure(bench.scratch, bench.runs)["jitdeck analyze"]
    yield "MB a second in analyze", f"{speed.megabytes_per_second:,.0f}"
    yield "MB of analyze", f"{speed.peak_megabytes:.0f}"


def measure_pmi(bench: Bench) -> Iterator[Figure]:
    deck = bench.scratch / "corelib.deck"
    cost = cost_of([JITDECK, "collect", "-o", deck, "--pmi", FRAMEWORK / "System.Private.CoreLib.dll"])
    methods = jitdeck_json("check", deck)["contexts"]
    yield "Methods a second in collect --pmi of CoreLib", f"{methods / cost.seconds:,.0f}"


def print_table(columns: Mapping[str, Mapping[str, str]]) -> None:
    rows = [["", "Upstream", "Target", *columns], ["---"] * (3 + len(columns))]
    rows += [[row, *known, *(figures[row] for figures in columns.values())]
             for row, known in ROWS.items() if all(row in figures for figures in columns.values())]
    print("".join(f"| {' | '.join(cells)} |\n" for cells in rows), flush=True)


def main() -> None:
    others = {"decks": measure_decks, "analyze": measure_analyze, "pmi": measure_pmi}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--contexts", type=int, default=1_000_000, help="in the large deck")
    parser.add_argument("--only", action="append", default=[], choices=[*WORKLOADS, *others])
    options = parser.parse_args()
    chosen = options.only or [*WORKLOADS, *others]
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options.runs, options.contexts)
        columns = {name: dict(measure_workload(bench, make(bench.scratch))) for name,
                   make in WORKLOADS.items() if name in chosen}
        if columns:
            print_table(columns)
        figures = {row: value for name, measure in others.items() if name in chosen for row,
                   value in measure(bench)}
        if figures:
            print_table({"jitdeck": figures})


if __name__ == "__main__":
    main()
