"""The bad rows of a file, gathered so that they are reported together."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import numpy as np

from cpest.common.arrays import Bools, Ints
from cpest.common.errors import InputError, counted

MOST_SHOWN = 100


@dataclass
class Faults:
    """The numbers of all bad rows, and messages about the first of them."""

    rows: set[int] = field(default_factory=set)
    messages: list[tuple[int, str]] = field(default_factory=list)

    def add(self, row: int, complaint: str) -> None:
        """Record a bad row. The complaint continues the words "Row 7"."""
        self.rows.add(row)
        if len(self.messages) < 10 * MOST_SHOWN:
            self.messages.append((row, f"Row {row}{complaint}"))

    def forget(self, rows: Collection[int]) -> None:
        """Withdraw the complaints about rows that turned out to be no part of the table."""
        self.rows.difference_update(rows)
        self.messages = [message for message in self.messages if message[0] not in rows]

    def flag(self, rows: Ints, bad: Bools, column: str, complaint: Callable[[int], str]) -> None:
        """Record the bad cells of a column. `rows` are the row numbers; `complaint` is given a cell's position."""
        places = np.flatnonzero(bad)
        self.rows.update(rows[places].tolist())
        for place in places[:MOST_SHOWN]:
            self.messages.append((rows[place], f"Row {rows[place]}, column {column}: {complaint(place)}."))

    def raise_or_drop(self, rows: Ints, skip: bool) -> tuple[Bools, list[str]]:
        """Refuse the bad rows, or if `skip` is set return a mask of the good ones and a note on the others."""
        if not self.rows:
            return np.ones(len(rows), bool), []
        keep = ~np.isin(rows, list(self.rows))
        if skip and keep.any():
            return keep, [f"Left out {counted(len(self.rows), 'bad row')}:\n{self._report()}"]
        message = f"{counted(len(self.rows), 'row')} cannot be used:\n{self._report()}"
        raise InputError(message, "skip" if keep.any() else None)

    def _report(self) -> str:
        shown = sorted(self.messages, key=lambda message: message[0])[:MOST_SHOWN]
        lines = [text for _, text in shown]
        not_shown = len(self.rows) - len({row for row, _ in shown})
        if not_shown:
            lines.append(f"… and {counted(not_shown, 'more row')}.")
        return "\n".join(lines)
