"""The way to keep a column that was left out for giving the outcome away."""

import json
from collections.abc import Iterable, Sequence

import streamlit as st

from cpest.common.notes import of_kind, warnings_in
from cpest.ui.shell.blocks import literal
from cpest.ui.shell.page import Page

KEEP = "keep"


def box(page: Page, columns: Sequence[str]) -> tuple[str, ...]:
    """Draw the choice of the columns that are kept."""
    return tuple(page.several(KEEP, "Kept although they give the outcome away", columns, [], placeholder="None"))


def buttons(page: Page, notes: Iterable[str], kept: Sequence[str]) -> None:
    """Draw a button for each column that one of the notes has left out."""
    if columns := [note.option[1] for note in of_kind(warnings_in(notes), "giveaway") if note.option]:
        with st.container(horizontal=True):
            for column in columns:
                setting = KEEP, json.dumps([*kept, column])
                st.button(literal(f"Keep “{column}”"), page.key(KEEP, column), on_click=page.put, args=setting)
