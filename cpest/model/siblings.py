"""A column with many values: each learns its prior from the others, by empirical Bayes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import betaln, expit, logit, logsumexp, softmax

from cpest.common.arrays import Bools, Floats, Ints, distinct, ratio
from cpest.model.cases import MISSING, UNKNOWN, Cases, accepted, value_codes
from cpest.model.constants import OUTLIERS
from cpest.model.dependence import correlation_within, design_effect, names_the_group
from cpest.model.matching import Matches, tally
from cpest.model.training import Training

MOST_VALUES = 1500  # Of more, so many are enough to fit the prior.


class Prior(NamedTuple):
    """The beta prior of a column's values."""

    trend: Floats  # α and β.
    dispersion: float  # 1/(m + 1): the correlation of two examples of one value.
    log_bayes_factor: float  # For values that differ, against values that do not.
    outliers: float  # The share of the values that seem to be outliers.


class Siblings:
    """The effect of a column that the stack does not use, beyond what the stack expects of each value's rows.

    With c the mean held-out chance of a value's n examples, its rate is Beta with weight m and mean μ, where

        logit μ = logit c + α + β·log n

    since common values often differ from rare ones. α, β and m are fitted on all the values' counts. One value
    in a hundred is taken to be an outlier, with m = 1, so that one bad shop does not make all shops seem to differ.

    References
    ----------
    D. Williams, "Extra-binomial variation in logistic linear models", Applied Statistics 31, 1982.
    B. Efron and C. Morris, "Data analysis using Stein's estimator and its generalizations", JASA 70, 1975.
    """

    def __init__(self, training: Training, name: str, chances: Floats, correlation: float) -> None:
        self.training, self.name, self.attribute = training, name, training.data[name]
        rows, size = training.order, len(self.attribute.missing) + 1  # The last value is the gap.
        self.cell_values = _places(value_codes(self.attribute), size)
        self.values = self.cell_values[self.attribute.codes]
        self.counts = tally(training, chances, self.values[rows], rows, size)
        # Where each value is one group, the spread of the values is all there is to the groups' correlation.
        self.is_groups = training.groups is not None and names_the_group(self.values[rows], training.groups[rows])
        self.share = 1 / design_effect(self.counts.group_size, 0 if self.is_groups else correlation)
        r, n, expected, _ = self.counts
        held = np.flatnonzero(n)
        log_n = np.log(np.maximum(n, 1))
        design = np.column_stack([np.ones(size), log_n - log_n[held].mean()])
        held = held[np.lexsort((expected[held].round(9), np.minimum(r, n - r)[held], n[held]))]
        held = held[:: 1 + len(held) // MOST_VALUES]
        self.prior = fit_prior((r * self.share)[held], (n * self.share)[held], logit(expected[held]), design[held])
        self.trend = design @ self.prior.trend
        self.alikeness = correlation_within(chances[rows], self.values[rows])  # Of a value's rows in other columns.
        self.chances = self._held_out(chances)

    def _held_out(self, chances: Floats) -> Floats:
        """Each row's chance with its value's effect, learnt without the row's group, or else without one example."""
        outcome, groups, (r, n, expected, _) = self.training.outcome, self.training.groups, self.counts
        own_n = np.minimum(outcome.weights, 1)
        own_residual = own_n * (outcome.y - chances)
        if groups is not None and not self.is_groups:
            cells = pd.factorize(self.values.astype(np.int64) * len(groups) + groups)[0]
            own_n = np.bincount(cells, outcome.weights)[cells]
            own_residual = np.bincount(cells, outcome.successes - outcome.weights * chances)[cells]
        value = self.values
        others, residual = n[value] - own_n, (r - n * expected)[value] - own_residual
        shifts, _ = _update(
            expected[value], self.trend[value], self.prior.dispersion, others, residual, self.share[value]
        )
        return np.asarray(expit(logit(chances) + shifts))

    def shifts(self) -> Floats:
        """For each distinct cell, what its value adds to the log odds, learnt from all its rows."""
        r, n, expected, _ = self.counts
        return _update(expected, self.trend, self.prior.dispersion, n, r - n * expected, self.share)[0][
            self.cell_values
        ]

    def effect(self, cases: Cases, matching: Floats, residual: Floats) -> tuple[Floats, Floats]:
        """What each case's values add to its log odds, and the dispersion that is left about that.

        It is learnt from those rows of the values that do not match the case, since the `matching` examples and their
        `residual` have their say later. Several values count as one, whose dispersion is that of their weighted mean.
        """
        members, (r, n, expected, _) = self._members(cases), self.counts
        total = members @ n
        chance, trend, share = (ratio(members @ (n * values), total) for values in (expected, self.trend, self.share))
        concentration = ratio(members @ n**2, total**2, 1.0)
        dispersion = (self.prior.dispersion + (concentration < 1) * self.prior.outliers / 2) * concentration
        return _update(chance, trend, dispersion, total - matching, members @ (r - n * expected) - residual, share)

    def _members(self, cases: Cases) -> sparse.csr_array:
        """Cases × values: those that each case has or accepts. An unseen value is none of them."""
        size = len(self.counts.n)
        codes = cases.values.get(self.name, np.full(cases.size, UNKNOWN))
        seen = np.flatnonzero((codes >= 0) | (codes == MISSING))
        rows, values = [seen], [_places(codes[seen], size)]
        for case, conditions in cases.conditions.get(self.name, {}).items():
            values.append(np.unique(self.cell_values[accepted(self.attribute, conditions)]))
            rows.append(np.full(len(values[-1]), case))
        places = np.concatenate(rows), np.concatenate(values)
        return sparse.csr_array((np.ones(len(places[0])), places), shape=(cases.size, size))


class ValueEffects(NamedTuple):
    """What the columns outside the stack say of each case."""

    shift: Floats  # Of the log odds.
    dispersion: Floats  # Of the rate about that.
    precision: Floats  # How many other rows one of a value's own is worth, in saying what its other columns are like.
    is_group: Bools  # Whether the case names a group, whose own rows then do not count for less.


def value_effects(cases: Cases, matches: Matches, siblings_of: Callable[[tuple[str, ...]], Siblings]) -> ValueEffects:
    """Add up the effects of the columns outside the stack that each case names, each beyond the earlier ones."""
    effects = ValueEffects(np.zeros(cases.size), np.zeros(cases.size), np.zeros(cases.size), np.zeros(cases.size, bool))
    names = [name for name in cases.named if name not in cases.training.encoding.places]
    patterns, pattern_of = distinct([cases.knows(name) for name in names], (cases.size,))
    for number, pattern in enumerate(zip(*patterns, strict=True)):
        chosen, own = pattern_of == number, [name for name, is_named in zip(names, pattern, strict=True) if is_named]
        for count, name in enumerate(own, 1):
            siblings, alikeness = siblings_of(tuple(own[:count])), siblings_of((name,)).alikeness
            residual = matches.r - matches.n * expit(logit(matches.chance) + effects.shift)
            shift, dispersion = siblings.effect(cases, matches.n, residual)
            effects.shift[chosen] += shift[chosen]
            effects.dispersion[chosen] += dispersion[chosen]
            effects.precision[chosen] += alikeness / (1.001 - alikeness)
            effects.is_group[chosen] |= siblings.is_groups
    return effects


def _places(codes: Ints, size: int) -> Ints:
    return np.where(codes == MISSING, size - 1, codes)


def _update(
    chance: Floats, trend: Floats, dispersion: Floats | float, n: Floats, residual: Floats, share: Floats
) -> tuple[Floats, Floats]:
    """The m-estimate after n examples with a summed residual, as a shift of the log odds, and its own dispersion."""
    chance, size, m = np.clip(chance, 1e-9, 1 - 1e-9), np.maximum(n, 0) * share, 1 / dispersion - 1
    rate = np.clip(chance + ratio(residual, n), 0, 1)
    prior = np.clip(expit(logit(chance) + trend), 1e-9, 1 - 1e-9)
    outlying = _outlier_chances(size * rate, size, prior, m)[0] * np.minimum(size, 1)
    usual, alone = (size * rate + m * prior) / (size + m), (size * rate + prior) / (size + 1)
    mean = np.clip(usual + outlying * (alone - usual), 1e-9, 1 - 1e-9)
    return logit(mean) - logit(chance), (1 - outlying) / (size + m + 1) + outlying / (size + 2)


def _outlier_chances(r: Floats, n: Floats, mean: Floats, m: Floats | float) -> tuple[Floats, Floats]:
    """The chance that each value is an outlier, and the log likelihood of its counts."""
    usual = np.log1p(-OUTLIERS) + _beta_binomial(r, n, mean, m)
    outlier = np.log(OUTLIERS) + _beta_binomial(r, n, mean, 1.0)
    return expit(outlier - usual), np.logaddexp(usual, outlier)


def _beta_binomial(r: Floats, n: Floats, mean: Floats, m: Floats | float) -> Floats:
    """The log likelihood, up to the binomial coefficient."""
    return np.asarray(betaln(m * mean + r, m * (1 - mean) + n - r) - betaln(m * mean, m * (1 - mean)))


def fit_prior(r: Floats, n: Floats, offsets: Floats, design: Floats) -> Prior:
    """Average over m by the beta-binomial likelihood, with 1/√(m + 1) uniform: on a coarse grid, then a fine one.

    For a rare class, that prior falls off on the scale of its rate. Otherwise mμ would be near 0, and a value without
    a success would seem sure never to have one.
    """
    rate = (r.sum() + 0.5) / (n.sum() + 1)
    scale = 4 * rate * (1 - rate)
    edges = np.geomspace(1e-4 * scale**0.5, 0.95, 17)
    all_alike = _log_likelihoods(r, n, offsets, design, edges[:1] ** 2, robust=False)[0][0]
    for _ in range(2):
        dispersions = edges[:-1] * edges[1:]
        log_likelihoods, trends, outliers = _log_likelihoods(r, n, offsets, design, dispersions, robust=True)
        log_weights = log_likelihoods + np.log(np.diff(edges)) - dispersions * (1 / scale - 1) * 2
        likely = np.flatnonzero(log_weights > log_weights.max() - 7)
        edges = np.geomspace(edges[max(likely[0] - 1, 0)], edges[min(likely[-1] + 2, len(edges) - 1)], len(edges))
    weights, log_bayes_factor = softmax(log_weights), float(logsumexp(log_weights) - all_alike)
    return Prior(weights @ trends, float(weights @ dispersions), log_bayes_factor, float(weights @ outliers))


def _log_likelihoods(
    r: Floats, n: Floats, offsets: Floats, design: Floats, dispersions: Floats, robust: bool
) -> tuple[Floats, Floats, Floats]:
    """For each dispersion: the log likelihood with α and β integrated out, their best values, and the outliers' share.

    They are found by Fisher scoring with Williams' weights, which if `robust` are cut for a value far from its mean,
    and integrated by Laplace's method. Their priors are N(0, 1) and N(0, 0.3²).
    """
    precision, trends = np.array([1, 0.3**-2]), np.zeros((len(dispersions), 2))
    sizes = n / (1 + np.maximum(n - 1, 0) * dispersions[:, None])
    products = (design[:, :, None] * design[:, None, :]).reshape(len(design), -1)
    for _ in range(6):
        means = expit(offsets + trends @ design.T)
        residuals, variances = r / n - means, means * (1 - means)
        # Beyond four standard errors, and two successes, a residual counts for less and less.
        reach = 4 * np.sqrt(variances / sizes) + 2 / sizes
        weights = sizes / np.maximum(np.square(residuals / reach), 1) if robust else sizes
        information = ((weights * variances) @ products).reshape(-1, 2, 2) + np.diag(precision)
        score = (weights * residuals) @ design - trends * precision
        trends += np.linalg.solve(information, score[:, :, None])[:, :, 0].clip(-1, 1)
    means, m = np.clip(expit(offsets + trends @ design.T), 1e-9, 1 - 1e-9), 1 / dispersions[:, None] - 1
    outlying, fits = _outlier_chances(r, n, means, m) if robust else (0 * means, _beta_binomial(r, n, means, m))
    log_likelihoods = fits.sum(axis=1) - trends**2 @ precision / 2 - np.linalg.slogdet(information)[1] / 2
    return log_likelihoods, trends, outlying.mean(axis=1)
