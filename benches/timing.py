"""Timing on a noisy machine."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

KNN = str(Path(__file__).resolve().parent.parent / "target/release/knn")


def fastest(work: Callable[[], object]) -> float:
    """The least seconds of the runs that fill half a second, and of two unless one is long."""
    times: list[float] = []
    while sum(times) < (0.5 if len(times) > 1 else 3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run(*command: str, output: str = os.devnull) -> tuple[float, float]:
    """The seconds and the peak megabytes of a process."""
    with open(output, "w") as out:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{command} failed")
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
