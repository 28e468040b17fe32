"""`score_rows`: new rows, ranked, and under a budget those to contact."""

from typing import Any

import numpy as np
import pandas as pd

from cpest.common import limits
from cpest.common import parameters as p
from cpest.common.arrays import Floats, Ints, Progress, no_progress
from cpest.common.errors import InputError, quoted
from cpest.common.notes import Note, warn, warnings_in
from cpest.common.results import ResultFrame
from cpest.common.wording import between, percent_beside
from cpest.questions.expectation import count_range, rate_range, shared_variance
from cpest.questions.questions import NEW_ROWS_NOTE, Questions
from cpest.rules.readers.recognition import RuleSource
from cpest.rules.scoring.apply import apply_promises, beside
from cpest.rules.scoring.promises import Promises, group_numbers, read_promises
from cpest.rules.scoring.saving import FROM_TRAINING
from cpest.rules.scoring.words import EVERYONE_ELSE, Words
from cpest.tables.data import DataSource, DataTable, read_data_table
from cpest.tables.options import TableOptions

BUDGET = p.Parameter(
    "budget", "How many can you contact?", 50, 1, limits.ROWS, "Keep only so many rows, sorted by rank.", whole=True
)
INTERVAL_WIDTH = 3.92  # Of a 95% interval, in standard deviations.


