"""What the server keeps, for how long, and what it needs of Streamlit."""

import asyncio
import os
import re
import subprocess
import sys
import tomllib
import weakref
from functools import partial
from types import SimpleNamespace

import loky
import pytest
import streamlit as st
from packaging.requirements import Requirement
from packaging.version import Version
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_session_storage import MemorySessionStorage

from cpest.ui.shell import internals, jobs
from tests.conftest import HERE
from tests.pages import labelled, page, ran, said


def test_a_download_is_kept_for_its_time_and_no_longer(monkeypatch):
    files = MediaFileManager(MemoryMediaFileStorage("/media"))
    internals.keep_downloads(files)
    name = files.execute_deferred(files.add_deferred(lambda: b"r,n", "text/csv", "1")).split("/")[-1]
    for seconds, is_kept in ((60, True), (0, False)):
        monkeypatch.setattr(internals, "DOWNLOAD_SECONDS", seconds)
        for _ in range(3):
            files.remove_orphaned_files()
        assert (files.read_file(name) is not None) == is_kept


def test_an_idle_server_forgets_a_departed_visitor(monkeypatch):
    class Session:
        id = "departed"

        def shutdown(self):
            self.cycle = self

    storage, session = MemorySessionStorage(ttl_seconds=0), Session()
    storage.save(SimpleNamespace(session=session))
    session = weakref.ref(session)
    files = MediaFileManager(MemoryMediaFileStorage("/media"))
    server = SimpleNamespace(media_file_mgr=files, _session_mgr=SimpleNamespace(_session_storage=storage))
    monkeypatch.setattr(internals.runtime, "get_instance", lambda: server)
    monkeypatch.setattr(st, "get_option", lambda _: 0)

    async def idle():
        async with internals.lifespan(None), asyncio.timeout(60):
            while session() is not None:
                await asyncio.sleep(0.05)

    assert session() is not None
    asyncio.run(idle())


@pytest.mark.parametrize(("cores", "workers"), [(1, 2), (3, 3), (64, 4)])
def test_the_pool_is_bounded(monkeypatch, cores, workers):
    monkeypatch.setattr(loky, "cpu_count", lambda: cores)
    assert jobs.worker_count() == workers


def dies_once(path, study, progress):
    if not path.exists():
        path.touch()
        os._exit(9)
    return study(progress=progress)


def test_a_job_whose_worker_died_can_be_run_again(monkeypatch, tmp_path):
    job = jobs.Job
    monkeypatch.setattr(jobs, "Job", lambda pool, study: job(pool, partial(dies_once, tmp_path / "died", study)))
    app = page("network", "view=study&repeats=2")
    assert "ended before it finished" in said(app)
    app = ran(labelled(app.button, "Run it again").click())
    assert "On 2 training sets" in said(app)
    assert "Run it again" not in [button.label for button in app.button]


def test_streamlit_s_private_names_stand_in_one_file_and_under_a_tested_version():
    root = HERE.parent
    sources = [root / "app.py", *root.glob("pages/*.py"), *root.glob("cpest/**/*.py")]
    users = {
        path.relative_to(root).as_posix()
        for path in sources
        if re.search(r"(?m)^\s*from streamlit", path.read_text("utf-8"))
    }
    assert users == {"cpest/ui/shell/internals.py", "cpest/cli/__init__.py"}
    needs = map(Requirement, tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"])
    [allowed] = [need.specifier for need in needs if need.name == "streamlit"]
    tested = Version(st.__version__)
    assert tested in allowed
    assert f"{tested.major}.{tested.minor + 1}" not in allowed


def test_help_is_written_to_a_pipe_of_any_encoding():
    command, windows = [sys.executable, "-m", "cpest", "assess", "--help"], {"PYTHONIOENCODING": "cp1252"}
    assert "η" in subprocess.check_output(command, env=os.environ | windows, cwd=HERE.parent).decode()
