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


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def report(work: str, ours: float, baseline: float, most: float | None = None) -> None:
    target = "" if most is None else f" (target {most:g}: {verdict(ours <= most * baseline)})"
    print(f"{work}: {ours:.3f} s against {baseline:.3f} s, ratio {ours / baseline:.3g}{target}", flush=True)
