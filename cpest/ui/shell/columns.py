"""The Columns panel, which shows how each column of a table was read and changes it; and buttons that do the same."""

import json
from collections.abc import Iterable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from cpest.common.errors import InputError, counted, listed, quoted
from cpest.common.notes import Note
from cpest.tables.data import NO_COLUMN, DataTable
from cpest.tables.options import KINDS
from cpest.tables.scales import MOST_LEVELS
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import Notice, literal, small
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.session import remember
from cpest.ui.shell.settings import parse_items

KIND = "kind."  # The prefix of a column's kind among a file's settings.
ROLES = {"groups": "Whose row it is", "counts": "Column of counts"}
DAY_FIRST = {"": "From the file", "yes": "Day first", "no": "Month first"}
READINGS = {
    "": "As cpest finds it",
    "numbers": "Numbers, as written",
    "words": "Words, as written",
    "ordered": "Words in an order",
    "ticked": "Ticked boxes",
    "dates": "Dates or times",
    "yes": "Dates, day first",
    "no": "Dates, month first",
    "groups": "Whose row it is",
    "counts": "Counts of examples",
}
Setting = tuple[str, str]  # Its name and its text.


def options(form: Controls) -> dict[str, Any]:
    """The reading options that the panel holds, as keywords of `TableOptions`."""
    keywords: dict[str, Any] = {}
    for role, label in ROLES.items():
        column = (form.read(role, label, "") or "").strip()
        keywords[role] = False if column == NO_COLUMN else column or None
    keywords["day_first"] = {"yes": True, "no": False}.get(form.chosen("day_first", "Dates", DAY_FIRST))
    texts = {name: form.read(KIND + name, name, None, _checked, _in_words) for name in form.under(KIND)}
    return keywords | {"kinds": {name: parse_items(text) or text for name, text in texts.items() if text}}


def _checked(text: str) -> str:
    order = parse_items(text) or []
    if text not in KINDS and not len(set(order)) == len(order) > 1:
        raise InputError(f"It is not one of {listed(KINDS)}, nor a list of different words.")
    return text


def _in_words(text: str) -> str:
    return " < ".join(parse_items(text) or [text])


def drop_absent(form: Controls, data: DataTable, file: str) -> None:
    """Drop, with a note, what the user has said of columns that a file does not have."""
    about = {KIND + name: (name, name) for name in form.under(KIND)}
    about |= {role: (form.saved[role], ROLES[role]) for role in ROLES if form.saved.get(role, NO_COLUMN) != NO_COLUMN}
    for setting, (column, label) in about.items():
        if data.has_header and data.find(column.strip()) is None:
            form.drop(setting, label, f"There is no such column in {file}.")


def drop_undone_roles(form: Controls) -> None:
    """Drop, with a note, that no column has a role. A new file may well have counts or groups."""
    for role, label in ROLES.items():
        if form.saved.get(role) == NO_COLUMN:
            form.drop(role, label, "It was said of the earlier file.")


def is_changed(form: Controls) -> bool:
    """Whether the user has said anything about the columns."""
    return any(name in form.saved for name in (*ROLES, "day_first")) or bool(form.under(KIND))


def panel(form: Controls, data: DataTable, title: str, slot: str, open: bool) -> None:
    """Draw a table's columns as they were read, and the two boxes that change one."""
    with form.folded(literal(title), open):
        options(form)
        summary = remember(f"{slot} summary", data, partial(_summary, data))
        draw.blocks([small(f"{counted(data.size, 'row')} and {counted(len(data.all_names), 'column')}:")])
        st.dataframe(summary.drop(columns="Problems"), hide_index=True, alt="The columns, and how each was read")
        _editor(form, data)
        if problems := [f"{row.Column}: {row.Problems}" for row in summary.itertuples() if row.Problems]:
            draw.blocks([Notice("\n".join(problems), "warning")])


def _summary(data: DataTable) -> pd.DataFrame:
    summary = data.summary(data.all_names).rename(columns=str.capitalize).rename(columns={"Kind": "Read as"})
    for column in data.readable(data.all_names):
        if column.kind == "ordered":
            summary.loc[summary["Column"] == column.name, "Read as"] = " < ".join(column.reading.order)
    for role, name in (("groups", data.groups_column), ("counts", data.counts_column)):
        summary.loc[summary["Column"] == name, "Read as"] = READINGS[role].lower()
    return summary


