"""What a user can add to a file that cannot be read as it is: N, P(C), the decimal mark, a sheet, or a column map."""

from typing import Any

import pandas as pd
import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import InputError
from cpest.rules.readers.columns import WAYS
from cpest.rules.readers.files import read_cells
from cpest.rules.readers.reading import Request
from cpest.ui.shell import draw, session
from cpest.ui.shell.blocks import Note, small
from cpest.ui.shell.session import File
from cpest.ui.shell.settings import Controls, named

MARKS = {"": "From the file", ".": "Point: 0.5", ",": "Comma: 0,5"}
COUNTS = {"r": "Right", "n": "Covered", "wrong": "Wrong", "accuracy": "Accuracy", "cover": "Cover, as a share"}
OTHERS = {
    "rule": "Rule text",
    "class": "Class",
    "prior": "P(C)",
    "total": "N",
    "test_r": "Right in test",
    "test_n": "Covered in test",
}
OTHERS |= {"class_total": "Examples of the class", "truth": "Truth"}
REST = p.PRIOR.but(name="rest", label="P(C) of every class left empty")
MOST_ASKED = 24
PREVIEW = 5


def options(form: Controls) -> dict[str, Any]:
    """The arguments for `read_rules`."""
    way = WAYS[form.chosen("way", "", named(WAYS))]
    mapped = {role: name for role in (*way, *OTHERS) if (name := form.saved.get(f"column.{role}"))}
    found = {"total": form.optional(p.TOTAL), "skip_bad_rows": form.flag("skip", ""), "sheet": form.saved.get("sheet")}
    return found | {
        "decimal": form.chosen("decimal", "", MARKS) or None,
        "columns": mapped if set(way) <= set(mapped) else None,
    }


def prior_of(name: str) -> p.Parameter:
    return p.PRIOR.but(name=f"prior.{name}", label=f"P(C) of {name or 'all rules'}")


def priors(form: Controls, classes: list[str]) -> dict[str, float | None]:
    return {name: form.optional(prior_of(name)) or form.optional(REST) for name in classes}


def show_notes(form: Controls) -> None:
    draw.blocks([Note(note, "warning") for note in form.notes])
    form.notes.clear()


def ask(form: Controls, file: File, table: pd.DataFrame | None, lacking: list[str], remedy: str | None) -> None:
    if remedy not in (None, "data", "target"):
        form.put("asked", remedy)
    asked = form.saved.get("asked")  # Once opened by a problem, it stays open while the user answers.
    with st.expander("How to read this file", expanded=bool(asked)):
        show_notes(form)
        with st.container(horizontal=True):
            for name in lacking[:MOST_ASKED]:
                with st.container(width=190):
                    form.per_class(name, {prior_of(name): "Needed"})
        if len(lacking) > 1:
            form.maybe(REST, "None", width=260)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            form.maybe(p.TOTAL, "From the file", width=190)
            form.choice("decimal", "Decimal mark", MARKS, width=190)
            form.toggle("skip", "Go on without bad rows")
            mapping = form.toggle(
                "map", "Map columns", remedy == "columns" or any(name.startswith("column.") for name in form.saved)
            )
        if mapping or str(file.name).lower().endswith((".xlsx", ".xls", ".ods")):
            _from_cells(form, file, table, mapping)


def _from_cells(form: Controls, file: File, table: pd.DataFrame | None, mapping: bool) -> None:
    def peek() -> tuple[pd.DataFrame, list[str]]:
        cells = read_cells(file.content, Request(sheet=form.saved.get("sheet")))
        return cells.frame.head(PREVIEW).copy(), cells.sheets

    try:
        head, sheets = session.remember("cells", (file, form.saved.get("sheet")), peek)
    except InputError as error:
        draw.blocks([small(f"There are no columns to map: {error}")])
        return
    if len(sheets) > 1:
        form.choice("sheet", "Sheet", {"": "The likeliest"} | named(sheets), width=260)
    if not mapping:
        return
    st.dataframe(head, hide_index=True, alt="The file's first rows")
    columns = {"": "None"} | named(head.columns)
    with st.container(horizontal=True):
        for role in WAYS[form.choice("way", "The counts are given as", named(WAYS), width=300)]:
            form.choice(f"column.{role}", COUNTS[role], columns, width=190)
    with st.container(horizontal=True):
        for role, label in OTHERS.items():
            form.choice(f"column.{role}", label, columns, width=190)
    if table is not None:
        draw.blocks([small("Read as:")])
        st.dataframe(
            table[[name for name in table if name in ("r", "n", *OTHERS)]].head(PREVIEW),
            hide_index=True,
            placeholder="not given",
            alt="The first rules",
        )
