"""What a user can add to a file of rules: N, P(C), how its text is written, the names of things, or a column map."""

from typing import Any

import pandas as pd
import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import InputError, listed
from cpest.rules.readers.columns import WAYS
from cpest.rules.readers.reading import ReadOptions
from cpest.rules.readers.recognition import rule_cells
from cpest.tables.source import load_source
from cpest.ui.rule_table.loaded import Loaded
from cpest.ui.shell import draw
from cpest.ui.shell import reading as tables
from cpest.ui.shell.blocks import small
from cpest.ui.shell.controls import Controls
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
LABELS = {"map": "Map columns", "class_order": "Order of the classes", "feature_names": "Names of the features"}
# Each box's placeholder and help.
TEXT_BOXES = {
    "class_order": ("no, yes", "For a tool that numbers the classes from 0, or prints their counts without names."),
    "feature_names": ("age, income", "For a tree that says feature_0 or x[0]: the columns it was fitted on, in order."),
}
REST = p.PRIOR.but(name="rest", label="P(C) of every class left empty")
MOST_ASKED = 24
PREVIEW_ROWS = 5
WIDTH = tables.WIDTH


class MissingPriorError(InputError):
    """The refusal of rules without P(C). `classes` are all that the file gives none for."""

    classes: list[str]


def options(form: Controls) -> dict[str, Any]:
    """The keywords for `read_rules`."""
    names = {name: tables.comma_separated(form.read(name, LABELS[name], "")) or None for name in TEXT_BOXES}
    return (
        tables.options(form).keywords() | names | {"total": form.optional(p.TOTAL), "columns": _mapping(form) or None}
    )


def _mapping(form: Controls) -> dict[str, str]:
    """Every column that has been mapped so far, even if the counts have not."""
    if form.saved.get("map") == "0":
        return {}
    labels = {role: COUNT_ROLES[role] for role in WAYS[form.chosen("way", "", named(WAYS))]} | OTHER_ROLES
    columns = {role: form.read(f"column.{role}", f"Column for “{label}”", None) for role, label in labels.items()}
    return {role: column for role, column in columns.items() if column}


def prior_of(name: str) -> p.Parameter:
    return p.PRIOR.but(name=f"prior.{name}", label=f"P(C) of {name or 'all rules'}")


def with_priors(form: Controls, raw: Loaded) -> Loaded:
    """The rules with what has been typed for the classes that lack a P(C)."""
    priors = {name: form.optional(prior_of(name)) or form.optional(REST) for name in raw.classes_without_prior}
    if unknown := [name for name, prior in priors.items() if prior is None]:
        whose = f" of the class {listed(unknown)}" if any(unknown) else ""
        message = f"There is no prior{whose}. Give P(C), the share of all examples that are of the class."
        refusal = MissingPriorError(message, "prior")
        refusal.classes = raw.classes_without_prior
        raise refusal
    return remember("completed", (raw, priors), lambda: raw.with_priors(priors)) if priors else raw


def widgets(form: Controls, file: File, loaded: Loaded | None, error: InputError | None, counted: bool) -> None:
    """Draw the form. `loaded` is what the file gave, or `error` why it gave nothing. `counted` says there is data."""
    _prior_boxes(form, error.classes if isinstance(error, MissingPriorError) else list(form.under("prior.")))
    unmapped = error is not None and error.remedy == "columns"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not counted or p.TOTAL.name in form.saved:
            form.maybe(p.TOTAL, "From the file", width=WIDTH)
        for name, (placeholder, about) in TEXT_BOXES.items():
            form.text(name, LABELS[name], placeholder=placeholder, help=about, width=WIDTH)
        is_workbook = remember("is workbook", file, lambda: _is_workbook(file))
        tables.fields(form, _cells(form, file)[1] if is_workbook else ())
        mapping = form.toggle("map", LABELS["map"], unmapped or bool(form.under("column.")))
    if mapping:
        _mapper(form, _cells(form, file)[0])
    if mapping and loaded:
        _preview(loaded.table)


def _prior_boxes(form: Controls, classes: list[str]) -> None:
    if classes:
        with st.container(horizontal=True):
            for name in classes[:MOST_ASKED]:
                with st.container(width=WIDTH):
                    form.per_class(name, {prior_of(name): "Needed"})
    if len(classes) > 1 or REST.name in form.saved:
        form.maybe(REST, "None", width=260)


def _is_workbook(file: File) -> bool:
    try:
        return isinstance(file.content, bytes) and load_source(file.content).kind == "workbook"
    except InputError:
        return False


def _cells(form: Controls, file: File) -> tuple[pd.DataFrame | InputError, list[str]]:
    """The file's first rows, or why it has none; and its sheets."""
    given = tables.options(form)

    def peek() -> tuple[pd.DataFrame, list[str]]:
        cells = rule_cells(file.content, ReadOptions(table=given))
        return cells.frame.head(PREVIEW_ROWS).copy(), cells.sheets

    try:
        return remember("cells", (file, given), peek)
    except InputError as error:
        return error, []


def _mapper(form: Controls, head: pd.DataFrame | InputError) -> None:
    if isinstance(head, InputError):
        draw.blocks([small(f"There are no columns to map: {head}")])
        return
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
