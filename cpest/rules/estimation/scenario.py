"""One rule with its assumptions, and the what-ifs that can be asked of it."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cpest.common import limits
from cpest.common import parameters as p
from cpest.common.arrays import Floats
from cpest.rules.estimation.estimators import Estimate, estimate, fit_of
from cpest.rules.estimation.methods import DEFAULT_METHOD, METHODS

SEARCHED_SIZES = np.unique(np.geomspace(1, limits.COUNT, 49).round())


class Growth(NamedTuple):
    """Significance against n. Each list has an entry without noise, and then one with it if there is any."""

    needed: list[int | None]
    sizes: Floats
    significance: list[Floats]


@dataclass(frozen=True)
class Scenario:
    """The arguments of `estimate` for one rule, with the noise as its two rates φ and ψ.

    Examples
    --------
    >>> round(Scenario(r=18, n=20, prior=0.3).but(method="laplace").estimate().value, 3)
    0.864
    """

    r: float = p.R.default
    n: float = p.N.default
    prior: float = p.PRIOR.default
    phi: float = 0.0
    psi: float = 0.0
    t: float = p.T.default
    method: str = DEFAULT_METHOD
    noise_model: str = "exact"
    m: float = p.M.default
    domain_size: float = p.DOMAIN_SIZE.default
    total: float = p.TOTAL.default

    @classmethod
    def of(cls, result: Estimate) -> "Scenario":
        """The arguments that gave one rule's estimate."""
        fit, _ = fit_of(result)
        names = ["r", "n", "prior", "phi", "psi", *(parameter.name for parameter in fit.method.parameters)]
        return cls(
            t=fit.t.item(),
            method=next(name for name, method in METHODS.items() if method is fit.method),
            noise_model="exact" if fit.evidence.exact else "winkler",
            **{name: getattr(fit.evidence, name).item() for name in names},
        )

    @property
    def noisy(self) -> bool:
        """Whether any label may be wrong."""
        return self.phi + self.psi > 0

    @property
    def other_model(self) -> str:
        """The name of the noise model that is not in use."""
        return "winkler" if self.noise_model == "exact" else "exact"

    def but(self, **changes: Any) -> "Scenario":
        """Copy the scenario, with some fields changed."""
        return replace(self, **changes)

    def estimate(self, **changes: Any) -> Estimate:
        """Estimate the rule's probability, with some fields changed. A change may be an array."""
        arguments = vars(self) | changes
        noise = arguments.pop("phi"), arguments.pop("psi")
        return estimate(noise=noise, **arguments)

    def significance_at(self, n: ArrayLike, truth: float) -> Any:
        """Compute the significance after n examples of a rule whose true probability is `truth`.

        The rule scores what it would on average: r = n·(ψ + (1 − φ − ψ)·truth).
        """
        share = min(self.psi + (1 - self.phi - self.psi) * truth, 1)
        return self.estimate(r=share * np.asarray(n), n=n).significance

    def examples_needed(self, goal: float, truth: float) -> int | None:
        """Find the least n from which on the significance reaches a goal.

        Parameters
        ----------
        goal
            The significance to reach.
        truth
            The rule's true probability. Holding it fixed, and not r/n, compares one rule with and without noise.

        Returns
        -------
        int or None
            None if no n up to the limit on counts will do.

        Examples
        --------
        >>> Scenario().examples_needed(0.9, truth=0.9), Scenario(phi=0.1, psi=0.1).examples_needed(0.9, truth=0.9)
        (389, 1001)
        """
        falling_short = np.flatnonzero(~(self.significance_at(SEARCHED_SIZES, truth) >= goal))
        if len(falling_short) == 0:
            return 1
        last = falling_short[-1]
        if last == len(SEARCHED_SIZES) - 1:
            return None
        too_few, enough = int(SEARCHED_SIZES[last]), int(SEARCHED_SIZES[last + 1])
        while enough - too_few > 1:
            middle = (too_few + enough) // 2
            if self.significance_at(middle, truth) >= goal:
                enough = middle
            else:
                too_few = middle
        return enough

    def growth(self, goal: float, truth: float) -> Growth:
        """Follow the significance from n = 1 to past the examples needed, without the noise and with it."""
        scenarios = [self.but(phi=0.0, psi=0.0)]
        if self.noisy:
            scenarios.append(self)
        needed = [scenario.examples_needed(goal, truth) for scenario in scenarios]
        largest = max(self.n, 10, *(n or 0 for n in needed))
        sizes = np.geomspace(1, min(10 ** math.ceil(math.log10(3 * largest)), limits.COUNT), 60)
        return Growth(needed, sizes, [scenario.significance_at(sizes, truth) for scenario in scenarios])
