"""The most that the label noise can be."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from cpest.common.arrays import Bools, Floats

CONFIDENT_SHARE = 1 / 3
LEVEL = 0.975  # Of the upper end of a 95% interval.


class NoiseCeiling(NamedTuple):
    """How large η can be. An outcome that is really uncertain looks like noise, so η may be anything below.

    Attributes
    ----------
    estimate : float
        The share of wrong predictions among the most confident third of the rows.
    upper : float
        The upper end of its 95% confidence interval.

    Examples
    --------
    >>> estimate, upper = NoiseCeiling(0.08, 0.11)
    >>> upper
    0.11
    """

    estimate: float
    upper: float


def ceiling(scores: Floats, classes: Bools) -> NoiseCeiling:
    """The error rate of the most confident out-of-fold predictions, with Clopper and Pearson's upper limit.

    Both arguments are classes × rows, and a row is of one class at most. Rows of none form a further class.
    """
    rest = ~classes.any(axis=0)
    if rest.any() or len(classes) == 1:
        scores, classes = np.vstack([scores, 1 - scores.sum(axis=0)]), np.vstack([classes, rest])
    second, best = np.sort(scores, axis=0)[-2:]
    confident = np.argsort(second - best, kind="stable")[: round(CONFIDENT_SHARE * len(best))]
    right = int(classes[scores.argmax(axis=0)[confident], confident].sum())
    wrong = len(confident) - right
    upper = float(betaincinv(wrong + 1, right, LEVEL)) if right else 1.0
    return NoiseCeiling(min(wrong / len(confident), 0.5), min(upper, 0.5))
