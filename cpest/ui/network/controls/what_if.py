"""Editing the tables of a network that data is sampled from. An edited table stands in the address."""

import json
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from cpest.common.arrays import Floats
from cpest.common.errors import InputError, plain, quoted
from cpest.networks.model import Network, describe_row
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import small
from cpest.ui.shell.page import Page

PREFIX = "table."
MOST_CELLS = 1_000  # A larger table would not fit in an address.
Edits = dict[str, list[list[float]]]


def rows_of(net: Network, name: str) -> Floats:
    """A variable's table with a row for each state of its parents."""
    return net.tables[name].reshape(-1, len(net.states[name]))


def with_cell(row: Floats, state: int, probability: float) -> Floats:
    """Set one probability, and scale the others so that the row still sums to 1.

    >>> with_cell(np.array([0.5, 0.3, 0.2]), 0, 0.0).tolist()
    [0.0, 0.6, 0.4]
    """
    others = np.delete(row, state)
    if others.sum() == 0:
        others = np.ones_like(others)
    return np.insert(others * (1 - probability) / others.sum(), state, probability).round(12)


def read_edits(page: Page, net: Network) -> Edits:
    """The edited tables, by variable. One that does not fit the network is dropped, with a note."""

    def check(name: str, text: str) -> str:
        try:
            rows = json.loads(text)
        except (ValueError, RecursionError):
            raise InputError(f"The table of {quoted(name)} must be rows of numbers, not {quoted(text)}.") from None
        net.with_table(name, rows)
        return text

    edits = {}
    for name in page.under(PREFIX):
        text = page.read(PREFIX + name, f"Edited table of {name}", None, partial(check, name))
        if text is not None:
            edits[name] = json.loads(text)
    return edits


def edited(net: Network, edits: Edits) -> Network:
    """The network with the edited tables in place of its own."""
    for name, rows in edits.items():
        net = net.with_table(name, rows)
    return net


def editor(page: Page, net: Network, original: Network, name: str) -> None:
    """Draw a variable's true table, in which any probability can be typed over."""
    rows, states = rows_of(net, name), net.states[name]
    if len(states) == 1 or rows.size > MOST_CELLS:
        draw.blocks(
            [small(f"A table can be edited here if it has two states or more, and {MOST_CELLS:,} cells at most.")]
        )
        return
    refusals = st.session_state.setdefault("refused edits", 0)  # After one, a new editor shows the table as it is.
    key = page.key("editor", name, rows.tobytes(), page.saved.get("file"), refusals)

    def changed() -> None:
        edited_rows = st.session_state[key]["edited_rows"]
        if not edited_rows:
            return
        new_rows = rows.copy()
        for row, cells in edited_rows.items():
            for column, probability in cells.items():
                if probability is None or not 0 <= probability <= 1:
                    typed = "an empty cell" if probability is None else plain(probability)
                    page.notes.append(f"A probability lies between 0 and 1, so {typed} was not taken.")
                    st.session_state["refused edits"] += 1
                    return
                new_rows[int(row)] = with_cell(new_rows[int(row)], int(column), probability)
        if np.allclose(new_rows, rows_of(original, name), rtol=1e-9, atol=1e-12):
            page.put(PREFIX + name, None)
        else:
            page.put(PREFIX + name, json.dumps(new_rows.tolist(), separators=(",", ":")))

    frame = pd.DataFrame(rows, columns=[str(place) for place in range(len(states))])
    frame.insert(0, "given", [describe_row(net, name, row) or "always" for row in range(len(rows))])
    columns = {"given": st.column_config.TextColumn("Given", disabled=True)}
    for place, state in enumerate(states):
        columns[str(place)] = st.column_config.NumberColumn(state, format="%g", required=True)
    draw.blocks([small("Type over a probability. The rest of its row is scaled to fit, and new rows are sampled.")])
    st.data_editor(frame, key=key, on_change=changed, column_config=columns, hide_index=True)
    if page.under(PREFIX):
        st.button("Restore the network's own tables", on_click=page.forget, args=(PREFIX,))
