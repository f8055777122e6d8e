#!/usr/bin/env python3
"""Times JIT-heavy start-ups under each player, and with each kind of profile.

    python3 bench/startup.py [--runs N] [--ready-to-run] [WORKLOAD...]

The workloads run with ReadyToRun off: the SDK's C# compiler until it exits, and an ASP.NET Core application
on each .NET version until its first response. The ways to start take turns, and each ratio is the median of
the ratios within a round. CPU time is that of the whole process, until it has exited. The method count is
what the players compiled or loaded in one more, untimed run. It needs two idle cores and about four minutes.
"""

import argparse
import http.client
import json
import os
import resource
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "e2e"))

import workloads  # noqa: E402
from harness import JITDECK, SUPPORTED_MAJORS, WEB_FRAMEWORK, get_web_host, jitdeck, program  # noqa: E402

Words = Sequence[str | Path]
Environment = dict[str, str]

# Starts a workload after the given words, in scenario 0 or 1. Returns its seconds and its output.
Workload = Callable[[Words, Environment, int], tuple[float, str]]

STOCK_SUFFIX = "_clrhost_clrhost_1.prof"
STORED_COUNTER_OFFSET = 30  # in a profile's header: the methods that the player stored code for
PLAIN = "no profile"
STOCK = "runtime's player, its own profile"


def compiler(scratch: Path) -> Workload:
    commands = [workloads.csharp_compiler(scratch, name) for name in ("startup", "tiers")]

    def start(before: Words, environment: Environment, scenario: int) -> tuple[float, str]:
        began = time.perf_counter()
        done = subprocess.run([*before, *commands[scenario]], env=environment, capture_output=True, text=True,
                              check=True)
        return time.perf_counter() - began, done.stdout

    return start


def web_command(major: int) -> Words:
    """The server, under a host that has only that version of .NET and of ASP.NET Core."""
    return [get_web_host(major), program("startup_server", framework=WEB_FRAMEWORK)]


def web(major: int, scratch: Path) -> Workload:
    command = web_command(major)

    def start(before: Words, environment: Environment, scenario: int) -> tuple[float, str]:
        began = time.perf_counter()
        with subprocess.Popen([*before, *command], env=environment, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, text=True) as server:
            assert server.stdout and server.stderr
            try:
                address = urlsplit(server.stdout.readline().strip()).netloc
                if not address:
                    raise RuntimeError(f"the server did not start: {server.stderr.read()}")
                connection = http.client.HTTPConnection(address, timeout=60)
                connection.request("GET", ("/squares/5", "/hello/world")[scenario])
                response = connection.getresponse()
                response.read()
                seconds = time.perf_counter() - began
                connection.close()
            finally:
                server.terminate()
            output, messages = server.communicate()
        if (response.status, server.returncode) != (200, 0):
            raise RuntimeError(f"the server answered {response.status}, and ended with: {messages}")
        return seconds, output

    return start


WORKLOADS: dict[str, Callable[[Path], Workload]] = {
    "compiler": compiler,
    **{f"web-{major}": partial(web, major) for major in SUPPORTED_MAJORS},
}


@dataclass(frozen=True)
class Way:
    profile: Path | None = None
    run_options: Words | None = None  # of `startup run`; None where the runtime plays the profile itself


@dataclass(frozen=True)
class Measurement:
    seconds: list[float]  # in each round
    cpu_seconds: list[float]
    method_count: int


def stock_settings(profile: Path, read_only: bool = True) -> Environment:
    return {**os.environ, "DOTNET_MultiCoreJitProfile": str(profile).removesuffix(STOCK_SUFFIX),
            "DOTNET_MultiCoreJitNoProfileGather": str(int(read_only))}


