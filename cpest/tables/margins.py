"""Rows of a published table that are no examples: questions and units above, totals and remarks below."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats, Ints
from cpest.common.errors import plain, quoted
from cpest.common.notes import Note
from cpest.tables.frames import as_numbers, as_text, is_text
from cpest.tables.grid import Grid
from cpest.tables.header import HEAD, Row, filled, holds_values, is_blank, is_value, key
from cpest.tables.numbers import NumberColumn

MOST_LABEL_ROWS = 4
LEAST_ADDENDS = 4
LEAST_TO_COMPARE = 4  # Fewer cells do not show what a column is like.
LEAST_SUMMARISED = 10  # In a shorter table, a row may well equal the others' sum or mean by chance.
ROUNDING = 0.005  # The share by which a published total may miss the sum of its rounded parts.

IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']""")  # Qualtrics' third row.
UNIT = re.compile(
    r"(?i)[(\[<].*[)\]>]|\D*[%‰°$€£/²³µμ^].*|in .*|[kcmnud]?(m|g|l|s|mol|pa|w|wh|v|a|j|n|hz|bar|cal)[23]?|.* [a-z]+-\d"
    r"|(year|yr|month|week|day|hour|hr|minute|min|second|sec|tonne|ton|lb|inche|point|count|unit|degree|euro)s?:?"
    r"|percent|deg ?[cf]|[hydtkcf]|ha|oz|ft|in|mph|rpm|bpm|ppm|ppb|psi|db|mmhg|usd|eur|gbp|thousands?|millions?"
    r"|[ymd]{2,4}[-.][ymd]{2}[-.][ymd]{2,4}|hh:mm.*|numeric|number|continuous|integer|int|float|double|text|string"
)
NO_ANSWER = re.compile(r"(?i)\W*([<>≤≥~]=? ?\d.*|n/\w|not \w+|unknown|refused|missing|withheld|pending|tb[acd])\W*")
TOTAL_WORD = r"(?:sub-?)?(?:totals?|totale|totaal|summe|gesamt\w*|insgesamt|zwischensumme)"
TOTAL = rf"(?i)(?:.*\b(?:{TOTAL_WORD}|sum)\b.*|all\b.*|.*(?:合计|合計|总计|Итого|Всего).*)"
STATISTICS = {  # pandas' name of each, and the labels that it goes by.
    "sum": TOTAL,
    "mean": r"(?i)(mean|average|avg|overall|all|mittelwert|durchschnitt|moyenne|promedio)\b.{0,20}",
    "median": r"(?i)median\b.{0,20}",
    "std": r"(?i)s[de]|(std|stdev|standard deviation)\b.{0,20}",
    "min": r"(?i)min(imum)?\W*",
    "max": r"(?i)max(imum)?\W*",
    "count": r"(?i)(count|n)\W*",
}
REMARK = re.compile(
    r"(?i)(data |foot)?(sources?|notes?|n\.?b\.?|key|legend|remarks?|abbreviations?|quellen?|anmerkung(en)?|fuente"
    r"|notas?|special values?)\s*(\d+|\(s\))?\s*(:|- |$)|(stand|base):"
    r"|(©|copyright|confidential|last updated|generated|exported|downloaded|data from|end of)(\W|$)"
    r"|([*†‡¹²³]+|# |\.\. |\(\w\)|\[\w\]|\d\)) ?[^\W\d]+ \w|[-_=*]{4}|(total\b[^\d]*|n ?= ?)\d|\(?\d+ rows?\b"
)


def drop_margins(grid: Grid) -> None:
    """Take the rows that are no examples out of the grid, and name them in its notes."""
    _drop_labels(grid)
    _drop_footer(grid)
    _drop_subtotals(grid)
    _note_last_row(grid)


