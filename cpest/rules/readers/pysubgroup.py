"""pysubgroup's result table for a binary target."""

import numpy as np
import pandas as pd

from cpest.common.arrays import ratio
from cpest.rules.readers.counts import with_share
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.tool import Tabular
from cpest.tables.cells import Cells
from cpest.tables.numbers import read_numbers

COUNTS = {"r": "positives_sg", "n": "size_sg", "total": "size_dataset", "class_total": "positives_dataset"}
HOW = "r = positives_sg, n = size_sg, and P(C) = positives_dataset/size_dataset. The file does not name the class."


def _fits(cells: Cells) -> bool:
    return cells.has("subgroup", "size_sg") or cells.has("subgroup", "quality")


def _read(cells: Cells, options: ReadOptions) -> Reading:
    table = pd.DataFrame({"rule": cells["subgroup"]})
    if not cells.has(*COUNTS.values()):
        return Reading(table, cells.rows)
    headers = {role: str(cells.find(name)) for role, name in COUNTS.items()}
    numbers = read_numbers(cells, headers.values(), [], options.table.decimal)
    table = table.assign(**{role: numbers[name] for role, name in headers.items()})
    share = ratio(table["class_total"], table["total"], np.nan)
    return Reading(with_share(table, share), cells.rows, [HOW], headers=headers)


TABLE = Tabular(
    name="a pysubgroup result",
    tool="pysubgroup",
    columns=("subgroup", "quality", *COUNTS.values()),
    fits=_fits,
    read=_read,
    advice="Use a BinaryTarget, and save result.to_dataframe() with all its statistics.",
    rounding="pysubgroup rounds the ends of its bins to 2 decimals: scale small numbers up before the search.",
)
