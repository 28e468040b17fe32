"""`noise_ceiling`."""

from typing import Any

import numpy as np

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Ints, Progress, no_progress
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.rules.assessment import classifiers
from cpest.rules.assessment.ceiling import NoiseCeiling, ceiling
from cpest.rules.assessment.columns import usable_columns
from cpest.rules.assessment.features import from_attributes
from cpest.rules.assessment.gathering import MOST_CLASSES
from cpest.tables.attribute import Attribute
from cpest.tables.data import DataSource, read_data_table
from cpest.tables.options import TableOptions


def noise_ceiling(
    data: DataSource, target: str, *, seed: int = 0, progress: Progress = no_progress, **options: Any
) -> NoiseCeiling:
    """Estimate the most that the label noise η can be.

    Where the other columns leave no doubt about the class, every wrong label is noise. So η is at most the error
    rate of the most confident out-of-fold predictions. It can be much less: an outcome that is really uncertain
    looks the same.

    Parameters
    ----------
    data
        A table with a row for each example: a path, an open file, bytes or a DataFrame.
    target
        The class column, or "column = value" for one class against the rest.
    seed
        The same seed gives the same result.
    progress
        A function that is told, now and then, the share of the work that is done.
    **options
        How to read the table: `sheet`, `decimal`, `encoding`, `header`, `names`, `missing` and `skip_bad_rows`.

    Returns
    -------
    NoiseCeiling
        A named pair of the `estimate` and the `upper` end of its 95% interval. Neither is above ½.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> size, flipped = rng.random(600), rng.random(600) < 0.1
    >>> result = noise_ceiling(pd.DataFrame({"size": size, "large": (size > 0.5) ^ flipped}), "large")
    >>> 0.05 < result.estimate < 0.15 and result.upper > 0.1
    True
    """
    seed = p.SEED.integer(seed)
    column, _, value = map(str.strip, str(target).partition("="))
    table = read_data_table(data, TableOptions(**options), [str(target), column])
    if table.find(str(target)) is not None:
        column, value = str(target), ""
    outcome = table[column]
    rows = np.flatnonzero(~outcome.missing[outcome.codes])
    classes = _classes(outcome, rows, value)
    attributes, notes = usable_columns(table, rows, classes, [outcome.name], in_rules=None)
    if not attributes:
        raise InputError(" ".join([f"The data has no column from which to predict {quoted(outcome.name)}.", *notes]))
    predictions = classifiers.predict(from_attributes(attributes, rows), classes, seed, progress)
    return ceiling(predictions.scores, classes)


def _classes(outcome: Attribute, rows: Ints, value: str) -> Bools:
    """Mark the rows of each value of a column, or of one value, as classes × rows."""
    if len(rows) < classifiers.LEAST_ROWS:
        raise InputError(
            f"Column {quoted(outcome.name)} has a class in {counted(len(rows), 'row')}; "
            f"it takes {classifiers.LEAST_ROWS} to bound the noise."
        )
    labels = outcome.values[outcome.codes[rows]]
    values = sorted(set(labels))
    if len(values) == 1:
        raise InputError(f"Column {quoted(outcome.name)} has only the value {quoted(values[0])}.")
    if value:
        if value not in values:
            raise InputError(f"Column {quoted(outcome.name)} has no value {quoted(value)}; it has {listed(values)}.")
        values = [value]
    if len(values) > MOST_CLASSES:
        raise InputError(
            f"Column {quoted(outcome.name)} has {len(values):,} different values; the limit for classes is "
            f"{MOST_CLASSES}. Name one class, as in {quoted(f'{outcome.name} = {values[0]}')}."
        )
    return np.array([labels == name for name in values])
