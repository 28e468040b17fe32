"""Whether anything in a table can be told from chance."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from cpest.common.arrays import Floats, Ints
from cpest.model.dependence import correlation_within
from cpest.model.model import Model
from cpest.model.training import Training

SHUFFLES = 500
MOST_ROWS = 6000
SHUFFLED_LEVEL = 0.04
HELD_OUT_Z = 4.3
BAYES_FACTOR = 50


def beats_chance(model: Model) -> bool:
    """Test the outcome against all the columns at once. Unrelated outcomes pass in at most 5% of tables.

    Single columns are tested against shuffled outcomes. What shows only in several columns together is left to the
    model's held-out predictions, at a strict level, since their correlation with the outcome is only roughly normal.
    A column with many values must have a high Bayes factor for their differing.
    """
    training, seed = model.training, model.seed
    if any(siblings.prior.log_bayes_factor > np.log(BAYES_FACTOR) for siblings in model.all_siblings()):
        return True
    if not len(training.encoding):
        return False
    residuals, groups, correlation = _residuals(training)
    scores = _standardised(expit(model.stack.held_out)[:, None], groups, correlation)[:, 0]
    return bool(residuals @ scores / residuals.std() > HELD_OUT_Z or shuffled_p_value(training, seed) <= SHUFFLED_LEVEL)


def shuffled_p_value(training: Training, seed: int) -> float:
    """The share of shuffled outcomes that go with the single columns as strongly as the real ones do."""
    residuals, groups, correlation = _residuals(training)
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(residuals))[:MOST_ROWS]
    splits, residuals = training.encoding.splits(training.levels[rows]), residuals[rows].astype(np.float32)
    shuffled = rng.permuted(np.tile(residuals, (SHUFFLES, 1)), axis=1)
    observed = residuals @ _standardised(splits, None if groups is None else groups[rows], correlation)
    squares = np.square(np.vstack([observed, shuffled @ _standardised(splits, None, 0)]) / (residuals.std() or 1))
    # The sum of the fourth powers notices one strong column as well as many weak ones.
    statistics = np.square(squares) @ np.minimum(splits.var(axis=0) / 0.04, 1)
    return float(np.mean(statistics >= statistics[0]))


def _residuals(training: Training) -> tuple[Floats, Ints | None, float]:
    """The sample's outcomes less their mean, its groups, and how alike the outcomes of one group are."""
    residuals, groups = training.y - training.y.mean(), training.sample_groups
    return residuals, groups, 0.0 if groups is None else correlation_within(residuals, groups)


def _standardised(features: Floats, groups: Ints | None, correlation: float) -> Floats:
    """Scale features so that their product with unrelated residuals of variance 1 has variance 1."""
    centred = features - features.mean(axis=0)
    variances = np.square(centred).sum(axis=0)
    if groups is not None:
        sums = sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups))))) @ centred
        variances += correlation * np.maximum(np.square(sums).sum(axis=0) - variances, 0)
    return np.asarray(centred / np.sqrt(variances + 1e-9))
