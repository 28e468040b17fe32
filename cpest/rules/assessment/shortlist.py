"""Which rules to hand over, and which of them say the same."""

import numpy as np
import pandas as pd
from scipy import sparse

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, Ints

THRESHOLD = p.THRESHOLD.but(default=0.7, help="A rule is good if it is right more often than this.")
FALSE_SHARE = p.Parameter(
    "false_share",
    "Accepted share of false rules",
    0.05,
    0,
    0.5,
    "The share of the shortlist that may be expected to miss the threshold.",
    ends="(]",
    step=0.01,
    slider=(0.01, 0.5),
)
SAME_ROWS = 0.8  # The share of their rows that two rules must have in common (Jaccard's index) to be folded.
BATCH = 128


def shortlist(chance_above: Floats, false_share: float = FALSE_SHARE.default) -> Bools:
    """Mark the longest run of the most probable rules whose expected share of false ones is at most `false_share`.

    A rule that is more likely false than not is never listed, however much room the others leave, and neither is
    one whose chance is NaN.

    Examples
    --------
    >>> shortlist(np.array([0.99, 0.6, 0.92, 1.0]), 0.05)
    array([ True, False,  True,  True])
    """
    likely = np.flatnonzero(chance_above > 0.5)
    order = likely[np.argsort(-chance_above[likely], kind="stable")]
    expected_share = np.cumsum(1 - chance_above[order]) / np.arange(1, len(order) + 1)
    listed = np.zeros(len(chance_above), dtype=bool)
    listed[order[expected_share <= false_share]] = True
    return listed


def fold(cover: sparse.csr_array, order: Ints, classes: np.ndarray | None = None) -> Ints:
    """Find each rule's representative: the first in `order`, of its class, that covers nearly the same rows.

    `cover` is Boolean, of rules × rows. A rule that is not folded, or not in `order`, represents itself.

    Examples
    --------
    >>> cover = sparse.csr_array(np.array([[1, 1, 1, 1, 1, 0], [1, 1, 1, 1, 1, 1], [0, 0, 0, 0, 1, 1]], dtype=bool))
    >>> fold(cover, np.array([1, 0, 2]))
    array([1, 1, 2])
    """
    ranked = cover[order].astype(np.int32)
    by_row, sizes = ranked.T.tocsr(), ranked.sum(axis=1)
    labels = np.zeros(len(order)) if classes is None else pd.factorize(np.asarray(classes)[order])[0]
    leaders = np.full(len(order), -1)
    for start in range(0, len(order), BATCH):
        batch = start + np.flatnonzero(leaders[start : start + BATCH] < 0)
        overlaps = ranked[batch] @ by_row
        for rule, first, last in zip(batch, overlaps.indptr[:-1], overlaps.indptr[1:], strict=True):
            if leaders[rule] >= 0:
                continue
            leaders[rule] = rule
            others, shared = overlaps.indices[first:last], overlaps.data[first:last]
            alike = shared >= SAME_ROWS * (sizes[rule] + sizes[others] - shared)
            leaders[others[alike & (leaders[others] < 0) & (labels[others] == labels[rule])]] = rule
    representatives = np.arange(cover.shape[0])
    representatives[order] = order[leaders]
    return representatives
