"""`check_rules`: what rules promised, against what new rows delivered."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy  # It loads scipy.stats on first use, which spares `import cpest` the wait.
from scipy.special import expit, logit

from cpest.common.arrays import Bools, Floats, Ints, ratio
from cpest.common.errors import InputError, counted, quoted
from cpest.common.notes import Note, warn
from cpest.common.results import ResultFrame
from cpest.common.wording import rough_percent
from cpest.estimation.beta import credible_interval, of_moments
from cpest.estimation.noise import denoise
from cpest.estimation.posterior import Posterior
from cpest.model.dependence import correlation_within, effective_size
from cpest.model.outcome import Outcome
from cpest.model.posterior import noise_rates
from cpest.rules.assessment.saved import ESTIMATES, beta_of
from cpest.rules.readers.recognition import RuleSource
from cpest.rules.scoring.follow_up import Outcomes, contacted_rows, join_outcomes, with_scores, without_scores
from cpest.rules.scoring.headline import catch
from cpest.rules.scoring.outcomes import outcomes_in_file, outcomes_in_rows
from cpest.rules.scoring.promises import Promises, group_numbers, read_promises
from cpest.tables.data import DataSource
from cpest.tables.groups import dependence_notes, groups_of

FALSE_ALARMS = 0.05  # The most that chance alone may call a list worse.
POOLED_ALARMS = 0.01  # The part of that which goes to the test of all the rules together,
CATCH_ALARMS = 0.02  # and to that of a found list's catch.
ADJUSTED = ["promised", "promised_lower", "promised_upper"]
LEAST_EXAMPLES = 10
MOST_EXAMPLES = 20_000  # More are scaled down to this. The promise's own doubt decides long before.


def check_rules(
    rules: RuleSource,
    rows: DataSource,
    *,
    outcomes: Outcomes | None = None,
    id_column: str | None = None,
    contacted: str | None = None,
    scored: pd.DataFrame | None = None,
    target: str | None = None,
    noise: float | tuple[float, float] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Hold each rule's estimate against new rows whose outcome is known.

    A rule is worse or better if its count lies outside what its interval and chance allow. The limits are set so that
    chance alone calls any rule of the table worse at most 5% of the time. A found list is also held to its headline:
    the share of the outcome that its groups were to catch.

    Parameters
    ----------
    rules
        What `find_rules` or `assess_rules` returned, or a file that holds it.
    rows
        A table with the columns that the rules name, and the outcome unless `outcomes` has it.
    outcomes
        A table or a list with the IDs of the rows that had the outcome, or a table with IDs and the outcome's column.
    id_column
        The rows' column that holds those IDs, where that is not plain.
    contacted
        A column of either table that marks the rows that were acted on, or a condition such as "rank <= 50". They are
        left out, since the action may have changed their outcome.
    scored
        What `score_rows` gave for all the rows, whose `rank` and `own_estimate` are used if the rows lack them. Where
        the riskiest of a group were contacted, the own estimates lower the promise for the others.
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
        For a list of the least likely, "worse" means more of the outcome. ``attrs["catch"]`` has the share that a found
        list `caught`, and the `expected` one with its `lower` and `upper` ends. Where rows were contacted,
        `promised`, `promised_lower` and `promised_upper` are the promise for the others.

    Examples
    --------
    >>> rules = "rule,r,n,estimate,lower,upper\\nage < 30 => left = yes,20,50,0.38,0.26,0.51"
    >>> rows = pd.DataFrame({"age": [25] * 60, "left": ["yes"] * 3 + ["no"] * 57})
    >>> check_rules(rules, rows)[["estimate", "test_r", "test_n", "verdict"]]
       estimate  test_r  test_n verdict
    0      0.38     3.0    60.0   worse
    """
    promises, notes = read_promises(rules, rows, True, **options), list[str]()
    if outcomes is None:
        classes, class_notes = outcomes_in_rows(promises, target)
    else:
        features = {condition.column for conditions in promises.conditions for condition in conditions}
        joined = join_outcomes(promises.rows, outcomes, id_column, features)
        promises, notes = promises.on(joined.rows), joined.notes
        classes, class_notes = outcomes_in_file(promises, joined, target, contacted)
    notes += class_notes
    phi, psi = _noise(promises.table, noise)
    if (phi + psi).any():
        notes.append("The new outcomes are taken to be recorded wrongly as often as the noise says.")
    promised, is_kept = _promised(promises, phi, psi), np.ones(promises.rows.size, bool)
    if contacted:
        if scored is not None:
            promises = promises.on(with_scores(promises.rows, scored))
        is_kept = ~contacted_rows(promises.parser, contacted)
        promised = _for_the_others(promised, promises, is_kept, notes)

    unscored, has_all_rows = without_scores(promises.rows), bool(is_kept.all())
    tally = _tally(promises, classes, is_kept, groups_of(unscored))
    is_rest, is_least = promises.is_rest, promises.is_least
    caught = _catch(promises, promised, tally, has_all_rows)
    level = (FALSE_ALARMS - POOLED_ALARMS - (CATCH_ALARMS if caught else 0)) / len(tally.n)
    # A list of the least likely is judged as one for the outcome's absence.
    aimed = Posterior.beta(promised.b, promised.a) if is_least else promised
    hits, fired_hits = (tally.n - tally.r, tally.fired_n - tally.fired_r) if is_least else (tally.r, tally.fired_r)
    verdicts = _verdicts(aimed, ratio(hits, tally.n), tally.examples, level, is_rest)
    pooled = _pooled_verdict(aimed, fired_hits, tally.fired_n, tally.fired_examples)

    table = promises.table.drop(columns=ADJUSTED, errors="ignore").assign(
        test_r=tally.r, test_n=tally.n, verdict=verdicts
    )
    if "in_words" in table:  # Its rules may have been edited.
        table["in_words"] = ["; ".join(promises.in_words(rule)) for rule in range(len(table))]
    if not has_all_rows:
        for name, values in zip(ADJUSTED, (promised.mean, *credible_interval(promised)), strict=True):
            table[name] = denoise(values, phi, psi).clip(0, 1)
    verdict, summary = _overall(verdicts, is_rest, pooled, promised.mean, ratio(tally.r, tally.n), group_numbers(table))
    if verdict == "too few" and tally.n.sum() >= LEAST_EXAMPLES and not is_rest.all() and not tally.fired_n.any():
        summary = "None of the rows falls in any of the list's groups, so it cannot be told whether the list holds."
    elif caught:
        verdict, summary = _with_catch(verdict, summary, caught, tally, is_least)
    if not has_all_rows:
        summary += " This is of the rows that were not contacted."
    notes = list(dict.fromkeys([*promises.notes(), *notes, *dependence_notes(unscored)]))
    table.attrs = {"notes": notes, "verdict": verdict, "summary": summary, "catch": caught}
    warn(notes)
    name = "in_words" if "in_words" in table else "rule"
    return ResultFrame.of(table, [name, *(ESTIMATES if has_all_rows else ADJUSTED), "test_r", "test_n", "verdict"])


