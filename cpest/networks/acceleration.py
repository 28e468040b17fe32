"""EM with Varadhan and Roland's squared extrapolation (SQUAREM), for many starts at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cpest.common.arrays import Bools, Floats, Ints

TOLERANCE = 1e-10
MOST_ROUNDS = 400

Step = Callable[[Floats, Ints], tuple[Floats, Floats]]
"""From expected counts, a column for each of the given runs, to the next ones and the likelihood of these."""

Sharpen = Callable[[Floats, Floats, Floats, Ints], Floats]
"""Given two successive counts, a power for each run, and the runs: where to leap instead, or NaN for no opinion."""


class Runs(NamedTuple):
    counts: Floats
    likelihood: Floats
    converged: Bools


def climb(step: Step, start: Floats, sharpen: Sharpen | None = None) -> Runs:
    """Run each column to its fixed point. A leap that lowers the likelihood is taken back."""
    size = start.shape[1]
    found = Runs(start.copy(), np.zeros(size), np.zeros(size, bool))
    runs, here = np.arange(size), start
    reach: Floats = np.full(size, 16.0)  # The longest leap that a run may try; it grows with success.
    power: Floats = np.full(size, 30.0)
    for _ in range(MOST_ROUNDS):
        first, found.likelihood[runs] = step(here, runs)
        move: Floats = first - here
        found.counts[:, runs] = here
        # A tiny count that still grows has not converged: it is leaving a saddle.
        done = ((np.abs(move) < TOLERANCE) & (move < 1e-4 * here + 1e-16)).all(axis=0)
        found.converged[runs] = done
        if done.all():
            break
        runs = runs[~done]
        reach, power, here, first, move = (each[..., ~done] for each in (reach, power, here, first, move))
        second, to_beat = step(first, runs)
        sharp = sharpen(first, second, power, runs) if sharpen else np.full_like(here, np.nan)
        smooth = np.isnan(sharp)
        move, bend = move * smooth, (second - first - move) * smooth
        length = np.clip(np.sqrt((move**2).sum(axis=0) / ((bend**2).sum(axis=0) + 1e-300)), 1, reach)
        leap = np.maximum(here + 2 * length * move + length**2 * bend, second / 100)  # EM can never leave a zero.
        landed, likelihood = step(np.where(smooth, leap, sharp), runs)
        good = likelihood >= to_beat - 1e-13
        here = np.where(good, landed, second)
        reach = np.where(good, np.where(length == reach, 4 * reach, reach), np.maximum(length / 4, 2))
        power = np.clip(power * np.where(good, 30, 1 / 30), 1, 1e9)
    return found
