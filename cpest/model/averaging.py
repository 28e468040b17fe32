"""The stack's mean chance over plausible rows that meet a case: typical rows, edited to fit."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from cpest.common.arrays import Bools, Floats, Ints, Progress, distinct, ratio
from cpest.model.cases import UNKNOWN, Cases, passing_shares
from cpest.model.constants import DONORS
from cpest.model.stack import Stack
from cpest.model.training import Training

TYPICAL_ROWS = 2000
DRAWS = 128  # The most for one case.
CANDIDATES = 12  # For each row that is drawn.
REGRESSION_STEPS = 4
BATCH_CELLS = 2_000_000


class Averages(NamedTuple):
    """What the stack says of each case."""

    mean: Floats  # The mean chance of its plausible rows,
    spread: Floats  # and their variance.
    derivative: Floats  # Of the mean chance by the log odds.
    variance: Floats  # The variance of the mean log odds, under the additive member's posterior.
    disagreement: Floats  # How far the trees move the mean log odds from the additive member's, squared.
    kept: Floats  # The share of the plausible rows that no earlier rule of a list takes.


class Averager:
    """Averages the stack over what a case leaves unknown, by hot-deck imputation with a regression adjustment.

    Typical rows are drawn, the more likely the fewer of the case's findings they fail. Each takes the case's values
    and keeps its own elsewhere. Its other columns would differ too if it had those values, so its log odds are shifted
    by the regression of their effect on the known columns.

    References
    ----------
    R. Andridge and R. Little, "A review of hot deck imputation for survey non-response", International Statistical
    Review 78, 2010.
    """

    def __init__(self, training: Training, stack: Stack, correlation: float) -> None:
        self.training, self.stack, self.encoding = training, stack, training.encoding
        rows = training.typical_rows(TYPICAL_ROWS)
        levels = self.encoding.levels(rows)
        effects = stack.effects(levels)
        order = np.argsort(np.abs(effects.sum(axis=1)).round(4), kind="stable")
        self.rows, self.levels, self.effects = rows[order], levels[order], (effects - effects.mean(axis=0))[order]
        self.effects *= -1 if training.is_flipped else 1  # So that the draws are the same for either class.
        splits = self.encoding.splits(self.levels)
        self.centre, self.scale = splits.mean(axis=0), np.sqrt(splits.var(axis=0) + 3 / len(rows))
        self.regressors = (splits - self.centre) / self.scale
        self.gram = self.regressors.T @ self.regressors / len(rows)
        np.fill_diagonal(self.gram, 1)  # With the 3 above, this is a ridge of three rows.
        self.cross = self.effects.T @ self.regressors / len(rows)
        sample = self.encoding.basis(training.levels)
        self.covariance = stack.additive.covariance(sample, training.sample_groups, correlation).astype(np.float32)
        self.usual_gap = float(np.mean(stack.log_odds(levels[:500]) - effects[:500].sum(axis=1)))

    def known_share(self, cases: Cases) -> Floats:
        """How much of the variance of the log odds is due to the columns that each case knows."""
        return ratio((cases.choices != UNKNOWN) @ self.stack.strengths, self.stack.strengths.sum())

    def average(self, cases: Cases, known_share: Floats, progress: Progress) -> Averages:
        """Average each case over as many rows as it needs: one if all is known, and the most for conditions."""
        folds = max(len(self.stack.forests), 2)
        needed = np.maximum(DRAWS * (1 - known_share) ** 2 / folds, 1)
        draws = np.minimum(folds * 2 ** np.round(np.log2(needed)), DRAWS).astype(int)
        counts = [len(column.shares) for column in self.encoding.columns]
        draws[(cases.choices >= counts).any(axis=1) | (cases.positions > 0)] = DRAWS
        draws[((cases.choices != UNKNOWN) & (cases.choices < counts)).all(axis=1) & (cases.positions == 0)] = 1
        tables = [np.vstack([np.eye(count), *spreads]) for count, spreads in zip(counts, cases.spreads, strict=True)]

        results, done = np.empty((len(Averages._fields), cases.size)), 0
        for count in np.unique(draws).tolist():
            members = np.flatnonzero(draws == count)
            # Cases that differ only outside the stack, as the values of a column with many do, have one average.
            kinds = distinct([*cases.choices[members].T, cases.positions[members]], members.shape)[1]
            alike = members[np.unique(kinds, return_index=True)[1]]
            cells = len(alike) * count * (len(self.encoding.basis_owners) + CANDIDATES)
            for batch in np.array_split(alike, min(1 + cells // BATCH_CELLS, len(alike))):
                results[:, batch] = self._sum_up(cases, batch, *self._edit(cases.choices[batch], tables, count))
                done += len(batch) * count
                progress(done / draws.sum())
            results[:, members] = results[:, alike[kinds]]
            done += (len(members) - len(alike)) * count
        return Averages(*results)

    def _edit(self, choices: Ints, tables: list[Floats], count: int) -> tuple[Ints, Ints, Floats]:
        """Draw and edit rows. Returns, as cases × draws, the rows, their levels, and the shifts of their log odds."""
        if count == 1:
            return np.zeros((len(choices), 1), int), choices[:, None].astype(np.uint8), np.zeros((len(choices), 1))
        known = choices != UNKNOWN
        size = min(CANDIDATES * count, len(self.rows))
        candidates = ((np.arange(size) + 0.5) / size * len(self.rows)).astype(int)
        slopes = self._slopes(known)
        fitted = slopes @ self.regressors[candidates].T
        residuals = ~known @ self.effects[candidates].T - fitted
        weights = self._weights(choices, tables, self.levels[candidates])
        drawn = _systematic_draws(weights, np.argsort(residuals.round(4), axis=1, kind="stable"), count)

        levels = self.levels[candidates[drawn]]
        for place in np.flatnonzero(known.any(axis=0)).tolist():
            table, choice = tables[place], choices[:, place]
            is_level = known[:, place] & (choice < table.shape[1])
            levels[is_level, :, place] = choice[is_level, None]
            spread = np.flatnonzero(choice >= table.shape[1])
            if len(spread):
                quantiles = (np.random.default_rng(place).permutation(count) + 0.5) / count
                used, which = np.unique(choice[spread], return_inverse=True)
                passing = np.array([np.searchsorted(np.cumsum(table[row]), quantiles) for row in used])[which]
                own = levels[spread, :, place]
                levels[spread, :, place] = np.where(table[choice[spread, None], own] > 0, own, passing)

        edited = (self.encoding.splits(levels.reshape(len(choices) * count, len(tables))) - self.centre) / self.scale
        shifts = np.einsum("cdf,cf->cd", edited.reshape(len(choices), count, len(self.centre)), slopes)
        shifts -= np.take_along_axis(fitted, drawn, axis=1)
        # As a control variate, the residuals' known mean of 0 takes out the luck of a few candidates and draws.
        luck = np.take_along_axis(residuals, drawn, axis=1).mean(axis=1) + residuals.mean(axis=1)
        shifts += ((weights * residuals).sum(axis=1) - luck)[:, None]
        return self.rows[candidates[drawn]], levels, -shifts if self.training.is_flipped else shifts

    def _weights(self, choices: Ints, tables: list[Floats], levels: Ints) -> Floats:
        """Cases × candidates. Those that fail a finding weigh together half as much as those that pass it.

        The weights are tempered, so that with many findings they do not all go to one row.
        """
        log_weights = np.zeros((len(choices), len(levels)), np.float32)
        for place in np.flatnonzero((choices != UNKNOWN).any(axis=0)).tolist():
            passes = tables[place] > 0
            share = np.clip(passes @ self.encoding.columns[place].shares, 0.1, 0.5)
            gains = passes[:, levels[:, place]] * np.log(2 * (1 - share) / share)[:, None]
            log_weights += np.vstack([gains, np.zeros(len(levels))], dtype=np.float32)[choices[:, place]]
        most_spread = math.sqrt(math.log1p(len(self.rows) / DONORS))  # As if the weights were lognormal.
        temperatures = np.maximum(log_weights.std(axis=1, keepdims=True) / most_spread, 1)
        return np.asarray(softmax(log_weights / temperatures, axis=1))

    def _slopes(self, known: Bools) -> Floats:
        """Cases × regressors: the regression of the unknown columns' effect on the known columns.

        A few steps of conjugate gradients, which is partial least squares, solve it for all patterns at once.
        """
        columns, pattern = distinct(list(known.T), (len(known),))
        known = np.array(columns, bool).reshape(len(columns), pattern.max() + 1).T
        mask = known[:, self.encoding.split_owners]
        residual = (~known @ self.cross) * mask
        slopes, direction, norm = np.zeros_like(residual), residual, np.square(residual).sum(axis=1, keepdims=True)
        for _ in range(REGRESSION_STEPS):
            image = (direction @ self.gram) * mask
            step = norm / ((direction * image).sum(axis=1, keepdims=True) + 1e-12)
            slopes, residual, before = slopes + step * direction, residual - step * image, norm
            norm = np.square(residual).sum(axis=1, keepdims=True)
            direction = residual + norm / (before + 1e-12) * direction
        return np.asarray(slopes[pattern])

    def _sum_up(self, cases: Cases, batch: Ints, rows: Ints, levels: Ints, shifts: Floats) -> Floats:
        flat = levels.reshape(shifts.size, len(self.encoding))
        log_odds = self.stack.log_odds(flat, in_turn=1 < shifts.shape[1] < DRAWS)
        gaps = (log_odds - self.stack.effects(flat).sum(axis=1) - self.usual_gap).reshape(shifts.shape)
        log_odds = log_odds.reshape(shifts.shape) + shifts
        chances = self.stack.chance(log_odds)
        is_left = self._left_by_earlier(cases, batch, rows, levels)
        weights = is_left + np.float32(1e-6)
        weights /= weights.sum(axis=1, keepdims=True)

        mean = np.average(chances, axis=1, weights=weights)
        spread = np.average(np.square(chances - mean[:, None]), axis=1, weights=weights)
        basis = np.einsum(
            "cdf,cd->cf", self.encoding.basis(flat).reshape(*shifts.shape, len(self.encoding.basis_owners)), weights
        )
        design = self.stack.additive.design(basis).astype(np.float32)
        variance = np.einsum("cf,cf->c", design @ self.covariance, design)
        derivative = np.average(self.stack.derivative(log_odds), axis=1, weights=weights)
        return np.array([mean, spread, derivative, variance, (weights * gaps).sum(axis=1) ** 2, is_left.mean(axis=1)])

    def _left_by_earlier(self, cases: Cases, batch: Ints, rows: Ints, levels: Ints) -> Bools:
        """Mark the edited rows that meet no earlier rule of a list."""
        is_left, positions = np.ones(rows.shape, bool), cases.positions[batch]
        for position, conjunction in enumerate(cases.ordered[: positions.max()]):
            meets = np.repeat((positions > position)[:, None], rows.shape[1], axis=1)
            for condition in conjunction:
                if (place := self.encoding.places.get(condition.column)) is None:
                    attribute = self.training.data[condition.column]
                    meets &= condition.accepts(attribute)[attribute.codes[rows]]
                else:
                    column = self.encoding.columns[place]
                    meets &= (passing_shares(column, (condition,)) > column.shares / 2)[levels[:, :, place]]
            is_left &= ~meets
        return is_left


def _systematic_draws(weights: Floats, order: Ints, count: int) -> Ints:
    """For each row of weights, step evenly through the candidates in its order."""
    reached = np.cumsum(np.take_along_axis(weights, order, axis=1), axis=1, dtype=float)
    taken = np.diff(np.floor(reached / reached[:, -1:] * count + 0.5), axis=1, prepend=0).astype(int)
    return np.repeat(order.ravel(), taken.ravel()).reshape(len(order), count)
