"""Densities as points to draw. The points follow each curve, so that a needle or a pole is not missed."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cpest.common import limits
from cpest.common.arrays import Floats, ratio
from cpest.rules.estimators import fit_of
from cpest.rules.posterior import Posterior
from cpest.rules.scenario import Scenario

EDGE = 1e-13
NEAR_END = np.geomspace(1e-7, 0.02, 12)
COMMON = np.r_[NEAR_END, np.linspace(0.02, 0.98, 49), 1 - NEAR_END]
OWN = np.r_[-0.5, -0.15, np.linspace(0, 1, 121), 1.15, 1.5]  # Across a curve's own span, and a little past it.


class Curve(NamedTuple):
    """Without points there is a point mass at `atom`, or nothing to draw where that is NaN."""

    x: Floats
    y: Floats
    atom: float = np.nan
    poles: tuple[bool, bool] = (False, False)
    span: tuple[float, float] = (0.0, 1.0)  # Where nearly all the mass is.

    @property
    def height(self) -> float:
        """The highest point that is not part of a pole."""
        margin = 0.02 * (self.span[1] - self.span[0])
        at_pole = (self.poles[0] & (self.x < max(margin, 1e-7))) | (self.poles[1] & (1 - self.x < max(margin, 1e-7)))
        return float(self.y[~at_pole].max(initial=0))


NOTHING = Curve(np.zeros(0), np.zeros(0))


@dataclass(frozen=True)
class Picture:
    """All that the density chart shows of one scenario."""

    scenario: Scenario
    value: float
    significance: float
    prior: Curve
    likelihood: Curve
    posterior: Curve
    other: Curve  # The posterior under the other noise model.


def curves(posterior: Posterior, through: Floats | None = None) -> list[Curve]:
    """A curve for each rule. `through` has a row of further points for each."""
    low, high = np.nan_to_num(posterior.quantiles(1e-5, 1 - 1e-5))
    points = [np.tile(COMMON, (len(low), 1)), low[:, None] + np.outer(high - low, OWN)]
    x = np.clip(np.sort(np.hstack(points if through is None else [*points, through])), EDGE, 1 - EDGE)
    y, poles = posterior.density(x), np.transpose(posterior.poles)
    return [
        Curve(x[i], y[i], np.nan, tuple(poles[i]), (low[i], high[i]))
        if smooth
        else NOTHING._replace(atom=posterior.atom[i])
        for i, smooth in enumerate(posterior.smooth)
    ]


def _posterior(scenario: Scenario, **changes: Any) -> Posterior:
    fit, place = fit_of(scenario.estimate(**changes))
    return fit.posterior.take(place.ravel())


def posterior_curve(scenario: Scenario) -> Curve:
    return curves(_posterior(scenario))[0]


def pictures(scenario: Scenario, **changes: Floats) -> list[Picture]:
    """A picture for each entry of the changes, which are arrays of one length; or just the scenario's own."""
    changes = changes or {"r": np.array([scenario.r])}
    found, size = scenario.estimate(**changes), len(next(iter(changes.values())))
    fit, place = fit_of(found)
    each = [scenario.but(**{name: float(values[i]) for name, values in changes.items()}) for i in range(size)]
    flat = curves(_posterior(scenario, **changes, method="laplace", noise_model="exact"))
    other = [NOTHING] * size
    if any(one.noisy for one in each):
        other = curves(_posterior(scenario, **changes, noise_model=scenario.other_model))
    main = curves(fit.posterior.take(place), found.value[:, None] + [-scenario.t, 0, scenario.t])
    prior = curves(fit.prior.take(place))
    return [
        Picture(one, found.value[i], found.significance[i], prior[i], flat[i] if one.n else NOTHING, main[i], other[i])
        for i, one in enumerate(each)
    ]


def sweep(scenario: Scenario, name: str) -> tuple[Floats, list[Picture]]:
    """The values of one parameter, the scenario's own among them, and a picture for each."""
    s = scenario
    grids = {
        "r": (s.r, np.linspace(0, s.n, 61).round().clip(0, s.n)),
        "n": (s.n, np.geomspace(1, min(max(1000, 10 * s.n), limits.COUNT), 70).round()),
        "prior": (s.prior, np.arange(1, 50) / 50),
        "noise": ((s.phi + s.psi) / 2, np.arange(46) / 100),
        "m": (s.m, np.r_[0, [float(f"{m:.2g}") for m in np.geomspace(0.1, 1000, 57)]]),
    }
    values = np.unique(np.append(*grids[name])).astype(float)
    changes = {"phi": values, "psi": values} if name == "noise" else {name: values}
    if name == "n":
        changes["r"] = values * ratio(s.r, s.n, s.prior)
        changes["total"] = np.maximum(values, s.total)
        changes["domain_size"] = np.minimum(changes["total"] * s.domain_size / s.total, limits.COUNT)
    return values, pictures(s.but(method="m") if name == "m" else s, **changes)
