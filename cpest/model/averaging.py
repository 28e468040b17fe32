"""The model's answer where only some columns are known: its mean over typical rows that are edited to fit."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from cpest.common.arrays import Bools, Floats, Ints
from cpest.model.model import Model
from cpest.model.training import systematic_sample

TYPICAL_ROWS = 3000
DRAWS = 128
DRAWS_PER_GAP = 12
RIDGE_ROWS = 3.0  # Steadies the regression of the unknown columns' effect on the known columns.
BATCH_ROWS = 50_000
MISFIT = 0.007  # The variance of the true log odds about the model's, for any question;
KNOWN_MISFIT = 0.02  # what is added when all the columns that matter are known;
DISCORD = 0.3  # how much of the square of the distance between the stack and its additive member;
UNFOUND = 0.5  # and how much interaction then stays unfound for each unit that was found, on up to 1,000 examples.


class Edited(NamedTuple):
    """Cases that know the same columns, each as several complete rows."""

    known: Bools
    levels: Ints  # Cases × draws × columns.
    shifts: Floats  # Cases × draws: what the unknown columns add to the log odds, if they follow the edit.
    doubt: Floats  # For each case, the posterior variance of its mean log odds.


class Averages(NamedTuple):
    """What the model says of each case."""

    mean: Floats  # The mean chance of its draws,
    spread: Floats  # and their variance.
    doubt: Floats  # The variance of the log odds under the additive model's posterior.
    misfit: Floats  # The variance of the log odds from what the model cannot express.


class Averager:
    """Averages a model over the columns that a case leaves unknown.

    A typical row takes the case's values and keeps its own elsewhere. Its other columns would differ too if it had
    those values, so its log odds are shifted by the linear regression of their effect on the known columns.
    """

    def __init__(self, model: Model) -> None:
        self.model, training, additive, encoding = model, model.training, model.additive, model.encoding
        self.levels = encoding.levels(training.typical_rows(TYPICAL_ROWS))
        basis = self._basis(self.levels)
        self.owners = encoding.basis_owners[additive.features]
        self.centre = basis.mean(axis=0)
        self.scatter = (basis - self.centre).T.astype(float) @ (basis - self.centre)
        self.coefficients = additive.coefficients * model.weights.sum()
        self.effects = (basis * self.coefficients) @ (self.owners[:, None] == np.arange(len(encoding)))
        self.strengths = self.effects.var(axis=0) + 1e-9
        sample = encoding.basis(training.levels)
        self.covariance = additive.covariance(sample, training.sample_groups, model.correlation)
        self.usual_discord = np.mean(model.log_odds(self.levels) - additive.log_odds(encoding.basis(self.levels)))

    def draw(self, known: Bools) -> Ints:
        """Choose typical rows to fill the gaps of some rows with."""
        return self._evenly(known, np.ones(len(self.levels)), np.clip(DRAWS_PER_GAP * (~known).sum(), 1, DRAWS))

    def meeting(self, findings: Sequence[tuple[int, Floats]]) -> Edited:
        """Make typical rows meet findings, each a column's place and how the rows that pass are spread over its levels.

        Rows that nearly meet them are preferred, since they need the least editing: those that fail one finding weigh
        together half as much as those that pass it.
        """
        known, weights = np.zeros(self.levels.shape[1], bool), np.ones(len(self.levels))
        for place, shares in findings:
            known[place], passes = True, shares[self.levels[:, place]] > 0
            share = np.clip(passes.mean(), 0.1, 0.5)
            weights[~passes] *= share / (1 - share) / 2
            weights /= weights.max()
        drawn = self._evenly(known, weights, DRAWS)
        levels = self.levels[drawn]
        for place, shares in findings:
            failing = np.flatnonzero(shares[levels[:, place]] == 0)
            quantiles = (np.random.default_rng(place).permutation(len(failing)) + 0.5) / max(len(failing), 1)
            levels[failing, place] = np.searchsorted(np.cumsum(shares), quantiles)
        return self.edited(known, drawn, levels[None])

    def _evenly(self, known: Bools, weights: Floats, count: int) -> Ints:
        """Draw typical rows by their weights, evenly over what the unknown columns say."""
        return systematic_sample(weights, np.argsort(self.effects @ ~known, kind="stable"), count)

    def edited(self, known: Bools, drawn: Ints, levels: Ints) -> Edited:
        """Describe some drawn rows after their edit, which `levels` holds as cases × draws × columns."""
        own = known[self.owners]
        basis = self._basis(np.concatenate(levels))[:, own].reshape(*levels.shape[:2], own.sum())
        inverse = np.linalg.inv(self.scatter[own][:, own] + RIDGE_ROWS * np.eye(own.sum()))
        regression = inverse @ self.scatter[own][:, ~own]
        slopes = regression @ self.coefficients[~own]
        shifts = (basis - self._basis(self.levels[drawn])[:, own]) @ slopes

        offsets = basis.mean(axis=1) - self.centre[own]
        features = np.tile(np.append(1, self.centre), (len(levels), 1))
        features[:, 1:][:, own] += offsets
        features[:, 1:][:, ~own] += offsets @ regression
        leverage = ((offsets @ inverse) * offsets).sum(axis=1) * len(self.levels) / self.model.examples
        doubt = ((features @ self.covariance) * features).sum(axis=1) + leverage * (self.effects @ ~known).var()
        return Edited(known, levels, shifts, doubt)

    def average(self, parts: Iterable[Edited]) -> Averages:
        """Ask the model about all the rows, in few calls, and sum up each case."""
        results: list[Floats] = []
        for batch in _batches(parts):
            levels = [np.concatenate(part.levels) for part in batch]
            log_odds = self.model.log_odds(np.concatenate(levels))
            ends = np.cumsum([part.shifts.size for part in batch])
            results += map(self._sum_up, batch, np.split(log_odds, ends[:-1]))
        return Averages(*np.hstack([np.empty((len(Averages._fields), 0)), *results]))

    def _sum_up(self, part: Edited, log_odds: Floats) -> Floats:
        chances = expit(log_odds.reshape(part.shifts.shape) + part.shifts)
        known_share = self.strengths[part.known].sum() / (self.strengths.sum() or 1)
        unfound = UNFOUND * self.model.interaction * min(1, np.sqrt(1000 / self.model.examples))
        additive = self.model.additive.log_odds(self.model.encoding.basis(np.concatenate(part.levels)))
        discord = (log_odds - additive - self.usual_discord).reshape(chances.shape).mean(axis=1) ** 2
        misfit = MISFIT + (KNOWN_MISFIT + unfound) * known_share**2 + DISCORD * discord
        return np.array([chances.mean(axis=1), chances.var(axis=1), part.doubt, misfit])

    def _basis(self, levels: Ints) -> Floats:
        return self.model.encoding.basis(levels)[:, self.model.additive.features]


def _batches(parts: Iterable[Edited]) -> Iterator[list[Edited]]:
    batch, size = [], 0
    for part in parts:
        batch.append(part)
        size += part.shifts.size
        if size >= BATCH_ROWS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
