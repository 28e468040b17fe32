"""Cattaneo's experiments: the three estimates over many training sets of the three-variable network."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike
from scipy.special import gammaln, xlog1py, xlogy

from cpest.common import parameters as p
from cpest.common.arrays import Floats, Ints, distinct, ratio
from cpest.common.errors import InputError, plain, quoted
from cpest.common.statistics import mean_and_error, root_mean
from cpest.networks.answers import ESTIMATES
from cpest.networks.three_variables import Tally, posterior

STUDY_SIZE = p.SIZE.but(high=1000, slider=(10, 1000))
EXPERIMENTS = {"Experiment 1": (0.99, 0.01, 0.01, 0.01), "Experiment 2": (0.99, 0.01, 0.1, 0.9)}
BUDGET = 300_000  # Training sets, shared among the values of n(y).
GROUPS = 8  # Independent shifts of the Sobol points, whose spread gives the standard error.


@dataclass(frozen=True)
class Experiment:
    p_x1: tuple[float, float]  # Given y, and given ¬y.
    p_x2: tuple[float, float]
    size: int
    alpha: float = p.ALPHA.default
    seed: int = 0

    def truth(self, p_y: Any) -> Floats:
        return posterior([p_y, self.p_x1[0], self.p_x2[0], self.p_x1[1], self.p_x2[1]])

    def estimates(self, tally: Tally) -> Floats:
        """A row for each of ESTIMATES."""
        columns, place = distinct(list(tally), tally.x1_y.shape)
        each = Tally(*columns)
        return np.array([each.wrong_ml(), each.right_ml(), each.bayes(self.alpha)])[:, place]

    def spread(self, p_y: float, sets: int = 10_000, size: int | None = None) -> Floats:
        """The estimates on training sets drawn at one P(y)."""
        rng, size = np.random.default_rng(self.seed), size or self.size
        y = rng.binomial(size, p_y, sets)
        sides = [[n, rng.binomial(n, self.p_x1[i]), rng.binomial(n, self.p_x2[i])] for i, n in enumerate((y, size - y))]
        return self.estimates(Tally(*sides[0], *sides[1]))

    def gap_by_size(self, p_y: float, sizes: Sequence[int]) -> pd.DataFrame:
        """The mean distance between the two ML estimates where both exist, and how often they do not."""
        rows = []
        for size in sizes:
            wrong, right, _ = self.spread(p_y, 4000, size)
            rows.append(
                (size, *mean_and_error(np.abs(wrong - right)[~np.isnan(wrong)]), *mean_and_error(np.isnan(wrong)))
            )
        return pd.DataFrame(rows, columns=["size", "gap", "gap_se", "undefined_share", "undefined_share_se"])


def _binomial(n: Ints, k: Ints, chance: Any) -> Floats:
    log_factorial, rest = gammaln(np.arange(n.max() + 1) + 1), np.maximum(n - k, 0)
    ways = log_factorial[n] - log_factorial[k] - log_factorial[rest]
    return np.where(k <= n, np.exp(ways + xlogy(k, chance) + xlog1py(rest, -chance)), 0)


@lru_cache(maxsize=16)
def _moments(experiment: Experiment) -> Floats:
    """Means of 1, the estimate and its square, by: where defined or everywhere, power, estimate, n(y), group.

    The estimates do not depend on P(y), so this one pass over n(y) serves every P(y).
    """
    size, rng = experiment.size, np.random.default_rng(experiment.seed)
    points = scipy.stats.qmc.Sobol(4, rng=rng).random_base2(min(int(np.log2(BUDGET / GROUPS / (size + 1))), 10))
    uniform = (points.T[:, None, None, :] + rng.random((4, size + 1, GROUPS, 1))) % 1
    y = np.arange(size + 1)
    draws = []
    for axis, (side, chances) in enumerate((side, x) for side in (0, 1) for x in (experiment.p_x1, experiment.p_x2)):
        n = size - y if side else y
        below = _binomial(n[:, None], y, chances[side]).cumsum(axis=1)
        draws.append(np.array([np.searchsorted(below[i, : n[i]], uniform[axis, i], "right") for i in y]))
    found = experiment.estimates(Tally._make([y[:, None, None], *draws[:2], size - y[:, None, None], *draws[2:]]))
    defined, found = ~np.isnan(found[0]), np.nan_to_num(found)
    return np.array([[(found**power * where).mean(axis=-1) for power in range(3)] for where in (defined, True)])


def three_variable_study(
    p_y: ArrayLike,
    *,
    p_x1: tuple[float, float] = (0.99, 0.01),
    p_x2: tuple[float, float] = (0.01, 0.01),
    size: int = 100,
    alpha: float = p.ALPHA.default,
    seed: int = 0,
) -> pd.DataFrame:
    """Each estimate's √MSE for P(y | x1, x2) in Y → X1, Y → X2, with a row for each P(y).

    `p_x1` and `p_x2` are (given y, given ¬y). Each figure has its standard error in a column that ends in `_se`.
    The figures `where_defined` are NaN if wrong ML never is.
    """
    shares = p.P_Y.array(p_y).ravel()
    pairs = _pair("p_x1", p_x1), _pair("p_x2", p_x2)
    experiment = Experiment(*pairs, STUDY_SIZE.integer(size), p.ALPHA.number(alpha), p.SEED.integer(seed))
    truth = experiment.truth(shares)
    if np.isnan(truth).any():
        raise InputError(f"At p_y = {plain(shares[np.isnan(truth)][0])} the evidence x1, x2 is impossible.")
    weights = _binomial(np.array(experiment.size), np.arange(experiment.size + 1), shares[:, None])
    mass, first, second = np.moveaxis(weights @ _moments(experiment), 1, 0)
    squared = second - 2 * truth[:, None] * first + truth[:, None] ** 2 * mass
    total = mass.mean(axis=-1, keepdims=True)
    mse = np.maximum(ratio(squared.mean(axis=-1, keepdims=True), total, np.nan), 0)
    by_group = mse + ratio(squared - mse * mass, total, np.nan)  # The ratio, linearised for its standard error.

    figures = {"wrong_ml_undefined_share": [mean_and_error(np.maximum(1 - each, 0)) for each in mass[0, 0]]}
    for where, ending in enumerate(("_rmse_where_defined", "_rmse")):
        for place, name in list(enumerate(ESTIMATES))[where:]:
            pairs_by_p_y = map(mean_and_error, by_group[where, place])
            figures[name + ending] = [root_mean(max(mean, 0), error) for mean, error in pairs_by_p_y]
    table = {
        name + end: [row[i] for row in rows] for i, end in enumerate(("", "_se")) for name, rows in figures.items()
    }
    return pd.DataFrame({"p_y": shares, "truth": truth, **table})


def _pair(name: str, value: Any) -> tuple[float, float]:
    pair = p.P_Y.but(name=name).array(value)
    if pair.shape != (2,):
        raise InputError(f"{name} = {quoted(value)} must be a pair: given y, and given ¬y.")
    return float(pair[0]), float(pair[1])
