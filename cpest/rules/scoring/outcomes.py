"""What became of new rows: each rule's class, found in the rows or in a file of IDs."""

import re

import numpy as np

from cpest.common.arrays import Bools
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.common.notes import Note
from cpest.conditions.condition import Condition
from cpest.conditions.values import FALSE, TRUE
from cpest.model.outcome import Outcome, outcome_of, trials_named, trials_outcome
from cpest.rules.counting.classes import Classes, ClassHints
from cpest.rules.priors import classes_of
from cpest.rules.scoring.follow_up import Joined
from cpest.rules.scoring.promises import Promises
from cpest.tables.attribute import FEW_VALUES
from cpest.tables.data import DataTable


def outcomes_in_file(
    promises: Promises, joined: Joined, target: str | None, contacted: str | None
) -> tuple[list[Outcome], list[str]]:
    """Each rule's class, from a file's column of that name. A file without one lists those who had the outcome."""
    file, classes = joined.file, set(promises.classes)
    names = {re.split(r"[<>=!≤≥≠/]| is | in | not ", text)[0].strip(" `") for text in classes}
    if target or any(map(file.find, names)):
        return outcomes_in_rows(promises, target)
    if len(classes) > 1 or promises.trials:
        message = f"The outcomes need a column beside the IDs that says what happened: {listed(sorted(classes), 3)}."
        raise InputError(message, "target")
    (text,), terms = classes, promises.parser.terms
    lists_too_many = _lists_too_many(promises, joined)
    for name in file.all_names:
        column = promises.rows.find(name)
        if not column or column == joined.id_column or name in (contacted or "") or file[name].value_count < 2:
            continue
        if terms.values[column].is_flag or (lists_too_many and file[name].value_count <= FEW_VALUES):
            example = "" if terms.values[column].is_flag else f", as in {quoted(f'{name} = …')}"
            raise InputError(
                f"Does the outcomes' column {quoted(name)} say who had {quoted(text)}? Name it as the outcome's "
                f"column{example}, or keep in the file only the IDs of those who had the outcome.",
                "target",
            )
    if joined.is_listed[joined.has_id].all():
        message = f"The outcomes list every row, and no column of theirs says who had {quoted(text)}."
        raise InputError(f"{message} Name that column, or keep only the IDs of those who had it.", "target")
    outcome = _outcome(promises.rows, text, (joined.id_column,), joined.is_listed, joined.has_id)
    listed_rows = counted(int(joined.is_listed.sum()), "row")
    reading = f"The {listed_rows} that the outcomes list are taken to have had {quoted(text)}, and the others not."
    notes: list[str] = [Note(reading, "listed", warns=len(file.all_names) > 1)]
    if not joined.has_id.all():
        notes.append(f"Not checked for want of an ID: {counted(int((~joined.has_id).sum()), 'row')}.")
    return [outcome] * len(promises.table), notes


def _lists_too_many(promises: Promises, joined: Joined) -> bool:
    """Whether a file lists far more rows than were expected to have the outcome, as one of everybody's status does."""
    expected = np.append(promises.results["estimate"], 0)[promises.firing()][joined.has_id].mean()
    return bool(joined.is_listed[joined.has_id].mean() > min(2 * expected, (1 + expected) / 2))


def _outcome(rows: DataTable, text: str, columns: tuple[str, ...], has_it: Bools, known: Bools) -> Outcome:
    return Outcome(text, columns, has_it.astype(float), known, known * (1.0 if rows.weights is None else rows.weights))


def outcomes_in_rows(promises: Promises, target: str | None) -> tuple[list[Outcome], list[str]]:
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
        if _is_yes_or_empty(rows, outcome):
            outcomes[key] = _with_empty_as_no(rows, outcome)
            text = f"The outcome {quoted(outcome.columns[0])} has one value or is empty. An empty cell is taken as no."
            notes.append(Note(text, "empty", warns=True))
        elif not outcome.known.all():
            unknown = counted(int((~outcome.known).sum()), "row")
            notes.append(f"Not checked, since {listed(outcome.columns)} is missing there: {unknown}.")
        notes += [*_spelling_notes(promises, outcome, parsed[key].conditions), *rows.notes_on(outcome.columns)]
    return [outcomes[each] for each in written], notes


def _is_yes_or_empty(rows: DataTable, outcome: Outcome) -> bool:
    """Whether the outcome's column was filled in only where something happened."""
    column = rows[outcome.columns[0]]
    if len(outcome.columns) > 1 or column.value_count > 1 or outcome.known.all():
        return False
    value = column.values[~column.missing][0].lower()
    return value in TRUE or (outcome.class_total == outcome.total and value not in FALSE)


def _with_empty_as_no(rows: DataTable, outcome: Outcome) -> Outcome:
    """An empty cell is the opposite of the one value."""
    has_it = outcome.known if outcome.class_total else ~outcome.known
    return _outcome(rows, outcome.text, outcome.columns, has_it, np.ones(rows.size, bool))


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
