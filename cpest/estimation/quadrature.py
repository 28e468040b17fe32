"""Integrals of the exact posterior under label noise, for many rules at once.

A fixed grid fails twice: the peak narrows like 1/√n, and real mass can sit in a pole at 0 or 1. So the integral runs
over logit p, where the tails have a closed form. Between them each rule gets Gauss–Legendre panels that start at the
width of its own peak, grow outwards, and are halved wherever they are too coarse.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from scipy.optimize.elementwise import find_root
from scipy.special import expit, logit

from cpest.common.arrays import Bools, Floats, Ints
from cpest.estimation.logit_density import LogitDensity

_NODES, _WEIGHTS = legendre.leggauss(16)
NODES, WEIGHTS = (_NODES + 1) / 2, _WEIGHTS / 2  # On [0, 1].
# Maps a panel's values to its last two Legendre coefficients. The panel's error is about their square.
ROUGHNESS = legendre.legvander(_NODES, 15)[:, 14:] * _WEIGHTS[:, None] * [14.5, 15.5]
TOLERANCE = 1e-6
LEAST_SHARE = 1e-8  # An expectation leaves out the panels that hold less of the mass.
MOST_HALVINGS = 10
FIRST_REACH = 3  # In widths of the peak.
GROWTH = 2.5  # Each further panel reaches this many times as far.
NEGLIGIBLE = -28  # The logarithm of a share of the mass that needs no panel.

Integrand = Callable[[Ints, Floats], Floats]
"""A function with values in [0, 1], given the rule of each panel, and p or its logit at the panel's nodes."""


class Panels(NamedTuple):
    """Stretches of the logit scale: each one's rule, and its ends as offsets from that rule's peak."""

    rule: Ints
    low: Floats
    high: Floats

    def take(self, which: Ints | Bools) -> "Panels":
        return Panels(self.rule[which], self.low[which], self.high[which])

    def nodes(self) -> Floats:
        """A row of Gauss–Legendre nodes for each panel. It is stored by column, since NumPy is slow on short rows."""
        return (self.low + (self.high - self.low) * NODES[:, None]).T

    def integrate(self, values: Floats) -> Floats:
        """Each panel's integral, from the values at its nodes."""
        return values @ WEIGHTS * (self.high - self.low)

    def split(self, at: Floats) -> "Panels":
        """Cut each panel in two."""
        return _joined([self._replace(high=at), self._replace(low=at)])


def _joined(parts: list[Panels]) -> Panels:
    rules, lows, highs = zip(*parts, strict=True)
    return Panels(np.concatenate(rules), np.concatenate(lows), np.concatenate(highs))


