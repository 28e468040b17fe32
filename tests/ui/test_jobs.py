"""Studies in worker processes: progress, queueing, cancelling and failure."""

import json
import os
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from cpest import InputError
from cpest.ui.shell.worker import Job, JobError, new_pool
from tests.conftest import HERE, until


def endless(path, progress):
    path.write_text(str(os.getpid()))
    progress(0.5)
    time.sleep(600)


def answer(progress):
    return 42


def fail(error, progress):
    raise error


def crash(progress):
    os._exit(7)


@pytest.fixture(scope="module")
def pool():
    one_worker = new_pool(1)
    yield one_worker
    one_worker.stop()
    one_worker.join()


def result(pool, study):
    return Job(pool, study).result()


def test_a_job_queues_behind_another_until_that_is_stopped(pool, tmp_path):
    running = Job(pool, partial(endless, tmp_path / "pid"))
    until(lambda: running.share_done == 0.5)
    queued = Job(pool, answer)
    time.sleep(0.3)
    assert not queued.future.running()
    assert not queued.future.done()
    running.stop()
    assert queued.result() == 42
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


def test_a_failure_is_reported_as_what_it_is_and_the_pool_goes_on(pool):
    with pytest.raises(InputError, match="Row 3") as refused:
        result(pool, partial(fail, InputError("Row 3 is bad.", "skip")))
    assert refused.value.remedy == "skip"
    with pytest.raises(JobError, match="ZeroDivisionError: by zero"):
        result(pool, partial(fail, ZeroDivisionError("by zero")))
    with pytest.raises(JobError, match="exit code 7"):
        result(pool, crash)
    assert result(pool, answer) == 42


def test_jobs_that_are_stopped_before_they_start_leave_the_pool_whole(pool, tmp_path):
    running = Job(pool, partial(endless, tmp_path / "pid"))
    until(lambda: running.share_done == 0.5)
    for _ in range(3):
        unwanted = Job(pool, partial(endless, tmp_path / "unwanted"))
        time.sleep(0.1)  # By now it is in the workers' pipe.
        unwanted.stop()
    del unwanted
    running.stop()
    assert result(pool, answer) == 42
    assert not (tmp_path / "unwanted").exists()


def test_the_servers_own_process_fits_on_one_thread(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    code = "import cpest.cli, app, sklearn.ensemble, json, threadpoolctl as t; print(json.dumps(t.threadpool_info()))"
    pools = json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=HERE.parent))
    assert {pool["num_threads"] for pool in pools if pool["user_api"] == "openmp"} == {1}
