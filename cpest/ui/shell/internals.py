"""Everything that cpest needs of Streamlit beyond its public interface.

These names may change with any release, so `pyproject.toml` allows only the versions that the tests have run on.
"""

import asyncio
import ctypes
import gc
import platform
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from weakref import WeakKeyDictionary

import pyarrow as pa
import streamlit as st
from streamlit import net_util, runtime
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

DOWNLOAD_SECONDS = 60  # For a browser to fetch the file that it asked for.


def came_by_back_button() -> bool:
    """Whether this run follows the browser's Back or Forward button."""
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)


def release_upload(file_id: str) -> None:
    """Drop Streamlit's copy of an upload, which it would keep until the visit ends."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def stay_offline() -> None:
    """Keep Streamlit from asking a web service for this machine's public address. It has no option against that."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


def keep_downloads(files: MediaFileManager) -> None:
    """Give a download time to be fetched.

    A file that is made on a click belongs to no session, so Streamlit deletes it as soon as any two runs have ended.
    """
    unused, unused_since = files._get_inactive_file_ids, WeakKeyDictionary[object, float]()

    def long_unused() -> set[str]:
        now = time.monotonic()
        ages = {name: now - unused_since.setdefault(files._file_metadata[name], now) for name in unused()}
        return {name for name, age in ages.items() if age >= DOWNLOAD_SECONDS}

    files._get_inactive_file_ids = long_unused  # type: ignore[method-assign]


async def _forget_departed_visitors(server: Any) -> None:
    """Drop the sessions whose time is up, and hand their memory back to the system.

    Streamlit drops them only when the next visitor leaves, and their tables then wait in reference cycles.
    """
    while True:
        await asyncio.sleep(max(st.get_option("server.disconnectedSessionTTL") / 4, 1))
        for _, departed in server._session_mgr._session_storage._cache.expire():
            departed.session.shutdown()
        departed = None  # The loop's variable would keep the last of them.
        server.media_file_mgr.remove_orphaned_files()
        gc.collect()
        pa.default_memory_pool().release_unused()
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    """Look after downloads and memory while the server runs."""
    server = runtime.get_instance()
    keep_downloads(server.media_file_mgr)
    tidying = asyncio.create_task(_forget_departed_visitors(server))
    yield
    tidying.cancel()
