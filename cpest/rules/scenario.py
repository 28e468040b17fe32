"""One rule with its assumptions, and the what-ifs that can be asked of it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cpest.common import limits
from cpest.common import parameters as p
from cpest.rules.estimators import Estimate, estimate


@dataclass(frozen=True)
class Scenario:
    r: float = p.R.default
    n: float = p.N.default
    prior: float = p.PRIOR.default
    phi: float = 0.0
    psi: float = 0.0
    t: float = p.T.default
    method: str = "unit"
    noise_model: str = "exact"
    m: float = p.M.default
    domain_size: float = p.DOMAIN_SIZE.default
    total: float = p.TOTAL.default

    @property
    def noisy(self) -> bool:
        return self.phi + self.psi > 0

    @property
    def other_model(self) -> str:
        return "winkler" if self.noise_model == "exact" else "exact"

    def but(self, **changes: Any) -> "Scenario":
        return replace(self, **changes)

    def estimate(self, **changes: Any) -> Estimate:
        """The estimate; a change may be an array."""
        given = vars(self) | changes
        noise = given.pop("phi"), given.pop("psi")
        return estimate(noise=noise, **given)

    def examples_needed(self, goal: float) -> int | None:
        """The least n, at this r/n, from which on the significance reaches the goal; None if no n does."""
        share = self.r / self.n
        sizes = np.unique(np.geomspace(1, limits.COUNT, 97).round())
        while True:
            short = np.flatnonzero(~(self.estimate(r=share * sizes, n=sizes).significance >= goal))
            if not len(short):
                return 1
            if short[-1] == len(sizes) - 1:
                return None
            low, high = sizes[short[-1] : short[-1] + 2]
            if high - low == 1:
                return int(high)
            sizes = np.unique(np.linspace(low, high, 65).round())