def score_rows(
    rules: RuleSource,
    rows: DataSource,
    *,
    questions: Questions | None = None,
    budget: int | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> pd.DataFrame:
    """Rank new rows, and say what to expect of the first so many.

    Parameters
    ----------
    rules
        What `find_rules` or `assess_rules` returned, or a file that holds it. A list of the least likely ranks those
        first.
    rows
        A table with the columns that the rules name. It needs no outcome.
    questions
        The model of the table. Each row is then ranked by its own probability, and otherwise only by its group's.
    budget
        How many rows can be acted on. Only those are returned, sorted.
    progress
        A function that is told, now and then, the share of the work that is done.
    **options
        How to read the rows, such as `missing`, `day_first` and `encoding`.

    Returns
    -------
    DataFrame
        What `apply_rules` gives, plus `group`, with `questions` also `own_estimate`, `own_lower` and `own_upper`, and
        `rank`, which is the column to sort by. An empty row, or one without an estimate, has no rank. With a budget,
        ``attrs["contact"]`` has the number of `rows`, and how many of them are `expected` to have the outcome, with a
        95% range from `lower` to `upper`; for successes out of trials, these are their mean rate.
        ``attrs["summary"]`` says it in a sentence.

    Examples
    --------
    >>> rules = "rule,r,n,estimate,lower,upper\\nage < 30 => left = yes,20,50,0.38,0.26,0.51"
    >>> score_rows(rules, pd.DataFrame({"age": [50, 25]}), budget=1)[["age", "rank", "estimate"]]
       age  rank  estimate
    1   25     1      0.38
    """
    budget = None if budget is None else BUDGET.integer(budget)
    source = rows
    if questions is not None:  # A file is read once, and knows the marks and names of the whole table.
        source = read_data_table(rows, TableOptions.of(**options), like=questions.data.schema)
    promises = read_promises(rules, source, False, **options)
    applied, firing = apply_promises(promises, rows), promises.firing()
    names = np.where([not parts for parts in promises.conditions], EVERYONE_ELSE, group_numbers(promises.table))
    columns: dict[str, Any] = {"group": np.append(names, "")[firing]}
    notes, answers = applied.attrs["notes"], applied
    is_familiar = False
    if questions is not None:
        if not is_model_of(questions, promises.outcome):
            message = f"The table's outcome is {quoted(questions.target)}, and not that of all the list's rules."
            raise InputError(message)
        answers = questions.ask(source, progress=progress)
        columns |= {f"own_{name}": answers[name].to_numpy() for name in ("estimate", "lower", "upper")}
        is_familiar = set(warnings_in(answers.attrs["notes"])) <= set(questions.notes)
        notes = _merged(notes, answers.attrs["notes"])

    estimates = np.where(_is_empty(promises.rows), np.nan, answers["estimate"].to_numpy(float))
    order = np.argsort(estimates if promises.is_least else -estimates, kind="stable")[: np.isfinite(estimates).sum()]
    columns["rank"] = pd.Series(np.arange(len(order)) + 1, order, "Int64").reindex(range(len(estimates))).array
    scored, own = beside(applied, columns), list(promises.rows.to_frame().columns)
    facts: dict[str, Any] = {"notes": notes, "new_rows": len(scored), "is_least": promises.is_least, "contact": {}}
    facts |= {"has_model": questions is not None, "own_columns": len(own)}
    facts["in_groups"] = np.bincount(firing[firing >= 0], minlength=len(names)).tolist()
    if budget is not None:
        chosen = order[:budget]
        if not len(chosen):
            raise InputError("No rule fires for any of the rows, so there is nobody to choose.")
        deviations = (answers["upper"] - answers["lower"]).to_numpy(float) / INTERVAL_WIDTH
        facts["contact"] = _expectation(promises, questions, chosen, estimates[chosen], deviations[chosen], is_familiar)
        if questions is None:
            notes += _tie_notes(estimates, chosen)
        scored = scored.iloc[chosen]
    facts["summary"] = contact_sentence(facts, words_of(promises))
    scored.attrs = applied.attrs | facts
    warn(note for note in notes if questions is None or note not in answers.attrs["notes"])
    by = ["own_estimate", "own_lower", "own_upper"] if questions else ["estimate", "lower", "upper"]
    return ResultFrame.of(scored, ["rank", *scored.columns[: min(len(own), 3)], "group", *by])


def is_model_of(questions: Questions, outcome: str) -> bool:
    """Whether a model is for the outcome that a list names, with or without its column."""
    return outcome in (questions.target, questions.target.partition(" = ")[2] or None)


def words_of(promises: Promises) -> Words:
    """How sentences speak of a list's rows and outcome."""
    return Words.of_trials(*promises.trials) if promises.trials else Words.of_text(promises.outcome)


def contact_sentence(facts: dict[Any, Any], words: Words) -> str:
    """What to expect of the chosen rows, from the `attrs` of `score_rows`."""
    contact, total = facts["contact"], facts["new_rows"]
    first = "least" if facts["is_least"] else "most"
    if not contact:
        return f"Sort by rank: 1 is the {first} likely."
    count, expected, lower, upper = (contact[name] for name in ("rows", "expected", "lower", "upper"))
    if words.has_trials:
        rate = (
            f"{words.chance} averages {percent_beside(upper - lower)(expected)}, and probably {between(lower, upper)}"
        )
        return f"In the first {count:,} of {total:,} rows by rank, {rate}."
    chosen = (
        f"all {words.counted(total)}" if count == total else f"the {count:,} {first} likely of {words.counted(total)}"
    )
    about = f"about {expected:,.0f}" if expected >= 0.5 else "none"
    likely = f", and probably {lower:,.0f} to {upper:,.0f}" if lower < upper else ""
    return f"For {chosen}, expect {about} to be among those {words.who_had}{likely}, if nothing is done."


def _expectation(
    promises: Promises,
    questions: Questions | None,
    chosen: Ints,
    estimates: Floats,
    deviations: Floats,
    is_familiar: bool,
) -> dict[str, float]:
    """How many of the chosen rows to expect with the outcome, or for trials their mean rate, with a range.

    The table shows how well its model does only for rows like its own, which `is_familiar` says.
    """
    expected = float(estimates.mean() if promises.trials else estimates.sum())
    lower = upper = np.nan  # A rule whose counts are weights has no interval.
    if np.isfinite(deviations).all():
        model = questions.model if questions and is_familiar else None
        shared = shared_variance(deviations, estimates, model, promises.is_least)
        if promises.trials:
            lower, upper = rate_range(estimates, deviations, shared)
        else:
            lower, upper = count_range(estimates, shared, _dependence(promises, questions, chosen, estimates))
    return {"rows": len(chosen), "expected": expected, "lower": lower, "upper": upper}


def _dependence(promises: Promises, questions: Questions | None, chosen: Ints, estimates: Floats) -> float:
    """The summed covariances of the chosen rows that are one person's. Without a model, they count as one."""
    column = questions.data.groups_column if questions else promises.carried.schema.groups
    if not column or not promises.rows.find(column):
        return 0.0
    owners = promises.rows.text(column).iloc[chosen]
    sizes = owners[owners != ""].value_counts().to_numpy()
    correlation, mean = questions.model.correlation if questions else 1.0, estimates.mean()
    return float(correlation * mean * (1 - mean) * (sizes * (sizes - 1)).sum())


def _is_empty(rows: DataTable) -> np.ndarray:
    """Mark the rows that have nothing in any cell."""
    is_empty = np.ones(rows.size, bool)
    for name in rows.all_names:
        if is_empty.any():
            is_empty &= (rows.text(name) == "").to_numpy()
    return is_empty


def _tie_notes(estimates: Floats, chosen: Ints) -> list[Note]:
    """Say so if the budget ends inside a group, whose rows a list cannot tell apart."""
    last = estimates[chosen[-1]]
    tied, taken = int((estimates == last).sum()), int((estimates[chosen] == last).sum())
    if tied == taken:
        return []
    text = (
        f"A list alone gives the coarser answer: {tied:,} rows tie for the last {taken:,} of the places, which go by "
        "the order of the file. With the table that the list was found in, each row is ranked by itself."
    )
    return [Note(text, "coarse", warns=True)]


def _merged(of_list: list[str], of_model: list[str]) -> list[str]:
    """The notes of a model and of its list, less those that say the same."""
    said = {note.removeprefix(NEW_ROWS_NOTE) for note in of_model}
    return [*of_model, *(note for note in of_list if note.removeprefix(FROM_TRAINING) not in said)]
