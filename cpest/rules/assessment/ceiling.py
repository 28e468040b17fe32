"""`noise_ceiling`: the most that the label noise can be."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, Ints, Progress, no_progress
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.conditions.condition import Rule
from cpest.conditions.parser import Parser
from cpest.conditions.terms import Terms
from cpest.model.dependence import effective_rows, example_groups
from cpest.rules.assessment.classifiers import LEAST_ROWS, MOST_CLASSES, predict
from cpest.rules.assessment.features import example_rows, from_attributes, usable_columns
from cpest.rules.counting.counted import Coverage
from cpest.tables.data import DataSource, DataTable, read_data_table
from cpest.tables.groups import dependence_notes
from cpest.tables.options import TableOptions

CONFIDENT_SHARE = 0.4
LEVEL = 0.975  # Of the upper end of a 95% interval.
REST = "(the rest)"


class Bound(NamedTuple):
    """An estimate of a rate's ceiling, and the upper end of its 95% confidence interval."""

    estimate: float
    upper: float


class NoiseCeiling(Bound):
    """How large η can be in any class, as a pair. An outcome that is really uncertain looks like noise.

    Attributes
    ----------
    estimate, upper : float
        The highest of the classes' figures, but at most ½, where the data bounds nothing.
    by_class : DataFrame
        For each class, the number of `rows` that were most confidently predicted to be of it, the share of those that
        are labelled otherwise as the `estimate`, and the `upper` end of its 95% confidence interval.
    notes : list of str
        How the table was read, what was left out, and whether rows seem to depend on each other.
    """

    by_class: pd.DataFrame
    notes: list[str]

    @classmethod
    def of(cls, by_class: pd.DataFrame, notes: Sequence[str] = ()) -> Self:
        """The ceiling that holds for all these classes."""
        ceiling = cls(*by_class[["estimate", "upper"]].max().clip(upper=0.5).tolist())
        ceiling.by_class, ceiling.notes = by_class, list(notes)
        return ceiling

    @property
    def shared(self) -> Bound:
        """The ceiling if all classes have the same η: that of the class that is bounded best."""
        return Bound(*self.by_class.nsmallest(1, "upper")[["estimate", "upper"]].iloc[0].clip(upper=0.5).tolist())


def class_bounds(
    scores: Floats, classes: Bools, labels: Sequence[str], groups: Ints, correlation: float
) -> pd.DataFrame:
    """Each class's error rate among its most confident predictions, with Clopper and Pearson's upper limit.

    `scores` and `classes` are classes × rows, and a row is of one class at most. Rows of none form a further class.
    """
    rest = ~classes.any(axis=0)
    if rest.any():
        scores, classes, labels = np.vstack([scores, -scores.sum(axis=0)]), np.vstack([classes, rest]), [*labels, REST]
    bounds = {}
    for label, score, right in zip(labels, scores, classes, strict=True):
        if right.any():
            # Rows that tie with the last are taken too, since a table that is sorted by class would favour some.
            confident = score >= np.sort(score)[-int(np.ceil(CONFIDENT_SHARE * right.sum()))]
            wrong, size = 1 - right[confident].mean(), effective_rows(groups[confident], correlation)
            upper = betaincinv(wrong * size + 1, (1 - wrong) * size, LEVEL) if wrong < 1 else 1.0
            bounds[label] = confident.sum(), wrong, upper
    return pd.DataFrame(bounds.values(), pd.Index(bounds, name="class"), ["rows", "estimate", "upper"])


