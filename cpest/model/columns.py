"""The one policy on columns: which of them anything may learn from, and why the others are left out."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from cpest.common.arrays import Floats, ratio
from cpest.common.errors import InputError, listed, quoted
from cpest.common.notes import Note
from cpest.model.constants import GIVEAWAY_PURITY, GIVEAWAY_SHARE
from cpest.model.encoding import Column
from cpest.model.outcome import Outcome
from cpest.tables.attribute import FEW_VALUES, Attribute
from cpest.tables.data import DataTable

RESTATED = 0.9  # The share of the rows in which a column must follow from the outcome's, since a few may be mistyped.
LEAST_EXAMPLES = 10  # With fewer of a class, a column can part the classes by chance.


class Usable(NamedTuple):
    """What the policy made of some columns."""

    columns: list[Column]  # Those to learn from, in the table's order.
    giveaways: list[str]
    doubtful: list[str]  # Those that wait for an answer on how to read them. The table's own notes ask.
    notes: list[str]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]


def usable_columns(
    data: DataTable,
    names: Iterable[str],
    outcome: Outcome | None = None,
    keep: Collection[str] = (),
    *,
    as_variables: bool = False,
) -> Usable:
    """Choose among some columns those that can say something of another row.

    Left out are the columns that cannot be read, that have one value, that only tell rows apart, and that give the
    outcome away. Those in `keep` are not left out for the last two reasons. A timestamp brings its hour, weekday and
    month, and ticked boxes are replaced by their options.

    With `as_variables`, for a network or a rule learner, a column stays whole, and must not have very many values.
    """
    weights = np.ones(data.size) if outcome is None else outcome.weights
    usable, identifiers, constants = Usable([], [], [], []), [], []
    for name in names:
        try:
            attribute = data[name]
        except InputError as error:
            usable.notes.append(Note(f"Left out for being unreadable: {quoted(name)}. {error}", warns=True))
            continue
        if attribute.doubt and not (as_variables and attribute.value_count <= FEW_VALUES):
            usable.doubtful.append(name)
            continue
        if name not in keep and (attribute.is_too_varied if as_variables else _tells_rows_apart(attribute, outcome)):
            identifiers.append(name)
            continue
        attributes = [attribute] if as_variables else [attribute, *data.parts(name)]
        if attribute.kind == "ticked" and not as_variables:
            del attributes[0]
        columns = [Column.of(each, weights) for each in attributes]
        columns = [column for column in columns if np.count_nonzero(column.shares) > 1]
        telling = columns[:1] if attribute.is_date else columns  # A date's hour is not filled in afterwards by itself.
        if not columns:
            constants.append(name)
        elif outcome is not None and name not in keep and any(_gives_away(column, outcome) for column in telling):
            usable.giveaways.append(name)
            text = (
                f"Left out for giving {quoted(outcome.text)} away: {quoted(name)}. It may have been filled in "
                "afterwards, or say the same in other words. If it is known beforehand, keep it."
            )
            usable.notes.append(Note(text, "giveaway", ("keep", name), warns=True))
        else:
            usable.columns.extend(columns)
    reasons = {
        "Left out as ID-like, with too many different values to learn from": identifiers,
        "Left out for having one value, or none": constants,
        "Left out until you say how to read it": usable.doubtful,
    }
    usable.notes.extend(f"{reason}: {listed(left_out)}." for reason, left_out in reasons.items() if left_out)
    return usable


def without_giveaways(notes: Iterable[str], named: Iterable[str]) -> list[str]:
    """The notes, less those that say of a column that it was left out, where a question named it and so used it."""
    options = [("keep", name) for name in named]
    return [note for note in notes if not (isinstance(note, Note) and note.option in options)]


def _tells_rows_apart(attribute: Attribute, outcome: Outcome | None) -> bool:
    """Whether a column is an ID. A batter's name is none, where each row holds many trials."""
    has_trials = outcome is not None and outcome.has_trials
    return attribute.is_identifier and (attribute.numeric or not has_trials)


def _gives_away(column: Column, outcome: Outcome) -> bool:
    """Whether a column nearly settles the outcome by itself, in all rows or in those where it is filled in."""
    if outcome.has_trials and column.attribute.kind == "numbers" and _restates_trials(column.attribute, outcome):
        return True
    levels, count = column.levels[column.attribute.codes], len(column.shares)
    r, n = (np.bincount(levels, examples, count).astype(float) for examples in (outcome.successes, outcome.weights))
    if 2 * r.sum() > n.sum():
        r = n - r
    parts = _parts(r, n, column.attribute.numeric)
    is_pure = (parts[0] >= GIVEAWAY_PURITY * parts[1]) & (parts[0] >= max(r.sum() / 2, 2 * LEAST_EXAMPLES))
    if is_pure.any() or _explained(r, n, parts) >= GIVEAWAY_SHARE:
        return True
    r[-1] = n[-1] = 0
    return _explained(r, n, _parts(r, n, column.attribute.numeric)) >= GIVEAWAY_SHARE


def _restates_trials(attribute: Attribute, outcome: Outcome) -> bool:
    """Whether a column was worked out from the successes and trials: the failures, or either's rounded rate."""
    numbers = attribute.numbers[attribute.codes]
    rows = np.flatnonzero((outcome.weights > 0) & ~np.isnan(numbers))
    numbers, rate = numbers[rows], outcome.y[rows]
    step = next((10.0**-places for places in range(6) if np.allclose(numbers, numbers.round(places), 0, 1e-9)), 1e-6)
    matches = [numbers == (outcome.weights - outcome.successes)[rows]]
    for scale in (scale for scale in (1, 100, 1000) if step <= scale / 100):
        matches += [np.abs(numbers - scale * share) <= 0.51 * step for share in (rate, 1 - rate)]
    return any(match.mean() >= RESTATED and np.ptp(numbers[match]) > 0 for match in matches)


def _parts(r: Floats, n: Floats, numeric: bool) -> Floats:
    """r and n on one side of each way to part a column's levels in two."""
    counts = np.array([r, n])
    if numeric:  # Below or above each border, without or with the missing values.
        below = np.cumsum(counts[:, :-1], axis=1)
        sides = np.hstack([below, below[:, -1:] - below])
        return np.hstack([sides, sides + counts[:, -1:]])
    # A word with few examples can be pure by chance, so such words are taken at the overall rate.
    rates = np.where(n >= LEAST_EXAMPLES / 2, ratio(r, n), ratio(r.sum(), n.sum()))
    return np.cumsum(counts[:, np.argsort(-rates, kind="stable")], axis=1)


def _explained(r: Floats, n: Floats, parts: Floats) -> float:
    """The most of the outcome's variance that one of the partings explains: φ² of its 2 × 2 table."""
    total, class_total = n.sum(), r.sum()
    if min(class_total, total - class_total) < LEAST_EXAMPLES:
        return 0.0
    rate, (part_r, part_n) = class_total / total, parts
    return float(ratio(np.square(part_r - part_n * rate), part_n * (total - part_n) * rate * (1 - rate)).max())
