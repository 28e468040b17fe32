"""Long studies run in a process of their own, at low priority, so that they freeze nobody's page."""

import os
import pickle
import subprocess
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import IO, Any

import streamlit as st

from cpest.common.errors import InputError
from cpest.ui.shell.session import Result, remember

WORKERS = threading.BoundedSemaphore(max(2, os.cpu_count() or 2))
MOST_SHARED = 16
_shared: OrderedDict[object, Any] = OrderedDict()  # Results on the built-in data, which a whole class asks for.
_lock = threading.Lock()


def study(slot: str, key: object, job: "partial[Result]", public: bool = False) -> Result:
    """The job's result, with a progress bar meanwhile. Only a `public` job, with no user's data in it, is shared."""
    bar = st.empty()
    return remember(slot, key, lambda: _run(job, (slot, key) if public else None, bar))


def _run(job: Callable[..., Result], key: object, bar: Any) -> Result:
    while not WORKERS.acquire(timeout=0.3):
        bar.progress(0.0, "Waiting for other studies to finish…")
        if (result := _shared.get(key)) is not None:
            bar.empty()
            return result
    try:
        if (result := _shared.get(key)) is None:
            result = _in_a_process(job, bar)
        with _lock:
            if key is not None:
                _shared[key] = result
            if len(_shared) > MOST_SHARED:
                _shared.popitem(last=False)
    finally:
        WORKERS.release()
    bar.empty()
    return result


def _in_a_process(job: Callable[..., Result], bar: Any) -> Result:
    command = [sys.executable, "-P", "-m", "cpest.ui.shell.worker"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    messages: SimpleQueue[tuple[str, Any]] = SimpleQueue()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        talk = threading.Thread(target=_talk, args=(job, process.stdin, process.stdout, messages), daemon=True)
        talk.start()
        try:
            kind, content = "progress", 0.0
            while kind == "progress":
                bar.progress(content, f"Computing… {content:.0%}")  # Streamlit stops us here if the visitor moves on.
                with suppress(Empty):
                    kind, content = messages.get(timeout=0.3)
        finally:
            process.kill()
            talk.join()
    if kind == "error":
        raise InputError(str(content))
    return content  # type: ignore[return-value]


def _talk(job: object, inward: IO[bytes], outward: IO[bytes], messages: "SimpleQueue[tuple[str, Any]]") -> None:
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        with inward:
            pickle.dump(job, inward)
        while True:
            messages.put(pickle.load(outward))
    messages.put(("error", "The study stopped early, perhaps for lack of memory. Try a smaller one."))
