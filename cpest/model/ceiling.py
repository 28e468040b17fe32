"""`noise_ceiling`: the most that the label noise can be."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self, cast

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, Ints, Progress, no_progress, part_of
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.common.notes import warn
from cpest.conditions.condition import Condition
from cpest.model.classes import MOST_CLASSES, ClassModel, ClassModels
from cpest.model.constants import CONFIDENT_SHARE
from cpest.model.dependence import effective_size
from cpest.model.outcome import Outcome, outcome_of, read_outcome
from cpest.model.training import columns_named
from cpest.tables.data import DataSource, DataTable, read_data_table
from cpest.tables.options import TableOptions

LEAST_EXAMPLES = 20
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


def class_bound(scores: Floats, y: Bools, weights: Floats, groups: Ints | None, correlation: float) -> list[float]:
    """The number of a class's most confident examples, their error rate, and Clopper and Pearson's upper limit of it.

    Examples that tie with the last are taken too, since a table that is sorted by class would favour some.
    """
    order = np.argsort(-scores, kind="stable")
    last = order[np.searchsorted(np.cumsum(weights[order]), CONFIDENT_SHARE * weights[y].sum() - 1e-9)]
    confident = np.flatnonzero(scores >= scores[last])
    wrong = 1 - np.average(y[confident], weights=weights[confident])
    size = effective_size(confident, None, groups, correlation)
    upper = betaincinv(wrong * size + 1, (1 - wrong) * size, LEVEL) if wrong < 1 else 1.0
    return [len(confident), float(wrong), float(upper)]


def ceiling_of(classes: Sequence[ClassModel], notes: Sequence[str] = ()) -> NoiseCeiling | None:
    """The ceiling for classes that exclude each other, if any has examples. The opposite of a lone one is one too."""
    if len(classes) == 1:
        only = classes[0]
        classes = [only, ClassModel(replace(only.outcome, text=REST), only.model, not only.is_opposite)]
    bounds = {}
    for outcome, model, is_opposite in classes:
        training, sign = model.training, -1 if is_opposite else 1
        y, rate = training.y != is_opposite, 1 - training.base_rate if is_opposite else training.base_rate
        if y.any():  # The sample may hold more than its share of one class.
            weights = np.where(y, rate / y.sum(), (1 - rate) / max((~y).sum(), 1)) * len(y)
            scores = sign * model.stack.held_out
            bounds[outcome.text] = class_bound(scores, y, weights, training.sample_groups, model.correlation)
    by_class = pd.DataFrame(bounds.values(), pd.Index(bounds, name="class"), ["rows", "estimate", "upper"])
    return NoiseCeiling.of(by_class, notes) if bounds else None


def noise_ceiling(
    data: DataSource,
    target: str,
    *,
    leave_out: Iterable[str] = (),
    keep: Iterable[str] = (),
    seed: int = 0,
    progress: Progress = no_progress,
    **options: Any,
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
    leave_out, keep
        Columns not to use, and columns to use although they give the class away.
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
    >>> size, missed = rng.random(6000), rng.random(6000) < 0.3
    >>> table = pd.DataFrame({"size": size, "label": np.where((size > 0.8) & ~missed, "large", "small")})
    >>> noise_ceiling(table, "label").by_class["estimate"].round(1).to_dict()
    {'large': 0.3, 'small': 0.0}
    """
    seed, target = p.SEED.integer(seed), str(target)
    table = read_data_table(data, TableOptions.of(**options), [target, target.partition("=")[0].strip()])
    outcomes = _classes(table, target)
    sources, total = outcomes[0].columns, int(outcomes[0].total)
    if total < LEAST_EXAMPLES:
        few = counted(total, "row")
        raise InputError(
            f"Column {listed(sources)} has a class in {few}; it takes {LEAST_EXAMPLES} to bound the noise."
        )
    if outcomes[0].class_total in (0, total):
        raise InputError(f"Column {listed(sources)} has only the value {quoted(outcomes[0].text)}.")
    models = ClassModels(table, columns_named(table, leave_out), columns_named(table, keep), seed)
    steps = np.linspace(0, 1, len(outcomes) + 1)
    classes = [models.of(outcome, part_of(progress, *steps[at : at + 2])) for at, outcome in enumerate(outcomes)]
    notes = list(dict.fromkeys(note for model in models.fitted for note in model.notes()))
    if not any(model.training.usable.columns or model.training.usable.giveaways for model in models.fitted):
        raise InputError(" ".join([f"The data has no column from which to predict {listed(sources)}.", *notes]))
    ceiling = cast(NoiseCeiling, ceiling_of(classes, notes))
    if unbounded := ceiling.by_class.index[ceiling.by_class["upper"] >= 0.5].tolist():
        ceiling.notes.append(
            f"The other columns predict {listed(unbounded)} too weakly to keep the noise there under ½."
        )
    progress(1)
    warn(ceiling.notes)
    return ceiling


def _classes(table: DataTable, target: str) -> list[Outcome]:
    """Each value of a column that has examples, or else the one class that the target names."""
    if table.find(target) is None and any(sign in target for sign in "=<>/"):
        return [read_outcome(table, target)]
    column = table[target].merged()
    values = sorted(column.values[~column.missing])
    if len(values) > MOST_CLASSES or not values:
        raise InputError(
            f"Column {quoted(column.name)} has {len(values):,} different values; the limit for classes is "
            f"{MOST_CLASSES}. Name one class, as in {quoted(f'{column.name} = {values[0] if values else 1}')}."
        )
    outcomes = [outcome_of(table, value, (Condition(column.name, (value,)),)) for value in values]
    return [outcome for outcome in outcomes if outcome.class_total]
