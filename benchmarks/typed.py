"""A large table's time and memory, from Parquet, a DataFrame and CSV, beside pandas reading the same file.

Run `python -m benchmarks.typed [ROWS]`. Each job runs in a fresh
process, after a small run of its own. Time is CPU time, and memory is the rise of the peak resident size, as Linux
reports it; for a DataFrame, both include reading it from Parquet with pandas.
"""

import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import cpest
from benchmarks.readers import patients, resident_megabytes
from cpest.tables.data import read_data_table

REPEATS = 5
Job = Callable[[Path], object]


def measurements(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(rows, 10))).add_prefix("x").assign(y=rng.choice(["yes", "no"], rows))


def rounded(rows: int) -> pd.DataFrame:
    return measurements(rows).round(3)


def singles_with_gaps(rows: int) -> pd.DataFrame:
    table = measurements(rows)
    return table.drop(columns="y").astype("float32").where(lambda numbers: numbers < 1.3).assign(y=table["y"])


def without_ids(rows: int) -> pd.DataFrame:
    return patients(rows).drop(columns="id")


def with_pandas(path: Path) -> object:
    return pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path)


def count(source: Path | pd.DataFrame) -> object:
    return cpest.count_rules(["x0 > 0 and x1 < 1 => y = yes"], source)


def count_frame(path: Path) -> object:
    return count(pd.read_parquet(path))


def upload(path: Path) -> object:
    """What a page keeps of a file: its bytes, and the table with every column typed."""
    content = path.read_bytes()
    table = read_data_table(content)
    table.summary()
    return content, table


def measure(job: Job, small: Path, large: Path) -> tuple[float, float, float]:
    """CPU seconds, the peak's rise in MB, and the MB still held with the result."""
    job(small)
    Path("/proc/self/clear_refs").write_text("5")
    before, start = resident_megabytes("VmRSS"), time.process_time()
    _result = job(large)
    seconds = time.process_time() - start
    return seconds, resident_megabytes("VmHWM") - before, resident_megabytes("VmRSS") - before


def compare(make: Callable[[int], pd.DataFrame], rows: int, suffix: str, jobs: list[Job], folder: str) -> None:
    """Print each job's figures, as ratios to those of the first."""
    small, large = Path(folder, f"small.{suffix}"), Path(folder, f"large.{suffix}")
    for path, length in ((small, 2000), (large, rows)):
        getattr(make(length), f"to_{suffix}")(path, index=False)
    size = large.stat().st_size / 2**20
    print(f"{make.__name__}, {rows:,} rows as {suffix}, {size:.0f} MB")
    with multiprocessing.get_context("forkserver").Pool(1, maxtasksperchild=1) as pool:
        medians = [
            np.median([pool.apply(measure, (job, small, large)) for _ in range(REPEATS)], axis=0) for job in jobs
        ]
    for job, (seconds, peak, held) in zip(jobs, medians, strict=True):
        print(
            f"  {job.__name__}: {seconds:.2f} s (ratio {seconds / medians[0][0]:.1f}), peak {peak:.0f} MB "
            f"(ratio {peak / medians[0][1]:.1f}), holds {held / size:.1f} times the file",
            flush=True,
        )


def main(rows: int) -> None:
    multiprocessing.set_forkserver_preload(["cpest", "benchmarks.readers"])
    with tempfile.TemporaryDirectory() as folder:
        for make in (measurements, rounded, singles_with_gaps):
            compare(make, rows, "parquet", [with_pandas, count, count_frame, upload], folder)
        compare(measurements, rows // 5, "csv", [with_pandas, upload], folder)
        for make in (patients, without_ids):
            compare(make, rows // 2, "csv", [with_pandas, upload], folder)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
