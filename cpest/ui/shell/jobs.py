"""Long studies run outside the server's process, so that they freeze nobody's page."""

from collections.abc import Callable
from concurrent.futures import wait
from functools import partial
from typing import Any, cast

import loky
import streamlit as st
from pebble import ProcessPool

from cpest.ui.shell.session import Result, remember
from cpest.ui.shell.worker import Job, new_pool, without_progress

FEWEST_WORKERS, MOST_WORKERS = 2, 4  # Each holds its own copy of the libraries.
MOST_SHARED = 16
POLL_SECONDS = 0.25


def worker_count() -> int:
    """A worker for each core that the server may use, within bounds."""
    return min(max(int(loky.cpu_count()), FEWEST_WORKERS), MOST_WORKERS)


@st.cache_resource(show_spinner=False, validate=lambda pool: pool.active)
def _pool() -> ProcessPool:
    return new_pool(worker_count())


@st.cache_resource(show_spinner=False, max_entries=MOST_SHARED)
def _shared(slot: str, key: str) -> list[Any]:
    """A place for one result on the built-in data, which a whole class may ask for. It is empty until one is ready."""
    return []


def _stop(running: list[tuple[object, Job]]) -> None:
    for _, job in running:
        job.stop()
    running.clear()


@st.cache_resource(scope="session", show_spinner=False, on_release=_stop)
def _running() -> list[tuple[object, Job]]:
    """The visitor's job with its key, if there is one. It outlives a rerun of the page, but not the visit."""
    return []


def stop_running_job() -> None:
    """Cancel the visitor's job, if there is one."""
    _stop(_running())


def study(
    slot: str, key: object, job: Callable[..., Result], public: bool = False, label: str = "Computing…"
) -> Result:
    """Return the result of `job(progress=...)`, with a progress bar meanwhile, and remember it under the key.

    The job and its result must be picklable. Only a `public` job, with no user's data in it, is shared between
    visitors, by the `repr` of its key.
    """
    bar = st.empty()

    def compute() -> Result:
        results = _shared(slot, repr(key)) if public else []
        if not results:
            _wait(_job((slot, key), job), results, bar, label)
        return cast(Result, results[0])

    return remember(slot, key, compute)


def computed(
    slot: str, key: object, compute: Callable[[], Result], is_slow: bool, label: str = "Estimating…"
) -> Result:
    """Remember a result under a key. A slow `compute`, which reports no progress, is run as a study."""
    if is_slow:
        return study(slot, key, partial(without_progress, compute), label=label)
    return remember(slot, key, compute)


def in_worker(key: object, compute: Callable[[], Result], label: str) -> Result:
    """Return the result of `compute`, for the caller to keep. A rerun that has the same key waits for the same job."""
    results: list[Result] = []
    _wait(_job(key, partial(without_progress, compute)), results, st.empty(), label)
    return results[0]


def _job(key: object, study: Callable[..., Any]) -> Job:
    """The visitor's running job if it has this key, and otherwise a new one in its place."""
    for running_key, job in _running():
        if running_key == key and not job.future.cancelled():
            return job
    stop_running_job()
    job = Job(_pool(), study)
    _running().append((key, job))
    return job


def _wait(job: Job, results: list[Any], bar: Any, label: str) -> None:
    """Add the job's result to `results`, unless another visitor's run of the same study gets there first."""
    while not results and not wait([job.future], POLL_SECONDS).done:
        if job.future.running():
            share = job.share_done
            bar.progress(share, f"{label} {share:.0%}" if share else label)
        else:
            bar.progress(0.0, "Waiting for a free worker…")
    bar.empty()
    if not results:
        results.append(job.result())