class Quadrature:
    """The posteriors of a batch of rules. All arguments and results have one entry per rule."""

    def __init__(self, a: Floats, b: Floats, r: Floats, n: Floats, phi: Floats, psi: Floats) -> None:
        self._shape = shape = LogitDensity(a, b, r, n, phi, psi)
        self._rules = np.arange(len(a))
        self._tails = self._height(self._rules, shape.ends) / shape.decay  # The mass of the left and the right one.
        self._rough_total = shape.width + self._tails.sum(axis=1)

        self._panels, self._mass, moment = self._refine(self._first_panels(), lambda _, x: expit(x))
        self._total = self._per_rule(self._panels, self._mass) + self._tails.sum(axis=1)
        self.mean = np.minimum((self._per_rule(self._panels, moment) + self._tails[:, 1]) / self._total, 1)

    def log_integral(self) -> Floats:
        """The logarithm of the normalising constant."""
        return self._shape.log_at_peak() + np.log(self._total)

    def density(self, p: Floats) -> Floats:
        """The density at a row of points, strictly between 0 and 1, for each rule."""
        height = self._height(self._rules, logit(p) - self._shape.peak[:, None])
        return height / (self._total[:, None] * p * (1 - p))

    def variance(self) -> Floats:
        return self.expectation(lambda rule, p: (p - self.mean[rule, None]) ** 2, [])

    def cdf(self, p: Floats) -> Floats:
        """The mass below p."""
        return self._cdf(self._rules, logit(np.clip(p, 0, 1)))

    def chance_above(self, other: "Quadrature", gap: Floats) -> Floats:
        """The chance that p is more than `gap` above the p of the same rule in another batch, which is independent."""

        def other_is_below(rule: Ints, x: Floats) -> Floats:
            shift = gap[rule, None]
            limit = np.where(shift == 0, x, logit(np.clip(expit(x) - shift, 0, 1)))  # Near a pole, p has no digits.
            return other._cdf(np.repeat(rule, x.shape[1]), limit.ravel()).reshape(x.shape)

        # Where two exponential tails race each other, the one that falls faster stays further in.
        in_tails = other_is_below(self._rules, self._shape.peak[:, None] + self._shape.ends)
        decay = self._shape.decay
        share = np.where(gap[:, None] == 0, decay / (decay + other._shape.decay), 1)
        in_tails = np.column_stack([in_tails[:, 0] * share[:, 0], 1 - (1 - in_tails[:, 1]) * share[:, 1]])
        return self._expectation(other_is_below, [gap, other.mean + gap, 1 + gap], in_tails)

    def quantile(self, level: float) -> Floats:
        """The p below which this share of the mass lies."""
        ends, tail_shares = self._shape.ends, self._tails / self._total[:, None]
        offset = self._solve(*self._panel_holding(level))
        with np.errstate(divide="ignore", over="ignore"):
            into_tail = np.log(tail_shares / [level, 1 - level]) / self._shape.decay
        offset = np.where(into_tail[:, 0] > 0, ends[:, 0] - into_tail[:, 0], offset)
        offset = np.where(into_tail[:, 1] > 0, ends[:, 1] + into_tail[:, 1], offset)
        return expit(self._shape.peak + offset)

    def expectation(self, function: Integrand, steps: list[Floats]) -> Floats:
        """The posterior mean of a function that may change sharply near the given values of p, if not NaN."""
        at_0_and_1 = function(self._rules, np.tile([0.0, 1.0], (len(self._rules), 1)))
        return self._expectation(lambda rule, x: function(rule, expit(x)), steps, at_0_and_1)

    def _expectation(self, of_logit: Integrand, steps: list[Floats], in_tails: Floats) -> Floats:
        panels = self._panels.take(self._mass > LEAST_SHARE * self._total[self._panels.rule])
        for step in steps:
            at = self._shape.offset_of(step)[panels.rule]
            inside = (panels.low < at) & (at < panels.high)
            panels = _joined([panels.take(~inside), panels.take(inside).split(at[inside])])
        panels, _, moment = self._refine(panels, of_logit)
        return (self._per_rule(panels, moment) + (in_tails * self._tails).sum(axis=1)) / self._total

    @cached_property
    def _ladder(self) -> tuple[Floats, Floats, Floats]:
        """A row for each rule, from left to right: its panels' two ends, and the panels' mass before each."""
        order = np.lexsort((self._panels.low, self._panels.rule))
        panels = self._panels.take(order)
        column = np.arange(len(order)) - np.searchsorted(panels.rule, panels.rule)
        low, high, mass = np.full((3, len(self._rules), column.max() + 1), [[[np.inf]], [[np.inf]], [[0.0]]])
        low[panels.rule, column], high[panels.rule, column] = panels.low, panels.high
        mass[panels.rule, column] = self._mass[order]
        return low, high, np.cumsum(mass, axis=1) - mass

    def _cdf(self, rule: Ints, x: Floats) -> Floats:
        """The mass below logit p = x, for any list of rules."""
        (low, high, before), shape = self._ladder, self._shape
        offset, ends, decay, tails = x - shape.peak[rule], shape.ends[rule], shape.decay[rule], self._tails[rule]
        column = np.maximum((low[rule] <= np.minimum(offset, ends[:, 1])[:, None]).sum(axis=1) - 1, 0)
        start, end = low[rule, column], high[rule, column]
        below = before[rule, column] + self._mass_of(Panels(rule, start, np.clip(offset, start, end)))
        below += tails[:, 0] * np.exp(decay[:, 0] * np.minimum(offset - ends[:, 0], 0))
        below -= tails[:, 1] * np.expm1(-decay[:, 1] * np.maximum(offset - ends[:, 1], 0))
        return np.clip(below / self._total[rule], 0, 1)

    def _height(self, rule: Ints, offset: Floats) -> Floats:
        """The density as a share of its peak's."""
        return np.exp(self._shape.log_relative(rule, offset))

    def _mass_of(self, panels: Panels) -> Floats:
        return panels.integrate(self._height(panels.rule, panels.nodes()))

    def _per_rule(self, panels: Panels, values: Floats) -> Floats:
        return np.bincount(panels.rule, values, len(self._rules)).astype(float)

    def _first_panels(self) -> Panels:
        """Step outwards from each peak, to the left and to the right, until the tail begins or nothing is left."""
        shape, rule = self._shape, np.tile(self._rules, 2)
        end, decay = shape.ends.T.ravel(), shape.decay.T.ravel()
        floor = np.log(shape.width[rule] * np.minimum(decay, 1)) + NEGLIGIBLE
        inner, reach = np.zeros(len(rule)), FIRST_REACH * shape.width[rule]
        rings = []
        while len(rule):
            outer = np.clip(end, -reach, reach)
            rings.append(Panels(rule, np.minimum(inner, outer), np.maximum(inner, outer)))
            goes_on = (outer != end) & (shape.log_relative(rule, outer[:, None])[:, 0] > floor)
            rule, end, floor = rule[goes_on], end[goes_on], floor[goes_on]
            inner, reach = outer[goes_on], GROWTH * reach[goes_on]
        return _joined(rings)

    def _refine(self, panels: Panels, of_logit: Integrand) -> tuple[Panels, Floats, Floats]:
        """Halve panels until they are smooth. Returns them with the integrals of the density and of the function."""
        finished, masses, moments = [], [], []
        for halvings in range(MOST_HALVINGS + 1):
            nodes = panels.nodes()
            density = self._height(panels.rule, nodes)
            weighted = density * of_logit(panels.rule, self._shape.peak[panels.rule, None] + nodes)
            roughness = (np.abs(density @ ROUGHNESS) + np.abs(weighted @ ROUGHNESS)).sum(axis=1)
            rough = roughness * (panels.high - panels.low) > TOLERANCE * self._rough_total[panels.rule]
            if halvings == MOST_HALVINGS:
                rough[:] = False
            finished.append(panels.take(~rough))
            masses.append(panels.integrate(density)[~rough])
            moments.append(panels.integrate(weighted)[~rough])
            if not rough.any():
                break
            panels = panels.take(rough)
            panels = panels.split((panels.low + panels.high) / 2)
        return _joined(finished), np.concatenate(masses), np.concatenate(moments)

    def _panel_holding(self, level: float) -> tuple[Panels, Floats]:
        """Each rule's panel in which the mass reaches the level, and the share that it must still gather there."""
        low, high, before = self._ladder
        share = (before + self._tails[:, :1]) / self._total[:, None]
        holding = self._rules, np.maximum(((share < level) & np.isfinite(low)).sum(axis=1) - 1, 0)
        return Panels(self._rules, low[holding], high[holding]), level - share[holding]

    def _solve(self, panels: Panels, wanted: Floats) -> Floats:
        """The offset at which a panel's share of the mass, from its start, reaches what is wanted."""

        def excess(offset: Floats, rule: Ints) -> Floats:
            rule = rule.astype(int)
            return self._mass_of(Panels(rule, panels.low[rule], offset)) / self._total[rule] - wanted[rule]

        root = find_root(excess, (panels.low, panels.high), args=(self._rules,), tolerances={"fatol": 1e-11})
        # Without a root, the level lies beyond the first or the last panel.
        return np.where(root.success, root.x, np.where(wanted <= 0, panels.low, panels.high))
