"""The bad rows of a file, gathered so that they are reported together."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from cpest.common.arrays import Bools, Ints
from cpest.common.errors import InputError, counted

MOST_SHOWN = 100


@dataclass
class Faults:
    rows: set[int] = field(default_factory=set)
    messages: list[tuple[int, str]] = field(default_factory=list)

    def add(self, row: int, complaint: str) -> None:
        self.rows.add(row)
        if len(self.messages) < 10 * MOST_SHOWN:
            self.messages.append((row, f"Row {row}{complaint}"))

    def flag(self, rows: Ints, bad: Bools, column: str, complaint: Callable[[int], str]) -> None:
        """Record the bad cells of a column. `rows` are the row numbers; `complaint` is given a cell's position."""
        places = np.flatnonzero(bad)
        self.rows.update(rows[places].tolist())
        self.messages += [(rows[i], f"Row {rows[i]}, column {column}: {complaint(i)}.") for i in places[:MOST_SHOWN]]

    def settle(self, rows: Ints, skip: bool) -> tuple[Bools, list[str]]:
        """Which rows to keep, and a note on the others. Without leave to skip them, bad rows are refused."""
        if not self.rows:
            return np.ones(len(rows), bool), []
        keep = ~np.isin(rows, list(self.rows))
        shown = sorted(self.messages, key=lambda each: each[0])[:MOST_SHOWN]
        unseen = len(self.rows) - len({row for row, _ in shown})
        report = "\n".join([message for _, message in shown] + [f"… and {counted(unseen, 'more row')}."] * bool(unseen))
        if skip and keep.any():
            return keep, [f"Left out {counted(len(self.rows), 'bad row')}:\n{report}"]
        raise InputError(f"{counted(len(self.rows), 'row')} cannot be used:\n{report}", "skip" if keep.any() else None)