class Tally(NamedTuple):
    """What new rows delivered for each rule, and how many independent examples they are worth.

    The `fired` counts have each row under one rule only, and leave out everyone else.
    """

    r: Floats
    n: Floats
    examples: Floats
    fired_r: Floats
    fired_n: Floats
    fired_examples: float


def _tally(promises: Promises, outcomes: list[Outcome], is_kept: Bools, groups: Ints | None) -> Tally:
    firing = promises.firing()
    covers = zip(promises.covers(), outcomes, strict=True)
    members = [np.flatnonzero(cover & outcome.known & is_kept) for cover, outcome in covers]
    fired = [rows[firing[rows] == rule] for rule, rows in enumerate(members)]
    r, n = _counts(outcomes, members)
    correlation = 0.0
    if groups is not None and n.any():
        residuals = [outcomes[rule].y[rows] - ratio(r[rule], n[rule]) for rule, rows in enumerate(fired)]
        correlation = correlation_within(np.concatenate(residuals), groups[np.concatenate(fired)])

    weights = outcomes[0].weights if outcomes[0].has_trials else promises.rows.weights
    flagged = [rows[:0] if rest else rows for rows, rest in zip(fired, promises.is_rest, strict=True)]
    *examples, pooled = (effective_size(rows, weights, groups, correlation) for rows in [*members, np.hstack(flagged)])
    fired_r, fired_n = _counts(outcomes, flagged)
    return Tally(r, n, np.array(examples), fired_r, fired_n, pooled)


