"""Cattaneo's network Y → X1, Y → X2 and the query P(y | x1, x2), where everything has a closed form.

w is the share of the new instance that counts as y. Counts may be arrays, one entry for each data set.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import xlogy

from cpest.common.arrays import Floats, ratio
from cpest.networks.fitting import TIE, gain


class Tally(NamedTuple):
    y: Any
    x1_y: Any
    x2_y: Any
    not_y: Any
    x1_not_y: Any
    x2_not_y: Any

    def tables(self, w: Any = None, alpha: float = 0.0) -> Floats:
        """P(y), P(x1 | y), P(x2 | y), P(x1 | ¬y) and P(x2 | ¬y), with the new instance counted if `w` is given."""
        yes, no = (0, 0) if w is None else (w, 1 - w)
        y, not_y = self.y + yes, self.not_y + no
        parts = [(y, y + not_y), (self.x1_y + yes, y), (self.x2_y + yes, y)]
        parts += [(self.x1_not_y + no, not_y), (self.x2_not_y + no, not_y)]
        return np.array([ratio(part + alpha, whole + 2 * alpha, 0.5) for part, whole in parts])

    def wrong_ml(self) -> Floats:
        return posterior(self.tables())

    def bayes(self, alpha: float) -> Floats:
        return posterior(self.tables(alpha=alpha))

    def right_ml(self) -> Floats:
        """The highest maximum; the midpoint where several tie."""
        least, greatest = self.best_range()
        return (least + greatest) / 2

    def best_range(self) -> tuple[Floats, Floats]:
        """The least and the greatest w of highest likelihood."""
        w = self.candidates()
        height = self._bound(w)
        best = height >= height.max(axis=0) - TIE
        return np.where(best, w, 1).min(axis=0), np.where(best, w, 0).max(axis=0)

    def likelihood(self, w: Any = None) -> Floats:
        """log P(D)·P(E) at `tables(w)`, less the greatest log P(D)."""
        with np.errstate(divide="ignore"):
            evidence = np.log(sum(_joint(self.tables(w))))
        if w is None:
            return evidence
        sides = ((*self[:3], w), (*self[3:], 1 - w))
        data = sum(gain(x1, share) + gain(x2, share) - gain(n, share) for n, x1, x2, share in sides)
        return evidence + data - gain(self.y + self.not_y, np.array(1.0))

    def em_steps(self, start: float, steps: int) -> Floats:
        path = [start]
        for _ in range(steps):
            path.append(float(posterior(self.tables(path[-1]))))
        return np.array(path)

    def maxima(self) -> list[float]:
        """The local maxima of one data set's likelihood."""
        w = np.unique(self.candidates().round(7))
        around = self._bound(np.clip(w + np.array([[-1e-3], [1e-3]]), 0, 1))
        return list(map(float, w[(self._bound(w) >= around - 1e-12).all(axis=0)]))

    def candidates(self) -> Floats:
        """0, 1, and the roots where EM's cubic rises, which are its stable fixed points."""
        n, a, c, m, b, d = (np.asarray(count, float) for count in self)
        m, b, d = m + 1, b + 1, d + 1
        # w(b − w)(d − w)(n + w) − (1 − w)(a + w)(c + w)(m − w), by falling powers.
        k3 = n - b - d - a - c + m + 1
        k2 = b * d - n * (b + d) - m + (a + c) * (m + 1) - a * c
        k1, k0 = b * d * n - m * (a + c) + a * c * (m + 1), -a * c * m
        with np.errstate(divide="ignore", invalid="ignore"):
            q = -(k2 + np.copysign(np.sqrt(k2**2 - 3 * k3 * k1), k2))
            turns = np.sort(np.clip(np.nan_to_num([q / (3 * k3), k1 / q], nan=1.0), 0, 1), axis=0)
        ends = np.array([np.zeros_like(n), *turns, np.ones_like(n)])
        low, width, middle = ends[:-1], np.diff(ends, axis=0), (ends[:-1] + ends[1:]) / 2
        rising = (width > 0) & ((3 * k3 * middle + 2 * k2) * middle + k1 > 0)
        w, width, k3, k2, k1, k0 = (np.broadcast_to(x, low.shape)[rising] for x in (low, width, k3, k2, k1, k0))
        for _ in range(44):
            width = width / 2
            trial = w + width
            w = np.where(((k3 * trial + k2) * trial + k1) * trial + k0 < 0, trial, w)
        roots = np.zeros(low.shape)
        roots[rising] = w
        return np.array([ends[0], *roots, ends[-1]])

    def _bound(self, w: Floats) -> Floats:
        """EM's lower bound on the likelihood, up to a constant. It has the same maxima, and is cheaper."""

        def side(n: Any, x1: Any, x2: Any, share: Floats) -> Floats:
            grown = [gain(count, share) + xlogy(share, count + share) for count in (x1, x2, n)]
            return grown[0] + grown[1] - grown[2] - xlogy(share, share)

        return side(*self[:3], w) + side(*self[3:], 1 - w)


def _joint(tables: Floats) -> tuple[Floats, Floats]:
    y, x1_y, x2_y, x1_not_y, x2_not_y = tables
    return y * x1_y * x2_y, (1 - y) * x1_not_y * x2_not_y


def posterior(tables: Any) -> Floats:
    """P(y | x1, x2) from the five numbers of `Tally.tables`; NaN where the evidence is impossible."""
    yes, no = _joint(tables)
    return ratio(yes, yes + no, np.nan)


WORKED_EXAMPLES = {
    "One zero: 0 against 47/48": Tally(50, 50, 0, 50, 1, 1),
    "Two zeros: undefined against 1": Tally(50, 50, 0, 50, 1, 0),
    "A lower local maximum": Tally(60, 0, 0, 40, 0, 0),
    "Two equal maxima": Tally(50, 0, 0, 50, 0, 0),
}