class _Column:
    """What some rows of a column are like."""

    def __init__(self, column: pd.Series, rows: slice) -> None:
        self.column, self.rows = column, rows

    @cached_property
    def cells(self) -> list[str]:
        return [cell for cell in map(as_text, self.column.iloc[self.rows].tolist()) if cell]

    @cached_property
    def holds_values(self) -> bool:
        return holds_values(self.cells)

    def has(self, cell: str) -> bool:
        return cell.casefold() in map(str.casefold, self.cells)

    def fits(self, cell: str) -> bool:
        """Whether a cell is like the column's own: a number among numbers, or a word that it has."""
        return not is_blank(cell) and (self.has(cell) or (self.holds_values and is_value(cell)))


def _word_count(cell: str) -> int:
    return len(re.findall(r"[^\W\d]+", cell))


def _row(grid: Grid, place: int) -> list[str]:
    return [as_text(column.iloc[place]) for column in grid.columns]


def _shown(row: Row) -> str:
    return quoted(" | ".join(cell for cell in row if cell))


def _drop_labels(grid: Grid) -> None:
    """Drop the rows under the header that describe the columns: a survey's questions, and units."""
    if not grid.has_header or any(not is_text(column) and column.iloc[:1].notna().any() for column in grid.columns):
        return
    rows = [_row(grid, place) for place in range(min(MOST_LABEL_ROWS, len(grid.rows) - 1))]
    count = max((place + 1 for place, row in enumerate(rows[:2]) if any(map(IMPORT_ID.match, row))), default=0)
    what = "the questions and import IDs of a survey"
    if not count:
        what = "labels or units"
        for count in range(len(rows), -1, -1):
            below = [_Column(column, slice(count, count + HEAD)) for column in grid.columns]
            if all(_are_labels(row, grid.header, below) for row in rows[:count]):
                break
    if count:
        where = _rows_named(grid.rows[:count])
        grid.notes.append(f"Left out {where} under the header, as {what}: {_shown(rows[0])}.")
        grid.drop(np.arange(len(grid.rows)) < count)


def _are_labels(row: Row, header: Row, below: list[_Column]) -> bool:
    """Whether no cell fits its column, and they read as dashes, as units or as longer names."""
    if all(re.fullmatch(r"[-–—=_]*", cell) for cell in row):
        return not any(column.has(cell) for cell, column in zip(row, below, strict=True))
    cells = [(cell, name, column) for cell, name, column in zip(row, header, below, strict=True) if not is_blank(cell)]
    for cell, _, column in cells:
        if column.has(cell) or NO_ANSWER.fullmatch(cell) or (is_value(cell) and cell[1:] != "000"):  # £000 is a unit.
            return False
    over_values = [cell for cell, _, column in cells if column.holds_values]
    units = [cell for cell in over_values if UNIT.fullmatch(cell)]
    if len(units) >= len(over_values) / 2 > 0:
        long_units = {unit for unit in units if len(unit.strip("()[]")) > 1}  # One letter may flag a withheld number.
        if len(long_units) > 1 or all(UNIT.fullmatch(cell) for cell, _, column in cells if not column.holds_values):
            return True
    if 1 < len(set(over_values)) == len(cells) < len(row):  # Nothing but words over numbers: the names' second line.
        return True
    cells = [(cell, name, column) for cell, name, column in cells if len(column.cells) >= LEAST_TO_COMPARE]
    if len(cells) < 0.9 * sum(len(column.cells) >= LEAST_TO_COMPARE for column in below):
        return False
    like_names = [  # A column of free text says nothing: any cell is new to it.
        cell.endswith("?") or len(cell.split()) > 2 or key(name) in key(cell)
        for cell, name, column in cells
        if column.holds_values or len(set(column.cells)) <= len(column.cells) / 2
    ]
    if len(like_names) < 2:
        return False
    if len(set(over_values)) > 1 or (len(over_values) == 1 and len(like_names) > 2):
        return True
    return sum(like_names) >= len(like_names) / 2 and len({cell for cell, _, _ in cells}) > len(cells) / 2