def _for_the_others(promised: Posterior, promises: Promises, is_kept: Bools, notes: list[str]) -> Posterior:
    """Move each promise's log odds as far as leaving out the contacted moves the mean of its rows' own estimates."""
    text = f"Left out of the check, since they were contacted: {counted(int((~is_kept).sum()), 'row')}."
    if is_kept.all():
        notes.append(Note("No row is marked as contacted, so all are checked.", "contacted", warns=True))
        return promised
    if not promises.rows.find("own_estimate"):
        text += " If they were the riskiest of their groups, the others will fall short of what was promised for all."
        notes.append(Note(text, "contacted", warns=True))
        return promised
    notes.append(Note(f"{text} Each promise is adjusted to the rows that remain.", "contacted", warns=True))
    column = promises.rows["own_estimate"]
    log_odds, own = logit(promised.mean), column.numbers[column.codes].clip(1e-6, 1 - 1e-6)
    for rule, cover in enumerate(promises.covers()):
        whole = cover & ~np.isnan(own)
        if (whole & is_kept).any():
            log_odds[rule] += logit(own[whole & is_kept].mean()) - logit(own[whole].mean())
    mean, weight = expit(log_odds), promised.a + promised.b
    return Posterior.beta(mean * weight, (1 - mean) * weight)


def _catch(promises: Promises, promised: Posterior, tally: Tally, has_all_rows: bool) -> dict[str, float]:
    """What a whole found list `caught`, beside its promise; or nothing.

    Once the contacted are left out, the groups are smaller than they were, and the promise is for those that remain.
    Rows with none of everyone else, such as those that a budget chose, say nothing of the catch.
    """
    table, is_rest, numbers = promises.table, promises.is_rest, group_numbers(promises.table)
    is_found = "caught" in table and is_rest.sum() == 1 and numbers[is_rest] == len(table) > 1
    if not (is_found and tally.r.any() and table["n"].sum() > 0 and tally.n[is_rest].all()):
        return {}
    order = np.argsort(numbers)
    sizes, examples = tally.n[order], float(MOST_EXAMPLES) ** 2
    if has_all_rows:
        sizes = table["n"].to_numpy(float)[order]
        examples = sizes.sum() * ratio(tally.examples.sum(), tally.n.sum())
    return {"caught": float(tally.fired_r.sum() / tally.r.sum())} | catch(sizes, promised.take(order), float(examples))


def _with_catch(verdict: str, summary: str, caught: dict[str, float], tally: Tally, is_least: bool) -> tuple[str, str]:
    """The verdict and its sentence, once the catch is tested too. Its examples are those who had the outcome."""
    share, expected, lower, upper = (rough_percent(caught[name]) for name in ("caught", "expected", "lower", "upper"))
    figures = (
        f"{share} of all who had the outcome were in its groups, where {expected} ({lower} to {upper}) was promised"
    )
    promised = of_moments(np.array([caught["expected"]]), np.array([caught["variance"]]))
    examples = np.array([tally.r.sum() * tally.examples.sum() / tally.n.sum()])
    (result,) = _verdicts(promised, np.array([caught["caught"]]), examples, CATCH_ALARMS, np.array([is_least]))
    if verdict == "worse":
        return verdict, f"{summary} {figures}."
    if result == ("better" if is_least else "worse"):
        return "worse", f"The list did worse than promised, by more than chance explains: {figures}."
    if verdict == "too few":
        return verdict, summary
    is_short = caught["caught"] > caught["upper"] if is_least else caught["caught"] < caught["lower"]
    return verdict, f"{summary} {figures}{'; with so few of them, that can be chance' if is_short else ''}."


def _counts(outcomes: list[Outcome], members: Sequence[Ints]) -> list[Floats]:
    """r and n for each rule."""
    return list(np.array([outcome.count(rows) for outcome, rows in zip(outcomes, members, strict=True)]).T)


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
    rate = r.sum(keepdims=True) / n.sum()
    return str(_verdicts(of_moments(mean, error**2), rate, np.array([examples]), POOLED_ALARMS, np.array([False]))[0])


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
    if not (verdicts[~is_rest | is_rest.all()] == "holds").any():
        return (
            "too few",
            "There are too few rows in each group to tell whether the list holds. A rare outcome takes many.",
        )
    if (lower := verdicts == "worse").any():
        return "holds", f"The list holds, and its groups leave less behind than promised: {figures(lower)}."
    return "holds", "The list holds: what happened is within what it promised, allowing for chance."
