"""EM with squared extrapolation (SQUAREM), for many starts at once."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from cpest.common.arrays import Bools, Floats, Ints

TOLERANCE = 1e-10
MOST_ROUNDS = 400
MET = 1e-5  # Runs have met if no count differs by more than this share.
ROUNDING = 1e-14  # The relative error of a log-likelihood.

Step = Callable[[Floats, Ints], tuple[Floats, Floats]]
"""From expected counts, a column for each of the given runs, to the next ones and the log-likelihood of these."""

Shortcut = Callable[[Floats, Floats, Floats, Ints], Floats]
"""From two successive counts, a number of steps for each run, and the runs, to the counts so many steps on.

It returns NaN for the cells that it cannot predict.
"""


class Runs(NamedTuple):
    """Where EM ended, with a column or an entry for each start."""

    counts: Floats
    likelihood: Floats
    converged: Bools

    @classmethod
    def join(cls, parts: Iterable["Runs"]) -> "Runs":
        """Put several sets of runs side by side."""
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))


def run_em(
    step: Step, start: Floats, shortcut: Shortcut | None = None, *, tolerance: float = TOLERANCE, merge: bool = False
) -> Runs:
    """Run each column of `start` to its fixed point, where no count moves by more than `tolerance`.

    Each round takes two steps from x, with r = F(x) − x and v = F(F(x)) − 2F(x) + x, and extrapolates to
    x + 2sr + s²v, where s = ‖r‖/‖v‖. An extrapolation that lowers the likelihood is taken back.

    If all runs are on the same data, `merge` stops a run that has met an earlier one, and gives it that one's end.

    References
    ----------
    Varadhan and Roland (2008), Scandinavian Journal of Statistics 35, scheme S3.
    """
    size = start.shape[1]
    result = Runs(start.copy(), np.zeros(size), np.zeros(size, bool))
    runs, current = np.arange(size), start
    longest: Floats = np.full(size, 16.0)  # The largest s that a run may try; it grows with success.
    steps_ahead: Floats = np.full(size, 30.0)
    leader = np.arange(size)
    for _ in range(MOST_ROUNDS):
        if merge and len(runs) > 1:
            met = (np.abs(current - current[:, :1]) <= MET * current + 1e-12).all(axis=0)
            own = ~met | (runs == runs[0])
            leader[np.isin(leader, runs[~own])] = runs[0]
            runs, longest, steps_ahead, current = runs[own], longest[own], steps_ahead[own], current[:, own]
        first, result.likelihood[runs] = step(current, runs)
        result.counts[:, runs] = current
        move: Floats = first - current
        growing = move >= 1e-4 * current + 1e-16  # A tiny count that still grows is leaving a saddle.
        done = ((np.abs(move) < tolerance) & ~growing).all(axis=0)
        result.converged[runs] = done
        if done.all():
            break
        runs, longest, steps_ahead = runs[~done], longest[~done], steps_ahead[~done]
        current, first, move = current[:, ~done], first[:, ~done], move[:, ~done]

        second, to_beat = step(first, runs)
        predicted = shortcut(first, second, steps_ahead, runs) if shortcut else np.full_like(current, np.nan)
        extrapolated = np.isnan(predicted)
        bend = np.where(extrapolated, second - first - move, 0)
        move = np.where(extrapolated, move, 0)
        length = np.sqrt((move**2).sum(axis=0) / ((bend**2).sum(axis=0) + 1e-300))
        length = np.clip(length, 1, longest)
        leap = np.maximum(current + 2 * length * move + length**2 * bend, second / 100)  # EM cannot leave a zero.

        landed, likelihood = step(np.where(extrapolated, leap, predicted), runs)
        accepted = likelihood >= to_beat - ROUNDING * np.maximum(np.abs(to_beat), 10)
        current = np.where(accepted, landed, second)
        grown = np.where(length == longest, 4 * longest, longest)
        longest = np.where(accepted, grown, np.maximum(length / 4, 2))
        steps_ahead = np.clip(np.where(accepted, steps_ahead * 30, steps_ahead / 30), 1, 1e9)
    return Runs(result.counts[:, leader], result.likelihood[leader], result.converged[leader])
