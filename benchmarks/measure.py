"""The time and memory of a command, with all of its processes."""

import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import psutil

SAMPLE_SECONDS = 0.05


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_megabytes: float  # resident memory summed over the processes, so shared pages count twice
    output: str


def measure(command: Sequence[object], env: Mapping[str, str] | None = None) -> Usage:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=errors, env=env)
        peak = 0
        while process.poll() is None:
            peak = max(peak, resident_bytes(process))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(SAMPLE_SECONDS)
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise SystemExit(f"{command} failed:\n{errors.read().decode(errors='replace')[-3000:]}")
        return Usage(seconds, peak / 2**20, output.read().decode())


def resident_bytes(process: psutil.Process) -> int:
    total = 0
    with suppress(psutil.Error):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                total += member.memory_info().rss
    return total
