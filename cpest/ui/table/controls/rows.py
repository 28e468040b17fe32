"""The uploads of new rows and of a saved list."""

import pandas as pd
import streamlit as st

from cpest import data as shipped
from cpest.rules.scoring.promises import read_assessed, read_promises
from cpest.tables.data import DataTable
from cpest.ui.common.table_slots import NEW_ROWS, SAVED_LIST
from cpest.ui.shell import reading, uploads
from cpest.ui.shell.files import File
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember
from cpest.ui.table.controls.study import Study

STAFF_NEW = File("staff-new.csv", shipped.STAFF_NEW)


def list_and_rows(page: Page, study: Study | None) -> tuple[pd.DataFrame | None, DataTable | None]:
    """Draw both uploads. Return the saved list or else the table's groups, and the rows, as far as they are there."""
    for column, slot in zip(st.columns(2), (NEW_ROWS, SAVED_LIST), strict=True):
        with column:
            uploads.uploader(page, slot)
    found = study.groups() if study and SAVED_LIST.name not in page.saved else None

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
    return read(page)
