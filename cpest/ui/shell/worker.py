"""A pool of processes for long studies. They run at low priority, report their progress, and can be cancelled."""

import logging
import os
import pickle
import warnings
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from multiprocessing.shared_memory import ShareableList
from typing import Any

from loky.backend import get_context
from pebble import ProcessExpired, ProcessPool
from threadpoolctl import threadpool_limits

from cpest.common.errors import InputError
from cpest.common.notes import CpestWarning

NICENESS = 15  # Pages come first.


class JobError(RuntimeError):
    """A study failed for another reason than bad input."""


def new_pool(workers: int) -> ProcessPool:
    """Loky starts the processes, because Python's own `spawn` would run the page's script again in each."""
    return ProcessPool(workers, initializer=_start_worker, context=get_context("loky"))


def keep_notes_out_of_the_log() -> None:
    """A page shows its warnings itself, and they quote a visitor's data."""
    warnings.simplefilter("ignore", CpestWarning)


def _start_worker() -> None:
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    os.environ["OMP_NUM_THREADS"] = "1"  # For libraries that are loaded later.
    threadpool_limits(1)
    keep_notes_out_of_the_log()


def _work(pickled: bytes, memory: str) -> bytes:
    """Whatever can fail happens in here, and so fails one job. Outside it would break the pool for every visitor."""
    done: ShareableList[float] = ShareableList(name=memory)  # It is gone if the job has been stopped.

    def progress(share: float) -> None:
        done[0] = float(share)

    return pickle.dumps(pickle.loads(pickled)(progress=progress))


def without_progress(compute: Callable[[], Any], progress: object) -> Any:
    """Run a function that reports no progress as a study."""
    return compute()


class Job:
    """A call of `study(progress=...)` that waits for a worker of the pool, or runs in one."""

    def __init__(self, pool: ProcessPool, study: Callable[..., Any]) -> None:
        self._done = ShareableList([0.0])
        self._free = weakref.finalize(self, self._done.shm.unlink)
        self.future: Future[bytes] = pool.schedule(_work, (pickle.dumps(study), self._done.shm.name))

    def stop(self) -> None:
        """Take the job out of the queue, or end its process."""
        self.future.cancel()
        self._free()

    @property
    def share_done(self) -> float:
        """The progress that the study last reported."""
        return min(max(self._done[0], 0.0), 1.0)

    def result(self) -> Any:
        """Wait for the result. Bad input is raised as it is, and any other failure as a JobError that names it."""
        try:
            return pickle.loads(self.future.result())
        except InputError:
            raise
        except ProcessExpired as error:
            ended = f"The study's process ended before it finished, with exit code {error.exitcode}."
            raise JobError(f"{ended} The machine may have run short of memory. Your work is kept.") from None
        except Exception as error:
            logging.getLogger(__name__).exception("A study failed.")
            raise JobError(f"The study failed with {type(error).__name__}: {error}") from None
