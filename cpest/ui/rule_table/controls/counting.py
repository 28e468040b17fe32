"""How the rules are counted on a data table: its class column, their order, and where test counts come from."""

from contextlib import suppress
from typing import Any

import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import InputError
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
    value = (form.read("value", CLASS_LABEL, "") or "").strip() if column else ""
    options["target"] = f"{column} = {value}" if value else column or None

    if tests(form) == "split":
        options |= {"split": form.value(p.HELD_OUT), "seed": form.value(p.SEED)}
    elif tests(form) == "file" and (test_file := page.file(TEST)):
        test = test_file.content if data is None else reading.table(page, TEST)
        return Counting(file, data, how, options | {"test": test}, test_file)
    return Counting(file, data, how, options)


def widgets(page: Page, form: Page, given: Sample) -> None:
    """Draw the settings that `read` reads."""
    data = reading.preview(page, DATA, example=given.data)
    chosen = [form.saved.get("target") or given.target]  # Another table may lack it, which counting then reports.
    columns = {"": "From the rules"} | named(filter(None, [*(data.all_names if data else []), *chosen]))
    with st.container(horizontal=True):
        if form.choice("target", TARGET_LABEL, columns, given.target, width=WIDTH):
            about = "Only for rules that name no class: the value that they predict."
            form.text("value", CLASS_LABEL, placeholder="From the rules", help=about, width=WIDTH)
        form.choice("order", ORDER_LABEL, ORDERS, width=WIDTH)
        form.choice("tests", TESTS_LABEL, TESTS, width=WIDTH)
    if tests(form) == "split":
        form.slider(p.HELD_OUT)
        form.integer(p.SEED)
    elif tests(form) == "file":
        uploads.uploader(page, TEST)
