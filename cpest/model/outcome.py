"""The outcome that matters, and the rows in which it is known."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from cpest.common.arrays import Bools, Floats, Ints, ratio
from cpest.common.errors import InputError, listed, quoted
from cpest.conditions.condition import Condition, known_rows, meets, non_answer_notes
from cpest.conditions.cuts import round_cuts
from cpest.conditions.parser import Parser
from cpest.conditions.terms import Terms
from cpest.conditions.values import bare
from cpest.conditions.wording import readable
from cpest.tables.attribute import FEW_VALUES, Attribute
from cpest.tables.counts import are_counts
from cpest.tables.data import DataTable

TRIALS_NAME = re.compile(
    r"(.*[\W_])?(n|ab|at.?bats?|trials|attempts|tries|total|views|impressions|visitors|sessions|sent|played|games|"
    r"shots|tested|applied|applicants|applications|patients|operations)",
    re.IGNORECASE,
)
LEAST_CORRELATION = 0.5  # Of successes with trials, for a pair to be offered whose names say nothing.
SAMPLED_ROWS, MOST_PAIRED = 5000, 30  # So many rows and columns are searched for such a pair.


@dataclass(frozen=True, eq=False)
class Outcome:
    """A class, laid over a table.

    Attributes
    ----------
    text
        As a rule names it: "left = yes", "wage > 20", "clicks / views".
    columns
        The columns that it is made from.
    y
        The share of each row's examples that have the outcome: 1 or 0, or successes over trials.
    known
        The rows that say whether they are.
    weights
        How many examples each row stands for; 0 where the outcome is not known.
    has_trials
        Whether it is a column of successes out of a column of trials.
    notes
        Warnings of the rows that are not known although their cells are filled in.
    """

    text: str
    columns: tuple[str, ...]
    y: Floats
    known: Bools
    weights: Floats
    has_trials: bool = False
    notes: tuple[str, ...] = ()

    @property
    def total(self) -> float:
        return float(self.weights.sum())

    @property
    def class_total(self) -> float:
        return float(self.successes.sum())

    @cached_property
    def successes(self) -> Floats:
        """How many of each row's examples have the outcome."""
        return np.round(self.y * self.weights)

    def count(self, rows: Ints) -> tuple[float, float]:
        """r and n in some rows."""
        return float(self.successes[rows].sum()), float(self.weights[rows].sum())


def read_outcome(data: DataTable, target: str) -> Outcome:
    """Parse a target. A yes/no column alone means "yes", and "clicks / views" names successes and trials."""
    parser, text = Parser(Terms(data), allow_absent=False), str(target).strip()
    column = parser.terms.find(text)
    if not column and (pair := trials_named(data, text)):
        return trials_outcome(data, *pair)
    if column and not parser.terms.values[column].is_flag:
        examples = likely_outcomes(data, [column]) or [f"{column} = …"]
        raise InputError(f"Say which outcome matters, as in {listed(examples)}.", "target")
    try:
        conditions = parser.conjunction(text, strict=True)
    except InputError as error:
        raise InputError(f"The target {quoted(text)}: {str(error).rstrip('.')}.", error.remedy or "target") from None
    if not conditions:
        raise InputError(f"The target {quoted(text)} names no column.", "target")
    if len(conditions) == 1 and len(conditions[0].words) == 1 and not (conditions[0].negated or conditions[0].missing):
        plainest = readable(parser, conditions[0].column, "=", conditions[0].words)
        text = plainest.text if plainest else text
    return outcome_of(data, text, conditions)


