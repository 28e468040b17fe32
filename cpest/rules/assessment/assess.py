"""`assess_rules`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Progress, no_progress
from cpest.common.errors import InputError, counted, quoted
from cpest.common.notes import warn
from cpest.model.model import Model
from cpest.model.training import columns_named
from cpest.rules.analysis import TableNoise, analyse
from cpest.rules.assessment.gathering import gather
from cpest.rules.assessment.ranking import AssessedRules, Ranking, with_assessment
from cpest.rules.assessment.saved import Saved, without_results
from cpest.rules.assessment.shortlist import FALSE_SHARE, THRESHOLD
from cpest.rules.counting.count import COUNT_KEYWORDS, CountOptions, count_on_data
from cpest.rules.priors import Prior
from cpest.rules.readers.files import read_rule_set
from cpest.rules.readers.reading import READ_KEYWORDS, ReadOptions
from cpest.rules.readers.recognition import RuleSource
from cpest.tables.data import DataSource
from cpest.tables.frames import as_pandas
from cpest.tables.options import check_keywords

OWN_KEYWORDS = [
    "noise",
    "t",
    "threshold",
    "false_share",
    "fold",
    "any_noise",
    "noisy_test",
    "leave_out",
    "keep",
    "progress",
]


def assess_rules(
    rules: RuleSource,
    data: DataSource | Model | None = None,
    noise: TableNoise = None,
    seed: int = 0,
    *,
    prior: Prior | None = None,
    t: float = p.T.default,
    threshold: float | None = None,
    false_share: float = FALSE_SHARE.default,
    fold: bool = False,
    any_noise: bool = False,
    noisy_test: bool | None = None,
    leave_out: Iterable[str] = (),
    keep: Iterable[str] = (),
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
        The table on which the rules were learnt. They are counted on it anew. Without it, a table that was assessed
        before keeps its figures, as long as its counts, P(C) and η are unchanged.
    noise
        η, (φ, ψ) or {class: η} of the training labels. It wins over the table's column. The labels themselves can
        stand in its place, as in ``assess_rules(tree, X, y)``; to give both, pass them as `target`.
    seed
        The same seed gives the same result.
    prior
        P(C), or {class: P(C)}. It wins over the table's column.
    t
        The tolerance of the significance.
    threshold
        Adds the columns `probability_above`, which is P(p > threshold), and `shortlist`. By default an assessed
        table keeps its own threshold and `false_share`.
    false_share
        The share of the shortlist that may be expected to miss the threshold.
    fold
        With `data`, adds `folded_under`: the number, from 1, of a better rule that covers nearly the same rows.
    any_noise
        With `data` and a threshold, adds `at_any_noise`: whether the rule is shortlisted at every η from 0 to the
        most that the data allows.
    noisy_test
        Whether the test labels are as noisy as the training labels. By default those of a `split` are, and those
        that were when the table was saved.
    leave_out, keep
        With `data`, columns not to learn from, and columns to learn from although they give the class away.
    progress
        A function that is told, now and then, the share of the work that is done.
    **options
        Those of `read_rules` and, with `data`, of `count_rules`, such as `target`, `test`, `split`, `groups` and
        `counts`.

    Returns
    -------
    DataFrame
        The rule table in the order given, plus `estimate`, `lower` and `upper` (95%), `significance`, `basis`
        ("data", "test", "tree" or "counts"), `lift` (the estimate over P(C)), and a `checksum` of what was assessed.
        Its ``attrs["notes"]`` say what was used and what would improve it.

    Examples
    --------
    A fair coin is tossed eight times at each hour of the day, and a search finds the hour that is best for heads.

    >>> coin = np.random.default_rng(0).choice(["heads", "tails"], 192)
    >>> tosses = pd.DataFrame({"hour": np.arange(192) % 24, "coin": coin})
    >>> hour = (tosses["coin"] == "heads").groupby(tosses["hour"]).sum().idxmax()
    >>> rule = assess_rules([f"hour = {hour} => coin = heads"], tosses)
    >>> rule[["r", "n", "estimate", "lower", "upper", "basis"]].round(1)
         r    n  estimate  lower  upper basis
    0  6.0  8.0       0.5    0.4    0.7  data
    """
    check_keywords(options, [*OWN_KEYWORDS, *COUNT_KEYWORDS, *READ_KEYWORDS])
    share_is_given = false_share is not FALSE_SHARE.default  # An equal number may have been asked for.
    seed, t, false_share = p.SEED.integer(seed), p.T.number(t), FALSE_SHARE.number(false_share)
    if threshold is not None:
        threshold = THRESHOLD.number(threshold)
    fitted = []
    if isinstance(data, Model):
        fitted, data = [data], data.training.data
    data, noise = as_pandas(data), as_pandas(noise)
    if not isinstance(options.get("target"), str | int | None):
        data, options["target"] = _with_labels(data, options["target"])
    elif _are_labels(noise, data):
        (data, options["target"]), noise = _with_labels(data, noise), None

    if data is None:
        _refuse_counting(rules, options | {"fold": fold or None, "any_noise": any_noise or None})
        reading = {name: value for name, value in options.items() if name not in COUNT_KEYWORDS}
        rule_set, on_data = read_rule_set(rules, ReadOptions.of(prior=prior, **reading)), None
    else:
        on_data = count_on_data(rules, data, CountOptions.of(seed=seed, keep_given=True, **options))
        rule_set = on_data.rules
    saved = Saved.of(rule_set.table, other_prior=prior is not None)
    if noisy_test is None:
        was_noisy = saved is not None and saved.noisy_test and options.get("test") is None
        noisy_test = was_noisy or options.get("split") is not None
    if saved and threshold is None:
        threshold = saved.threshold
        if not share_is_given:
            false_share = saved.false_share or false_share
    if any_noise and threshold is None:
        raise InputError("The option 'any_noise' is about the shortlist, so it needs a threshold.")
    analysis = analyse(without_results(rule_set.table), prior, noise=noise, t=t, noisy_test=noisy_test)
    analysis.notes()  # This refuses a bad `noise` before the slow step.

    if on_data is not None:
        leave_out, keep = columns_named(on_data.data, leave_out), columns_named(on_data.data, keep)
    evidence = gather(
        rule_set, on_data, seed=seed, leave_out=[*leave_out], keep=[*keep], fitted=fitted, progress=progress
    )
    assessed = AssessedRules(rule_set, on_data, evidence, analysis, saved)
    every = np.arange(len(assessed))
    ranking = Ranking(assessed, THRESHOLD.default if threshold is None else threshold, false_share, every >= 0)
    results, notes = assessed.results(every), list(assessed.notes)
    if threshold is not None:
        results |= ranking.results(every, any_noise)
    if any_noise and ranking.stays is None:
        notes.append("This data gives no ceiling on η, so there is no column 'at_any_noise'.")
    if fold:
        results["folded_under"] = ranking.leaders(every)
        notes += ranking.folding_notes()
    table = with_assessment(analysis, results)
    table.attrs = {"format": rule_set.format, "notes": notes}
    warn(notes)
    return table


