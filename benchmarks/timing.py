"""Timing a job beside its baseline, and reporting the ratio."""

import statistics
import time
from collections.abc import Callable


def seconds(*jobs: Callable[[], object], repeats: int = 5) -> list[float]:
    """Each job's median time. The jobs take turns, so that a busy moment slows them alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(repeats):
        for job, own in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            own.append(time.perf_counter() - start)
    return [statistics.median(own) for own in times]


def report(work: str, ours: float, baseline: float) -> None:
    """Print a time, its baseline's and their ratio."""
    print(f"{work}: {ours:.3f} s against {baseline:.3f} s, ratio {ours / baseline:.3g}", flush=True)
