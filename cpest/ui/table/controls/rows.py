"""The files and boxes of New rows."""

from functools import partial

import pandas as pd
import streamlit as st

from cpest import data as shipped
from cpest.common.errors import InputError
from cpest.questions.scoring import BUDGET
from cpest.rules.scoring.follow_up import read_outcomes
from cpest.rules.scoring.promises import read_assessed, read_promises
from cpest.tables.data import DataTable
from cpest.ui.common.table_slots import NEW_ROWS, OUTCOMES, SAVED_LIST
from cpest.ui.shell import reading, uploads
from cpest.ui.shell.files import File
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember
from cpest.ui.shell.settings import named
from cpest.ui.shell.work import OWN
from cpest.ui.table.controls.study import Study
from cpest.ui.table.new_rows import FollowUp

STAFF_NEW = File("staff-new.csv", shipped.STAFF_NEW)
SLOTS = (NEW_ROWS, SAVED_LIST, OUTCOMES)
QUESTIONS = {"target": "Which column holds the outcome?", "id_column": "Which column holds the IDs?"}
# The settings that go along from the example when the visitor uploads a first table.
CARRIED = (*(slot.name for slot in SLOTS), NEW_ROWS.prefix, BUDGET.name, "contacted", *QUESTIONS)
CONTACTED = (
    "A column that marks them, or a condition such as status = called. They are left out of the check, since the "
    "contact may have changed their outcome."
)


def bring_files(page: Page) -> None:
    """Give the visitor's own table the files that were uploaded beside the example, whose names it has `CARRIED`."""
    work = page.work
    for slot, file in work.files.get(work.first_example, {}).items():
        if work.side == OWN and page.saved.get(slot) == file.name and slot not in work.files.get(OWN, {}):
            work.hold(slot, file)


def list_and_rows(page: Page, study: Study | None) -> tuple[pd.DataFrame | None, DataTable | None]:
    """Draw both uploads. Return the saved list or else the table's groups, and the rows, as far as they are there."""
    for column, slot in zip(st.columns(2), (NEW_ROWS, SAVED_LIST), strict=True):
        with column:
            uploads.uploader(page, slot)
    found = study.groups() if study and SAVED_LIST.name not in page.saved else None
    if refused := page.work.candidates.get(NEW_ROWS.name):  # Try them again: they may fit the table that is there now.
        refused.tried_with = refused.tried_with and ()

    def example(view: Page) -> File | None:
        return STAFF_NEW if study and study.is_example and SAVED_LIST.name not in view.saved else None

    def read(view: Page) -> tuple[pd.DataFrame | None, DataTable | None]:
        rules = found
        if file := view.file(SAVED_LIST):
            rules = remember("saved list", file, lambda: read_assessed(file.content))
        return rules, reading.table(view, NEW_ROWS, example=example(view))

    def check(view: Page) -> None:
        rules, rows = read(view)
        if rules is not None and rows is not None:
            read_promises(rules, rows)

    uploads.accept(page, check, NEW_ROWS, SAVED_LIST)
    if NEW_ROWS.name in page.saved or NEW_ROWS.name in page.work.candidates:
        reading.form(page, NEW_ROWS)
    rules, rows = read(page)
    if rules is not None and rows is not None and NEW_ROWS.name in page.saved:  # The table may have changed since.
        source = page.file(SAVED_LIST) or study
        remember("rows fit", (source, rows), partial(_require_fit, rules, rows, page.saved[NEW_ROWS.name]))
    return rules, rows


def _require_fit(rules: pd.DataFrame, rows: DataTable, name: str) -> None:
    try:
        read_promises(rules, rows)
    except InputError as error:
        raise InputError(f"{name} does not fit the list. {error}", error.remedy, error.option) from None


def budget(page: Page) -> int | None:
    """Draw the box for the number of rows that can be acted on."""
    value = page.maybe(BUDGET, "All")
    return None if value is None else int(value)


def follow_up(page: Page, rows: DataTable, budget: int | None) -> tuple[FollowUp, list[str]]:
    """Draw the folded form on what happened since. Also return the columns of the rows and of the outcomes."""

    def columns(view: Page) -> list[str]:
        file = view.file(OUTCOMES)
        further = remember("outcomes file", file, lambda: read_outcomes(file.content).all_names) if file else []
        return list(dict.fromkeys([*rows.all_names, *further]))

    is_open = OUTCOMES.name in page.saved or OUTCOMES.name in page.work.candidates
    with page.folded("A month later", is_open):
        uploads.uploader(page, OUTCOMES)
        uploads.accept(page, columns, OUTCOMES)
        names = columns(page)
        options = ({f"rank <= {budget}": f"The first {budget:,} by rank"} if budget else {}) | named(names)
        contacted = page.pick("contacted", "Contacted", options, "Nobody, or choose a column", True, help=CONTACTED)
    answers = {name: page.saved.get(name) for name in QUESTIONS}
    return FollowUp(page.file(OUTCOMES), contacted=contacted, **answers), names


def questions(page: Page, asked: str, columns: list[str]) -> None:
    """Draw a box for what the check has `asked`, and for what has been answered."""
    for name, label in QUESTIONS.items():
        if name == asked or name in page.saved:
            page.pick(name, label, named(columns), "None yet", typed=True)
