"""A column's distinct cells: how often each occurs, and where, so that a note can name them."""

from functools import cached_property

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Ints
from cpest.common.errors import counted, listed, quoted
from cpest.common.notes import Note
from cpest.tables.answers import UNKNOWN
from cpest.tables.attribute import FEW_VALUES
from cpest.tables.frames import as_text
from cpest.tables.header import ERROR_CELLS, LIKELY_MISSING

MOSTLY = 0.8  # The share of numbers, or dates, from which the other cells of a column are stray words.
MOST_NAMED = 5  # Problems of one kind in one column.


class Locator:
    """The distinct `cells` of the column `name`. `codes` has each row's cell, and `rows` its number in the file."""

    def __init__(self, name: str, cells: pd.Series, codes: Ints, rows: Ints) -> None:
        self.name, self.cells, self.codes, self.rows = name, cells, codes, rows

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.cells))

    def mostly(self, usual: Bools, odd: Bools) -> bool:
        """Whether far more rows have the usual cells than the odd ones."""
        return bool(self.counts[usual].sum() >= MOSTLY * self.counts[usual | odd].sum() > 0)

    def are_strays(self, odd: Bools, usual: Bools) -> bool:
        """Whether the odd cells can be taken as missing: they are marks for that, or few among many values."""
        if self.mostly(usual, odd) and usual.sum() > max(FEW_VALUES, odd.sum()):
            return True
        is_varied = usual.sum() > FEW_VALUES
        return bool(usual.any()) and all(
            cell in ERROR_CELLS or cell.lower() in LIKELY_MISSING or (is_varied and UNKNOWN.fullmatch(cell))
            for cell in self.cells[odd]
        )

    def where(self, code: int) -> str:
        """A cell with its first row, as in "'n.d.' in row 7 and 2 more rows"."""
        text = f"{quoted(as_text(self.cells[code]))} in row {self.rows[(self.codes == code).argmax()]}"
        if self.counts[code] > 1:
            text += f" and {counted(int(self.counts[code]) - 1, 'more row')}"
        return text

    def describe(self, chosen: Bools, complaint: str, undo: str = "", kind: str = "cells") -> list[Note]:
        """A warning for each of the first chosen cells, and one for the rest. `undo` is the kind that keeps them."""
        codes = np.flatnonzero(chosen)
        sentences = [f"{self.where(int(code))} {complaint}." for code in codes[:MOST_NAMED]]
        if len(codes) > MOST_NAMED:
            sentences.append(f"The same goes for {listed(self.cells[codes[MOST_NAMED:]], MOST_NAMED)}.")
        return [self.warning(sentence, undo, kind) for sentence in sentences]

    def warning(self, text: str, undo: str = "", kind: str = "cells") -> Note:
        return Note(text, kind, ("kinds", f"{self.name}={undo}") if undo else None, warns=True)
