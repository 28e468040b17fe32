"""`check_rules`: what rules promised, against what new rows delivered."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy  # It loads scipy.stats on first use, which spares `import cpest` the wait.

from cpest.common.arrays import Bools, Floats, Ints, ratio
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.common.notes import Note, warn
from cpest.common.wording import rough_percent
from cpest.conditions.condition import Condition
from cpest.estimation.beta import of_moments
from cpest.estimation.posterior import Posterior
from cpest.model.dependence import correlation_within, effective_size
from cpest.model.outcome import Outcome, outcome_of, trials_named, trials_outcome
from cpest.model.posterior import noise_rates
from cpest.rules.assessment.saved import beta_of
from cpest.rules.counting.classes import Classes, ClassHints
from cpest.rules.priors import classes_of
from cpest.rules.readers.recognition import RuleSource
from cpest.rules.scoring.promises import Promises, group_numbers, read_promises
from cpest.tables.data import DataSource
from cpest.tables.groups import dependence_notes, groups_of

FALSE_ALARMS = 0.05  # The most that chance alone may call a list worse.
POOLED_SHARE = 0.2  # The part of that which goes to the test of all the rules together.
LEAST_EXAMPLES = 10
MOST_EXAMPLES = 20_000  # More are scaled down to this. The promise's own doubt decides long before.


def check_rules(
    rules: RuleSource,
    rows: DataSource,
    *,
    target: str | None = None,
    noise: float | tuple[float, float] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Hold each rule's estimate against new rows whose outcome is known.

    A rule is worse or better if its count lies outside what its interval and chance allow. The limits are set so that
    chance alone calls any rule of the table worse at most 5% of the time.

    Parameters
    ----------
    rules
        What `find_rules` or `assess_rules` returned, or a file that holds it.
    rows
        A table with the columns that the rules name, and the outcome.
    target
        The outcome's column, for rules that name only its value.
    noise
        η, or (φ, ψ): how often the new outcomes are recorded wrongly. By default, as often as the rules assumed of
        their own.
    **options
        How to read the rows, such as `groups`, `counts`, `missing` and `encoding`.

    Returns
    -------
    DataFrame
        The rules, plus `test_r`, `test_n` and a `verdict`: "holds", "worse" (right less often than promised),
        "better" or "too few". ``attrs["verdict"]`` is one of those for the whole table, and ``attrs["summary"]`` says
        it in a sentence. There, more of the outcome than promised among a list's "everyone else" counts as worse.

    Examples
    --------
    >>> rules = "rule,r,n,estimate,lower,upper\\nage < 30 => left = yes,20,50,0.38,0.26,0.51"
    >>> rows = pd.DataFrame({"age": [25] * 60, "left": ["yes"] * 3 + ["no"] * 57})
    >>> check_rules(rules, rows)[["estimate", "test_r", "test_n", "verdict"]]
       estimate  test_r  test_n verdict
    0      0.38     3.0    60.0   worse
    """
    promises = read_promises(rules, rows, True, **options)
    outcomes, notes = _outcomes(promises, target)
    phi, psi = _noise(promises.table, noise)
    if (phi + psi).any():
        notes.append("The new outcomes are taken to be recorded wrongly as often as the noise says.")
    promised = _promised(promises, phi, psi)

    groups, firing = groups_of(promises.rows), promises.firing()
    members = [np.flatnonzero(cover & each.known) for cover, each in zip(promises.covers(), outcomes, strict=True)]
    fired = [rows[firing[rows] == rule] for rule, rows in enumerate(members)]
    r, n = _counts(outcomes, members)
    correlation = 0.0
    if groups is not None and n.any():
        surprises = [outcomes[rule].y[rows] - ratio(r[rule], n[rule]) for rule, rows in enumerate(fired)]
        correlation = correlation_within(np.concatenate(surprises), groups[np.concatenate(fired)])

    def examples(rows: Ints) -> float:
        return effective_size(
            rows, outcomes[0].weights if outcomes[0].has_trials else promises.rows.weights, groups, correlation
        )

    # In a list for one class, the last rule promises a low rate, so its bad news is a higher one.
    is_rest = np.array([not conditions for conditions in promises.conditions])
    is_rest &= promises.is_ordered and len({each.text for each in outcomes}) == 1
    level = FALSE_ALARMS * (1 - POOLED_SHARE) / len(n)
    verdicts = _verdicts(promised, ratio(r, n), np.array([*map(examples, members)]), level, is_rest)
    flagged = [rows[:0] if rest else rows for rows, rest in zip(fired, is_rest, strict=True)]
    flagged_r, flagged_n = _counts(outcomes, flagged)
    pooled = _pooled_verdict(promised, flagged_r, flagged_n, examples(np.concatenate(flagged)))

    table = promises.table.assign(test_r=r, test_n=n, verdict=verdicts)
    verdict, summary = _overall(verdicts, is_rest, pooled, promised.mean, ratio(r, n), group_numbers(table))
    if verdict == "too few" and n.sum() >= LEAST_EXAMPLES and not is_rest.all() and not n[~is_rest].any():
        summary = "None of the rows falls in any of the list's groups, so it cannot be told whether the list holds."
    notes = list(dict.fromkeys([*promises.notes(), *notes, *dependence_notes(promises.rows)]))
    table.attrs = {"notes": notes, "verdict": verdict, "summary": summary}
    warn(notes)
    return table


