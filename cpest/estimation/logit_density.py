"""The exact posterior under label noise, on the scale x = logit p, for many rules at once.

In p the density is p^(a − 1) · (1 − p)^(b − 1) · u^r · (1 − u)^(n − r), with u = ψ + (1 − φ − ψ)p. In x its poles at 0
and 1 become exponential tails, and it has a single peak. Positions are given as offsets from that peak, which keeps a
needle of 10¹² examples clear of rounding error.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from cpest.common.arrays import Floats, Ints

LIGHT = 1e6  # Up to this a + b + n, plain logarithms keep enough digits, and take a third of the time.
NEGLIGIBLE_RATE = 1e-100
TAIL_MARGIN = 21  # e^−21 < 1e-9: this far past its last bend, the density is a pure exponential.
VANISHING = -0.999  # Below this relative change, 1 + change has lost its digits.


class Factor(NamedTuple):
    """(floor + gain·y)^power, where y is p if the factor rises with p, and 1 − p if not."""

    power: Floats
    floor: Floats
    gain: Floats
    rises: bool

    def base(self, p: Floats | float, q: Floats | float) -> Floats:
        return self.floor + self.gain * (p if self.rises else q)

    def as_column(self, rule: Ints) -> "Factor":
        return Factor(self.power[rule, None], self.floor[rule, None], self.gain[rule, None], self.rises)


class LogitDensity:
    """The unnormalised densities in x of a batch of rules. Throughout, q is 1 − p.

    Attributes
    ----------
    peak, width
        Where each density is highest, and the scale on which it falls away from there.
    ends
        Two columns: the offsets at which the left and the right tail begin.
    decay
        Two columns: the rates at which those tails fall.
    """

    def __init__(self, a: Floats, b: Floats, r: Floats, n: Floats, phi: Floats, psi: Floats) -> None:
        phi = np.where(phi < NEGLIGIBLE_RATE, 0.0, phi)
        psi = np.where(psi < NEGLIGIBLE_RATE, 0.0, psi)
        zero, one, gain = np.zeros_like(a), np.ones_like(a), 1 - phi - psi
        self._a, self._weight = a, a + b + n
        self._right = Factor(r, psi, gain, rises=True)
        self._wrong = Factor(n - r, phi, gain, rises=False)
        self._factors = [Factor(a, zero, one, rises=True), Factor(b, zero, one, rises=False), self._right, self._wrong]
        self._is_light = self._weight.max() < LIGHT

        reach = np.log1p(self._weight) + TAIL_MARGIN
        low = np.log(np.where(psi > 0, psi, 1)) - reach
        high = reach - np.log(np.where(phi > 0, phi, 1))
        self.peak = self._find_peak(b, low, high)
        self._p, self._q = expit(self.peak), expit(-self.peak)
        self.width = self._peak_width()
        self.ends = np.column_stack([low - self.peak, high - self.peak])
        self.decay = np.column_stack([a + np.where(psi == 0, r, 0), b + np.where(phi == 0, n - r, 0)])

    def offset_of(self, p: Floats) -> Floats:
        """The offset of one probability for each rule."""
        return logit(np.clip(p, 0, 1)) - self.peak

    def log_at_peak(self) -> Floats:
        terms = [factor.power * np.log(factor.base(self._p, self._q)) for factor in self._factors]
        return np.sum(terms, axis=0)

    def log_relative(self, rule: Ints, offset: Floats) -> Floats:
        """The log density less its value at the peak, at a row of offsets for each entry of `rule`."""
        if self._is_light:
            return self._log_relative_quickly(rule, offset)
        return self._log_relative_precisely(rule, offset)

    def _log_relative_quickly(self, rule: Ints, offset: Floats) -> Floats:
        """At an offset, the odds are grown/q. Every factor then has the denominator q + grown."""
        p, q = self._p[rule, None], self._q[rule, None]
        grown = p * np.exp(offset)
        total = self._a[rule, None] * offset - self._weight[rule, None] * np.log(q + grown)
        for factor in (self._right.as_column(rule), self._wrong.as_column(rule)):
            fixed, slope = factor.base(p=0, q=1) * q, factor.base(p=1, q=0)
            total += factor.power * np.log((fixed + slope * grown) / (fixed + slope * p))
        return total

    def _log_relative_precisely(self, rule: Ints, offset: Floats) -> Floats:
        """Add up each factor's relative change from the peak, which keeps its digits however large the power."""
        p, q = self._p[rule, None], self._q[rule, None]
        grown = p * np.exp(offset)
        scale = q + grown
        rise_in_p = np.expm1(offset) * (p * q) / scale
        total = np.zeros_like(offset)
        for of_all_rules in self._factors:
            factor = of_all_rules.as_column(rule)
            at_peak = factor.base(p, q)
            slope = factor.gain if factor.rises else -factor.gain
            change = rise_in_p * (slope / at_peak)
            term = np.log1p(np.maximum(change, VANISHING))
            vanishing = change < VANISHING
            if vanishing.any():
                np.log(factor.base(grown / scale, q / scale) / at_peak, out=term, where=vanishing)
            total += factor.power * term
        return total

    def _find_peak(self, b: Floats, low: Floats, high: Floats) -> Floats:
        """Bisect on the sign of the slope, to a fraction of the narrowest peak that these counts allow."""
        right, wrong = self._right, self._wrong
        halvings = int(np.log2((high - low).max() * np.sqrt(1 + self._weight.max()))) + 3
        for _ in range(halvings):
            middle = (low + high) / 2
            p, q = expit(middle), expit(-middle)
            of_counts = right.gain * p * q * (right.power / right.base(p, q) - wrong.power / wrong.base(p, q))
            rising = self._a * q - b * p + of_counts > 0
            low, high = np.where(rising, middle, low), np.where(rising, high, middle)
        return (low + high) / 2

    def _peak_width(self) -> Floats:
        p, q = self._p, self._q
        curvatures = [factor.power * (factor.gain * p * q / factor.base(p, q)) ** 2 for factor in self._factors]
        return 1 / np.sqrt(np.maximum(np.sum(curvatures, axis=0), 1))
