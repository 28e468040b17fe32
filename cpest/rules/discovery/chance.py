"""Whether anything in a table can be told from chance."""

import numpy as np
from scipy import sparse
from scipy.special import expit, ndtri

from cpest.common.arrays import Floats, Ints
from cpest.rules.assessment.dependence import correlation_within
from cpest.rules.discovery.training import Learnt

SHUFFLES = 500
MOST_ROWS = 6000
SHUFFLED_LEVEL = 0.04
HELD_OUT_LEVEL = 0.0005


def beats_chance(learnt: Learnt, seed: int) -> bool:
    """Test the outcome against all the columns at once. Unrelated outcomes pass in at most 5% of tables.

    Single columns are tested against shuffled outcomes. What shows only in several columns together is left to the
    model's held-out predictions, at a strict level, since their correlation with the outcome is only roughly normal.
    """
    training = learnt.training
    if not len(training.encoding):
        return False
    right = training.outcome.right[training.sample]
    groups = None if training.groups is None else training.groups[training.sample]
    residuals = right - right.mean()
    correlation = 0.0 if groups is None else correlation_within(residuals, groups)

    chances = expit(learnt.model.held_out)[:, None]
    if residuals @ _standardised(chances, groups, correlation)[:, 0] / residuals.std() > -ndtri(HELD_OUT_LEVEL) * 1.3:
        return True

    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(right))[:MOST_ROWS]
    splits, residuals = training.encoding.splits(training.levels[rows]), residuals[rows].astype(np.float32)
    shuffled = rng.permuted(np.tile(residuals, (SHUFFLES, 1)), axis=1)
    observed = residuals @ _standardised(splits, None if groups is None else groups[rows], correlation)
    squares = np.square(np.vstack([observed, shuffled @ _standardised(splits, None, 0)]) / (residuals.std() or 1))
    # The sum of the fourth powers notices one strong column as well as many weak ones.
    statistics = np.square(squares) @ np.minimum(splits.var(axis=0) / 0.04, 1)
    return bool(np.mean(statistics >= statistics[0]) <= SHUFFLED_LEVEL)


def _standardised(features: Floats, groups: Ints | None, correlation: float) -> Floats:
    """Scale features so that their product with unrelated residuals of variance 1 has variance 1."""
    centred = features - features.mean(axis=0)
    variances = np.square(centred).sum(axis=0)
    if groups is not None:
        sums = sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups))))) @ centred
        variances += correlation * np.maximum(np.square(sums).sum(axis=0) - variances, 0)
    return np.asarray(centred / np.sqrt(variances + 1e-9))