def _drop_footer(grid: Grid) -> None:
    """Drop the totals and remarks at the table's end, even those with too few cells or too many.

    Going up from the last row, one that is hardly an example is passed over: it goes if a total or a remark is above.
    """
    ragged = dict(grid.ragged)
    end = len(grid.rows)
    usual_step = np.median(np.diff(grid.rows[:HEAD], prepend=0)) if end else 1  # Some files are double spaced.
    passed: dict[int, Row] = {}
    footer: dict[int, Row] = {}
    while end > 1 and len(passed) < HEAD:
        number = max([int(grid.rows[end - 1]), *ragged])
        is_whole = number not in ragged
        row = _row(grid, end - 1) if is_whole else [cell.strip() for cell in ragged.pop(number)]
        end -= is_whole
        passed[number] = row
        above = [
            _Column(column, slice(max(0, end - HEAD), min(end, max(end - 10, end // 2 + 1)))) for column in grid.columns
        ]
        after_gap = number - max([int(grid.rows[end - 1]), *ragged]) > usual_step
        if _is_remark(row, above, is_whole, after_gap) or _is_summary(row, above, end):
            footer = dict(passed)
        elif is_whole and (len(row) == 1 or _could_be_example(row, above)) and not _is_labelled(row, above[0]):
            break
    if footer:
        first = _shown(footer[min(footer)])
        grid.notes.append(f"Left out {_rows_named(sorted(footer))} below the table, as totals or remarks: {first}.")
        grid.faults.forget(footer)
        grid.drop(grid.rows >= min(footer))
        grid.empty_rows = grid.empty_rows[grid.empty_rows < grid.rows[-1]]


def _note_last_row(grid: Grid) -> None:
    """Point to a last row that is labelled like a total or a mean, though its numbers do not show it."""
    if len(grid.rows) < LEAST_SUMMARISED or len(grid.columns) < 2:
        return
    row = _row(grid, -1)
    if _is_labelled(row, _Column(grid.columns[0], slice(-HEAD, -1))):
        text = f"Row {grid.rows[-1]} counts as an example; delete it if it is a total: {_shown(row)}."
        grid.notes.append(Note(text, "total", warns=True))


def _could_be_example(row: Row, above: list[_Column]) -> bool:
    """Whether a row has more than a remark would: three cells, both of two, or one that fits its column."""
    return filled(row) > (2 if len(row) > 2 else 1) or any(map(_Column.fits, above, row))


def _is_remark(row: Row, above: list[_Column], is_whole: bool, after_gap: bool) -> bool:
    """Whether no cell fits its column, and the row starts like a remark, stands apart, or is a lone sentence."""
    place = next((place for place, cell in enumerate(row) if cell), 0)
    cell, column = row[place], above[min(place, len(above) - 1)]
    if is_whole and _could_be_example(row, above):
        return False
    if after_gap and not is_whole and filled(row) <= min(2, len(above) / 2):
        return not all(map(_Column.fits, above, row))
    if is_blank(cell) or is_value(cell) or column.has(cell):
        return False
    if REMARK.match(cell) and not any(map(REMARK.match, column.cells)):
        return len(above) > 1 or _word_count(cell) > 1
    if len(above) == 1 or len(column.cells) < LEAST_TO_COMPARE:
        return False
    usual = max(map(_word_count, column.cells))
    if after_gap or (column.holds_values and (filled(row) == 1 or not is_whole)):
        return _word_count(" ".join(row) if after_gap and is_whole else cell) > 1 + usual
    return _word_count(cell) > max(3, 2 * usual) and (not is_whole or (filled(row) == 1 and len(above) > 2))


def _statistics(label: str) -> list[str]:
    """The statistics that a label may stand for."""
    return [name for name, labels in STATISTICS.items() if re.fullmatch(labels, label)]


def _is_labelled(row: Row, first: _Column) -> bool:
    """Whether a row starts with the label of a statistic, which its column does not have otherwise."""
    return bool(_statistics(row[0])) and not first.has(row[0])


def _is_summary(row: Row, above: list[_Column], end: int) -> bool:
    """Whether a row sums up the `end` rows above it. Unless its label is plain, its numbers must show it."""
    cells = [(cell, column) for cell, column in zip(row, above, strict=False) if not is_blank(cell)]
    labels = [(cell, column) for cell, column in cells if not is_value(cell)]
    numbers = [(cell, column) for cell, column in cells if is_value(cell)]
    if not numbers or not all(_statistics(cell) for cell, _ in labels[1:]):
        return False
    if labels:
        label, column = labels[0]
        if column.has(label):
            return False
        statistics = _statistics(label)
        is_plain = re.fullmatch(rf"(?i)(grand )?{TOTAL_WORD}\W*|overall", label) or (statistics and column.holds_values)
        is_plain = is_plain or (label.casefold() in ("mean", "average") and len(cells) < len(above))
        if is_plain and label == cells[0][0]:
            return True
        if statistics and (end >= LEAST_SUMMARISED or "sum" in statistics):
            return any(_is_statistic(name, cell, column, end) for name in statistics for cell, column in numbers)
    return end >= LEAST_SUMMARISED and all(_is_statistic("sum", cell, column, end) for cell, column in numbers)


def _is_statistic(name: str, cell: str, column: _Column, end: int) -> bool:
    """Whether a cell is this statistic of the column's rows before `end`, as far as it is rounded."""
    *nearest, stated = _numbers(pd.Series([*column.cells, cell], dtype="str"))
    if name == "sum" and not stated >= (1 - ROUNDING) * np.nansum(nearest):  # This rules most cells out quickly.
        return False
    numbers = _numbers(column.column.iloc[:end])
    if name == "sum":  # In a series that doubles, every number is the sum of those before it.
        return _add_up([numbers], [stated]) and abs(2 * np.nanmax(numbers) - stated) > ROUNDING * abs(stated)
    present = pd.Series(numbers).dropna()
    unit = 10.0 ** -len(plain(stated).partition(".")[2])
    return present.nunique() > 2 and bool(abs(present.agg(name) - stated) <= unit / 2)


def _add_up(blocks: Sequence[Floats], totals: Iterable[float]) -> bool:
    """Whether each block sums to its total, from enough numbers that this is no accident."""
    if sum(np.count_nonzero(np.nan_to_num(block)) for block in blocks) < LEAST_ADDENDS:
        return False
    pairs = zip(blocks, totals, strict=True)
    return all(abs(np.nansum(block) - total) < ROUNDING * abs(total) for block, total in pairs)


def _numbers(cells: pd.Series) -> Floats:
    if cells.dtype.kind in "iuf":
        return as_numbers(cells)
    column = NumberColumn(cells.astype("str").fillna(""), money=True)
    numbers = column.values("," if column.marks == {","} else ".")
    return np.where(np.isinf(numbers), np.nan, numbers)


def _drop_subtotals(grid: Grid) -> None:
    """Drop the rows labelled "total" within the table, if each is the sum of the rows between it and the next such."""
    labelled = np.zeros(len(grid.rows), bool)
    for column in filter(is_text, grid.columns[:3]):
        if any(re.fullmatch(TOTAL, cell) for cell in column.iloc[: 10 * HEAD].unique()):
            labelled |= column.str.fullmatch(TOTAL).to_numpy(bool)
    places = np.flatnonzero(labelled)
    if not 0 < len(places) <= len(labelled) / 3:
        return
    for numbers in map(_numbers, grid.columns):
        blocks = np.split(np.where(labelled, np.nan, numbers), places)
        if _add_up(blocks[:-1], numbers[places]) or _add_up(blocks[1:], numbers[places]):  # Above, or below.
            first = _shown(_row(grid, places[0]))
            grid.notes.append(f"Left out {_rows_named(grid.rows[places])}, as totals of other rows: {first}.")
            grid.drop(labelled)
            return


def _rows_named(numbers: Sequence[int] | Ints) -> str:
    shown = ", ".join(map(str, numbers[:5])) + (f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else "")
    return f"row {shown}" if len(numbers) == 1 else f"rows {shown}"
