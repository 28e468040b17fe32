"""From any source to a reading: tell which format it is in, and hand it to that format's reader, once."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from cpest.common import limits
from cpest.common.errors import InputError, quoted
from cpest.rules.readers import (
    associations,
    c50,
    columns,
    itemsets,
    knowledge_graphs,
    orange,
    pmml,
    r_trees,
    scikit_learn,
    subgroups,
    uncounted,
    weka,
)
from cpest.rules.readers.aligned import read_aligned
from cpest.rules.readers.fitted import Model, read_model
from cpest.rules.readers.reading import Format, Printed, Reading, ReadOptions, Tabular
from cpest.tables import header
from cpest.tables.cells import Cells, TableSource, read_cells
from cpest.tables.delimited import SNIFFED, Dialect, sniff
from cpest.tables.frames import as_pandas
from cpest.tables.source import LoadedSource, lines_of, load_source

RuleSource: TypeAlias = TableSource | Sequence[str] | Model

# A new format is one entry here. The first that fits is taken, so it stands before any whose sign it also holds.
FORMATS: list[Printed | Tabular] = [
    pmml.TREE,
    scikit_learn.GRAPHVIZ,
    scikit_learn.TEXT,
    scikit_learn.IF_THEN_RULES,
    r_trees.RPART,
    r_trees.PARTY,
    weka.JRIP,
    weka.PART,
    weka.REP_TREE,
    weka.RANDOM_TREE,
    c50.RULES,
    c50.TREE,
    weka.J48,
    itemsets.FP_GROWTH,
    itemsets.APRIORI,
    itemsets.INSPECT,
    associations.EFFICIENT_APRIORI,
    itemsets.SPMF,
    knowledge_graphs.AMIE,
    knowledge_graphs.ANYBURL,
    subgroups.RULEKIT,
    orange.REPORT,
    orange.RULES,
    uncounted.WITTGENSTEIN,
    uncounted.SKOPE_RULES,
    uncounted.APYORI,
    associations.SHORTENED,
    associations.ARULES,
    associations.MLXTEND,
    associations.OLD_MLXTEND,
    associations.TIDYRULES,
    subgroups.PYSUBGROUP,
    knowledge_graphs.AMIE_TABLE,
    uncounted.IMODELS,
    associations.ANY,
]
LINE_END = 400  # A sign is sought in so many characters at each end of a line, which bounds the time for a long one.
# What knitr, reprex and people put before each line of a tool's output.
PREFIXES = ("##", "#>", "#")
PREFIXED = {prefix: re.compile(rf" *{prefix}(?:[ \t]|$)") for prefix in PREFIXES}


def recognise(source: RuleSource, options: ReadOptions, for_counting: bool = False) -> Reading:
    """Read a source in whichever format it has. `for_counting` lets bare conditions pass as rules."""
    source = as_pandas(source)
    if isinstance(source, str) and uncounted.ARROW.search(source) and not os.path.exists(source):  # noqa: PTH110
        source += "\n"  # One rule, and no path.
    if isinstance(source, Model):
        reading = read_model(source, options)
    elif isinstance(source, list | tuple | pd.Series | np.ndarray):
        texts = [str(text).strip() for text in source]
        if texts and _printed_format(texts[0]) is scikit_learn.IF_THEN_RULES:
            reading = _read_printed(scikit_learn.IF_THEN_RULES, texts, options)
        else:
            reading = uncounted.read_typed(dict(enumerate(texts, 1)))
    elif isinstance(source, pd.DataFrame):
        reading = _read_table(read_cells(source, options.table), options)
        _restore_types(reading, source)
    else:
        reading = _read_file(load_source(source, options.table.encoding), options, for_counting)
    limits.check(len(reading.table), limits.ROWS, "The file has", "rules")
    if not len(reading.table):
        reading.faults.raise_or_drop(reading.rows, skip=False)
        raise InputError(f"This looks like {reading.format.name}, but it holds no rules; it may be cut short.")
    return reading


def rule_cells(source: TableSource, options: ReadOptions) -> Cells:
    """Read a table of rules only as far as its cells, so that the user can see which columns there are to map."""
    if not isinstance(source, pd.DataFrame):
        source = load_source(source, options.table.encoding)
        if source.is_text:
            source = _without_prefix(source, options)
            return _text_cells(source, sniff(source.text, _expected(options)), options)
    return read_cells(source, options.table, _expected(options))


def _expected(options: ReadOptions) -> list[str]:
    """List the column names that tell a header from a title."""
    tools = [name for entry in FORMATS if isinstance(entry, Tabular) for name in entry.columns]
    return list(dict.fromkeys([*columns.KNOWN, *tools, *map(str, (options.columns or {}).values())]))


def _read_file(loaded: LoadedSource, options: ReadOptions, for_counting: bool) -> Reading:
    if not loaded.is_text:
        return _read_table(read_cells(loaded, options.table, _expected(options)), options)
    encoding_notes = loaded.notes
    loaded = _without_prefix(loaded, options)
    start = "\n".join(lines_of(loaded.text[:SNIFFED]))  # As much as is searched for a format's sign.
    layout = sniff(loaded.text, _expected(options))
    # A table in cpest's columns may quote any tool's rules.
    is_table = bool(options.columns or options.table.names) or _has_own_columns(layout)
    entry = None if is_table else _printed_format(start)
    is_table = is_table or (not entry and _has_known_header(start, layout, options))
    if entry:
        reading = _read_printed(entry, loaded.lines, options)
    elif is_table or _holds_numbers(layout) or layout.header[:1] == ["@relation"]:
        reading = _read_table(_text_cells(loaded, layout, options), options)
    elif uncounted.looks_typed(lines_of(start), needs_arrow=not for_counting):
        reading = uncounted.read_typed(uncounted.typed_rules(loaded.lines))
    else:
        raise _unrecognised(start)
    reading.source_notes = list(dict.fromkeys([*encoding_notes, *reading.source_notes]))
    return reading


def _printed_format(text: str) -> Printed | None:
    lines = (line if len(line) <= 2 * LINE_END else line[:LINE_END] + line[-LINE_END:] for line in text.split("\n"))
    text = "\n".join(lines)
    for entry in FORMATS:
        if isinstance(entry, Printed) and re.search(entry.sign, text, re.MULTILINE):
            return entry
    return None


def _without_prefix(loaded: LoadedSource, options: ReadOptions) -> LoadedSource:
    """Keep only the output that stands behind a comment sign, if that is where the rules are."""
    start = lines_of(loaded.text[:SNIFFED])
    prefix = max(PREFIXED.values(), key=lambda prefix: sum(bool(prefix.match(line)) for line in start))
    others = "\n".join(line for line in start if not prefix.match(line))
    if not any(prefix.match(line) for line in start):
        return loaded

    def output(lines: list[str]) -> list[str]:
        return [line[mark.end() :] if (mark := prefix.match(line)) else "" for line in lines]

    if others.strip():  # The other lines are either the code that printed it, or the file itself below its comments.
        is_output = _printed_format("\n".join(output(start))) or read_aligned(output(start), _expected(options))
        if not is_output or _printed_format(others) or _has_own_columns(sniff(others, columns.KNOWN)):
            return loaded
    return load_source("\n".join(output(loaded.lines)) + "\n")


def _has_own_columns(layout: Dialect) -> bool:
    return any(
        header.matches(row, ("r", "n")) == 2 and (layout.delimiter != " " or len(row) < 12) for row in layout.rows
    )


def _has_known_header(start: str, layout: Dialect, options: ReadOptions) -> bool:
    expected = _expected(options)
    keys = {header.key(name) for name in expected}
    if header.matches(layout.header, keys) >= 2 or header.matches(layout.header, {"rule", "rules"}):
        return True
    return read_aligned(lines_of(start)[: 2 * header.HEAD], expected) is not None


def _holds_numbers(layout: Dialect) -> bool:
    """Say whether the text is a table with a column of numbers, which could be counts."""
    body = [row for row in layout.body if len(row) > 1]
    if not body or 2 * len(body) < len(layout.body) or uncounted.ARROW.search(" ".join(layout.header)):
        return False
    if layout.delimiter == " " and any(header.NUMBER.fullmatch(name) for name in layout.header):
        return False  # Any text has words and numbers between spaces.
    width = header.commonest([len(row) for row in body])
    rows = [row for row in body if len(row) == width]
    numbers = [sum(bool(header.NUMBER.fullmatch(row[place].strip())) for row in rows) for place in range(width)]
    return 2 * max(numbers) > len(body)


def _text_cells(loaded: LoadedSource, layout: Dialect, options: ReadOptions) -> Cells:
    expected = _expected(options)
    keys = {header.key(name) for name in expected}
    is_delimited = layout.delimiter != " " and header.matches(layout.header, keys) >= 2
    aligned = None if is_delimited or options.table.names else read_aligned(loaded.lines, expected)
    return aligned or read_cells(loaded, options.table, expected, layout)


def _unrecognised(start: str) -> InputError:
    tools = dict.fromkeys(entry.tool for entry in FORMATS if entry.tool)
    first_line = start.strip().partition("\n")[0]
    return InputError(
        f"The text that starts {quoted(first_line)} is not recognised as rules. cpest reads a table with the columns "
        f"r and n; rules such as 'age > 30 => fit = yes', one on each line; and the output of {', '.join(tools)}. "
        "Copy a tool's output whole, with its line breaks."
    )


def _read_printed(entry: Printed, lines: list[str], options: ReadOptions) -> Reading:
    if entry.read is None:
        raise InputError(f"This is {entry.name}, which cpest does not read. {entry.advice}")
    for number, line in enumerate(lines if entry.once else [], 1):
        if len(re.findall(entry.once, line)) > 1:
            raise InputError(
                f"This looks like {entry.name}, but row {number} holds several rules: {quoted(line.strip())}. "
                "The text has lost its line breaks; copy it again from a plain text file."
            )
    return replace(entry.read(lines, options), format=entry)


def _read_table(cells: Cells, options: ReadOptions) -> Reading:
    mapping = columns.mapped_columns(cells, options.columns or {})
    entry = None
    if not cells.has("r", "n") and not set(mapping).intersection(columns.COUNT_ROLES):
        entry = next((entry for entry in FORMATS if isinstance(entry, Tabular) and entry.fits(cells)), None)
    if entry:
        reading = replace(entry.read(cells, options), format=entry)
        _overlay(reading, cells, mapping, options)
    else:
        reading = columns.read_columns(cells, mapping, options)
        reading.format = Format("a table with mapped columns" if mapping else "a table in cpest's columns")
    reading.source_notes, reading.faults = cells.notes + reading.source_notes, cells.faults
    if cells.delimiter in (",", ";"):  # A tool's tabs or bars say nothing of the user's spreadsheet.
        reading.style = cells.style
    return reading


def _overlay(reading: Reading, cells: Cells, mapping: dict[str, str], options: ReadOptions) -> None:
    """Put the columns that the user mapped, or that bear cpest's names, in place of what a tool's reader gave."""
    named = columns.with_own_columns(cells, mapping)
    mapping = {role: name for role, name in named.items() if role in mapping or role not in ("rule", "r", "n")}
    kept = np.isin(cells.rows, reading.rows)
    for role, values in columns.read_roles(cells, mapping, options).items():
        reading.table[role] = np.asarray(values)[kept]
        reading.headers[role] = mapping[role]
    if "prior" in mapping and "prior_source" not in mapping:
        reading.table["prior_source"] = "given"


def _restore_types(reading: Reading, frame: pd.DataFrame) -> None:
    """Give the columns that are only carried through the types that they had in the caller's DataFrame."""
    for name, column in frame.items():
        is_carried = name in reading.table and name not in columns.OWN
        if is_carried and not pd.api.types.is_string_dtype(column.dtype) and list(frame.columns).count(name) == 1:
            reading.table[name] = column.iloc[reading.rows - 1].reset_index(drop=True)
