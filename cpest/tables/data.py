"""Raw examples, from any table."""

from collections.abc import Collection

import numpy as np

from cpest.tables.examples import Attribute, Examples
from cpest.tables.numbers import Column, decimal_mark
from cpest.tables.table import Cells, TableSource, read_table


def read_examples(
    source: TableSource, known: Collection[str] = (), skip: bool = False, decimal: str | None = None
) -> Examples:
    cells = read_table(source, known)
    keep, left_out = cells.faults.settle(cells.rows, skip)
    cells.notes += left_out
    cells.frame, cells.rows = cells.frame[keep].reset_index(drop=True), cells.rows[keep]
    return examples_of(cells, decimal)


def examples_of(cells: Cells, decimal: str | None = None) -> Examples:
    """Among numbers, `NA` and its like are missing values. Among words, only an empty cell and `?` are."""

    def load(name: str) -> Attribute:
        cells.refuse_repeated([name])
        column = Column(cells.frame[name])
        values = column.text.to_numpy(object)
        numeric = not column.unreadable.any() and not column.missing.all()
        mark, notes = decimal_mark(cells, {name: column}, decimal) if numeric else (".", [])
        cells.notes += notes
        numbers = np.zeros(len(values))
        numbers[column.place] = column.values(mark)
        return Attribute(name, column.place, values, numbers, column.missing if numeric else np.isin(values, ["", "?"]))

    return Examples(list(cells.frame.columns), len(cells.frame), load, cells.notes)
