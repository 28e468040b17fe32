"""How the rules are counted on a data table: its class column, their order, and where test counts come from."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import InputError, quoted
from cpest.conditions.values import Values
from cpest.tables.data import DataTable
from cpest.ui.rule_table.controls.source import DATA, RULES, TEST
from cpest.ui.rule_table.loaded import Counting
from cpest.ui.shell import reading, uploads
from cpest.ui.shell.handover import Sample
from cpest.ui.shell.page import Page
from cpest.ui.shell.settings import named

TESTS = {"none": "None", "split": "From a split of the data", "file": "From a second table"}
ORDERS = {"tool": "As the file suggests", "own": "Each on its own", "list": "As an ordered list"}
ORDERED = {"tool": None, "own": False, "list": True}
TARGET_LABEL, CLASS_LABEL, ORDER_LABEL, TESTS_LABEL = "Class column", "Class of the rules", "Count", "Test counts"
MOST_CLASSES = 200
WIDTH = reading.WIDTH


def tests(form: Page) -> str:
    """Where the test counts come from."""
    return form.chosen("tests", TESTS_LABEL, TESTS)


def read(page: Page, given: Sample) -> Counting | None:
    """The data, if there is any, with the settings for counting on it. They are options of the rules' file."""
    file, data, how = page.file(DATA) or given.data, None, reading.options(page.part(DATA.prefix))
    if file is None:
        return None
    with suppress(InputError):  # Counting refuses it, unless it is baskets.
        data = reading.table(page, DATA, example=given.data)
    form = page.part(RULES.prefix)
    options: dict[str, Any] = {"ordered": ORDERED[form.chosen("order", ORDER_LABEL, ORDERS)]}

    column = form.read("target", TARGET_LABEL, given.target)
    value = form.read("value", CLASS_LABEL, None, partial(_as_value, data, column)) if column else None
    options["target"] = f"{column} = {value}" if value else column or None

    if tests(form) == "split":
        options |= {"split": form.value(p.HELD_OUT), "seed": form.value(p.SEED)}
    elif tests(form) == "file" and (test_file := page.file(TEST)):
        test = test_file.content if data is None else reading.table(page, TEST)
        return Counting(file, data, how, options | {"test": test}, test_file)
    return Counting(file, data, how, options)


def _as_value(data: DataTable | None, column: str, text: str) -> str:
    """A class as its column spells it. A column that the data lacks is for the counting to report."""
    if data is None or not data.find(column):
        return text
    value = Values(data, data.column(column)).find(text.strip())
    if value is None:
        raise InputError(f"The column {quoted(column)} has no such value.")
    return value


def widgets(page: Page, form: Page, given: Sample) -> None:
    """Draw the settings that `read` reads."""
    data = reading.preview(page, DATA, example=given.data)
    chosen = [form.saved.get("target") or given.target]  # Another table may lack it, which counting then reports.
    columns = {"": "From the rules"} | named(filter(None, [*(data.all_names if data else []), *chosen]))
    with st.container(horizontal=True):
        column = form.choice("target", TARGET_LABEL, columns, given.target, width=WIDTH)
        if data and data.find(column):
            classes = named(Values(data, data.column(column)).in_order()[:MOST_CLASSES])
            about = "For rules that name no class: the value that they predict. For classes 0 and 1: what 1 stands for."
            check = partial(_as_value, data, column)
            form.pick("value", CLASS_LABEL, classes, "From the rules", True, check, help=about, width=WIDTH)
        form.choice("order", ORDER_LABEL, ORDERS, width=WIDTH)
        form.choice("tests", TESTS_LABEL, TESTS, width=WIDTH)
    if tests(form) == "split":
        form.slider(p.HELD_OUT)
        form.integer(p.SEED)
    elif tests(form) == "file":
        uploads.uploader(page, TEST)
