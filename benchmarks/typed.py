"""A large table's time and memory, from Parquet, a DataFrame and CSV, beside pandas doing the same job.

Run `python -m benchmarks.typed [ROWS]`. The table has ten columns of floats and a class. Each job runs in a fresh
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
from benchmarks.readers import resident_megabytes
from cpest.tables.data import read_data_table

REPEATS = 3


def measurements(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(rows, 10))).add_prefix("x").assign(y=rng.choice(["yes", "no"], rows))


def with_pandas(path: Path) -> object:
    frame = pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path)
    return (frame["y"][(frame["x0"] > 0) & (frame["x1"] < 1)] == "yes").sum()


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


def measure(job: Callable[[Path], object], small: Path, large: Path) -> tuple[float, float, float]:
    """CPU seconds, the peak's rise in MB, and the MB still held with the result."""
    job(small)
    Path("/proc/self/clear_refs").write_text("5")
    before, start = resident_megabytes("VmRSS"), time.process_time()
    _result = job(large)
    return time.process_time() - start, resident_megabytes("VmHWM") - before, resident_megabytes("VmRSS") - before


def main(rows: int) -> None:
    jobs = {"pandas": with_pandas, "count_rules": count, "count_rules on a DataFrame": count_frame, "upload": upload}
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        for suffix, size in (("parquet", rows), ("csv", rows // 5)):
            small, large = Path(folder, f"small.{suffix}"), Path(folder, f"large.{suffix}")
            for path, length in ((small, 2000), (large, size)):
                getattr(measurements(length), f"to_{suffix}")(path, index=False)
            file_size = large.stat().st_size / 2**20
            print(f"{suffix}, {size:,} rows, {file_size:.0f} MB")
            for name, job in jobs.items():
                if suffix == "csv" and job is count_frame:
                    continue
                runs = [pool.apply(measure, (job, small, large)) for _ in range(REPEATS)]
                seconds, peak, held = np.median(runs, axis=0)
                if job is with_pandas:
                    base_seconds, base_peak = seconds, peak
                print(
                    f"  {name}: {seconds:.2f} s ({seconds / base_seconds:.1f} × pandas), peak {peak:.0f} MB "
                    f"({peak / base_peak:.1f} × pandas), holds {held / file_size:.1f} × the file",
                    flush=True,
                )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
