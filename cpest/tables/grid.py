"""A header and the rows below it, as they stand in a file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cpest.common import limits
from cpest.common.arrays import Ints
from cpest.common.errors import quoted
from cpest.tables.faults import Faults
from cpest.tables.header import Row, filled


@dataclass
class Grid:
    header: list[str]
    body: pd.DataFrame
    rows: Ints  # Each row's number in the file.
    delimiter: str = ""  # Empty where the cells came already apart.
    notes: list[str] = field(default_factory=list)
    faults: Faults = field(default_factory=Faults)


def from_rows(header: Row, body: Sequence[Row], numbers: Sequence[int]) -> Grid:
    """A row with too many cells, or too few, is a fault: its cells may have slipped."""
    width, faults, kept, notes = len(header), Faults(), [], []
    limits.check(width * len(body), limits.CELLS, "The table has", "cells")
    named = max((place + 1 for place, name in enumerate(header) if name.strip()), default=0)
    for row, number in zip(body, numbers, strict=True):
        if len(row) != width:
            if filled(row) == 1 and row[0].lstrip().startswith("#"):
                notes.append(f"Skipped the comment in row {number}: {quoted(row[0])}.")
                row = []
            elif filled(row) and (len(row) < named or filled(row[width:])):
                faults.add(number, f" has {len(row)} cells where the header has {named}: {quoted(' | '.join(row))}.")
                row = []
            row = [*row[:width], *[""] * (width - len(row))]
        kept.append(row)
    frame = pd.DataFrame(kept, columns=range(width), dtype=str)
    return Grid(list(header), frame, np.array(numbers, dtype=int), notes=notes[:5], faults=faults)


def title_notes(rows: Sequence[Row]) -> list[str]:
    titles = [" ".join(cell for cell in row if cell.strip()) for row in rows if filled(row)]
    more = f" and {len(titles) - 1} more" if len(titles) > 1 else ""
    return [f"Skipped the text above the header: {quoted(titles[0])}{more}."] if titles else []
