"""What is learnt of new rows later: outcomes that come as a file of IDs, and who was contacted."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.common.notes import Note
from cpest.conditions.condition import meets
from cpest.conditions.parser import Parser
from cpest.conditions.values import FALSE, TRUE
from cpest.tables.answers import NO, YES
from cpest.tables.data import DataSource, DataTable, read_data_table
from cpest.tables.options import TableOptions

Outcomes: TypeAlias = DataSource | pd.Series | pd.Index | np.ndarray | list[Any] | tuple[Any, ...] | set[Any]
SCORES = ["rank", "group", "rule", "estimate", "lower", "upper", "own_estimate", "own_lower", "own_upper"]


class Joined(NamedTuple):
    """New rows with a file of outcomes.

    Attributes
    ----------
    rows
        They have the file's further columns, which are empty for a row that it does not list.
    file, id_column
        The file as it was read, and the rows' column of IDs.
    has_id, is_listed
        The rows that have an ID, and those whose ID the file has.
    """

    rows: DataTable
    file: DataTable
    id_column: str
    has_id: Bools
    is_listed: Bools
    notes: list[str]


def read_outcomes(source: Outcomes) -> DataTable:
    """Read a file of outcomes, in which no column has a role. IDs alone may also come as a list."""
    if isinstance(source, pd.Series | pd.Index | np.ndarray | list | tuple | set):
        source = pd.DataFrame({getattr(source, "name", None) or "listed": list(source)})
    return read_data_table(source, TableOptions(counts=False, groups=False))


def join_outcomes(rows: DataTable, source: Outcomes, id_column: str | None, fixed: Collection[str]) -> Joined:
    """Lay a file beside the rows by their IDs. The `fixed` columns stay as they were when the rows were scored."""
    file = read_outcomes(source)
    ours, theirs = _id_columns(rows, file, id_column)
    own_ids, ids = _ids(rows.text(ours)), _ids(file.text(theirs))
    further = {name: file.text(name) for name in file.all_names if name != theirs and rows.find(name) not in fixed}
    cells = pd.DataFrame(further, ids.index).assign(**{theirs: ids})[ids != ""]
    if len(file.all_names) == 1 and (own_ids == (first := _ids(pd.Series([theirs])).item())).any():
        cells = pd.DataFrame({theirs: [first, *cells[theirs]]})  # The first ID was taken for a header.
    cells = cells.drop_duplicates().set_index(theirs)
    if not cells.index.is_unique:
        twice = cells.index[cells.index.duplicated()].unique()
        raise InputError(f"The outcomes have lines that differ for the ID {listed(twice, 5)}. Keep one for each.")

    is_listed, strangers = own_ids.isin(cells.index).to_numpy(), cells.index.difference(own_ids)
    if not is_listed.any():
        message = f"None of the outcomes' IDs, such as {listed(strangers[:3])}, is in the rows' column {quoted(ours)}."
        raise InputError(message, "id_column")
    notes: list[str] = [*file.notes, f"The outcomes are matched to the rows by {quoted(ours)}."]
    if len(strangers):
        text = f"Not among the rows, and so not counted: {counted(len(strangers), 'ID')} ({listed(strangers, 3)})."
        notes.append(Note(text, "strangers", warns=True))
    added = {rows.find(str(name)) or str(name): own_ids.map(column).fillna("") for name, column in cells.items()}
    whole = _with_columns(rows, {name: column.astype("str").array for name, column in added.items()})
    return Joined(whole, file, ours, (own_ids != "").to_numpy(), is_listed, notes)


def with_scores(rows: DataTable, scored: pd.DataFrame) -> DataTable:
    """The rows with the `rank` and `own_estimate` that they were given. A file's empty rows were scored too."""
    lines = rows.cells.with_empty_rows().rows
    if len(scored) != len(lines) or scored.attrs.get("contact"):
        raise InputError(f"The scores must be those of all {counted(len(lines), 'row')} in order, without a budget.")
    names = [name for name in ("rank", "own_estimate") if name in scored and not rows.find(name)]
    is_example = np.isin(lines, rows.rows)
    return _with_columns(rows, {name: scored[name].to_numpy(float, na_value=np.nan)[is_example] for name in names})


