"""Like for like: the gap among rows that are alike in other columns, by Robinson's estimator."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, stdtr, stdtrit, xlogy

from cpest.common.arrays import Bools, Floats, Ints, Progress, distinct, ratio
from cpest.model.encoding import Column
from cpest.model.model import Model
from cpest.model.training import Training
from cpest.questions.comparing.cells import NONE, Cells
from cpest.questions.comparing.verdicts import fisher
from cpest.tables.attribute import FEW_VALUES

LEAST_OVERLAP = 0.1  # Judged. With less of the value's variance left by the other columns, no comparison is fair.
LEAST_EXAMPLES = 10  # In a stratum, and on the smaller side of anything that a model learns.
MOST_MODELLED = 6  # Of more values, none gets a model of its own.
MOST_CELLS = 1000  # Of more, the largest get a gap.
CHANCE = 0.001  # A column goes with the values if chance would show as much less often than this.


class Adjusted(NamedTuple):
    """A gap like for like, its 95% interval, the chance that it is above 0, and the p-value of its test."""

    gap: float
    lower: float
    upper: float
    chance: float
    p: float


UNFAIR = Adjusted(np.nan, np.nan, np.nan, np.nan, 1.0)


class Adjustment:
    """The gaps of some cells, among rows that are alike in some columns.

    With ê the chance that a row has the value and ŷ that of the outcome, both from those columns,

        gap = Σ(t − ê)(y − ŷ)/Σ(t − ê)²

    Where nearly every combination of the columns has many examples, ê and ŷ are its own shares. Otherwise ŷ is a
    model's held-out chance, and so is ê for a few values. For many, ê is the value's share among the rows with a
    similar ŷ and the same values in the columns that go most with the compared one.

    References
    ----------
    P. Robinson, "Root-N-consistent semiparametric regression", Econometrica 56, 1988.
    V. Chernozhukov and others, "Double/debiased machine learning for treatment and structural parameters", The
    Econometrics Journal 21, 2018.
    """

    def __init__(self, cells: Cells, by: str, names: Sequence[str], seed: int) -> None:
        self.cells, self.by, self.names, self.seed = cells, by, names, seed
        self.training, self.outcome, data = cells.training, cells.training.outcome, cells.training.data
        self.values, self.segments = cells.value[cells.codes], cells.segment[cells.codes]
        self.columns = [Column.of(data[name].merged(), self.outcome.weights) for name in names]
        # A model cannot learn from the column of groups, nor from a part alone, so those always make strata.
        self.fixed = [self.segments, *(_levels(column) for column in self.columns if column.name not in data.names)]
        self.combinations = _combined([self.segments, *map(_levels, self.columns)])
        examples, rows = (
            np.bincount(self.combinations, amounts)[self.combinations]
            for amounts in (self.outcome.weights, self.outcome.weights > 0)
        )
        self.others = self.outcome.weights[self.values == cells.baseline].sum() or self.outcome.total
        is_full = (examples >= max(LEAST_EXAMPLES, 2 * self.outcome.total / self.others)) & (rows > 1)
        self.is_saturated = np.average(is_full, weights=self.outcome.weights) >= 0.9
        has_groups_as_values = self.training.groups is not None and cells.groups is None
        self.is_modelled = len(np.unique(cells.value)) <= MOST_MODELLED and not has_groups_as_values
        self._fitted: dict[tuple[int | None, bool], Floats] = {}

    def gaps(self, progress: Progress) -> tuple[Floats, Bools]:
        """The fields of `Adjusted` for each cell, and which cells were tried."""
        cells, results = self.cells, np.tile(UNFAIR, (len(self.cells), 1))
        wanted = np.flatnonzero(cells.has_other & (cells.n > 0) & ~cells.is_mirror)
        wanted = wanted[np.argsort(-cells.n[wanted], kind="stable")[:MOST_CELLS]]
        for done, cell in enumerate(wanted.tolist()):
            results[cell] = self._gap(cell)
            progress((done + 1) / len(wanted))
        is_tried = np.isin(np.arange(len(cells)), wanted)
        mirrors, partners = np.flatnonzero(cells.is_mirror), cells.partner[cells.is_mirror]
        gap, lower, upper, chance, p = results[partners].T
        results[mirrors], is_tried[mirrors] = np.column_stack([-gap, -upper, -lower, 1 - chance, p]), is_tried[partners]
        return results.T, is_tried

    def _gap(self, cell: int) -> Adjusted:
        cells, value, rows = self.cells, int(self.cells.value[cell]), self.training.order
        if cells.partner[cell] == NONE:
            rows = rows[self.segments[rows] == cells.segment[cell]]
        else:
            rows = rows[np.isin(cells.codes[rows], (cell, cells.partner[cell]))]
        t, weights = (self.values[rows] == value) * 1.0, self.outcome.weights[rows]
        treated: Floats = np.zeros(len(rows))
        if self.is_saturated:
            strata, expected = self.combinations[rows], treated
        elif self.is_modelled and min(weights @ t, weights @ (1 - t)) >= LEAST_EXAMPLES:
            strata, treated = self._fixed_strata[rows], self._value_chances(value)[rows]
            expected = self._outcome_chances(None if cells.baseline is None else value)[rows]
        else:
            strata, expected = self._strata[rows], self._outcome_chances(None)[rows]
        groups = None if cells.groups is None else cells.groups[rows]
        return robinson(t, treated, self.outcome.y[rows], expected, weights, strata, groups)

    def _value_chances(self, value: int) -> Floats:
        if (value, False) not in self._fitted:
            self._fitted[value, False] = self._chances((self.values == value) * 1.0, value)
        return self._fitted[value, False]

    def _outcome_chances(self, value: int | None) -> Floats:
        if (value, True) not in self._fitted:
            self._fitted[value, True] = self._chances(self.outcome.y, value)
        return self._fitted[value, True]

    def _chances(self, y: Floats, value: int | None) -> Floats:
        """Held-out chances from the columns alone. For a value against a baseline, only their rows are learnt from.

        No column is left out for giving `y` away: one that gives the value away shows that the sides do not overlap.
        """
        outcome, data, weights = self.outcome, self.training.data, self.outcome.weights
        if value is not None and self.cells.baseline is not None:
            weights = weights * np.isin(self.values, (value, self.cells.baseline))
        if not 0 < weights @ y < weights.sum():
            return y
        has_rows_as_groups = outcome.has_trials and self.training.groups is not None
        outcome = replace(outcome, y=y, weights=weights, has_trials=has_rows_as_groups)
        leave_out = [name for name in data.names if name not in self.names]
        model = Model(Training(data, outcome, leave_out, self.names), self.seed)
        return model.all_siblings()[-1].chances if model.training.many_valued else model.chances

    @cached_property
    def _fixed_strata(self) -> Ints:
        return _combined(self.fixed)

    @cached_property
    def _strata(self) -> Ints:
        """Strata by the most telling column, then by fifths of ŷ and the next ones, while they stay large enough."""
        expected = self._outcome_chances(None)
        fifths = np.searchsorted(np.quantile(expected[self.training.order], (0.2, 0.4, 0.6, 0.8)), expected)
        telling = list(map(_bands, self.telling))
        strata = _combined([*self.fixed, *telling[:1]])
        for levels in (fifths, *telling[1:]):
            finer = _combined([strata, levels])
            if finer.max() < min(self.others / LEAST_EXAMPLES, len(self.training.order) / 4):
                strata = finer
        return strata

    @cached_property
    def telling(self) -> list[Column]:
        """The columns that go with the values by more than chance, by a G-test; the closest first."""
        rows = self.training.order
        weights, values, excess = self.outcome.weights[rows], self.values[rows], {}
        for column in self.columns:
            levels = _bands(column)[rows]
            sizes = [np.bincount(codes, weights) for codes in (_combined([values, levels]), values, levels)]
            joint, first, second = (xlogy(size, size / weights.sum()).sum() for size in sizes)
            freedom = (np.count_nonzero(sizes[1]) - 1) * (np.count_nonzero(sizes[2]) - 1)
            statistic, usual = 2 * (joint - first - second), min(freedom, weights.sum())
            if usual and chdtrc(usual, statistic) < CHANCE:
                excess[column] = statistic - usual
        return sorted(excess, key=lambda column: (-excess[column], column.name))


def _levels(column: Column) -> Ints:
    return column.levels[column.attribute.codes]


def _bands(column: Column) -> Ints:
    """Each row's level; but for a column of many numbers, its tenth."""
    if not column.attribute.holds_numbers or len(column.shares) <= FEW_VALUES + 1 or column.attribute.is_identifier:
        return _levels(column)
    below = np.cumsum(column.shares) - column.shares
    return np.append((FEW_VALUES * below[:-1]).astype(int), FEW_VALUES + 1)[_levels(column)]


