"""`assess_rules` and `noise_ceiling`."""

from typing import Any

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Ints, Progress, no_progress
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.rules.analysis import Analysis, analyse
from cpest.rules.assessment import classifiers
from cpest.rules.assessment.ceiling import NoiseCeiling, ceiling
from cpest.rules.assessment.columns import usable_columns
from cpest.rules.assessment.combine import assess
from cpest.rules.assessment.features import from_attributes
from cpest.rules.assessment.gathering import MOST_CLASSES, gather
from cpest.rules.assessment.result import Assessment
from cpest.rules.assessment.shortlist import FALSE_SHARE, THRESHOLD
from cpest.rules.assumptions import TableNoise
from cpest.rules.counting.count import CountOptions, count_on_data
from cpest.rules.priors import Prior
from cpest.rules.readers.files import read_rule_set
from cpest.rules.readers.reading import ReadOptions
from cpest.rules.readers.recognition import RuleSource
from cpest.tables.attribute import Attribute
from cpest.tables.data import DataSource, read_data_table
from cpest.tables.options import TableOptions

COUNTING_OPTIONS = ("target", "test", "split", "ordered")


def assess_rules(
    rules: RuleSource,
    data: DataSource | None = None,
    noise: TableNoise = None,
    seed: int = 0,
    *,
    prior: Prior | None = None,
    t: float = p.T.default,
    threshold: float | None = None,
    false_share: float = FALSE_SHARE.default,
    noisy_test: bool | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> pd.DataFrame:
    """Estimate how often learnt rules will be right on fresh data, allowing for their selection.

    A learner keeps the rules whose counts look best, so r/n flatters them. This uses the best evidence at hand to
    take that off: the training table, test counts, both, or a tree's own structure.

    Parameters
    ----------
    rules
        Anything that `read_rules` reads or returns, or a fitted scikit-learn tree or forest. With `data`, also a list
        of texts such as "age > 30 => survived = yes".
    data
        The table on which the rules were learnt. They are counted on it anew.
    noise
        η, (φ, ψ) or {class: η} of the training labels. It wins over the table's column.
    seed
        The same seed gives the same result.
    prior
        P(C), or {class: P(C)}. It wins over the table's column.
    t
        The tolerance of the significance.
    threshold
        If given, adds the columns `probability_above`, which is P(p > threshold), and `shortlist`.
    false_share
        The share of the shortlist that may be expected to miss the threshold.
    noisy_test
        Whether the test labels are as noisy as the training labels. By default only those of a `split` are.
    progress
        A function that is told, now and then, the share of the work that is done.
    **options
        Those of `read_rules` and, with `data`, of `count_rules`, such as `target`, `test` and `split`.

    Returns
    -------
    DataFrame
        The rule table in the order given, plus `estimate`, `lower` and `upper` (95%), `significance`, and `basis`:
        "data", "test", "tree" or "counts". Its ``attrs["notes"]`` say what was used and what would improve it.

    Examples
    --------
    A fair coin is tossed eight times at each hour of the day, and a search finds the hour that is best for heads.

    >>> coin = np.random.default_rng(0).choice(["heads", "tails"], 192)
    >>> tosses = pd.DataFrame({"hour": np.arange(192) % 24, "coin": coin})
    >>> hour = (tosses["coin"] == "heads").groupby(tosses["hour"]).sum().idxmax()
    >>> rule = assess_rules([f"hour = {hour} => coin = heads"], tosses)
    >>> rule[["r", "n", "estimate", "lower", "upper", "basis"]].round(1)
         r    n  estimate  lower  upper basis
    0  6.0  8.0       0.5    0.2    0.7  data
    """
    seed, t, false_share = p.SEED.integer(seed), p.T.number(t), FALSE_SHARE.number(false_share)
    if threshold is not None:
        threshold = THRESHOLD.number(threshold)
    if noisy_test is None:
        noisy_test = options.get("split") is not None

    if data is None:
        _refuse_counting(rules, options)
        reading = {name: value for name, value in options.items() if name not in COUNTING_OPTIONS}
        rule_set, on_data = read_rule_set(rules, ReadOptions.of(prior=prior, **reading)), None
    else:
        on_data = count_on_data(rules, data, CountOptions.of(seed=seed, keep_given=True, **options))
        rule_set = on_data.rules
    analysis = analyse(rule_set.table, prior, noise=noise, t=t, noisy_test=noisy_test)
    notes = [*rule_set.notes, *analysis.notes()]  # This also refuses a bad `noise` before the slow step.

    evidence = gather(rule_set, on_data, seed=seed, progress=progress)
    assessment = assess(evidence, analysis)
    table = results(assessment, analysis, threshold, false_share)
    table.attrs = {"format": rule_set.format, "notes": [*notes, *evidence.notes, *assessment.notes]}
    return table


def _refuse_counting(rules: RuleSource, options: dict[str, Any]) -> None:
    if isinstance(rules, list | tuple):
        raise InputError("Rules given as a list of texts have no counts, so they need their data.", "data")
    for name in COUNTING_OPTIONS:
        if options.get(name) is not None:
            raise InputError(f"The option {quoted(name)} is for counting on the training data, and none is given.")


def results(
    assessment: Assessment, analysis: Analysis, threshold: float | None = None, false_share: float = FALSE_SHARE.default
) -> pd.DataFrame:
    """The rule table, with an assessment as further columns."""
    lower, upper = assessment.interval()
    columns = {
        "estimate": assessment.estimate,
        "lower": lower,
        "upper": upper,
        "significance": assessment.significance(analysis.assumptions.t),
        "basis": assessment.basis,
    }
    if threshold is not None:
        columns["probability_above"] = assessment.probability_above(threshold)
        columns["shortlist"] = assessment.shortlist(threshold, false_share)
    return analysis.table.with_results(columns)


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
