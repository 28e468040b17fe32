"""Cattaneo's experiments: the three estimates over many training sets of the three-variable network."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike
from scipy.special import gammaln, xlog1py, xlogy

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, Ints, distinct, ratio
from cpest.common.errors import InputError, plain, quoted
from cpest.common.statistics import mean_and_error, root_mean
from cpest.networks.answers import ESTIMATES
from cpest.networks.studies.three_variables import Tables, Tally

STUDY_SIZE = p.SIZE.but(high=1000, slider=(10, 1000))
BUDGET = 300_000  # Training sets, shared among the values of n(y).
GROUPS = 8  # Independent shifts of the Sobol points, whose spread gives the standard error.


@dataclass(frozen=True)
class Experiment:
    """A true network but for P(y), and how training sets are drawn from it. See `three_variable_study`."""

    p_x1: tuple[float, float]
    p_x2: tuple[float, float]
    size: int
    alpha: float = p.ALPHA.default
    seed: int = 0

    def truth(self, p_y: Any) -> Floats:
        """Return the true P(y | x1, x2)."""
        return Tables(p_y, self.p_x1[0], self.p_x2[0], self.p_x1[1], self.p_x2[1]).posterior()

    def estimates(self, tally: Tally) -> Floats:
        """Return wrong ML, right ML and Bayes along the first axis. Equal training sets are solved once."""
        counts, place = distinct(list(tally), tally.x1_y.shape)
        different = Tally(*counts)
        return np.array([different.wrong_ml(), different.right_ml(), different.bayes(self.alpha)])[:, place]

    def sample_estimates(self, p_y: float, sets: int = 10_000, size: int | None = None) -> Floats:
        """Return `estimates` on training sets drawn at one P(y), of the experiment's size or of another."""
        rng = np.random.default_rng(self.seed)
        size = size or self.size
        y = rng.binomial(size, p_y, sets)
        x1_y, x2_y = rng.binomial(y, self.p_x1[0]), rng.binomial(y, self.p_x2[0])
        x1_not_y, x2_not_y = rng.binomial(size - y, self.p_x1[1]), rng.binomial(size - y, self.p_x2[1])
        return self.estimates(Tally(y, x1_y, x2_y, size - y, x1_not_y, x2_not_y))

    def gap_by_size(self, p_y: float, sizes: Sequence[int]) -> pd.DataFrame:
        """Return the mean distance between the two ML estimates where both exist, and how often wrong ML does not."""
        rows = []
        for size in sizes:
            wrong, right, _ = self.sample_estimates(p_y, 4000, size)
            undefined = np.isnan(wrong)
            gap = np.abs(wrong - right)[~undefined]
            rows.append((size, *mean_and_error(gap), *mean_and_error(undefined)))
        return pd.DataFrame(rows, columns=["size", "gap", "gap_se", "undefined_share", "undefined_share_se"])


EXPERIMENTS = {
    "Experiment 1": Experiment(p_x1=(0.99, 0.01), p_x2=(0.01, 0.01), size=100),
    "Experiment 2": Experiment(p_x1=(0.99, 0.01), p_x2=(0.1, 0.9), size=100),
}


def three_variable_study(
    p_y: ArrayLike,
    *,
    p_x1: tuple[float, float] = (0.99, 0.01),
    p_x2: tuple[float, float] = (0.01, 0.01),
    size: int = 100,
    alpha: float = p.ALPHA.default,
    seed: int = 0,
) -> pd.DataFrame:
    """Compare wrong ML, right ML and Bayes as estimates of P(y | x1, x2) in the network Y → X1, Y → X2.

    The estimates depend on the counts alone, so training sets are sampled once for each n(y), and then

        MSE = Σₖ Binomial(k; size, P(y)) · E[(estimate − truth)² | n(y) = k].

    Where right ML has several equally likely answers, their midpoint counts.

    Parameters
    ----------
    p_y : array_like
        The values of P(y) to study.
    p_x1, p_x2 : (float, float)
        The chance of x1, and of x2: given y, and given ¬y. The defaults are Cattaneo's first experiment.
    size : int
        The rows in each training set, at most 1,000.
    alpha : float
        The count that Bayes adds to every cell.
    seed : int
        The same seed gives the same result.

    Returns
    -------
    pandas.DataFrame
        A row for each P(y), with `p_y`, `truth` and `wrong_ml_undefined_share`. `right_ml_rmse` and `bayes_rmse` are
        √MSE on all training sets. `wrong_ml_rmse_where_defined`, and the same for `right_ml` and `bayes`, are √MSE on
        the sets where wrong ML is defined, and NaN if it never is. Standard errors are in columns that end in `_se`.

    References
    ----------
    M. Cattaneo, "Conditional Probability Estimation", PMLR 52, 2016.

    Examples
    --------
    >>> study = three_variable_study([0.1, 0.5], size=20)
    >>> study[["p_y", "truth"]].round(3)
       p_y  truth
    0  0.1  0.917
    1  0.5  0.990
    """
    p_y = p.P_Y.array(p_y).ravel()
    experiment = Experiment(
        _pair("p_x1", p_x1), _pair("p_x2", p_x2), STUDY_SIZE.integer(size), p.ALPHA.number(alpha), p.SEED.integer(seed)
    )
    truth = experiment.truth(p_y)
    if np.isnan(truth).any():
        raise InputError(f"At p_y = {plain(p_y[np.isnan(truth)][0])} the evidence x1, x2 is impossible.")

    weights = _binomial(np.array(experiment.size), np.arange(experiment.size + 1), p_y[:, None])
    moments = _moments(experiment)
    undefined = np.maximum(1 - weights @ moments["wrong_ml_rmse_where_defined"].mass, 0)
    figures = {"wrong_ml_undefined_share": [mean_and_error(groups) for groups in undefined]}
    for column, by_count in moments.items():
        figures[column] = _root_mean_squared_errors(by_count, weights, truth)

    values = {column: [value for value, _ in rows] for column, rows in figures.items()}
    errors = {f"{column}_se": [error for _, error in rows] for column, rows in figures.items()}
    return pd.DataFrame({"p_y": p_y, "truth": truth, **values, **errors})