def likely_outcomes(data: DataTable, columns: Sequence[str] = ()) -> list[str]:
    """Targets that a user might mean: of two-valued columns first, of later columns first, and rarer values first.

    A column that holds only a mark or a date, and is otherwise empty, says by being filled in that something happened.
    """
    parser, offered = Parser(Terms(data), allow_absent=False), data.readable(reversed(columns or data.names))
    attributes = [column for column in offered if column.value_count and not column.is_identifier]
    tests: list[tuple[str, str, list[str]]] = []
    for attribute in sorted(attributes, key=lambda attribute: attribute.value_count > 2):
        if attribute.missing_count and (attribute.value_count == 1 or attribute.is_date or attribute.doubt):
            tests.append((attribute.name, "is not missing", []))
        if attribute.value_count == 1 or attribute.doubt:
            continue
        if attribute.value_count <= FEW_VALUES and not attribute.is_date:
            codes = np.argsort(np.bincount(attribute.codes, data.weights, len(attribute.values)), kind="stable")
            is_open = attribute.missing | np.isin(attribute.values, attribute.reading.non_answers)
            tests += [(attribute.name, "=", [attribute.values[code]]) for code in codes if not is_open[code]]
        if attribute.numeric and (attribute.value_count > 2 or attribute.is_date):
            signs = (">=", "<") if attribute.is_date else (">", "<=")
            tests += [
                (attribute.name, sign, [attribute.show(cut)]) for cut in round_cuts(attribute, [0.5]) for sign in signs
            ]
    targets = [test.text for name, sign, values in tests if (test := readable(parser, name, sign, values))]
    named, unnamed = _likely_trials(attributes)
    if any(attribute.value_count == 2 for attribute in attributes):
        return [*named, *targets, *unnamed]
    return [*named, *unnamed, *targets]


def _likely_trials(attributes: Sequence[Attribute]) -> tuple[list[str], list[str]]:
    """Pairs of columns that could be successes and trials: those whose names say so, and those that grow together."""
    counts = {}
    for attribute in attributes:
        numbers = attribute.numbers[attribute.codes[:SAMPLED_ROWS]]
        if (
            attribute.numeric
            and not attribute.is_date
            and np.nanmax(attribute.numbers) > 1
            and are_counts(numbers[~np.isnan(numbers)]).all()
        ):
            counts[attribute.name] = numbers
    named, unnamed = [], {}
    for successes, trials in permutations(list(counts)[:MOST_PAIRED], 2):
        pair = np.array([counts[successes], counts[trials]])
        pair = pair[:, ~np.isnan(pair).any(axis=0)]
        if (pair[0] > pair[1]).any() or not (pair[0] < pair[1]).any():
            continue
        if TRIALS_NAME.fullmatch(trials):
            named.append(f"{successes} / {trials}")
        elif np.ptp(pair, axis=1).all() and (correlation := np.corrcoef(pair)[0, 1]) > LEAST_CORRELATION:
            unnamed[f"{successes} / {trials}"] = correlation
    return named[::-1], sorted(unnamed, key=unnamed.__getitem__, reverse=True)[:3]


def trials_named(data: DataTable, text: str) -> tuple[str, str] | None:
    """The columns of successes and of trials, if the text is "clicks / views"."""
    for slash in re.finditer("/| out of ", text):
        successes, trials = (data.find(bare(part)) for part in (text[: slash.start()], text[slash.end() :]))
        if successes and trials:
            return successes, trials
    return None


def trials_outcome(data: DataTable, successes: str, trials: str) -> Outcome:
    """Lay successes out of trials over a table. Each trial is an example."""
    numbers = []
    for column in (data[successes], data[trials]):
        bad = ~column.missing & (~are_counts(column.numbers) | column.is_date)
        if bad.any():
            row = bad[column.codes].argmax()
            raise InputError(
                f"Row {data.rows[row]}, column {column.name}: {quoted(column.values[column.codes[row]])} is not a "
                "count. Successes and trials are whole numbers from 0 to 10¹².",
                "target",
            )
        numbers.append(column.numbers[column.codes])
    r, n = numbers
    if (r > n).any():
        row = (r > n).argmax()
        raise InputError(
            f"Row {data.rows[row]} has more successes than trials: {quoted(successes)} is {r[row]:,.0f} and "
            f"{quoted(trials)} is {n[row]:,.0f}. The successes come first, as in 'clicks / views'.",
            "target",
        )
    known = ~np.isnan(r + n)
    weights = np.where(known, n, 0)
    if data.weights is not None and {successes, trials} <= set(data.names):
        weights = weights * data.weights
    return Outcome(
        f"{successes} / {trials}", (successes, trials), np.where(known, ratio(r, n), 0), known, weights, True
    )


def outcome_of(data: DataTable, text: str, conditions: tuple[Condition, ...]) -> Outcome:
    """Lay a parsed class over a table."""
    known = known_rows(data, conditions)
    weights = known * (1.0 if data.weights is None else data.weights)
    y = (meets(data, conditions) & known).astype(float)
    notes = tuple(non_answer_notes(data, conditions))
    return Outcome(text, tuple(part.column for part in conditions), y, known, weights, notes=notes)
