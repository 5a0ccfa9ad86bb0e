"""Timing on a noisy machine."""

import time
from collections.abc import Callable


def fastest(work: Callable[[], object]) -> float:
    """The least seconds of the runs that fill half a second, and of two unless one is long."""
    times: list[float] = []
    while sum(times) < (0.5 if len(times) > 1 else 3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
