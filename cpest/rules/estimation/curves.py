"""Densities as points to draw. The points follow each curve, so that a needle or a pole is not missed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cpest.common.arrays import Floats
from cpest.rules.estimation.posterior import Posterior

EDGE = 1e-13  # A density may be infinite at 0 and 1, so no point comes closer to them than this.
NEAR_END = np.geomspace(1e-7, 0.02, 12)
ACROSS_AXIS = np.concatenate([NEAR_END, np.linspace(0.02, 0.98, 49), 1 - NEAR_END])
ACROSS_SPAN = np.concatenate([[-0.5, -0.15], np.linspace(0, 1, 121), [1.15, 1.5]])


class Curve(NamedTuple):
    """A density as points.

    Attributes
    ----------
    x, y
        Empty for a point mass, and where there is no distribution.
    height
        The highest point that is not part of a pole.
    span
        Where nearly all the mass is.
    atom
        Where a point mass is, else NaN.
    """

    x: Floats
    y: Floats
    height: float = 0.0
    span: tuple[float, float] = (0.0, 1.0)
    atom: float = np.nan


def curve_of(distribution: Posterior, through: Sequence[float] = ()) -> Curve:
    """Sample the density of a single rule's distribution, also at the values of p in `through`."""
    if not distribution.smooth[0]:
        return Curve(np.zeros(0), np.zeros(0), atom=distribution.atom[0])
    low, high = distribution.quantiles(1e-5, 1 - 1e-5)[:, 0]
    points = np.concatenate([ACROSS_AXIS, low + (high - low) * ACROSS_SPAN, through])
    x = np.clip(np.sort(points), EDGE, 1 - EDGE)
    y = distribution.density(x[np.newaxis])[0]

    pole_at_zero, pole_at_one = distribution.poles
    pole_width = max(0.02 * (high - low), 1e-7)
    in_pole = (pole_at_zero & (x < pole_width)) | (pole_at_one & (1 - x < pole_width))
    return Curve(x, y, float(y[~in_pole].max(initial=0)), (low, high))
