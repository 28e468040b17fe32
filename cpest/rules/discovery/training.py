"""A bare table, made ready to learn from: its outcome, its usable columns, and a model of the one from the others."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit

from cpest.common.arrays import Floats, Ints, Progress, no_progress
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.common.notes import Note
from cpest.common.wording import percent
from cpest.rules.assessment.dependence import correlation_within, dependence_notes, grouping_note, groups_of
from cpest.rules.counting.parser import Parser
from cpest.rules.counting.terms import Terms
from cpest.rules.discovery.encoding import Column, Encoding, encode
from cpest.rules.discovery.giveaway import giveaway_notes
from cpest.rules.discovery.model import FOLDS, Model, fit_model
from cpest.rules.discovery.outcome import Outcome, read_outcome
from cpest.tables.data import DataSource, DataTable, read_data_table
from cpest.tables.options import TableOptions

MOST_ROWS = 30_000  # The model learns from a sample of at most so many examples,
MOST_CELLS = 6_000_000  # and of fewer where they have many features.


@dataclass(frozen=True, eq=False)
class Training:
    """A table with its outcome.

    Attributes
    ----------
    data, outcome, encoding
    left_out
        The columns that the user left out.
    groups
        Whose row each is, if rows depend on each other.
    sample
        The rows that the model learns from. A row that stands for several examples is there several times.
    notes
    """

    data: DataTable
    outcome: Outcome
    encoding: Encoding
    left_out: tuple[str, ...]
    groups: Ints | None
    sample: Ints
    notes: list[str]

    @property
    def base_rate(self) -> float:
        return self.outcome.class_total / self.outcome.total

    @cached_property
    def levels(self) -> Ints:
        """The sample, encoded."""
        return self.encoding.levels(self.sample)

    def typical_rows(self, most: int) -> Ints:
        """At most so many rows, which stand for all the examples alike."""
        return _sample(self.outcome.weights, min(most, int(self.outcome.total)), 0)


@dataclass(frozen=True, eq=False)
class Learnt:
    """A model of a table.

    Attributes
    ----------
    training, model
    chances
        For each row of the table, the chance of the outcome from a model that did not see the row's own.
    correlation
        ρ: how alike the surprises of two rows of one group are.
    """

    training: Training
    model: Model
    chances: Floats
    correlation: float

    @cached_property
    def examples(self) -> float:
        """How many independent examples the table is worth."""
        return self.worth(np.flatnonzero(self.training.outcome.weights))

    def notes(self, phi: float, psi: float) -> list[str]:
        """The notes on the table, on what its groups are worth, and on noise that the table refutes."""
        training = self.training
        notes, rate = list(training.notes), training.base_rate
        if (groups := training.data.groups) is not None:
            notes.append(grouping_note(training.data, groups[training.outcome.known], self.correlation))
        if not psi < rate < 1 - phi:
            text = (
                f"{percent(rate)} of the rows have {quoted(training.outcome.text)}, but so much noise alone would give "
                f"{percent(psi)} to {percent(1 - phi)}. The noise is probably less, and these estimates mean little."
            )
            notes.append(Note(text, "noise"))
        return notes

    def worth(self, rows: Ints) -> float:
        """How many independent examples some rows are worth."""
        return worth(rows, self.training.outcome.weights, self.training.groups, self.correlation)


def worth(rows: Ints, weights: Floats | None, groups: Ints | None, correlation: float) -> float:
    """`effective_rows`, for rows that each stand for `weights` examples."""
    sizes = np.ones(len(rows)) if weights is None else weights[rows]
    n = float(sizes.sum())
    if groups is None or n == 0:
        return n
    return float(n / (1 + correlation * (np.square(np.bincount(groups[rows], sizes)).sum() / n - 1)))


def read_training(source: DataSource, target: str, leave_out: Iterable[str], seed: int, **options: Any) -> Training:
    """Read the table, find its outcome, and choose the columns and rows to learn from."""
    named = re.split(r"\s*[<>=!≤≥≠]", str(target))[0]
    data = read_data_table(source, TableOptions.of(**options), [str(target), named])
    outcome = read_outcome(Parser(Terms(data), allow_absent=False), target)
    if outcome.class_total in (0, outcome.total):
        how_many = "No row" if outcome.class_total == 0 else "Every row"
        message = f"{how_many} has {quoted(outcome.text)}, so there is nothing to tell apart."
        if outcome.class_total and not outcome.known.all():
            filled = quoted(f"{outcome.columns[0]} is not missing")
            message = (
                f"Every row has {quoted(outcome.text)} or an empty cell, which counts as not known. If an empty cell "
                f"means no, the outcome is {filled}."
            )
        raise InputError(message, "target")
    groups = groups_of(data)
    if groups is not None and len(np.unique(groups[outcome.weights > 0])) < FOLDS:
        raise InputError(
            f"The column {quoted(data.options.groups)} makes fewer than {FOLDS} groups, too few to learn what holds "
            "for another. Name a column that says whose row each is, or none."
        )
    left_out = tuple(map(data.column, [leave_out] if isinstance(leave_out, str) else leave_out or ()))
    columns, column_notes = _usable_columns(data, outcome, left_out)
    encoding = Encoding(columns)
    most = min(MOST_ROWS, MOST_CELLS // (len(encoding.basis_owners) + 1))
    sample = _learning_sample(outcome, max(most, 1000), seed)

    notes = [*data.notes_on([*outcome.columns, *(column.name for column in columns)]), *column_notes]
    if not outcome.known.all():
        unknown = counted(int((~outcome.known).sum()), "row")
        notes.append(f"Not counted, since {listed(outcome.columns)} is missing there: {unknown}.")
    if len(sample) < outcome.total:
        notes.append(f"All {outcome.total:,.0f} examples are counted; the model learnt from {len(sample):,} of them.")
    notes += [*giveaway_notes(columns, outcome), *dependence_notes(data)]
    return Training(data, outcome, encoding, left_out, groups, sample, notes)


def learn(training: Training, seed: int, progress: Progress = no_progress) -> Learnt:
    """Fit the model, and give every row its chance."""
    outcome, sample = training.outcome, training.sample
    right = outcome.right[sample]
    groups = None if training.groups is None else training.groups[sample]
    offset = np.log(outcome.class_total / right.sum() * (~right).sum() / (outcome.total - outcome.class_total))
    model = fit_model(training.encoding, training.levels, right, groups, offset, seed, progress)

    log_odds = np.zeros(training.data.size)
    log_odds[sample] = model.held_out
    others = np.setdiff1d(np.flatnonzero(outcome.weights), sample)
    log_odds[others] = model.log_odds(training.encoding.levels(others))
    correlation = 0.0 if groups is None else correlation_within(right - expit(model.held_out - offset), groups)
    return Learnt(training, model, expit(log_odds), correlation)


def _sample(weights: Floats, size: int, seed: int) -> Ints:
    """A systematic sample of the shuffled rows, which has each about as often as its weight says."""
    order = np.random.default_rng(seed).permutation(len(weights))
    reached = np.cumsum(weights[order])
    return np.sort(order[np.searchsorted(reached, (np.arange(size) + 0.5) / size * reached[-1])])


def _learning_sample(outcome: Outcome, most: int, seed: int) -> Ints:
    """Every example if there is room. Otherwise a random sample, in which the rarer class has up to half."""
    if outcome.total <= most:
        return np.repeat(np.arange(len(outcome.weights)), outcome.weights.astype(int))
    rare = outcome.right if 2 * outcome.class_total < outcome.total else ~outcome.right
    rare_size = min(int(outcome.weights @ rare), most // 2)
    parts = (rare, rare_size), (~rare, most - rare_size)
    return np.concatenate([_sample(outcome.weights * part, size, seed) for part, size in parts])


def _usable_columns(data: DataTable, outcome: Outcome, left_out: Collection[str]) -> tuple[list[Column], list[str]]:
    """Encode the columns that can say something, and name those that were left out."""
    columns, notes = [], []
    unused: dict[str, list[str]] = {"as asked": [], "for only telling rows apart": [], "for having one value": []}
    asked, identifiers, constants = unused.values()
    for name in data.names:
        if name in outcome.columns:
            continue
        if name in left_out:
            asked.append(name)
            continue
        try:
            attribute = data[name]
        except InputError as error:
            notes.append(f"Left out for being unreadable: {quoted(name)}. {error}")
            continue
        if attribute.doubt:
            notes.append(Note(f"Left out: {quoted(name)}. {attribute.doubt}", "day_first", ("day_first", "yes")))
        elif attribute.is_identifier:
            identifiers.append(name)
        else:
            column = encode(attribute, outcome.weights)
            if np.ptp(column.levels[attribute.codes[outcome.weights > 0]]) == 0:
                constants.append(name)
            else:
                columns.append(column)
    return columns, [*(f"Left out {reason}: {listed(names)}." for reason, names in unused.items() if names), *notes]
