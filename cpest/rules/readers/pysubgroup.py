"""pysubgroup's result table for a binary target."""

import pandas as pd

from cpest.common.arrays import ratio
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.tool import Tabular, with_share
from cpest.tables.numbers import read_numbers
from cpest.tables.table import Cells

COUNTS = {"r": "positives_sg", "n": "size_sg", "total": "size_dataset", "class_total": "positives_dataset"}


def _read(cells: Cells, request: ReadOptions) -> Reading:
    table = pd.DataFrame({"rule": cells["subgroup"]})
    if not cells.has(*COUNTS.values()):
        return Reading(table, cells.rows)
    names = {role: str(cells.find(name)) for role, name in COUNTS.items()}
    numbers = read_numbers(cells, names.values(), [], request.decimal)
    table = table.assign(**{role: numbers[name] for role, name in names.items()})
    how = "r = positives_sg, n = size_sg, and P(C) = positives_dataset/size_dataset. The file does not name the class."
    share = ratio(table["class_total"], table["total"], float("nan"))
    return Reading(with_share(table, share), cells.rows, [how], headers=names)


TABLE = Tabular(
    "a pysubgroup result",
    ("subgroup", *COUNTS.values()),
    lambda cells: cells.has("subgroup", "size_sg") or cells.has("subgroup", "quality"),
    _read,
    "Use a BinaryTarget, and save result.to_dataframe() with all its statistics.",
)