def prepare_ways(start: Workload, scratch: Path) -> dict[str, Way]:
    """Makes each kind of profile, and returns the starts to compare. The merged one has a second scenario."""
    own, recorded, other, built, merged = (scratch / f"{name}{STOCK_SUFFIX}"
                                           for name in ("own", "recorded", "other", "built", "merged"))
    deck = scratch / "start.deck"
    start([], stock_settings(own, read_only=False), 0)
    start([JITDECK, "startup", "record", "-o", recorded, "--"], dict(os.environ), 0)
    start([JITDECK, "startup", "record", "-o", other, "--"], dict(os.environ), 1)
    start([JITDECK, "collect", "-o", deck, "--"], dict(os.environ), 0)
    jitdeck("startup", "build", deck, "-o", built)
    jitdeck("startup", "merge", "-o", merged, recorded, other)
    return {
        PLAIN: Way(),
        STOCK: Way(own),
        "runtime's player, startup record": Way(recorded),
        "runtime's player, startup build": Way(built),
        "runtime's player, startup merge": Way(merged),
        "startup run": Way(recorded, []),
        "startup run --own-player": Way(recorded, ["--own-player"]),
    }


def start_way(start: Workload, way: Way, *more_options: str) -> tuple[float, str]:
    if way.profile is None:
        return start([], dict(os.environ), 0)
    if way.run_options is None:
        return start([], stock_settings(way.profile), 0)
    return start([JITDECK, "startup", "run", "--profile", way.profile, *way.run_options, *more_options, "--"],
                 dict(os.environ), 0)


def count_played_methods(start: Workload, way: Way) -> int:
    if way.profile is None:
        return 0
    if way.run_options is not None:
        output = start_way(start, way, "--json")[1]
        report = json.loads(output[output.index('{\n  "stock"'):])
        return int(report["stock"]["ahead"] + report["own"]["ahead"])
    # The runtime's player reports only in the header of the recording that replaces its profile.
    copy = Path(shutil.copy(way.profile, way.profile.with_name(f"counted{STOCK_SUFFIX}")))
    start([], stock_settings(copy, read_only=False), 0)
    return int(struct.unpack_from("<H", copy.read_bytes(), STORED_COUNTER_OFFSET)[0])


def get_child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(workload: str, runs: int) -> dict[str, Measurement]:
    with tempfile.TemporaryDirectory() as scratch:
        start = WORKLOADS[workload](Path(scratch))
        ways = prepare_ways(start, Path(scratch))
        names = list(ways)
        results = {name: Measurement([], [], count_played_methods(start, ways[name])) for name in names}
        for run in range(runs):
            for turn in range(len(names)):
                name = names[(run + turn) % len(names)]
                cpu_before = get_child_cpu_seconds()
                results[name].seconds.append(start_way(start, ways[name])[0])
                results[name].cpu_seconds.append(get_child_cpu_seconds() - cpu_before)
    return results


def ratio(times: list[float], others: list[float]) -> str:
    lower, median, upper = statistics.quantiles((one / other for one, other in zip(times, others)), n=4,
                                                method="inclusive")
    return f"{median:.2f} ({lower:.2f} to {upper:.2f})"


def table(workload: str, results: dict[str, Measurement]) -> str:
    plain, stock = results[PLAIN].seconds, results[STOCK].seconds
    lines = [f"\n{workload:36} methods  CPU (s)  seconds  {'of plain (quartiles)':21} of the runtime's own"]
    lines += [f"  {name:34} {result.method_count:7}  {statistics.median(result.cpu_seconds):7.3f}  "
              f"{statistics.median(result.seconds):7.3f}  {ratio(result.seconds, plain):21} "
              f"{ratio(result.seconds, stock)}" for name, result in results.items()]
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=12, help="times to run each way (default: 12)")
    parser.add_argument("--ready-to-run", action="store_true", help="leave ReadyToRun code on")
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(WORKLOADS))
    options = parser.parse_args()
    if options.runs < 2 or not set(options.workloads) <= set(WORKLOADS):
        parser.error(f"give at least two runs, and workloads from: {', '.join(WORKLOADS)}")
    os.environ["DOTNET_ReadyToRun"] = str(int(options.ready_to_run))
    print(f"Cores: {len(os.sched_getaffinity(0))}. Load average: {os.getloadavg()[0]:.1f}.")
    for workload in options.workloads or WORKLOADS:
        print(table(workload, measure(workload, options.runs)), flush=True)


if __name__ == "__main__":
    main()
