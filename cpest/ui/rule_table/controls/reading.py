"""What a user can add to a file of rules: N, P(C), how its text is written, the names of things, or a column map."""

from typing import Any

import pandas as pd
import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import InputError
from cpest.rules.readers.columns import WAYS
from cpest.rules.readers.reading import ReadOptions
from cpest.rules.readers.recognition import rule_cells
from cpest.tables.source import load_source
from cpest.ui.rule_table.loaded import Loaded
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import small
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.data_form import DECIMAL_MARKS, HEADERS
from cpest.ui.shell.files import File
from cpest.ui.shell.session import remember
from cpest.ui.shell.settings import named

COUNT_ROLES = {
    "r": "Right",
    "n": "Covered",
    "wrong": "Wrong",
    "accuracy": "Accuracy",
    "cover": "Cover, as a share",
    "support": "Support, as a share",
}
OTHER_ROLES = {
    "rule": "Rule text",
    "class": "Class",
    "prior": "P(C)",
    "total": "N",
    "class_total": "Examples of the class",
    "test_r": "Right in test",
    "test_n": "Covered in test",
    "truth": "Truth",
    "noise": "η",
}
LABELS = {
    "skip": "Go on without bad rows",
    "map": "Map columns",
    "decimal": "Decimal mark",
    "encoding": "Encoding",
    "header": "The first row",
    "names": "Column names",
    "missing": "Missing-value marks",
    "class_order": "Order of the classes",
    "feature_names": "Names of the features",
}
# Each box's placeholder and help.
TEXT_BOXES = {
    "encoding": ("Unicode or Western", "Such as cp1251, gbk or shift_jis."),
    "names": ("rule, r, n", "For a table of rules without a header."),
    "missing": ("NA, -99", "Cells that mean that a figure is not given."),
    "class_order": ("no, yes", "For a tool that prints a count for each class without naming them, as Orange does."),
    "feature_names": ("age, income", "For a tree that says feature_0 or x[0]: the columns it was fitted on, in order."),
}
RARE = {"decimal", "header", *TEXT_BOXES}
REST = p.PRIOR.but(name="rest", label="P(C) of every class left empty")
MOST_ASKED = 24
PREVIEW_ROWS = 5
WIDTH, NARROW = 185, 168


def options(form: Controls) -> dict[str, Any]:
    """The keywords for `read_rules`. Only those that the user has set are listed in the handout."""

    def text(name: str, label: str) -> str | None:
        return (form.read(name, label, None) or "").strip() or None

    def names(name: str) -> list[str] | None:
        typed = text(name, LABELS[name])
        return [part.strip() for part in typed.split(",")] if typed else None

    return {
        "total": form.optional(p.TOTAL),
        "skip_bad_rows": form.flag("skip", LABELS["skip"] if "skip" in form.saved else ""),
        "sheet": form.read("sheet", "Sheet", None),
        "decimal": text("decimal", LABELS["decimal"]),
        "encoding": text("encoding", LABELS["encoding"]),
        "header": {"yes": True, "no": False}.get(text("header", LABELS["header"]) or ""),
        "names": names("names"),
        "missing": names("missing"),
        "class_order": names("class_order"),
        "feature_names": names("feature_names"),
        "columns": _mapping(form) or None,
    }


def _mapping(form: Controls) -> dict[str, str]:
    """Every column that has been mapped so far, even if the counts have not."""
    if not form.flag("map", ""):
        return {}
    labels = {role: COUNT_ROLES[role] for role in WAYS[form.chosen("way", "", named(WAYS))]} | OTHER_ROLES
    columns = {role: form.read(f"column.{role}", f"Column for “{label}”", None) for role, label in labels.items()}
    return {role: column for role, column in columns.items() if column}


def prior_of(name: str) -> p.Parameter:
    return p.PRIOR.but(name=f"prior.{name}", label=f"P(C) of {name or 'all rules'}")


