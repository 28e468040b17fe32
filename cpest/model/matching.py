"""The rows of the table that match each case, and their counts."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats, Ints, ratio
from cpest.conditions.condition import meets
from cpest.model.cases import UNKNOWN, Cases, value_codes
from cpest.model.training import Training

BATCH_PAIRS = 2_000_000  # Of a case and a row that matches it.


class Matches(NamedTuple):
    """For each case, the examples that match it."""

    r: Floats
    n: Floats
    chance: Floats  # The mean of their held-out chances, or 0.
    group_size: Floats  # Σ n_g²/n: how many of them are of one example's group, on average.


def tally(training: Training, chances: Floats, cases: Ints, rows: Ints, size: int) -> Matches:
    """Count pairs of a case and one of its rows."""
    weights = training.outcome.weights[rows]
    r, n, expected = (
        np.bincount(cases, values, size).astype(float)
        for values in (training.outcome.successes[rows], weights, weights * chances[rows])
    )
    group_size: Floats = np.ones(size)
    if training.groups is not None:
        cells = pd.factorize(cases.astype(np.int64) * len(training.groups) + training.groups[rows])[0]
        group_size = ratio(np.bincount(cases, weights * np.bincount(cells, weights)[cells], size), n, 1.0)
    return Matches(r, n, ratio(expected, n), group_size)


def tally_each(training: Training, chances: Floats, members: Iterable[Ints]) -> Matches:
    """Count some sets of rows."""
    parts = [np.empty((len(Matches._fields), 0))]
    for batch in _batches(members):
        cases = np.repeat(np.arange(len(batch)), list(map(len, batch)))
        parts.append(np.array(tally(training, chances, cases, np.concatenate(batch), len(batch))))
    return Matches(*np.hstack(parts))


def _batches(members: Iterable[Ints]) -> Iterator[list[Ints]]:
    batch, size = [], 0
    for rows in members:
        batch.append(rows)
        size += len(rows)
        if size >= BATCH_PAIRS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def count_matches(cases: Cases, chances: Floats) -> Matches:
    """Count each case's rows: all at once for those that have only values, and one by one for the others."""
    training = cases.training
    codes = {name: value_codes(training.data[name])[training.data[name].codes] for name in cases.values}
    is_plain = cases.positions == 0
    for conditions in cases.conditions.values():
        is_plain[list(conditions)] = False
    counts = np.zeros((len(Matches._fields), cases.size))
    plain, others = np.flatnonzero(is_plain), np.flatnonzero(~is_plain)
    counts[:, others] = tally_each(training, chances, _members(cases, others, codes))
    if len(plain):
        nodes, pairs, rows = _join(
            {name: cases.values[name][plain] for name in codes}, len(plain), codes, training.order
        )
        counts[:, plain] = np.array(tally(training, chances, pairs, rows, nodes.max() + 1))[:, nodes]
    return Matches(*counts)


def _members(cases: Cases, chosen: Ints, codes: dict[str, Ints]) -> Iterator[Ints]:
    data = cases.training.data
    everyone = np.flatnonzero(cases.training.outcome.weights)
    first_rule = np.full(data.size, len(cases.ordered))
    for position, conjunction in reversed(list(enumerate(cases.ordered))):
        first_rule[meets(data, conjunction)] = position
    for case in chosen.tolist():
        rows = everyone[first_rule[everyone] >= cases.positions[case]] if cases.ordered else everyone
        for name, values in cases.values.items():
            if values[case] != UNKNOWN:
                rows = rows[codes[name][rows] == values[case]]
        for name, conditions in cases.conditions.items():
            for condition in conditions.get(case, ()):
                rows = condition.select(data[name], rows)
        yield rows


def _join(values: dict[str, Ints], size: int, codes: dict[str, Ints], rows: Ints) -> tuple[Ints, Ints, Ints]:
    """Match cases to rows a column at a time, down a trie whose nodes are cases that are alike so far.

    Returns each case's node, and pairs of a node and a row. The column with most values goes first, and leaves fewest.
    """
    nodes, pairs = np.zeros(size, np.int64), np.zeros(len(rows), np.int64)
    for name in sorted(values, key=lambda name: -codes[name].max()):
        if not len(rows):
            break
        width = max(codes[name].max(), values[name].max()) + 4  # Codes start at −3.
        nodes, keys = pd.factorize(nodes * width + values[name])
        # A row goes on with the cases that have its value, and with those that leave the column unknown.
        children = pd.Index(keys).get_indexer(np.append(pairs * width + codes[name][rows], pairs * width + UNKNOWN))
        pairs, rows = children[children >= 0], np.tile(rows, 2)[children >= 0]
    return nodes, pairs, rows
