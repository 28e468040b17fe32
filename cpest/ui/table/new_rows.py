"""New rows: whom to contact, and promised against delivered where the outcome is known."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cpest.common.arrays import Progress, ratio
from cpest.common.errors import InputError
from cpest.common.notes import Note
from cpest.common.wording import rough_percent
from cpest.questions.questions import Questions
from cpest.questions.scoring import contact_sentence, score_rows, words_of
from cpest.rules.assessment.saved import ESTIMATES
from cpest.rules.readers.reading import DEFAULT_RULE
from cpest.rules.scoring.check import ADJUSTED, check_rules
from cpest.rules.scoring.promises import group_numbers, read_promises
from cpest.rules.scoring.words import Words
from cpest.tables.data import DataTable
from cpest.ui.shell.blocks import Blocks, Text, small
from cpest.ui.shell.files import File
from cpest.ui.table.who import group_list, group_row, heading

MOST_LISTED = 30
MOST_PREVIEWED = 100
QUESTIONS = ("target", "id_column")  # The remedies for which the page has a box.


class FollowUp(NamedTuple):
    """The options of `check_rules` that the page sets."""

    outcomes: File | None = None
    id_column: str | None = None
    contacted: str | None = None
    target: str | None = None

    def keywords(self) -> dict[str, Any]:
        return self._asdict() | {"outcomes": self.outcomes.content if self.outcomes else None}


@dataclass(frozen=True, eq=False)
class Scored:
    """New rows under a list of rules.

    Attributes
    ----------
    rows
        What `score_rows` gives.
    rules
        The list, with what `check_rules` adds if the rows have an outcome.
    conditions
        Those of the first rules, in words.
    outcome, words
        The class of all the rules or "", and the words that the list gives by itself.
    summary
        The verdict on the whole list, or "".
    question
        The option that the user has to give before the list can be checked, or "".
    """

    rows: pd.DataFrame
    rules: pd.DataFrame
    conditions: list[list[str]]
    outcome: str
    words: Words
    summary: str
    question: str
    notes: list[str]


def score(
    rules: pd.DataFrame,
    rows: DataTable,
    questions: Questions | None,
    budget: int | None,
    later: FollowUp,
    progress: Progress,
) -> Scored:
    """Rank the rows, and check the list if their outcome is known."""
    rules = rules.iloc[np.argsort(group_numbers(rules))]
    scored = score_rows(rules, rows, questions=questions, budget=budget, progress=progress)
    promises, notes, summary, question = read_promises(rules, rows), list(scored.attrs["notes"]), "", ""
    ranked = score_rows(rules, rows, questions=questions) if budget and later.contacted else scored
    try:
        rules = check_rules(rules, rows, scored=ranked, **later.keywords())
        said = promises.notes()
        notes += [note for note in rules.attrs["notes"] if note not in said]
        summary = rules.attrs["summary"]
    except InputError as error:
        question = error.remedy if error.remedy in QUESTIONS else ""
        if later.outcomes or later.target or error.remedy not in ("outcome", "target"):
            notes.append(Note(f"The list is not checked. {error}", "unchecked", warns=True))
    conditions = [promises.in_words(rule) for rule in range(min(len(rules), MOST_LISTED))]
    return Scored(scored, rules, conditions, promises.outcome, words_of(promises), summary, question, notes)


def lead(scored: Scored, words: Words, verdict_first: bool) -> Blocks:
    """What to expect under a budget, and the verdict; without either, how many rows the groups take."""
    facts = scored.rows.attrs
    texts = [contact_sentence(facts, words)] if facts["contact"] else []
    if scored.summary:
        texts.insert(0 if verdict_first else 1, scored.summary)
    first, *others = texts or [_grouped(scored, words)]
    return [Text(first, "lead"), *map(Text, others)]


def _grouped(scored: Scored, words: Words) -> str:
    is_rest, facts = scored.rules["rule"].str.startswith(DEFAULT_RULE).to_numpy(), scored.rows.attrs
    one, many = ("row", "rows") if words.has_trials else (words.one, words.many)
    grouped = int(np.array(facts["in_groups"])[~is_rest].sum())
    if is_rest.all():
        return f"The list has no groups, so it does not tell the new {many} apart."
    if facts["new_rows"] == 1:
        return f"The new {one} is in {'a' if grouped else 'no'} group."
    return f"{grouped:,} of the {facts['new_rows']:,} new {many} {'is' if grouped == 1 else 'are'} in a group."


def listing(scored: Scored, words: Words) -> Blocks:
    """The groups, with what each delivered or else with its number of new rows."""
    rules, rows = scored.rules, []
    parts = group_numbers(rules), rules.iterrows(), scored.conditions, scored.rows.attrs["in_groups"]
    for number, (_, rule), conditions, size in zip(*parts, strict=False):
        if not scored.summary:
            new = words if not words.has_trials else Words.of_text("")
            rows.append(group_row(rule, number, conditions, [f"{size:,} new {new.one if size == 1 else new.many}"]))
            continue
        facts = [f"{rule['test_r']:,.0f} of {words.counted(rule['test_n'])} {words.had}"]
        if "promised" in rule:
            rule[ESTIMATES] = rule[ADJUSTED].to_numpy()
            facts.append("without those contacted")
        if not rule["test_n"]:
            facts = ["none is left to check" if size else f"no new {words.many}"]
        delivered = float(ratio(rule["test_r"], rule["test_n"], np.nan))
        cells = [rough_percent(delivered), _verdict(rule["verdict"], scored.rows.attrs["is_least"])]
        rows.append(replace(group_row(rule, number, conditions, facts), observed=delivered, cells=cells))
    about = f"These are the first {MOST_LISTED} of {len(rules):,} rules. " if len(rules) > MOST_LISTED else ""
    if scored.outcome:
        about += f"The outcome is “{scored.outcome}”. "
    if not scored.summary:
        return [group_list(rows, [heading(words)]), small(about)]
    chance = (
        "A group is called higher or lower only if chance does not explain the gap, and small groups vary a lot. "
        "With too few rows, not even the worst result would be telling."
    )
    return [group_list(rows, ["Promised", "Delivered", "Verdict"], "delivered"), small(about + chance)]


def _verdict(verdict: str, is_least: bool) -> str:
    if verdict not in ("worse", "better"):
        return verdict
    return "higher" if (verdict == "worse") == is_least else "lower"


def _basis(scored: Scored) -> str:
    """The column that the rank follows."""
    return "own_estimate" if scored.rows.attrs["has_model"] else "estimate"


def about_download(scored: Scored) -> Blocks:
    """Say which rows the download has, and what their rank rests on."""
    facts = scored.rows.attrs
    text = (
        "The download has these, sorted by rank." if facts["contact"] else "The download has every row. Sort by rank."
    )
    if facts["has_model"]:
        return [small(f"{text} The rank follows own_estimate, each row's probability from all its values.")]
    coarse = "A saved list alone ranks only by group. Add its table and choose its outcome to rank each row by itself."
    return [small(f"{text} {coarse}")]


def preview(scored: Scored) -> pd.DataFrame:
    """The first rows by rank, with their probability and group before their own columns."""
    top, by = scored.rows.sort_values("rank").head(MOST_PREVIEWED), _basis(scored)
    return top[["rank", by, "group", *top.columns[: scored.rows.attrs["own_columns"]]]].round({by: 3})
