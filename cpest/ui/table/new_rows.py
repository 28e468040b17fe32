"""New rows: each row's group and probability, and promised against delivered where the outcome is known."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cpest.common.arrays import Progress
from cpest.common.errors import InputError, counted
from cpest.common.notes import Note
from cpest.common.wording import rough_percent
from cpest.questions.questions import NEW_ROWS_NOTE, Questions
from cpest.rules.priors import classes_of
from cpest.rules.readers.reading import DEFAULT_RULE
from cpest.rules.scoring.apply import apply_rules, beside
from cpest.rules.scoring.check import check_rules
from cpest.rules.scoring.promises import group_numbers, read_promises
from cpest.rules.scoring.words import spoken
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
    needs_target
        Whether the user has to say which column holds the outcome, since the rules name only its values.
    """

    rows: pd.DataFrame
    added: list[str]
    rules: pd.DataFrame
    summary: str
    needs_target: bool
    notes: list[str]

    @property
    def outcome(self) -> str:
        """The class of all the rules, or "" if they have several or name none."""
        classes = set(classes_of(self.rules))
        return classes.pop() if len(classes) == 1 else ""


def score(
    rules: pd.DataFrame, rows: DataTable, questions: Questions | None, target: str | None, progress: Progress
) -> Scored:
    """Apply the rules, check them if the rows have the outcome, and with `questions` answer for each row by itself."""
    rules = rules.iloc[np.argsort(group_numbers(rules))]
    applied, firing = apply_rules(rules, rows), read_promises(rules, rows).firing()
    notes, summary, needs_target = list(applied.attrs["notes"]), "", target is not None
    names = np.where(_is_rest(rules), "everyone else", group_numbers(rules).astype(str))
    columns = {"group": np.append(names, "")[firing]}
    if questions is not None:
        own = questions.ask(rows, progress=progress)
        columns |= {f"own_{name}": own[name].to_numpy() for name in ("estimate", "lower", "upper")}
        said = [*questions.notes, *(NEW_ROWS_NOTE + note for note in notes)]
        notes += [note for note in own.attrs["notes"] if note not in said]
    try:
        rules = check_rules(rules, rows, target=target)
        notes, summary = notes + rules.attrs["notes"], rules.attrs["summary"]
    except InputError as error:
        if error.remedy == "target" and target is None:
            needs_target = True
        elif error.remedy != "outcome" or target:
            notes.append(Note(f"The list is not checked. {error}", "unchecked", warns=True))
    rules = rules.assign(new_rows=np.bincount(firing[firing >= 0], minlength=len(rules)))
    added = [*columns, *applied.columns[len(rows.to_frame().columns) :]]
    return Scored(beside(applied, columns), added, rules, summary, needs_target, list(dict.fromkeys(notes)))


def verdict(scored: Scored) -> Blocks:
    """The verdict, or else how many rows the groups take, above the list."""
    rules, rows, outcome = scored.rules, [], scored.outcome
    for number, (_, rule) in zip(group_numbers(rules), rules.head(MOST_LISTED).iterrows(), strict=False):
        if not scored.summary:
            rows.append(group_row(rule, number, [counted(int(rule["new_rows"]), "new row")], outcome))
            continue
        row = group_row(rule, number, [f"{rule['test_r']:,.0f} of {rule['test_n']:,.0f} had the outcome"], outcome)
        delivered = rule["test_r"] / rule["test_n"] if rule["test_n"] else row.observed
        rows.append(replace(row, observed=delivered, cells=[rough_percent(delivered), VERDICTS[rule["verdict"]]]))
    more = [small(f"These are the first {MOST_LISTED} of {len(rules):,} rules.")] if len(rules) > MOST_LISTED else []
    about = f"The outcome is “{spoken(outcome)}”. " if outcome else ""

    if scored.summary:
        listing = group_list(rows, ["Promised", "Delivered", "Verdict"], "delivered")
        chance = (
            "A group is called higher or lower only if chance does not explain the gap, and small groups vary a lot. "
            "With too few rows, not even the worst result would be telling."
        )
        return [Text(scored.summary, "lead"), listing, *more, small(about + chance)]
    later = f"{about}Once the outcome is known, upload the rows with it, to see whether the list held."
    return [Text(_grouped(scored), "lead"), group_list(rows), *more, small(later)]


def _grouped(scored: Scored) -> str:
    is_rest = _is_rest(scored.rules)
    grouped = int(scored.rules["new_rows"][~is_rest].sum())
    if is_rest.all():
        return "The list has no groups, so it gives every new row the same probability."
    if len(scored.rows) == 1:
        return f"The new row is in {'a' if grouped else 'no'} group."
    return f"{grouped:,} of the {len(scored.rows):,} new rows {'is' if grouped == 1 else 'are'} in a group."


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


def _is_rest(rules: pd.DataFrame) -> pd.Series:
    return rules["rule"].str.startswith(DEFAULT_RULE)