def _are_labels(noise: Any, data: DataSource | None) -> bool:
    """Whether the third argument is scikit-learn's y: a column of words or whole numbers that could not be η."""
    if data is None or not isinstance(noise, list | np.ndarray | pd.Series | pd.DataFrame | pd.Categorical):
        return False
    numbers = pd.to_numeric(pd.Series(np.asarray(noise, dtype=object).ravel()), errors="coerce").astype(float)
    return bool(numbers.any() and not (numbers % 1 > 0).any()) or bool(numbers.isna().all() and len(numbers))


def _with_labels(features: Any, labels: Any) -> tuple[pd.DataFrame, str]:
    """Join scikit-learn's X and y, row by row, and name the class column."""
    if not isinstance(features, pd.DataFrame | np.ndarray) or features.ndim != 2:
        raise InputError("Labels that are given apart need the data as a DataFrame or an array of rows.", "target")
    if isinstance(features, np.ndarray):
        features = pd.DataFrame(features).add_prefix("feature_")
    column = pd.DataFrame(as_pandas(labels))
    if column.shape != (len(features), 1):
        raise InputError(
            f"The data has {counted(len(features), 'row')}, but the labels have the shape {np.shape(labels)}."
        )
    name = column.columns[0] if isinstance(column.columns[0], str) else "class"
    while name in features:
        name += "_"
    return features.assign(**{name: column.iloc[:, 0].array}), name


def _refuse_counting(rules: RuleSource, options: dict[str, Any]) -> None:
    if isinstance(rules, list | tuple):
        raise InputError("Rules given as a list of texts have no counts, so they need their data.", "data")
    for name in ("target", "test", "split", "ordered", "groups", "counts", "fold", "any_noise"):
        if options.get(name) is not None:
            raise InputError(f"The option {quoted(name)} is for counting on the training data, and none is given.")
