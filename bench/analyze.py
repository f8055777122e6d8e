#!/usr/bin/env python3
"""Times `jitdeck analyze` and `jit-analyze` on the listings of two runs of the C# compiler.

    python3 bench/analyze.py [--runs N]

The floor is `wc -l` of the same files, timed in the same round.
"""

import argparse
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "e2e"))

import workloads  # noqa: E402
from cost import Command, Cost, cost_of  # noqa: E402
from harness import COMPAT, JITDECK, run  # noqa: E402

LIST_EVERYTHING = {"DOTNET_JitDisasm": "*", "DOTNET_ReadyToRun": "0", "DOTNET_TieredCompilation": "0"}
SIDES: dict[str, dict[str, str]] = {"base": {}, "diff": {"DOTNET_JitExtDefaultPolicyMaxIL": "200"}}


@dataclass(frozen=True)
class AnalyzeSpeed:
    """Medians, but for the peak."""

    input_megabytes: float
    megabytes_per_second: float
    megabytes_per_cpu_second: float
    peak_megabytes: float
    ratio_to_line_count: float


def make_listings(scratch: Path) -> list[Path]:
    """The compiler's own code, under the usual inliner and a more eager one."""
    paths = [scratch / f"{side}.dasm" for side in SIDES]
    for path, settings in zip(paths, SIDES.values()):
        path.unlink(missing_ok=True)
        run(*workloads.csharp_compiler(scratch), "-parallel-",
            env={**LIST_EVERYTHING, **settings, "DOTNET_JitStdOutFile": str(path)})
    return paths


def measure(scratch: Path, runs: int = 7) -> dict[str, AnalyzeSpeed]:
    """The speed of each command, text differences included. It needs about 150 MB in `scratch`."""
    base, diff = make_listings(scratch)
    megabytes = (base.stat().st_size + diff.stat().st_size) / 1e6
    commands: dict[str, Command] = {
        "jitdeck analyze": [JITDECK, "analyze", "--base", base, "--diff", diff],
        "jit-analyze": [COMPAT / "jit-analyze", "--base", base, "--diff", diff],
    }
    floors: list[Cost] = []
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(runs):
        floors.append(cost_of(["wc", "-l", base, diff]))
        for name, command in commands.items():
            costs[name].append(cost_of(command, statuses=(1, 2, 255), last_words=" regressed"))
    return {
        name: AnalyzeSpeed(megabytes, megabytes / statistics.median(cost.seconds for cost in rounds),
                           megabytes / statistics.median(cost.cpu_seconds for cost in rounds),
                           max(cost.peak_megabytes for cost in rounds),
                           statistics.median(a.seconds / b.seconds for a, b in zip(rounds, floors)))
        for name, rounds in costs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=7)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as scratch:
        for name, speed in measure(Path(scratch), runs).items():
            print(f"{name:16} {speed.input_megabytes:.0f} MB at {speed.megabytes_per_second:,.0f} MB/s "
                  f"({speed.megabytes_per_cpu_second:,.0f} MB a CPU second, {speed.ratio_to_line_count:.1f} "
                  f"times wc -l) in {speed.peak_megabytes:.0f} MB")


if __name__ == "__main__":
    main()
