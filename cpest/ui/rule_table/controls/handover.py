"""From the Rule table to Your table: a table of raw data, or a shortlist to apply to new rows."""

import streamlit as st

from cpest.common.errors import InputError
from cpest.tables.export import to_csv
from cpest.tables.options import DEFAULT_OPTIONS
from cpest.ui.common.table_slots import SAVED_LIST, TABLE
from cpest.ui.rule_table import exports
from cpest.ui.rule_table.controls.source import RULES
from cpest.ui.rule_table.listing import Listing
from cpest.ui.shell import draw, reading
from cpest.ui.shell.blocks import Notice
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.files import File
from cpest.ui.shell.page import Page
from cpest.ui.shell.site import PAGES
from cpest.ui.shell.work import Candidate, Slot

PAGE = "table"
LEAST_ROWS = 20  # A shorter table is likelier to be rules whose columns have other names.


def raw_data(page: Page) -> None:
    """Where the file that was refused as rules is a table of examples, offer the page that is made for one."""
    refused = page.work.candidates.get(RULES.name)
    if refused is None or refused.refusal is None or refused.refusal.remedy not in ("columns", None):
        return
    if not _is_raw_data(refused.file):
        return
    name, title = refused.file.name, PAGES[PAGE].title
    offer = f"If {name} has a row for each person or case, “{title}” finds rules in it."
    if refused.refusal.remedy == "columns":  # Lacking counts is no fault of such a table.
        page.refusals.clear()
        offer = (
            f"Found no counts of rules in {name}, so nothing here has changed. {offer} "
            f"If it holds rules, map its columns under “How to read {name}”."
        )
    draw.blocks([Notice(offer)])
    if st.button(f"Open it in {title}", type="primary"):
        del page.work.candidates[RULES.name]
        _open(TABLE, File(refused.file.name, refused.file.content, is_table=True), None)


def _is_raw_data(file: File) -> bool:
    try:
        table = reading.parsed(file, DEFAULT_OPTIONS)
    except InputError:
        return False
    return table.size >= LEAST_ROWS and len(table.names) > 1 and not {"r", "n"} <= set(table.names)


def apply_button(listing: Listing) -> None:
    """Take the shortlist to new rows, where it is applied and checked."""
    if "rule" in listing.loaded.table and st.button("Apply shortlist to new rows"):
        _open(SAVED_LIST, File(f"{exports.SHORTLIST}.csv", to_csv(exports.shortlist_table(listing))), "rows")


def _open(slot: Slot, file: File, view: str | None) -> None:
    table = Controls(PAGE)
    table.work.candidates[slot.name] = Candidate(file)
    table.put("view", view)
    st.switch_page(PAGES[PAGE].script)
