"""Which class a number stands for, as in a tree that was fitted on 0 and 1. The rows that the rules cover decide."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from cpest.common.arrays import Floats
from cpest.common.errors import InputError, quoted
from cpest.conditions.condition import Condition, Rule
from cpest.rules.counting.counted import Coverage
from cpest.tables.data import DataTable

MOST_RULES = 500  # Of a forest, so many leaves are held against the data.
DECISIVE = 3.0  # Standard errors.


class Outcome(NamedTuple):
    conditions: tuple[Condition, ...]
    label: str


class Numbering(NamedTuple):
    """A guess at what the rules' class numbers stand for."""

    meanings: dict[str, Outcome]  # By number.
    classes: list[Outcome]  # All that a number could stand for.

    def __str__(self) -> str:
        return ", ".join(f"{code} = {quoted(outcome.label)}" for code, outcome in list(self.meanings.items())[:12])


def best_numbering(guess: Numbering, rules: Sequence[Rule], data: DataTable) -> tuple[Numbering, bool]:
    """Give each number the class that its rules pick out, and say whether that is beyond chance where it differs."""
    counts, sizes = _confusion(guess, rules[:MOST_RULES], data)
    residuals = _residuals(counts, sizes)
    guessed = np.array([guess.classes.index(outcome) for outcome in guess.meanings.values()])
    codes, best = linear_sum_assignment(residuals, maximize=True)
    if residuals[codes, best].sum() <= residuals[codes, guessed].sum() + 1e-9:
        return guess, True
    meanings = {code: guess.classes[place] for code, place in zip(guess.meanings, best, strict=True)}
    return guess._replace(meanings=meanings), bool((residuals[codes, best][best != guessed] > DECISIVE).all())


def in_doubt(guess: Numbering, other: Numbering) -> InputError:
    """The question for a user whose data speaks against the guess, and does not settle the matter."""
    return InputError(
        f"The rules number their classes. In sorted order those are {guess}, but the rows that the rules cover "
        f"suggest {other}. Give the order of the classes (class_order), starting with the class that is 0.",
        "class_order",
    )


def renumbered(rules: Sequence[Rule], guess: Numbering, numbering: Numbering) -> list[Rule]:
    """The rules with each guessed class replaced by what its number stands for."""
    changes = {guess.meanings[code]: outcome for code, outcome in numbering.meanings.items()}
    outcomes = (changes.get(own := Outcome(rule.outcome, rule.label), own) for rule in rules)
    return [rule._replace(outcome=new.conditions, label=new.label) for rule, new in zip(rules, outcomes, strict=True)]


def _confusion(guess: Numbering, rules: Sequence[Rule], data: DataTable) -> tuple[Floats, Floats]:
    """How many examples of each class the rules of each number cover, and how many the data has."""
    weights = np.ones(data.size) if data.weights is None else data.weights
    members = [np.flatnonzero(conditions[0].holds(data[conditions[0].column])) for conditions, _ in guess.classes]
    places = {outcome.conditions: place for place, outcome in enumerate(guess.meanings.values())}
    votes = np.zeros((len(places), data.size))
    rules = [rule for rule in rules if rule.outcome in places]
    for rule, rows in zip(rules, Coverage(rules, data, np.ones(data.size, bool), None).covered_rows(), strict=True):
        votes[places[rule.outcome], rows] += 1
    shares = votes / np.maximum(votes.sum(axis=0), 1) * weights  # A row counts once, however many rules cover it.
    counts = np.column_stack([shares[:, rows].sum(axis=1) for rows in members])
    return counts, np.array([weights[rows].sum() for rows in members])


def _residuals(counts: Floats, sizes: Floats) -> Floats:
    """The counts' adjusted Pearson residuals. Rules of one class that cover all rows are held against equal shares."""
    covered, shares = counts.sum(axis=1, keepdims=True), sizes / max(sizes.sum(), 1)
    left = 1 - covered / max(sizes.sum(), 1)
    if left.min() < 1e-9:
        shares, left = np.full(len(sizes), 1 / len(sizes)), np.ones_like(left)
    return (counts - covered * shares) / np.sqrt(np.maximum(covered * shares * (1 - shares) * left, 1e-9))
