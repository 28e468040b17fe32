"""Editing the tables of a network that data is sampled from. An edited table stands in the address."""

import json
from functools import partial
from typing import cast

import numpy as np
import pandas as pd
import streamlit as st

from cpest.common.arrays import Floats
from cpest.common.errors import InputError, plain, quoted
from cpest.networks.model import Network, describe_row
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import small
from cpest.ui.shell.page import Page
from cpest.ui.shell.work import FILE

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


def _as_setting(page: Page, net: Network, name: str, rows: object) -> str:
    """An edited table as the address holds it. A file can be replaced, so for one it names the states of each axis."""
    if FILE in page.saved:
        rows = {"states": {member: list(net.states[member]) for member in net.family(name)}, "rows": rows}
    return json.dumps(rows, separators=(",", ":"))


def _from_setting(net: Network, name: str, text: str) -> list[list[float]]:
    """An edited table's rows, in the order of this network's parents and states."""
    family = net.family(net.variable(name))
    try:
        edit = json.loads(text)
        if not isinstance(edit, dict):
            return cast(list[list[float]], edit)
        states = {member: list(own) for member, own in edit["states"].items()}
        table = np.array(edit["rows"], float).reshape([len(own) for own in states.values()])
        fits = {member: set(own) for member, own in states.items()} == {own: set(net.states[own]) for own in family}
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise InputError(f"The table of {quoted(name)} must be rows of numbers, not {quoted(text)}.") from None
    if not fits:
        raise InputError(f"In this network, {quoted(name)} has other states or parents.")
    table = table.transpose([list(states).index(member) for member in family])
    places = [[states[member].index(state) for state in net.states[member]] for member in family]
    return cast(list[list[float]], table[np.ix_(*places)].reshape(-1, len(net.states[name])).tolist())


def read_edits(page: Page, net: Network) -> Edits:
    """The edited tables, by variable. One that does not fit the network is dropped, with a note."""
    edits = {}

    def check(name: str, text: str) -> str:
        rows = _from_setting(net, name, text)
        net.with_table(name, rows)
        edits[name] = rows
        return _as_setting(page, net, name, rows) if FILE in page.saved else text

    for name in page.under(PREFIX):
        page.read(PREFIX + name, f"Edited table of {name}", None, partial(check, name))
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
    key = page.key(
        "editor",
        name,
        rows.tobytes(),
        [net.states[member] for member in net.family(name)],
        page.saved.get("file"),
        refusals,
    )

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
            page.put(PREFIX + name, _as_setting(page, net, name, new_rows.tolist()))

    frame = pd.DataFrame(rows, columns=[str(place) for place in range(len(states))])
    frame.insert(0, "given", [describe_row(net, name, row) or "always" for row in range(len(rows))])
    columns = {"given": st.column_config.TextColumn("Given", disabled=True)}
    for place, state in enumerate(states):
        columns[str(place)] = st.column_config.NumberColumn(state, format="%g", required=True)
    draw.blocks([small("Type over a probability. The rest of its row is scaled to fit, and new rows are sampled.")])
    st.data_editor(frame, key=key, on_change=changed, column_config=columns, hide_index=True)
    if page.under(PREFIX):
        st.button("Restore the network's own tables", on_click=page.forget, args=(PREFIX,))
