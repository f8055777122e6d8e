"""What one run of a command costs."""

import os
import subprocess
import tempfile
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float  # with its children's
    peak_megabytes: float  # of its largest process


def cost_of(command: Command, settings: Mapping[str, str] | None = None, statuses: Collection[int] = (0,),
            last_words: str = "") -> Cost:
    """Where a status does not tell a result from an error, the output must have `last_words`."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output if last_words else subprocess.DEVNULL,
                                   stderr=output, env={**os.environ, **(settings or {})})
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    if process.returncode not in statuses or last_words not in text:
        raise RuntimeError(f"{command[0]} exited with {process.returncode}: {text[-500:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
