"""Tables whose columns are already typed: DataFrames and Parquet files."""

import datetime
import io

import numpy as np
import pandas as pd
import pyarrow as pa

from cpest.common import limits
from cpest.common.errors import InputError, quoted
from cpest.tables.export import LARGEST_EXACT_INTEGER
from cpest.tables.grid import Grid, rename_columns
from cpest.tables.options import TableOptions


def as_text(value: object) -> str:
    """A typed cell as one would have typed it: 18 for 18.0, a date without midnight, and nothing for NaN."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float):
        if np.isnan(value):
            return ""
        if value.is_integer() and abs(value) < LARGEST_EXACT_INTEGER:
            return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, frozenset | set):
        return repr(frozenset(map(str, value)))
    if isinstance(value, np.ndarray):
        return repr(value.tolist())
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value)


def read_frame(frame: pd.DataFrame, options: TableOptions) -> Grid:
    """Turn a DataFrame's cells into text. Rows are numbered from 1, and the index is not a column."""
    columns = []
    for _, column in frame.items():
        if column.dtype == object:
            column = column.map(as_text)  # Its cells may not be hashable.
        codes, values = pd.factorize(column)
        if str(column.dtype).lower() == "float32":
            values = np.asarray(values, np.float32).astype(str).astype(float)  # 0.1, and not 0.10000000149.
        texts = pa.array(["", *map(as_text, values.tolist())], pa.large_string())
        columns.append(pa.chunked_array([texts.take(codes + 1)]))
    header = rename_columns([str(name) for name in frame.columns], options.names)
    return Grid(header, columns, np.arange(len(frame)) + 1)


def read_parquet(content: bytes, options: TableOptions) -> Grid:
    """Read a Parquet file, once its declared size is known to be within the limits."""
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        metadata = file.metadata
        limits.check(metadata.num_rows, limits.ROWS, "The table has", "rows")
        limits.check(metadata.num_rows * metadata.num_columns, limits.CELLS, "The table has", "cells")
        unpacked = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
        limits.check_bytes(unpacked, limits.WORKBOOK_BYTES, "Unpacked, the file has")
        table = file.read()
        table.validate(full=True)
        frame = table.to_pandas(ignore_metadata=True, integer_object_nulls=True)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"The Parquet file is damaged or cut short: {quoted(error, 120)}.") from None
    return read_frame(frame.drop(columns="__index_level_0__", errors="ignore"), options)
