"""The gap between two probabilities whose posteriors are independent."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize.elementwise import find_root
from scipy.special import betainc, ndtri

from cpest.common import parameters as p
from cpest.common.arrays import Floats, Ints, ratio
from cpest.common.errors import InputError
from cpest.estimation.estimators import Estimate, fit_of
from cpest.estimation.posterior import BATCH, Posterior

GAP = p.THRESHOLD.but(low=-1, default=0)
TOLERANCE = 1e-5  # Of a chance.
NEWTON_STEPS = 6
NEEDLE = 0.1  # A posterior with this share of the other's standard deviation needs only a few nodes.


class Difference:
    """What `difference` returns. Each figure is a float, or an array where the estimates were.

    Parameters
    ----------
    first, second
        The two posteriors of each distinct pair.
    value
        Each distinct pair's first estimate less its second.
    place
        Each pair's position among those.

    Examples
    --------
    >>> from cpest import estimate
    >>> round(difference(estimate(31, 140, 0.2), estimate(18, 120, 0.2)).value, 2)
    0.07
    """

    def __init__(self, first: Posterior, second: Posterior, value: Floats, place: Ints) -> None:
        self._value, self._place = value, place
        # The integral runs over the narrower posterior, across which the wider one changes slowly.
        first_is_wide = first.variance >= second.variance
        self._sign = np.where(first_is_wide, 1.0, -1.0)
        self._wide, self._narrow = first.where(first_is_wide, second), second.where(first_is_wide, first)

    def _spread(self, values: Floats) -> Any:
        return values[self._place] if self._place.ndim else values.item(0)

    @property
    def value(self) -> Any:
        """The first estimate less the second."""
        return self._spread(self._value)

    def probability_above(self, threshold: float = 0.0) -> Any:
        """Compute the posterior chance that the gap is above a threshold.

            P(p₁ − p₂ > d) = ∫ P(p₁ > p + d) dF₂(p)

        Parameters
        ----------
        threshold
            d, from −1 to 1. At 0, the result is the chance that the first probability is the higher.

        Returns
        -------
        float or ndarray
            NaN where either estimate has no posterior.

        Examples
        --------
        >>> from cpest import estimate
        >>> round(difference(estimate(31, 140, 0.2), estimate(18, 120, 0.2)).probability_above(0.05), 2)
        0.67
        """
        least = GAP.number(threshold)
        below = self._cdf(self._sign * least, np.arange(len(self._sign)))
        return self._spread(np.where(self._sign > 0, 1 - below, below))

    def interval(self, level: float = p.LEVEL.default) -> tuple[Any, Any]:
        """Compute the gap's equal-tailed credible interval.

        Parameters
        ----------
        level
            The posterior mass inside it.

        Returns
        -------
        lower, upper : float or ndarray
            NaN where either estimate has no posterior.

        Examples
        --------
        >>> from cpest import estimate
        >>> [round(end, 3) for end in difference(estimate(31, 140, 0.2), estimate(18, 120, 0.2)).interval(0.95)]
        [-0.023, 0.164]
        """
        tail = (1 - p.LEVEL.number(level)) / 2
        ends = self._sign * [self._quantile(tail, tail), self._quantile(1 - tail, tail)]
        return self._spread(ends.min(axis=0)), self._spread(ends.max(axis=0))

    def _quantile(self, level: float, tail: float) -> Floats:
        """A quantile of wide − narrow. The wide one's own, stretched to the gap's variance, is often close enough."""
        wide, narrow = self._wide, self._narrow
        mean, deviation = wide.mean - narrow.mean, np.sqrt(wide.variance + narrow.variance)
        quantile = mean + (wide.quantiles(level)[0] - wide.mean) * ratio(deviation, np.sqrt(wide.variance))
        pairs = np.flatnonzero(wide.smooth & narrow.smooth)
        tolerance = min(TOLERANCE, tail / 100)
        for _ in range(NEWTON_STEPS):  # On the normal scale, the distribution function is nearly a line.
            below = self._cdf(quantile[pairs], pairs)
            is_off = np.abs(below - level) > tolerance
            pairs, below = pairs[is_off], below[is_off]
            quantile[pairs] -= deviation[pairs] * np.clip(ndtri(below) - ndtri(level), -1, 1)
        if len(pairs):
            reach = deviation[pairs] / np.sqrt(tail)  # By Chebyshev's inequality, the quantile is no further out.
            root = find_root(
                lambda gap, pair: self._cdf(gap, pair.astype(int)) - level,
                (mean[pairs] - reach, mean[pairs] + reach),
                args=(pairs,),
                tolerances={"fatol": tolerance, "xatol": 1e-12},
            )
            quantile[pairs] = root.x
        return np.clip(quantile, -1, 1)

    def _cdf(self, gap: Floats, pairs: Ints) -> Floats:
        """P(wide − narrow ≤ gap) for some of the pairs, each in the cheapest way that is right for it."""
        wide, narrow = self._wide.take(pairs), self._narrow.take(pairs)
        below = np.full(len(pairs), np.nan)

        points = np.flatnonzero(wide.smooth & ~np.isnan(narrow.atom))
        below[points] = wide.take(points).mass(np.array(0.0), narrow.atom[points] + gap[points])
        atoms = wide.atom - narrow.atom  # Of two point masses the first counts as wide, so a tie is not "above".
        below = np.where(np.isnan(atoms), below, atoms <= gap)

        for betas, rough, fine in self._gauss_rules:
            wanted = np.flatnonzero(np.isin(pairs, betas))
            given = wide.take(wanted), gap[wanted], np.searchsorted(betas, pairs[wanted])
            chance = fine.chance_below(*given)
            below[wanted] = np.where(np.abs(rough.chance_below(*given) - chance) < TOLERANCE / 10, chance, np.nan)

        rest = np.flatnonzero(wide.smooth & narrow.smooth & np.isnan(below))
        for start in range(0, len(rest), BATCH):
            batch = rest[start : start + BATCH]
            below[batch] = narrow.quadrature(batch).chance_above(wide.quadrature(batch), -gap[batch])
        return np.clip(below, 0, 1)

    @cached_property
    def _gauss_rules(self) -> list[tuple[Ints, "GaussRule", "GaussRule"]]:
        """The pairs of plain betas whose narrow one has no pole, with a rough rule that checks a finer one."""
        wide, narrow = self._wide, self._narrow
        is_plain = wide.closed_form & narrow.closed_form & (np.minimum(narrow.a, narrow.b) >= 1)
        is_needle = narrow.variance < NEEDLE**2 * wide.variance
        rules: list[tuple[Ints, GaussRule, GaussRule]] = []
        for wanted, rough, fine in ((is_needle, 2, 3), (~is_needle, 9, 12)):
            pairs = np.flatnonzero(is_plain & wanted)
            rules.append((pairs, GaussRule(narrow.take(pairs), rough), GaussRule(narrow.take(pairs), fine)))
        return rules

    def __repr__(self) -> str:
        chance = self.probability_above(0)
        return f"Difference(value={self.value!r}, interval={self.interval()!r}, probability_above_0={chance!r})"


class GaussRule:
    """Nodes and weights that stand for beta distributions, from the Jacobi recurrence (Golub and Welsch, 1969)."""

    def __init__(self, betas: Posterior, order: int) -> None:
        a, b, k = betas.a[:, None], betas.b[:, None], np.arange(1, order)
        s = a + b + 2 * k - 2
        recurrence = np.zeros((len(a), order, order))
        recurrence[:, 0, 0] = betas.mean
        recurrence[:, k, k] = (1 + (a - b) * (a + b - 2) / (s * (s + 2))) / 2
        recurrence[:, k, k - 1] = np.sqrt(k * (a + k - 1) * (b + k - 1) * (s - k) / (s**2 * (s**2 - 1)))
        self._nodes, vectors = np.linalg.eigh(recurrence)
        self._weights = vectors[:, 0] ** 2

    def chance_below(self, others: Posterior, gap: Floats, rows: Ints) -> Floats:
        """The chance that other betas are at most `gap` above those in some of the rule's rows."""
        below = betainc(others.a[:, None], others.b[:, None], np.clip(self._nodes[rows] + gap[:, None], 0, 1))
        return (self._weights[rows] * below).sum(axis=1)