def _combined(columns: Sequence[Ints]) -> Ints:
    return distinct(columns, columns[0].shape)[1]


def robinson(
    t: Floats, treated: Floats, y: Floats, expected: Floats, weights: Floats, strata: Ints, groups: Ints | None
) -> Adjusted:
    """Regress y − ŷ on t − ê, within strata. A row stands for `weights` examples, of which a share y has the outcome.

    The variance is the sandwich, by groups if there are any. It is never less than the binomial one, which a few
    examples that all agree would otherwise undercut. The p-value is the larger of Student's and of Fisher's for the
    2 × 2 table with this gap and variance, so that it also holds for small counts.
    """
    sizes = np.bincount(strata, weights)

    def centred(amounts: Floats) -> Floats:
        return np.asarray(amounts - ratio(np.bincount(strata, weights * amounts), sizes)[strata])

    contrast, residual = centred(t - treated), centred(y - expected)
    information, total, share = weights @ contrast**2, weights.sum(), np.average(t, weights=weights)
    if information < LEAST_OVERLAP * total * share * (1 - share):
        return UNFAIR
    gap = float(np.clip(weights @ (contrast * residual) / information, -1, 1))
    errors, leverage = residual - gap * contrast, weights * contrast**2

    says = leverage > 1e-18
    if groups is None:
        scatter = leverage @ (errors**2 + y * (1 - y))
        units, means = weights[says].sum(), len(pd.unique(strata[says]))
        freedom = units - means
    else:
        scatter = np.square(np.bincount(groups, weights * contrast * errors)).sum()
        groups_in = np.bincount(distinct([strata[says], groups[says]], strata[says].shape)[0][0])
        units, means = groups_in.sum(), int((groups_in > 1).sum())
        freedom = information**2 / np.square(np.bincount(groups, leverage)).sum() - 1  # Satterthwaite's.
    scatter *= units / max(units - means - 1, 0.5)  # Each stratum's mean, and the gap, were fitted to these units.
    chances = ((y - residual).clip(0, 1) * sizes[strata] + 0.5) / (sizes[strata] + 1)
    error, freedom = np.sqrt(max(scatter, leverage @ (chances * (1 - chances)))) / information, max(freedom, 1)

    rate = np.average(y, weights=weights)
    size = min(rate * (1 - rate) / (share * (1 - share) * error**2), total)
    table = [[rate + (1 - share) * gap], [size * share], [rate - share * gap], [size * (1 - share)]]
    p = max(2 * stdtr(freedom, -abs(gap) / error), fisher(*np.array(table))[0])
    reach = stdtrit(freedom, 0.975) * error
    return Adjusted(gap, max(gap - reach, -1), min(gap + reach, 1), stdtr(freedom, gap / error), p)
