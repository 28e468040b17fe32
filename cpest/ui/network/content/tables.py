"""One variable's table under the three fits."""

import numpy as np
import pandas as pd

from cpest.common.errors import InputError, counted
from cpest.common.wording import number
from cpest.networks.answers import ESTIMATES
from cpest.networks.inference.question import probability
from cpest.networks.model import Network, describe
from cpest.ui.network.loaded import Loaded
from cpest.ui.network.question import Asked, Assignment
from cpest.ui.shell.blocks import Blocks, Table, Text, small

MOST_LINES = 400
DECIMALS = 6


def introduction(table: pd.DataFrame, loaded: Loaded, name: str, evidence: Assignment) -> Blocks:
    """What the table is, how many of its rows are empty, and what tells the three fits apart."""
    parents, width = loaded.net.parents.get(name, ()), len(loaded.net.states[name])
    title = f"P({name} | {', '.join(parents)})" if parents else f"P({name})"
    rows, empty = len(table) // width, int(table["empty"].sum()) // width
    if empty:
        filled = f"No data falls into {empty:,} of its {counted(rows, 'row')}; wrong ML takes such a row as uniform."
    else:
        filled = "The data fills every row."
    if evidence:
        right = f"Right ML also counts the new case, in which {describe(evidence)}."
    else:
        right = "With no evidence, right ML is the same."
    fits = f"Wrong ML divides each count by its row's total. {right} Bayes adds the prior count to every cell."
    if loaded.incomplete_rows:
        fits += (
            " Counts are expected counts: a case with missing values is shared among the cells that it may fall into."
        )
    return [Text(f"{title}. {filled}", "lead"), small(fits)]


def lines(table: pd.DataFrame, width: int) -> Blocks:
    """A line for each cell. The parents' states stand on the first line of their row, marked if the row is empty."""
    cells = table.head(max(MOST_LINES // width, 1) * width).round(DECIMALS)
    opens_row = np.arange(len(cells)) % width == 0
    given = cells["given"].replace("", "always")
    given = given.mask(cells["empty"], given + " (no data)")
    shown = pd.DataFrame({"Given": given.where(opens_row, ""), "State": cells["state"]})
    shown["Count"] = cells["count"].round(2)
    for column, title in (ESTIMATES | {"truth": "Truth"}).items():
        if column in cells:
            shown[title] = cells[column]
    marked = {(line, "Given") for line in cells.index[cells["empty"] & opens_row]}
    blocks: Blocks = [Table(shown, marked, wordy=["State"])]
    if len(cells) < len(table):
        blocks.append(small(f"The first {len(cells):,} of {len(table):,} lines; the download has them all."))
    return blocks


def effect_of_edits(loaded: Loaded, asked: Asked) -> Blocks:
    """The question's true answer with the edited tables, and without."""
    if loaded.original is None or not loaded.edited or not asked.query:
        return []
    now, before = (_truth(net, asked) for net in (loaded.net, loaded.original))
    return [Text(f"{asked} is truly {now} with your edits, and {before} without them.")]


def _truth(net: Network, asked: Asked) -> str:
    try:
        return number(probability(net, asked.query, asked.evidence))
    except InputError:
        return "undefined"
