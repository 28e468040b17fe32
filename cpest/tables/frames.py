"""Tables whose columns are already typed: DataFrames and Parquet files."""

import datetime
from functools import lru_cache
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import pyarrow as pa

from cpest.common import limits
from cpest.common.arrays import Floats, Ints
from cpest.common.errors import InputError, quoted
from cpest.tables.dates import show_date
from cpest.tables.export import LARGEST_EXACT_INTEGER
from cpest.tables.grid import Grid, rename_columns
from cpest.tables.options import TableOptions

SAMPLE = 1000  # How many of its first cells show what a column is like.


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
    if isinstance(value, datetime.timedelta):
        return show_date(value / datetime.timedelta(days=1), "time")
    if isinstance(value, frozenset | set):
        return repr(frozenset(map(str, value)))
    if isinstance(value, np.ndarray):
        return repr(value.tolist())
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value)


def is_text(column: pd.Series) -> bool:
    """Whether a column of a grid holds text, and not typed values."""
    return isinstance(column.dtype, pd.StringDtype)


def as_numbers(column: pd.Series) -> Floats:
    """A column of typed numbers as doubles, with NaN for a missing one. Doubles are not copied."""
    if str(column.dtype).lower() != "float32":
        return column.to_numpy(float, na_value=np.nan)
    singles = column.to_numpy(np.float32, na_value=np.nan)
    sample = singles[:SAMPLE][np.isfinite(singles[:SAMPLE])]
    if (_rounded(sample, 7).astype(np.float32) == sample).sum() < 0.9 * len(sample):
        return singles.astype(float)
    numbers = singles.astype(float)
    for digits in (7, 6):  # The column was short decimals once: 0.1, and not 0.10000000149.
        rounded = _rounded(singles, digits)
        numbers = np.where(rounded.astype(np.float32) == singles, rounded, numbers)
    return numbers


def _rounded(singles: Floats, digits: int) -> Floats:
    numbers = singles.astype(float)
    with np.errstate(all="ignore"):
        unit = 10.0 ** np.clip(digits - 1 - np.floor(np.log10(np.abs(numbers))), 0, 20)
        return np.asarray(np.rint(numbers * unit) / unit)


def distinct_cells(column: pd.Series) -> tuple[Ints, pd.Series]:
    """For each row, the index of its cell among the column's distinct cells; and those cells."""
    codes, distinct = pd.factorize(column, use_na_sentinel=False, size_hint=SAMPLE)
    return codes.astype(np.int32), column if len(distinct) == len(column) else pd.Series(distinct)


def typed_cells(column: pd.Series) -> tuple[Ints, pd.Series]:
    """Like `distinct_cells`, but numbers that seldom repeat keep a cell for each row, since hashing them is slow."""
    sample = column.iloc[: 2 * SAMPLE].dropna().iloc[:SAMPLE]
    share = 0.9 if column.dtype == np.float32 else 0.5  # `as_numbers` has work to do for each cell of the former.
    if column.dtype.kind in "iuf" and sample.nunique() >= share * SAMPLE:
        return _row_indices(len(column)), column
    return distinct_cells(column)


@lru_cache(maxsize=1)
def _row_indices(size: int) -> Ints:
    """0, 1, 2 and so on, which all the columns with a cell for each row share."""
    indices = np.arange(size, dtype=np.int32)
    indices.setflags(write=False)
    return indices


def texts_of(column: pd.Series) -> pd.Series:
    """A column's cells as text, with "" for a missing one."""
    if is_text(column) or (column.dtype == object and pd.api.types.infer_dtype(column) == "string"):
        return column.astype("str").fillna("")
    if column.dtype == object:
        return column.map(as_text).astype("str")  # Its cells may not be hashable.
    codes, values = pd.factorize(as_numbers(column) if column.dtype.kind == "f" else column)
    return pd.Series(pd.array(["", *map(as_text, values.tolist())], dtype="str").take(codes + 1))


def as_pandas(value: Any) -> Any:
    """A frame or a series that Narwhals knows as one of pandas. Anything else stays as it is."""
    if isinstance(value, pd.DataFrame | pd.Series):
        return value
    wrapped = nw.from_native(value, pass_through=True, allow_series=True)
    if isinstance(wrapped, nw.LazyFrame):
        wrapped = wrapped.collect()
    return wrapped.to_pandas() if isinstance(wrapped, nw.DataFrame | nw.Series) else value


def read_frame(frame: pd.DataFrame, options: TableOptions) -> Grid:
    """Take a DataFrame's columns, of which typed ones stay so. Rows are numbered from 1, and the index is no column."""
    columns = []
    for _, column in frame.reset_index(drop=True).items():
        if isinstance(column.dtype, pd.ArrowDtype):
            column = _from_arrow(pa.chunked_array([pa.array(column)]))
        elif isinstance(column.dtype, pd.SparseDtype):
            column = column.sparse.to_dense()
        is_typed = column.dtype.kind in "biufmM" or isinstance(column.dtype, pd.CategoricalDtype)
        columns.append(column if is_typed else texts_of(column))
    header = rename_columns([str(name) for name in frame.columns], options.names)
    return Grid(header, columns, np.arange(len(frame)) + 1)


def read_parquet(content: bytes, options: TableOptions) -> Grid:
    """Read a Parquet file, once its declared size is known to be within the limits."""
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(content))
        metadata = file.metadata
        limits.check(metadata.num_rows, limits.ROWS, "The table has", "rows")
        limits.check(metadata.num_rows * metadata.num_columns, limits.CELLS, "The table has", "cells")
        unpacked = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
        limits.check_bytes(unpacked, limits.WORKBOOK_BYTES, "Unpacked, the file has")
        table = file.read()
        table.validate(full=True)
        names, arrays = table.column_names, table.columns
        del table  # Each column's memory can then be freed once it is converted.
        frame = pd.concat([_from_arrow(arrays.pop(0)) for _ in names], axis=1).set_axis(names, axis=1)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"The Parquet file is damaged or cut short: {quoted(error, 120)}.") from None
    return read_frame(frame.drop(columns="__index_level_0__", errors="ignore"), options)


def _from_arrow(column: pa.ChunkedArray) -> pd.Series:
    """An Arrow column with NumPy's types, in which whole numbers stay exact beside missing ones."""
    if pa.types.is_decimal(column.type):
        column = column.cast(pa.string()).cast(pa.float64())  # A direct cast makes 0.30000000000000004 of 0.3.
    nullable = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype(), pa.bool_(): pd.BooleanDtype()}
    return column.to_pandas(date_as_object=False, types_mapper=nullable.get if column.null_count else None)
