"""Which values really differ: exact tests, allowing for how many were made."""

import numpy as np
import scipy  # It loads scipy.stats on first use, which spares `import cpest` the wait.

from cpest.common.arrays import Bools, Floats, distinct, ratio
from cpest.model.dependence import correlation_within, design_effect
from cpest.model.matching import tally
from cpest.questions.comparing.cells import Cells

FALSE_ALARMS = 0.05  # The most tables with equal true rates in which any value is named.
LARGEST = 1e7  # Of more examples, a side counts as so many: the test's time grows with them.


def fisher(rate: Floats, size: Floats, other_rate: Floats, other_size: Floats) -> Floats:
    """The two-sided p-value of Fisher's exact test, as twice the smaller tail.

    Sizes that are not whole are rounded down, and their successes towards the other side.

    Examples
    --------
    >>> fisher(*np.array([[4 / 4], [4], [0 / 4], [4]])).round(4).tolist()
    [0.0286]
    """
    n, m = (np.floor(np.minimum(examples, LARGEST) + 1e-6) for examples in (size, other_size))
    is_above = rate >= other_rate
    r = np.floor(np.where(is_above, rate, 1 - rate).clip(0, 1) * n + 1e-6)
    s = np.ceil(np.where(is_above, other_rate, 1 - other_rate).clip(0, 1) * m - 1e-6)
    (r, n, s, m), place = distinct([r, n, s, m], r.shape)
    tails = np.where(n * m > 0, scipy.stats.hypergeom.sf(r - 1, n + m, r + s, n), 1)
    return np.asarray(np.minimum(2 * tails, 1)[place])


def p_values(cells: Cells, r: Floats) -> Floats:
    """Test each cell's counts against the other side's.

    With groups, the examples count for less. Their correlation is taken as if all the segment's rates were equal, and
    without the other columns, since groups that those explain still make the counts vary.
    """
    n, outcome, rows = cells.n, cells.training.outcome, cells.training.order
    size = n
    if cells.groups is not None:
        y = outcome.y[rows]
        residuals = y - ratio(cells.total(r), cells.total(n))[cells.codes[rows]]
        correlation = correlation_within(residuals, cells.groups[rows], outcome.weights[rows], y * (1 - y))
        group_size = tally(cells.training, outcome.y, cells.codes[rows], rows, len(cells)).group_size
        size = n / design_effect(group_size, correlation)
    others = cells.other(n)
    other_size = ratio(others**2, cells.other(ratio(n**2, size)))
    return fisher(ratio(r, n), size, ratio(cells.other(r), others), other_size)


def holm(p: Floats) -> Bools:
    """Mark the tests that Holm's step-down method rejects, whatever their dependence.

    References
    ----------
    S. Holm, "A simple sequentially rejective multiple test procedure", Scandinavian Journal of Statistics 6, 1979.

    Examples
    --------
    >>> holm(np.array([0.04, 0.01, 0.03])).tolist()
    [False, True, False]
    """
    order = np.argsort(p, kind="stable")
    rejected = np.empty(len(p), bool)
    rejected[order] = np.logical_and.accumulate(p[order] * np.arange(len(p), 0, -1) <= FALSE_ALARMS)
    return rejected
