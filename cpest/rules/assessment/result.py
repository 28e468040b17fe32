"""The assessed posteriors of a table's rules, and what can be asked of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, Ints
from cpest.rules.assessment.shortlist import THRESHOLD
from cpest.rules.estimation.posterior import Posterior


@dataclass(frozen=True, eq=False)
class Assessment:
    """A posterior for each rule that allows for the rule's selection.

    Attributes
    ----------
    posterior
        A rule whose counts are weights has none, so that all but its estimate is NaN.
    estimate
        The posterior mean.
    basis
        "data", "test", "tree" or "counts": the first of these that the rule has.
    tested
        Whether the rule's test counts went into its posterior. It must then not be scored on them.
    notes
        Which basis was used, and what would improve it.
    """

    posterior: Posterior
    estimate: Floats
    basis: np.ndarray
    tested: Bools
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.estimate)

    def take(self, rules: Ints) -> "Assessment":
        return replace(
            self,
            posterior=self.posterior.take(rules),
            estimate=self.estimate[rules],
            basis=self.basis[rules],
            tested=self.tested[rules],
        )

    def interval(self, level: float = p.LEVEL.default) -> tuple[Floats, Floats]:
        """The lower and upper ends of an interval that holds `level` of the posterior.

        Its tails are equal, unless the density is unbounded at the end nearer the estimate. Then it reaches that
        end, since many rules are always right. From counts alone the tails are always equal, as `unit`'s are. The
        mean of a very skewed posterior can lie in a tail, and the interval is then stretched to hold it.
        """
        tail = 1 - p.LEVEL.number(level)
        lower, upper = self.posterior.quantiles(tail / 2, 1 - tail / 2)
        to_0, to_1 = self._reaches
        lower[to_0], upper[to_0] = 0, self.posterior.take(to_0).quantiles(1 - tail)[0]
        lower[to_1], upper[to_1] = self.posterior.take(to_1).quantiles(tail)[0], 1
        return np.minimum(lower, self.estimate), np.maximum(upper, self.estimate)

    @cached_property
    def _reaches(self) -> tuple[Ints, Ints]:
        pole_at_0, pole_at_1 = self.posterior.poles
        informed, high = self.basis != "counts", self.estimate > 0.5
        return np.flatnonzero(informed & pole_at_0 & ~high), np.flatnonzero(informed & pole_at_1 & high)

    def significance(self, t: float = p.T.default) -> Floats:
        """The posterior mass within t of the estimate."""
        t = p.T.number(t)
        return self.posterior.mass(self.estimate - t, self.estimate + t)

    def probability_above(self, threshold: float) -> Floats:
        """P(p > threshold)."""
        return self.posterior.mass(np.full(len(self), THRESHOLD.number(threshold)), np.ones(len(self)))
