"""New rows: each row's group and probability, and promised against delivered where the outcome is known."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cpest.common.arrays import Progress
from cpest.common.errors import InputError, counted
from cpest.common.notes import Note
from cpest.common.wording import rough_percent
from cpest.rules.discovery.apply import apply_rules, beside
from cpest.rules.discovery.check import check_rules
from cpest.rules.discovery.promises import group_numbers
from cpest.rules.discovery.questions import NEW_ROWS_NOTE, Questions
from cpest.rules.priors import classes_of
from cpest.rules.readers.reading import DEFAULT_RULE
from cpest.tables.data import DataTable
from cpest.ui.shell.blocks import Blocks, Text, small
from cpest.ui.table.who import group_list, group_row

MOST_LISTED = 30
MOST_PREVIEWED = 100
VERDICTS = {"holds": "holds", "worse": "lower", "better": "higher", "too few": "too few"}


@dataclass(frozen=True, eq=False)
class Scored:
    """New rows under a list of rules.

    Attributes
    ----------
    rows
        The new rows, with the columns that `added` names.
    rules
        The list, with the number of `new_rows` that each rule fires for, and what `check_rules` adds.
    summary
        The verdict on the whole list, or "" if the rows have no outcome.
    """

    rows: pd.DataFrame
    added: list[str]
    rules: pd.DataFrame
    summary: str
    notes: list[str]

    @property
    def outcome(self) -> str:
        """The class of all the rules, or "" if they have several or name none."""
        classes = set(classes_of(self.rules))
        return classes.pop() if len(classes) == 1 else ""


def score(rules: pd.DataFrame, rows: DataTable, questions: Questions | None, progress: Progress) -> Scored:
    """Apply the rules, check them if the rows have the outcome, and with `questions` answer for each row by itself."""
    rules = rules.iloc[np.argsort(group_numbers(rules))]
    applied = apply_rules(rules, rows)
    notes, summary = list(applied.attrs["notes"]), ""
    numbers = {text: str(number) for number, text in zip(group_numbers(rules)[::-1], rules["rule"][::-1], strict=True)}
    numbers |= {text: "everyone else" for text in numbers if text.startswith(DEFAULT_RULE)}
    columns = {"group": applied["rule"].map(numbers).fillna("").to_numpy()}
    if questions is not None:
        own = questions.ask(rows, progress=progress)
        columns |= {f"own_{name}": own[name].to_numpy() for name in ("estimate", "lower", "upper")}
        said = [*questions.notes, *(NEW_ROWS_NOTE + note for note in notes)]
        notes += [note for note in own.attrs["notes"] if note not in said]
    try:
        rules = check_rules(rules, rows)
        notes, summary = notes + rules.attrs["notes"], rules.attrs["summary"]
    except InputError as error:
        if error.remedy != "outcome":
            notes.append(Note(f"The list is not checked. {error}", "unchecked"))
    rules = rules.assign(new_rows=rules["rule"].map(applied["rule"].value_counts()).fillna(0))
    added = [*columns, *applied.columns[len(rows.all_names) :]]
    return Scored(beside(applied, columns), added, rules, summary, list(dict.fromkeys(notes)))


def verdict(scored: Scored) -> Blocks:
    """The verdict, or else how many rows the groups take, above the list."""
    rules, rows, outcome = scored.rules, [], scored.outcome
    for number, (_, rule) in zip(group_numbers(rules), rules.head(MOST_LISTED).iterrows(), strict=False):
        if not scored.summary:
            rows.append(group_row(rule, number, [counted(int(rule["new_rows"]), "new row")], outcome))
            continue
        row = group_row(
            rule, number, [f"{rule['test_r']:,.0f} of {rule['test_n']:,.0f} had {outcome or 'the outcome'}"], outcome
        )
        delivered = rule["test_r"] / rule["test_n"] if rule["test_n"] else row.observed
        rows.append(replace(row, observed=delivered, cells=[rough_percent(delivered), VERDICTS[rule["verdict"]]]))
    more = [small(f"These are the first {MOST_LISTED} of {len(rules):,} rules.")] if len(rules) > MOST_LISTED else []

    if scored.summary:
        listing = group_list(rows, ["Promised", "Delivered", "Verdict"], "delivered")
        chance = (
            "A group is called higher or lower only if chance does not explain the gap, and small groups vary a lot. "
            "With too few rows, not even the worst result would be telling."
        )
        return [Text(scored.summary, "lead"), listing, *more, small(chance)]
    grouped = int(rules["new_rows"][~rules["rule"].str.startswith(DEFAULT_RULE) & ~rules["rule"].duplicated()].sum())
    lead = f"{grouped:,} of the {counted(len(scored.rows), 'new row')} {'is' if grouped == 1 else 'are'} in a group."
    if rules["rule"].str.startswith(DEFAULT_RULE).all():
        lead = "The list has no groups, so it gives every new row the same probability."
    about = f"The probabilities are of {outcome}. " if outcome else ""
    later = f"{about}Once the outcome is known, upload the rows with it, to see whether the list held."
    return [Text(lead, "lead"), group_list(rows), *more, small(later)]


def about_download(scored: Scored) -> Blocks:
    """Say what the download adds to the rows."""
    text = "The download has every row, with its group and the group's probability: estimate, from lower to upper."
    if "own_estimate" in scored.added:
        text += " own_estimate is the probability for that row alone, from all its values."
    return [Text(text)]


def preview(scored: Scored) -> pd.DataFrame:
    """The rows with the highest probability, with their group and that probability first."""
    by = "own_estimate" if "own_estimate" in scored.added else "estimate"
    top = scored.rows.sort_values(by, ascending=False, kind="stable").head(MOST_PREVIEWED)
    return top[["group", by, *top.columns.drop(scored.added)]].round({by: 3})