def without_scores(rows: DataTable) -> DataTable:
    """Rows that have been scored, as they were before. Scores follow from the cells, and make rows look like copies."""
    if not {"rule", "estimate"} <= set(rows.all_names) and "own_estimate" not in rows.all_names:
        return rows
    frame = rows.cells.frame.drop(columns=[name for name in SCORES if name in rows.names])
    return DataTable(replace(rows.cells, frame=frame), replace(rows.options, kinds=()), rows.name, rows.like)


def _with_columns(rows: DataTable, columns: dict[str, Any]) -> DataTable:
    return DataTable(replace(rows.cells, frame=rows.cells.frame.assign(**columns)), rows.options, rows.name, rows.like)


def _ids(cells: pd.Series) -> pd.Series:
    """IDs without what a spreadsheet may add or take away: leading zeros, and a whole number's ".0"."""
    return cells.astype("str").str.strip().str.replace(r"^0*(\d+?)(?:\.0)?$", r"\1", regex=True).reset_index(drop=True)


def _id_columns(rows: DataTable, file: DataTable, named: str | None) -> tuple[str, str]:
    """The column of IDs in the rows and in the file: the one that they share, or else the two whose cells match."""
    if named:
        candidates = [rows.column(named)]
    else:
        varied = (name for name in rows.all_names if _tells_apart(rows.text(name)))
        candidates = list(dict.fromkeys(filter(None, [*varied, rows.groups_column])))
    pairs = [(name, own) for name in candidates if (own := file.find(name))]
    pairs = pairs or [(name, own) for name in candidates for own in file.all_names]
    matches = {}
    for name, own in pairs:
        ids = set(_ids(pd.concat([file.text(own), pd.Series([own])]))) - {""}
        matches[name, own] = len(ids.intersection(_ids(rows.text(name))))
    best = [pair for pair in pairs if matches[pair] == max(matches.values())]
    if len(best) == 1 or (best and all(file.find(name) == own for name, own in best)):
        return best[0]
    raise InputError(
        f"Which of the rows' columns holds the IDs of the outcomes? The outcomes have {listed(file.all_names)}. Name "
        "it, or give it the same name in both files.",
        "id_column",
    )


def _tells_apart(cells: pd.Series) -> bool:
    """Whether most cells are filled in, and no two of those are the same."""
    filled = cells[cells != ""]
    return 2 * len(filled) > len(cells) and filled.is_unique


def contacted_rows(parser: Parser, contacted: str) -> Bools:
    """The rows that meet a condition, or in which a column has a yes, a date, a count above 0, or its only word."""
    rows = parser.terms.data
    if not rows.find(contacted) and re.search(r"[<>=≤≥≠]| is | in ", contacted):
        try:
            return meets(rows, parser.conjunction(contacted, strict=True))
        except InputError as error:
            raise InputError(f"In {quoted(contacted)}: {str(error).rstrip('.')}.", "contacted") from None
    column = rows[contacted]
    words = np.array([value.lower() for value in column.values])
    if column.holds_numbers and not column.is_date:
        return np.asarray(column.numbers > 0)[column.codes]
    is_mark = ~column.missing & ~np.isin(words, [*FALSE, *NO])
    others = set(words[is_mark]) - TRUE - YES
    if not column.is_date and not column.doubt and (len(others) > 1 or (others and (TRUE | YES) & set(words))):
        example = quoted(f"{column.name} = {column.values[is_mark][0]}")
        raise InputError(
            f"The column {quoted(column.name)} has {listed(column.values[is_mark], 5)}. Say which of these were "
            f"contacted, as in {example}.",
            "contacted",
        )
    return np.asarray(is_mark[column.codes])
