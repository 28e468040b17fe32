"""Cattaneo's network Y → X1, Y → X2 and the query P(y | x1, x2), where every estimate has a closed form.

The new instance has x1 and x2, and its Y is unknown. EM splits it: a share w joins the rows with y, and 1 − w joins
those with ¬y. At a maximum of the likelihood, w is also the estimate of P(y | x1, x2).

References
----------
M. Cattaneo, "Conditional Probability Estimation", PMLR 52, 2016.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import xlogy

from cpest.common.arrays import Floats, ratio
from cpest.networks.learning.fitting import TIE, gain

BISECTIONS = 44  # They narrow a root down to 6e-14.


class Tables(NamedTuple):
    """The network's five parameters: P(y), P(x1 | y), P(x2 | y), P(x1 | ¬y) and P(x2 | ¬y). Each may be an array."""

    y: Any
    x1_y: Any
    x2_y: Any
    x1_not_y: Any
    x2_not_y: Any

    def evidence(self) -> Floats:
        """Return P(x1, x2) = P(y) P(x1 | y) P(x2 | y) + P(¬y) P(x1 | ¬y) P(x2 | ¬y)."""
        return self.y * self.x1_y * self.x2_y + (1 - self.y) * self.x1_not_y * self.x2_not_y

    def posterior(self) -> Floats:
        """Return P(y | x1, x2) = P(y) P(x1 | y) P(x2 | y) / P(x1, x2), or NaN where P(x1, x2) is 0."""
        return ratio(self.y * self.x1_y * self.x2_y, self.evidence(), np.nan)


class Tally(NamedTuple):
    """The counts of a training set. Each may be an array, with an entry for each of many training sets.

    Parameters
    ----------
    y, x1_y, x2_y
        n(y), n(x1, y) and n(x2, y).
    not_y, x1_not_y, x2_not_y
        n(¬y), n(x1, ¬y) and n(x2, ¬y).

    Examples
    --------
    >>> tally = Tally(50, 50, 0, 50, 1, 1)
    >>> print(f"{tally.wrong_ml():.4f} {tally.right_ml():.4f} {tally.bayes(1):.4f}")
    0.0000 0.9792 0.9273
    """

    y: Any
    x1_y: Any
    x2_y: Any
    not_y: Any
    x1_not_y: Any
    x2_not_y: Any

    def tables(self, alpha: float = 0.0) -> Tables:
        """Fit each parameter as (n(x, pa) + d)/(n(pa) + 2d), with d = `alpha`. A row without data gets ½."""

        def share(part: Any, whole: Any) -> Floats:
            return ratio(part + alpha, whole + 2 * alpha, 0.5)

        return Tables(
            y=share(self.y, self.y + self.not_y),
            x1_y=share(self.x1_y, self.y),
            x2_y=share(self.x2_y, self.y),
            x1_not_y=share(self.x1_not_y, self.not_y),
            x2_not_y=share(self.x2_not_y, self.not_y),
        )

    def wrong_ml(self) -> Floats:
        """Return P(y | x1, x2) under the tables that maximise P(D), or NaN where they rule out the evidence."""
        return self.tables().posterior()

    def bayes(self, alpha: float) -> Floats:
        """Return the posterior mean of P(y | x1, x2), with the prior count `alpha` in every cell."""
        return self.tables(alpha).posterior()

    def right_ml(self) -> Floats:
        """Return P(y | x1, x2) under the tables that maximise P(D)·P(E), or the midpoint where several maxima tie."""
        least, greatest = self.best_range()
        return (least + greatest) / 2

    def best_range(self) -> tuple[Floats, Floats]:
        """Return the least and the greatest w of highest likelihood."""
        w = self._candidates()
        height = self._lower_bound(w)
        is_best = height >= height.max(axis=0) - TIE
        return np.where(is_best, w, 1).min(axis=0), np.where(is_best, w, 0).max(axis=0)

    def _cubic(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Return the coefficients, by falling powers, of the cubic whose roots are EM's fixed points.

        With n, a, c = n(y), n(x1, y), n(x2, y) and m, b, d = n(¬y) + 1, n(x1, ¬y) + 1, n(x2, ¬y) + 1, it is

            w (b − w)(d − w)(n + w) − (1 − w)(a + w)(c + w)(m − w).
        """
        n, a, c = (np.asarray(count, float) for count in (self.y, self.x1_y, self.x2_y))
        m, b, d = (np.asarray(count, float) + 1 for count in (self.not_y, self.x1_not_y, self.x2_not_y))
        return (
            n - b - d - a - c + m + 1,
            b * d - n * (b + d) - m + (a + c) * (m + 1) - a * c,
            b * d * n - m * (a + c) + a * c * (m + 1),
            -a * c * m,
        )

    def _candidates(self) -> Floats:
        """Return every w that can be a maximum, along the first axis: 0, EM's stable fixed points, and 1."""
        roots = _rising_roots(*self._cubic())
        return np.array([np.zeros_like(roots[0]), *roots, np.ones_like(roots[0])])

    def _lower_bound(self, w: Floats) -> Floats:
        """Return EM's lower bound on the log-likelihood, up to a constant. It has the same maxima, and is cheaper."""

        def cell(count: Any, share: Floats) -> Floats:
            return gain(count, share) + xlogy(share, count + share)

        def side(rows: Any, x1: Any, x2: Any, share: Floats) -> Floats:
            return cell(x1, share) + cell(x2, share) - cell(rows, share) - xlogy(share, share)

        return side(self.y, self.x1_y, self.x2_y, w) + side(self.not_y, self.x1_not_y, self.x2_not_y, 1 - w)


def _rising_roots(k3: Floats, k2: Floats, k1: Floats, k0: Floats) -> Floats:
    """Find where the cubics k3·w³ + k2·w² + k1·w + k0 rise through zero in [0, 1].

    A cubic's turning points cut [0, 1] into three pieces, and the result has a row for each piece. A rising piece
    without a root gives one of its ends, and any other piece gives 0.
    """
    with np.errstate(divide="ignore", invalid="ignore"):  # A turning point that does not exist is put at 1.
        q = -(k2 + np.copysign(np.sqrt(k2**2 - 3 * k3 * k1), k2))
        turning_points = np.nan_to_num([q / (3 * k3), k1 / q], nan=1.0)
    cuts = np.array([np.zeros_like(k0), *np.sort(turning_points.clip(0, 1), axis=0), np.ones_like(k0)])
    start, width = cuts[:-1], np.diff(cuts, axis=0)
    middle = start + width / 2
    rising = (width > 0) & ((3 * k3 * middle + 2 * k2) * middle + k1 > 0)

    k3, k2, k1, k0 = (np.broadcast_to(k, start.shape)[rising] for k in (k3, k2, k1, k0))
    w, width = start[rising], width[rising]
    for _ in range(BISECTIONS):
        width = width / 2
        trial = w + width
        w = np.where(((k3 * trial + k2) * trial + k1) * trial + k0 < 0, trial, w)
    roots = np.zeros(start.shape)
    roots[rising] = w
    return roots
