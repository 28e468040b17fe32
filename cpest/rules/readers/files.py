"""Rules from any file: recognise the format, read it, and check what it holds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from cpest.common import limits
from cpest.common import parameters as p
from cpest.common.errors import InputError, counted
from cpest.rules import priors
from cpest.rules.readers import checks, columns
from cpest.rules.readers import formats as tools
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.ruleset import RuleSet
from cpest.rules.readers.structure import LIST_POSITION
from cpest.tables import delimited
from cpest.tables.header import key, matches
from cpest.tables.source import decode, lines_of, load
from cpest.tables.table import Cells, TableSource, read_table
from cpest.tables.workbook import SIGNATURES

KNOWN = [*columns.KNOWN, *(name for tool in tools.TABLES for name in tool.columns)]


def read_rules(
    path: TableSource,
    total: float | None = None,
    prior: priors.Prior | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    skip_bad_rows: bool = False,
    decimal: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a rule table from a path, an open file, bytes or a DataFrame, in cpest's columns or another tool's format.

    `total` (N) and `prior` (a number, or {class: P}) win over the file's. `columns` maps cpest's names to those of
    any other table, as in {"r": "hits", "wrong": "misses"}. The result's `attrs` hold the `format` that was
    recognised and `notes` on how it was read.
    """
    options = ReadOptions(total, prior, skip_bad_rows, columns=columns, decimal=decimal, sheet=sheet)
    return read_rule_set(path, options).to_frame()


def read_rule_set(source: TableSource, options: ReadOptions | None = None) -> RuleSet:
    """Read and check the rules of any source."""
    options = options or ReadOptions()
    if options.total is not None:
        options = replace(options, total=p.TOTAL.number(options.total))
    return finish(recognise(source, options), options)


def check_table(table: pd.DataFrame, format: str, notes: Sequence[str] = ()) -> RuleSet:
    """Check a numeric table in cpest's columns, and fill in its P(C)."""
    table = table.reset_index(drop=True).astype({name: float for name in checks.RANGES if name in table})
    return finish(Reading(table, np.arange(len(table)) + 1, list(notes), format=format), ReadOptions())


def finish(reading: Reading, options: ReadOptions) -> RuleSet:
    if "n" not in reading.table:
        raise InputError(f"This is {reading.format}, and it holds no counts. {reading.advice}".strip(), "data")
    table = reading.table if options.total is None else reading.table.assign(total=options.total)
    if reading.ordered:
        table = table.assign(**{LIST_POSITION: np.arange(len(table)) + 1.0})
    table = priors.with_prior(table, options.prior)
    checks.check(reading, table)
    keep, left_out = reading.faults.settle(reading.rows, options.skip_bad_rows)
    table = checks.complete(table if keep.all() else table[keep].reset_index(drop=True))
    return RuleSet(table, reading.format, (*reading.notes, *left_out))


def summary(table: pd.DataFrame) -> str:
    return f"Read {counted(len(table), 'rule')} from {table.attrs['format']}."


def recognise(source: TableSource, request: ReadOptions) -> Reading:
    reading = None
    if not isinstance(source, pd.DataFrame):
        source = load(source)
        if not source.startswith(SIGNATURES) and not request.columns:
            reading = _read_printed(source, request)
    reading = reading or _read_cells(read_cells(source, request), request)
    limits.check(len(reading.table), limits.ROWS, "The file has", "rules")
    if reading.table.empty:
        reading.faults.settle(reading.rows, skip=False)
        raise InputError(f"This looks like {reading.format}, but it holds no rules; it may be cut short.")
    return reading


def read_cells(source: TableSource, request: ReadOptions) -> Cells:
    return read_table(source, [*KNOWN, *map(str, (request.columns or {}).values())], request.sheet)


def _read_printed(content: bytes, request: ReadOptions) -> Reading | None:
    text, notes = decode(content)
    delimiter, first = delimited.head(text, {key(name) for name in KNOWN})
    if any(matches(row, ("r", "n")) == 2 and (delimiter != " " or len(row) < 12) for row in first):
        return None  # Our own table may quote any tool's rules.
    start = "\n".join(lines_of(text[: delimited.SNIFFED]))
    tool = next((tool for tool in tools.PRINTED if tool.sign.search(start)), None)
    if tool is None or (tool is tools.PRINTED[-1] and any(matches(row, {"rule", "rules"}) for row in first)):
        return None
    reading = tool.read(lines_of(text), request)
    reading.format, reading.advice = tool.name, tool.advice
    reading.notes = notes + reading.notes
    return reading


def _read_cells(cells: Cells, request: ReadOptions) -> Reading:
    own = request.columns or cells.has("r", "n")
    tool = None if own else next((tool for tool in tools.TABLES if tool.fits(cells)), None)
    if tool:
        reading = tool.read(cells, request)
        reading.format, reading.advice = tool.name, tool.advice
    else:
        reading = columns.read_columns(cells, request)
        reading.format = "a table with mapped columns" if request.columns else "a table in cpest's columns"
    reading.notes, reading.faults = cells.notes + reading.notes, cells.faults
    return reading