def _editor(form: Controls, data: DataTable) -> None:
    chosen_key = form.key("chosen column")
    name = st.session_state.get(chosen_key)
    name = name if name in data.all_names else None

    def choose(column: str | None) -> None:
        st.session_state[chosen_key] = column

    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound = form.bind("column", data.all_names, name, choose)
        st.selectbox("Change a column", data.all_names, None, placeholder="Choose one", width=230, **bound)
        if name is None:
            return
        words = _words_of(data, name)
        offered = [reading for reading in READINGS if reading != "ordered" or 1 < len(words) <= MOST_LEVELS]
        reading = _reading_of(form, data, name)
        bound = form.bind("reading", (name, offered), reading, partial(_read_as, form, data, name))
        st.selectbox("Read it as", offered, format_func=READINGS.__getitem__, width=230, **bound)
    if reading == "ordered":
        order = parse_items(form.saved[KIND + name]) or []
        bound = form.bind("lowest", (name, order), None, partial(_move_to_end, form, name, order))
        draw.blocks([small(f"From the lowest: {' < '.join(order)}")])
        st.selectbox("Move a word to the end", order, None, placeholder="Choose each in turn", width=230, **bound)


def _words_of(data: DataTable, name: str) -> list[str]:
    """A column's words, in the order that it has so far."""
    for column in data.readable([name]):
        if column.value_count <= MOST_LEVELS:
            return list(dict.fromkeys([*column.reading.order, *sorted(column.values[~column.missing])]))
    return []


def _reading_of(form: Controls, data: DataTable, name: str) -> str:
    for role, column in (("groups", data.groups_column), ("counts", data.counts_column)):
        if name == column:
            return role
    kind = form.saved.get(KIND + name, "")
    if "day_first" in form.saved and any(column.kind == "dates" for column in data.readable([name])):
        return form.saved["day_first"]
    return "ordered" if parse_items(kind) else kind


def _read_as(form: Controls, data: DataTable, name: str, reading: str) -> None:
    """Store the user's choice for a column, unless the table cannot be read with it."""
    changes: dict[str, str | None] = {KIND + name: reading if reading in KINDS else None}
    for role, column in (("groups", data.groups_column), ("counts", data.counts_column)):
        if reading == role:
            changes[role] = name
        elif name == column:  # A role that cpest gave would otherwise come back.
            changes[role] = None if role in form.saved and not reading else NO_COLUMN
    if reading == "ordered":
        changes[KIND + name] = json.dumps(_words_of(data, name), ensure_ascii=False)
    if reading in ("yes", "no"):
        changes["day_first"] = reading
    elif _reading_of(form, data, name) in ("yes", "no"):
        changes["day_first"] = None

    trial = form.part("", {name: text for name, text in {**form.saved, **changes}.items() if text})
    wanted = options(trial)
    if reading != "counts":
        wanted["counts"] = False
    kind = data.with_options(**wanted)[name].kind
    if reading in ("yes", "no") and kind != "dates":
        raise InputError(f"The column {quoted(name)} holds no dates.")
    for setting, text in changes.items():
        form.put(setting, text)


def _move_to_end(form: Controls, name: str, order: list[str], word: str | None) -> None:
    if word is not None:
        form.put(KIND + name, json.dumps([*(other for other in order if other != word), word], ensure_ascii=False))


def buttons(form: Controls, said: Iterable[str | InputError], look: Any = "secondary") -> bool:
    """Draw a button for each answer to what cpest asks, and for each way to undo what it did. Say if any is."""
    wanted: dict[Setting, str] = {}
    for note in said:
        if isinstance(note, InputError):
            wanted |= _answers(form, note.remedy or "", note.option)
        elif isinstance(note, Note):
            wanted |= _answers(form, note.kind, note.option)
    wanted = {setting: label for setting, label in wanted.items() if form.saved.get(setting[0]) != setting[1]}
    if wanted:
        with st.container(horizontal=True):
            for setting, label in wanted.items():
                st.button(literal(label), form.key("offer", setting), on_click=form.put, args=setting, type=look)
    return bool(wanted)


def _answers(form: Controls, kind: str, option: tuple[str, str] | None) -> dict[Setting, str]:
    name, value = option or ("", "")
    if "day_first" in (name, kind):
        return {
            ("day_first", "yes"): "Read dates with the day first",
            ("day_first", "no"): "Read dates with the month first",
        }
    if kind == "decimal":
        return {("decimal", "."): "Read 1.200 as about one", ("decimal", ","): "Read 1.200 as over a thousand"}
    if name == "groups":
        return {
            (name, value): "Take each row on its own"
            if value == NO_COLUMN
            else f"Keep the rows of each “{value}” together"
        }
    if name == "counts":
        times = {} if value == NO_COLUMN else {(name, value): f"Count each row “{value}” times"}
        return times | {(name, NO_COLUMN): "Count each row once"}
    if name == "kinds":
        column, _, reading = value.rpartition("=")
        return {(KIND + column, reading): f"Read “{column}” as {READINGS[reading].lower()}"}
    marks = [mark.strip() for mark in form.saved.get("missing", "").split(",") if mark.strip()]
    if name == "missing" and value not in marks:
        return {(name, ", ".join([*marks, value])): f"Read “{value}” as missing"}
    return {}
