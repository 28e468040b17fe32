"""EM with Varadhan and Roland's squared extrapolation (SQUAREM), for many starts at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cpest.arrays import Bools, Floats, Ints

TOLERANCE = 1e-10
MOST_ROUNDS = 400

Step = Callable[[Floats, Ints], tuple[Floats, Floats]]
"""From expected counts, a column for each of the given runs, to the next ones and the likelihood of these."""


class Runs(NamedTuple):
    counts: Floats
    likelihood: Floats
    converged: Bools


def climb(step: Step, start: Floats) -> Runs:
    """Run each column to its fixed point. A leap that lowers the likelihood is taken back."""
    found = Runs(start.copy(), np.zeros(start.shape[1]), np.zeros(start.shape[1], bool))
    runs, here, reach = np.arange(start.shape[1]), start, np.full(start.shape[1], 4.0)
    for _ in range(MOST_ROUNDS):
        first, found.likelihood[runs] = step(here, runs)
        move = first - here
        found.counts[:, runs] = here
        # A tiny count that still grows has not converged: it is leaving a saddle.
        done = ((np.abs(move) < TOLERANCE) & (move < 1e-4 * here + 1e-16)).all(axis=0)
        found.converged[runs] = done
        if done.all():
            break
        runs, reach, here, first, move = runs[~done], reach[~done], here[:, ~done], first[:, ~done], move[:, ~done]
        second, to_beat = step(first, runs)
        bend = second - first - move
        length = np.clip(np.sqrt((move**2).sum(axis=0) / ((bend**2).sum(axis=0) + 1e-300)), 1, reach)
        leap = np.maximum(here + 2 * length * move + length**2 * bend, second / 100)  # EM can never leave a zero.
        landed, likelihood = step(leap, runs)
        good = likelihood >= to_beat - 1e-13
        here = np.where(good, landed, second)
        reach = np.where(good, np.where(length == reach, 4 * reach, reach), np.maximum(length / 4, 2))
    return found
