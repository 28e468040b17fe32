"""The rows that the search works on: the table's own, and new ones recombined from rows that resemble each other.

A learner draws a rule's borders around the very rows that it has. Recombined rows fall on both sides of the borders,
as fresh rows will.
"""

import numpy as np

from cpest.common.arrays import Ints
from cpest.model.constants import NEIGHBOURS
from cpest.model.training import Training

POOL_ROWS = 8000
MOST_DONORS = 1500


def pool(training: Training, seed: int) -> dict[str, Ints]:
    """For each usable column, the row of the table from which each row of the pool has its cell.

    A small table is filled up with copies of its rows that take half of their columns from a near neighbour outside
    their group. A column's parts stay together. No outcome is looked at.
    """
    rng, encoding, rows = np.random.default_rng(seed), training.encoding, training.typical_rows(POOL_ROWS)
    copies = POOL_ROWS // len(rows) - 1
    if not copies:
        return dict.fromkeys(training.usable.names, rows)
    features = encoding.splits(encoding.levels(rows))
    features = (features - features.mean(axis=0)) / (features.std(axis=0) + 1e-6)
    owners = np.arange(len(rows)) if training.groups is None else training.groups[rows]
    offered = np.arange(0, len(rows), 1 + len(rows) // MOST_DONORS)
    count = max(min(NEIGHBOURS, len(offered) // 2), 1)
    donors = np.empty((copies, len(rows)), int)
    for batch in np.array_split(np.arange(len(rows)), 1 + len(rows) // MOST_DONORS):
        distances = np.square(features[offered]).sum(axis=1) - 2 * features[batch] @ features[offered].T
        distances[owners[batch, None] == owners[offered]] = np.inf
        nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
        donors[:, batch] = rows[offered[nearest[np.arange(len(batch)), rng.integers(count, size=(copies, len(batch)))]]]
    sources = {name: training.data.source_of(name) for name in training.usable.names}
    mixed = {source: np.where(rng.random(donors.shape) < 0.5, donors, rows) for source in sorted({*sources.values()})}
    return {name: np.append(rows, mixed[source]) for name, source in sources.items()}