def difference(first: Estimate | Posterior, second: Estimate | Posterior) -> Difference:
    """Compare two probabilities that were estimated from separate examples. Arrays broadcast.

    Parameters
    ----------
    first, second
        What `estimate` returned, with any method and noise.

    Returns
    -------
    Difference
        The gap, first − second, with its interval and the chance that it is above a threshold.

    Examples
    --------
    >>> from cpest import estimate
    >>> gap = difference(estimate(31, 140, 0.2), estimate(18, 120, 0.2))
    >>> round(gap.value, 2), round(gap.probability_above(0), 2)
    (0.07, 0.93)
    """
    (one, one_value, one_place), (other, other_value, other_place) = _parts(first, "first"), _parts(second, "second")
    try:
        codes = one_place * len(other_value) + other_place
    except ValueError:
        raise InputError(f"These shapes do not match: first {one_place.shape}, second {other_place.shape}.") from None
    pairs, place = np.unique(codes, return_inverse=True)
    left, right = np.divmod(pairs, len(other_value))
    value = one_value[left] - other_value[right]
    return Difference(one.take(left), other.take(right), value, np.reshape(place, np.shape(codes)))


def _parts(side: object, name: str) -> tuple[Posterior, Floats, Ints]:
    """The distinct posteriors on one side, their estimates, and each entry's place among them."""
    if isinstance(side, Estimate):
        fit, place = fit_of(side)
        return fit.posterior, fit.value, place
    if isinstance(side, Posterior):
        return side, side.mean, np.arange(len(side.a))
    raise InputError(f"{name} must be what cpest.estimate returns, but its type is {type(side).__name__}.")