def _counts(outcomes: list[Outcome], members: Sequence[Ints]) -> list[Floats]:
    """r and n for each rule."""
    return list(np.array([outcome.count(rows) for outcome, rows in zip(outcomes, members, strict=True)]).T)


def _outcomes(promises: Promises, target: str | None) -> tuple[list[Outcome], list[str]]:
    """Each rule's class, laid over the rows."""
    rows, written = promises.rows, list(zip(promises.heads, classes_of(promises.table), strict=True))
    if len(set(written)) == 1 and (pair := trials_named(rows, written[0][0] or written[0][1])):
        outcome = trials_outcome(rows, *pair)
        if not outcome.total:
            raise InputError(f"The rows have no outcome yet: {listed(outcome.columns)} is empty.", "outcome")
        return [outcome] * len(written), rows.notes_on(pair)
    written = [(label, label) if not head and re.search(r".[<>=]", label) else (head, label) for head, label in written]
    features = {condition.column for conditions in promises.conditions for condition in conditions}
    try:
        classes = Classes(promises.parser, set(written), target, ClassHints(None, {}, lambda: features))
        parsed = {each: classes.outcome(*each) for each in dict.fromkeys(written)}
    except InputError as error:
        message = f"The rows' outcome cannot be found: {str(error).rstrip('.')}."
        raise InputError(message, "target" if error.remedy == "target" and not written[0][0] else "outcome") from None

    notes = list(classes.notes)
    outcomes = {key: outcome_of(rows, each.label, each.conditions) for key, each in parsed.items()}
    for key, outcome in outcomes.items():
        if not (outcome.total and any(rows[column].value_count for column in outcome.columns)):
            raise InputError(f"The rows have no outcome yet: {listed(outcome.columns)} is empty.", "outcome")
        notes += outcome.notes
        if not outcome.known.all():
            unknown = counted(int((~outcome.known).sum()), "row")
            notes.append(f"Not checked, since {listed(outcome.columns)} is missing there: {unknown}.")
        notes += [*_spelling_notes(promises, outcome, parsed[key].conditions), *rows.notes_on(outcome.columns)]
    return [outcomes[each] for each in written], notes


def _spelling_notes(promises: Promises, outcome: Outcome, conditions: tuple[Condition, ...]) -> list[str]:
    """Name outcomes that the training table did not have. If there is none of the class too, they are misspelt."""
    notes: list[str] = []
    for condition in conditions:
        if (unseen := promises.unseen(condition.column)).any():
            text = (
                f"The outcome {quoted(condition.column)} has {listed(promises.rows[condition.column].values[unseen])}"
            )
            if not outcome.class_total:
                raise InputError(f"{text}, and never {quoted(outcome.text)}. Spell it as the training table did.")
            text += f", which the training table seldom or never had. That counts as not {quoted(outcome.text)}."
            notes.append(Note(text, "unseen", warns=True))
    return notes