def noise_ceiling(
    data: DataSource, target: str, *, seed: int = 0, progress: Progress = no_progress, **options: Any
) -> NoiseCeiling:
    """Estimate the most that the label noise η can be, in each class.

    Where the other columns leave no doubt about the class, every wrong label is noise. So the share of a class that is
    mislabelled is at most the error rate of the most confident out-of-fold predictions of that class. It can be much
    less: an outcome that is really uncertain looks the same.

    Parameters
    ----------
    data
        A table with a row for each example: a path, an open file, bytes or a DataFrame.
    target
        The class column; or one class against the rest, as in "churn = yes" or "wage > 20".
    seed
        The same seed gives the same result.
    progress
        A function that is told, now and then, the share of the work that is done.
    **options
        `groups` names the column that says whose row it is, and `counts` a column of frequencies. How to read the
        table: `sheet`, `decimal`, `encoding`, `header`, `names`, `missing`, `day_first` and `skip_bad_rows`.

    Returns
    -------
    NoiseCeiling
        A named pair of the `estimate` and the `upper` end of its 95% interval, for the class where they are highest.
        Neither is above ½. Its `by_class` has each class's figures, and `shared` the pair if all have the same η. Its
        `notes` say what was left out, and whether rows seem to depend on each other.

    Examples
    --------
    Three in ten of the large ones were labelled small.

    >>> rng = np.random.default_rng(0)
    >>> size, missed = rng.random(2000), rng.random(2000) < 0.3
    >>> table = pd.DataFrame({"size": size, "label": np.where((size > 0.8) & ~missed, "large", "small")})
    >>> noise_ceiling(table, "label").by_class["estimate"].round(1).to_dict()
    {'large': 0.3, 'small': 0.0}
    """
    seed, target = p.SEED.integer(seed), str(target)
    table = read_data_table(data, TableOptions.of(**options), [target, target.partition("=")[0].strip()])
    sources, known, marked = _classes(table, target)
    rows = example_rows(table, known, seed)
    labels = [label for label in marked if marked[label][rows].any()]
    classes = np.array([marked[label][rows] for label in labels])
    if len(rows) < LEAST_ROWS:
        few = counted(len(rows), "row")
        raise InputError(f"Column {listed(sources)} has a class in {few}; it takes {LEAST_ROWS} to bound the noise.")
    if len(labels) == 1:
        raise InputError(f"Column {listed(sources)} has only the value {quoted(labels[0])}.")
    attributes, notes = usable_columns(table, rows, classes, sources, in_rules=None)
    if not attributes:
        raise InputError(" ".join([f"The data has no column from which to predict {listed(sources)}.", *notes]))

    groups = example_groups(table, rows)
    predictions = predict(from_attributes(attributes, rows), classes, groups, seed, progress)
    bounds = class_bounds(predictions.scores, classes, labels, groups, predictions.correlations.max())
    notes = [*dependence_notes(table), *table.notes_on([*sources, *(column.name for column in attributes)]), *notes]
    if not known.all():
        notes.append(f"Left out {counted(int((~known).sum()), 'row')} whose class is missing.")
    if unbounded := bounds.index[bounds["upper"] >= 0.5].tolist():
        notes.append(f"The other columns predict {listed(unbounded)} too weakly to keep the noise there under ½.")
    return NoiseCeiling.of(bounds, notes)


def _classes(table: DataTable, target: str) -> tuple[tuple[str, ...], Bools, dict[str, Bools]]:
    """The columns that the classes are made from, the rows that have a class, and the rows of each class."""
    if table.find(target) is None and any(sign in target for sign in "=<>"):
        outcome = Parser(Terms(table), allow_absent=False).conjunction(target, strict=True)
        coverage = Coverage([Rule((), outcome, target, False)], table, np.ones(table.size, bool), None)
        known, right = coverage.class_rows(0)
        return tuple(condition.column for condition in outcome), known, {target: right, REST: known & ~right}
    column = table[target]
    values = sorted(column.values[~column.missing])
    if len(values) > MOST_CLASSES:
        raise InputError(
            f"Column {quoted(column.name)} has {len(values):,} different values; the limit for classes is "
            f"{MOST_CLASSES}. Name one class, as in {quoted(f'{column.name} = {values[0]}')}."
        )
    marked = {value: (column.values == value)[column.codes] for value in values}
    return (column.name,), ~column.missing[column.codes], marked
