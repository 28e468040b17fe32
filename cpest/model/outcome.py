"""The outcome that matters, and the rows in which it is known."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from cpest.common.arrays import Bools, Floats, Ints
from cpest.common.errors import InputError, listed, quoted
from cpest.conditions.condition import Condition, meets
from cpest.conditions.cuts import round_cuts
from cpest.conditions.parser import Parser
from cpest.conditions.terms import Terms
from cpest.conditions.wording import readable
from cpest.tables.attribute import FEW_VALUES
from cpest.tables.data import DataTable


@dataclass(frozen=True, eq=False)
class Outcome:
    """A class, laid over a table.

    Attributes
    ----------
    text
        As a rule names it: "left = yes", "wage > 20".
    columns
        The columns that it is made from.
    right
        The rows that are of the class.
    known
        The rows that say whether they are.
    weights
        How many examples each row stands for; 0 where the outcome is not known.
    """

    text: str
    columns: tuple[str, ...]
    right: Bools
    known: Bools
    weights: Floats

    @property
    def total(self) -> float:
        return float(self.weights.sum())

    @property
    def class_total(self) -> float:
        return float(self.weights @ self.right)

    @property
    def rarer(self) -> Bools:
        """The rows of the class if those are the fewer examples, and else the other rows."""
        return self.right if 2 * self.class_total < self.total else ~self.right

    def count(self, rows: Ints) -> tuple[float, float]:
        """r and n in some rows."""
        return float(self.weights[rows] @ self.right[rows]), float(self.weights[rows].sum())


def read_outcome(data: DataTable, target: str) -> Outcome:
    """Parse a target. A yes/no column alone means "yes"."""
    parser, text = Parser(Terms(data), allow_absent=False), str(target).strip()
    column = parser.terms.find(text)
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
    parser, attributes = Parser(Terms(data), allow_absent=False), []
    for name in reversed(columns or data.names):
        with suppress(InputError):
            if data[name].value_count and not data[name].is_identifier:
                attributes.append(data[name])
    tests: list[tuple[str, str, list[str]]] = []
    for attribute in sorted(attributes, key=lambda attribute: attribute.value_count > 2):
        if attribute.missing_count and (attribute.value_count == 1 or attribute.is_date or attribute.doubt):
            tests.append((attribute.name, "is not missing", []))
        if attribute.value_count == 1 or attribute.doubt:
            continue
        if attribute.value_count <= FEW_VALUES and not attribute.is_date:
            codes = np.argsort(np.bincount(attribute.codes, data.weights, len(attribute.values)), kind="stable")
            tests += [(attribute.name, "=", [attribute.values[code]]) for code in codes if not attribute.missing[code]]
        if attribute.numeric and (attribute.value_count > 2 or attribute.is_date):
            signs = (">=", "<") if attribute.is_date else (">", "<=")
            tests += [
                (attribute.name, sign, [attribute.show(cut)]) for cut in round_cuts(attribute, [0.5]) for sign in signs
            ]
    return [found.text for name, sign, values in tests if (found := readable(parser, name, sign, values))]


def outcome_of(data: DataTable, text: str, conditions: tuple[Condition, ...]) -> Outcome:
    """Lay a parsed class over a table."""
    known = np.ones(data.size, bool)
    for condition in conditions:
        if not _is_about_missing(condition):
            known &= ~data[condition.column].missing[data[condition.column].codes]
    weights = known * (1.0 if data.weights is None else data.weights)
    return Outcome(text, tuple(part.column for part in conditions), meets(data, conditions) & known, known, weights)


def _is_about_missing(condition: Condition) -> bool:
    return condition.missing or not (condition.words or condition.numbers or condition.is_range)