def _noise(table: pd.DataFrame, noise: Any) -> tuple[Floats, Floats]:
    if noise is not None:
        phi, psi = noise_rates(noise)
        return np.full(len(table), phi), np.full(len(table), psi)
    if {"phi", "psi"} <= set(table):
        return _noise(table, (table["phi"].iloc[0], table["psi"].iloc[0]))
    eta = table["noise"].fillna(0).to_numpy(float) if "noise" in table else np.zeros(len(table))
    return eta, eta


def _promised(promises: Promises, phi: Floats, psi: Floats) -> Posterior:
    """The posterior of each rule's rate of recorded outcomes."""
    results = promises.results
    if results["lower"].isna().any():
        rule = promises.table["rule"][results["lower"].isna()].iloc[0]
        raise InputError(f"The rule {quoted(rule)} has no interval to be held to. Assess the rules on their data.")
    true, kept = beta_of(results), 1 - phi - psi
    return of_moments(psi + kept * true.mean, kept**2 * true.variance)


def _verdicts(promised: Posterior, rates: Floats, examples: Floats, level: float, is_rest: Bools) -> np.ndarray:
    """Test each rate in both tails of the beta-binomial distribution that its promise gives."""
    n = np.round(np.minimum(examples, MOST_EXAMPLES))
    hits, misses = (
        scipy.stats.betabinom(n, *shapes) for shapes in ((promised.a, promised.b), (promised.b, promised.a))
    )
    is_worse = hits.cdf(np.ceil(rates * n - 1e-6)) <= level
    is_better = misses.cdf(np.ceil((1 - rates) * n - 1e-6)) <= level
    could_fail = np.where(is_rest, misses.pmf(0), hits.pmf(0)) <= level
    is_enough = could_fail & (n >= LEAST_EXAMPLES)
    return np.select([is_worse, is_better, is_enough], ["worse", "better", "holds"], "too few")


def _pooled_verdict(promised: Posterior, r: Floats, n: Floats, examples: float) -> str:
    """Test the rows for which any rule fires as one group. The rules' errors are taken to go all the same way."""
    if not n.any():
        return "too few"
    mean, error = (np.average(values, weights=n, keepdims=True) for values in (promised.mean, promised.variance**0.5))
    rate, level = r.sum(keepdims=True) / n.sum(), FALSE_ALARMS * POOLED_SHARE
    return str(_verdicts(of_moments(mean, error**2), rate, np.array([examples]), level, np.array([False]))[0])


def _overall(
    verdicts: np.ndarray, is_rest: Bools, pooled: str, promised: Floats, rates: Floats, numbers: Ints
) -> tuple[str, str]:
    """One verdict for the whole table, and a sentence that says it."""

    def figures(chosen: Bools) -> str:
        places = np.flatnonzero(chosen).tolist()
        texts = [
            f"{'everyone else' if is_rest[at] else f'group {numbers[at]}'} had {rough_percent(rates[at])} where "
            f"{rough_percent(promised[at])} was promised"
            for at in places[:3]
        ]
        return "; ".join(texts) + (f"; and so on for {len(places) - 3:,} more" if len(places) > 3 else "")

    if (bad := verdicts == np.where(is_rest, "better", "worse")).any():
        return "worse", f"The list did worse than promised, by more than chance explains: {figures(bad)}."
    if pooled == "worse":
        return "worse", "The list did worse than promised: no one group stands out, but together they fall short."
    if (good := (verdicts == "better") & ~is_rest).any():
        return "better", f"The list did better than promised: {figures(good)}."
    if pooled == "too few" and not (verdicts[~is_rest | is_rest.all()] == "holds").any():
        return (
            "too few",
            "There are too few rows to tell whether the list holds. The rarer the outcome, the more it takes.",
        )
    if (lower := verdicts == "worse").any():
        return "holds", f"The list holds, and misses fewer than promised: {figures(lower)}."
    return "holds", "The list holds: what happened is within what it promised, allowing for chance."
