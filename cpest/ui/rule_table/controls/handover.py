"""From the Rule table to Your table: raw data, counts without rules, or a shortlist to apply to new rows."""

from collections.abc import Mapping

import streamlit as st

from cpest.common.errors import InputError
from cpest.model.outcome import likely_outcomes, read_outcome
from cpest.tables.export import to_csv
from cpest.tables.options import DEFAULT_OPTIONS
from cpest.ui.common.table_slots import SAVED_LIST, TABLE
from cpest.ui.rule_table import exports
from cpest.ui.rule_table.controls.source import DATA, RULES
from cpest.ui.rule_table.listing import Listing
from cpest.ui.shell import draw, reading
from cpest.ui.shell.blocks import Notice
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.files import File
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember
from cpest.ui.shell.site import PAGES
from cpest.ui.shell.work import OWN, Candidate, Slot

PAGE = "table"
CONDITION = r"[=<>≤≥≠←→]|:-"  # A text without any of these names a row, and is no rule.
LEAST_ROWS = 20  # A shorter table is likelier to be rules whose columns have other names.


def offer(page: Page) -> None:
    """Where the visitor's file holds no rules, offer the page that is made for it."""
    (file, form), refused = reading.subject(page, RULES), page.work.candidates.get(RULES.name)
    remedy = refused.refusal.remedy if refused and refused.refusal else "prior"
    mapped, outcome = form.under("column."), None
    if file and not file.is_large and remedy in ("columns", "prior") and DATA.name not in page.saved:
        outcome = remember("trials", (file, mapped), lambda: _trials_in(file, mapped))
    if file is None or outcome is None:
        _offer_raw_data(page)
    elif remedy == "columns":  # Lacking r and n is no fault of such a table.
        page.refusals.clear()
        _offer_comparison(page, file, outcome, f" If it holds rules, map its columns under “How to read {file.name}”.")
    else:
        _offer_comparison(page, file, outcome, "")


def _offer_raw_data(page: Page) -> None:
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


def _trials_in(file: File, mapped: Mapping[str, str]) -> str | None:
    """Successes out of trials, as an outcome, if a table has those, a column that names its rows, and no rules."""
    try:
        table = reading.parsed(file, DEFAULT_OPTIONS)
        pair = table.find(mapped.get("r", "r")), table.find(mapped.get("n", "n"))
        outcome = " / ".join(filter(None, pair)) if all(pair) else next(iter(likely_outcomes(table)), "")
        counts = read_outcome(table, outcome)
    except InputError:
        return None
    others = table.readable(name for name in table.names if name not in counts.columns)
    names = [column for column in others if column.kind != "numbers" or column.is_identifier]
    has_rules = any(table.text(column.name).str.contains(CONDITION).any() for column in names)
    return outcome if counts.has_trials and names and not has_rules else None


def _offer_comparison(page: Page, file: File, outcome: str, more: str) -> None:
    offer = f"{file.name} has counts, {outcome}, but no rules. Compare ranks its rows, and says which really differ."
    draw.blocks([Notice(offer + more)])
    if st.button(f"Compare them in {PAGES[PAGE].title}", type="primary"):
        page.work.candidates.pop(RULES.name, None)
        table = Controls(PAGE)
        table.work.switch(OWN)
        table.work.candidates.clear()
        table.work.hold(TABLE.name, File(file.name, file.content, is_table=True))
        table.forget(TABLE.prefix, "view")
        table.put("outcome", outcome)
        st.switch_page(PAGES[PAGE].script)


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