def _pair(name: str, value: Any) -> tuple[float, float]:
    pair = p.P_Y.but(name=name).array(value)
    if pair.shape != (2,):
        raise InputError(f"{name} = {quoted(value)} must be a pair: given y, and given ¬y.")
    return float(pair[0]), float(pair[1])


class _Moments(NamedTuple):
    """Means over sampled training sets, by n(y) and group. A set that does not count adds 0 to each."""

    mass: Floats  # Of 1.
    first: Floats  # Of the estimate.
    second: Floats  # Of its square.

    @classmethod
    def of(cls, estimates: Floats, counted: Bools) -> "_Moments":
        kept = np.where(counted, estimates, 0)
        return cls(counted.mean(axis=-1), kept.mean(axis=-1), (kept**2).mean(axis=-1))


@lru_cache(maxsize=16)
def _moments(experiment: Experiment) -> dict[str, _Moments]:
    """Return the moments behind each √MSE column. They do not depend on P(y)."""
    estimates = dict(zip(ESTIMATES, experiment.estimates(_training_sets(experiment)), strict=True))
    defined = ~np.isnan(estimates["wrong_ml"])
    moments = {f"{name}_rmse_where_defined": _Moments.of(values, defined) for name, values in estimates.items()}
    for name in ("right_ml", "bayes"):
        moments[f"{name}_rmse"] = _Moments.of(estimates[name], np.ones_like(defined))
    return moments


def _training_sets(experiment: Experiment) -> Tally:
    """Sample counts by n(y), group and point, by inverting binomial distributions at randomly shifted Sobol points."""
    size = experiment.size
    rng = np.random.default_rng(experiment.seed)
    log2_points = min(int(np.log2(BUDGET / GROUPS / (size + 1))), 10)
    points = scipy.stats.qmc.Sobol(4, rng=rng).random_base2(log2_points)
    uniforms = (points.T[:, None, None, :] + rng.random((4, size + 1, GROUPS, 1))) % 1
    y = np.arange(size + 1)
    not_y = size - y

    def successes(trials: Ints, chance: float, uniform: Floats) -> Ints:
        cumulative = _binomial(trials[:, None], y, chance).cumsum(axis=1)
        return np.array([np.searchsorted(cumulative[k, : trials[k]], uniform[k], "right") for k in y])

    return Tally(
        y=y[:, None, None],
        x1_y=successes(y, experiment.p_x1[0], uniforms[0]),
        x2_y=successes(y, experiment.p_x2[0], uniforms[1]),
        not_y=not_y[:, None, None],
        x1_not_y=successes(not_y, experiment.p_x1[1], uniforms[2]),
        x2_not_y=successes(not_y, experiment.p_x2[1], uniforms[3]),
    )


def _root_mean_squared_errors(moments: _Moments, weights: Floats, truth: Floats) -> list[tuple[float, float]]:
    """Return √MSE and its standard error for each P(y), whose chances of each n(y) are a row of `weights`."""
    mass, first, second = (weights @ moment for moment in moments)
    squared_error = second - 2 * truth[:, None] * first + truth[:, None] ** 2 * mass
    mean_mass = mass.mean(axis=-1, keepdims=True)
    mse = np.maximum(ratio(squared_error.mean(axis=-1, keepdims=True), mean_mass, np.nan), 0)
    by_group = mse + ratio(squared_error - mse * mass, mean_mass, np.nan)  # The ratio, linearised for its error.
    return [root_mean(max(mean, 0), error) for mean, error in map(mean_and_error, by_group)]


def _binomial(n: Ints, k: Ints, chance: Any) -> Floats:
    """Return the chance of k successes in n trials. A table of factorials makes it quick on a million pairs."""
    log_factorial = gammaln(np.arange(n.max() + 1) + 1)
    failures = np.maximum(n - k, 0)
    log_ways = log_factorial[n] - log_factorial[k] - log_factorial[failures]
    return np.where(k <= n, np.exp(log_ways + xlogy(k, chance) + xlog1py(failures, -chance)), 0)