def priors(form: Controls, classes: list[str]) -> dict[str, float | None]:
    """What has been typed for the classes that lack a P(C)."""
    return {name: form.optional(prior_of(name)) or form.optional(REST) for name in classes}


def widgets(source: Controls, file: File, loaded: Loaded | None, counted: bool) -> None:
    """Draw the form. `loaded` is what the file gave, if it could be read, and `counted` says that there is data."""
    form = Controls(source.scope)  # Drawing a widget must not list an option that has no effect in the handout.
    if loaded:
        _prior_boxes(form, loaded.classes_without_prior)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not counted or p.TOTAL.name in form.saved:
            form.maybe(p.TOTAL, "From the file", width=WIDTH)
        form.toggle("skip", LABELS["skip"])
        mapping = form.toggle("map", LABELS["map"])
    if mapping or remember("is workbook", file, lambda: _is_workbook(file)):
        _cell_widgets(form, file, mapping)
    if mapping and loaded:
        _preview(loaded.table)
    with st.expander("Encoding, header and names", expanded=form.saved.get("asked") in RARE):
        _rare_widgets(form)


def _rare_widgets(form: Controls) -> None:
    with st.container(horizontal=True):
        form.choice("decimal", LABELS["decimal"], DECIMAL_MARKS, width=NARROW)
        form.choice("header", LABELS["header"], HEADERS, width=NARROW)
        for name, (placeholder, about) in TEXT_BOXES.items():
            form.text(name, LABELS[name], placeholder=placeholder, help=about, width=NARROW)


def _prior_boxes(form: Controls, classes: list[str]) -> None:
    if not classes:
        return
    with st.container(horizontal=True):
        for name in classes[:MOST_ASKED]:
            with st.container(width=WIDTH):
                form.per_class(name, {prior_of(name): "Needed"})
    if len(classes) > 1:
        form.maybe(REST, "None", width=260)


def _is_workbook(file: File) -> bool:
    try:
        return isinstance(file.content, bytes) and load_source(file.content).kind == "workbook"
    except InputError:
        return False


def _cell_widgets(form: Controls, file: File, mapping: bool) -> None:
    """The choice of a sheet, and of the columns."""
    given = options(form)
    keywords = {name: given[name] for name in ("sheet", "encoding", "header", "names")}

    def peek() -> tuple[pd.DataFrame, list[str]]:
        cells = rule_cells(file.content, ReadOptions.of(**keywords))
        return cells.frame.head(PREVIEW_ROWS).copy(), cells.sheets

    try:
        head, sheets = remember("cells", (file, keywords), peek)
    except InputError as error:
        if sheet := keywords["sheet"]:  # The chosen sheet cannot be read, and there must be a way back.
            form.choice("sheet", "Sheet", {"": "The likeliest", sheet: sheet}, width=260)
        draw.blocks([small(f"There are no columns to map: {error}")])
        return
    if len(sheets) > 1:
        form.choice("sheet", "Sheet", {"": "The likeliest"} | named(sheets), width=260)
    if mapping:
        _mapper(form, head)


def _mapper(form: Controls, head: pd.DataFrame) -> None:
    st.dataframe(head, hide_index=True, alt="The file's first rows")

    def column_box(role: str, label: str) -> None:
        name = f"column.{role}"
        chosen = [form.saved[name]] if name in form.saved else []  # An edited text may have lost it.
        form.choice(name, label, {"": "None"} | named([*head.columns, *chosen]), width=WIDTH)

    with st.container(horizontal=True):
        for role in WAYS[form.choice("way", "The counts are given as", named(WAYS), width=300)]:
            column_box(role, COUNT_ROLES[role])
    with st.container(horizontal=True):
        for role, label in OTHER_ROLES.items():
            column_box(role, label)


def _preview(table: pd.DataFrame) -> None:
    draw.blocks([small("Read as:")])
    known = [name for name in table if name in COUNT_ROLES | OTHER_ROLES]
    st.dataframe(table[known].head(PREVIEW_ROWS), hide_index=True, placeholder="not given", alt="The first rules")
