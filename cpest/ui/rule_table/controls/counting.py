"""How the rules are counted on a data table: its class column, their order, and where test counts come from."""

from typing import Any

import streamlit as st

from cpest.common import parameters as p
from cpest.tables.data import DataTable
from cpest.ui.rule_table.loaded import Counting
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.data_form import data_table
from cpest.ui.shell.files import File
from cpest.ui.shell.settings import named

TEST = "test"  # The slot of the test table.
TESTS = {"none": "None", "split": "From a split of the data", "file": "From a second table"}
ORDERS = {"tool": "As the file suggests", "own": "Each on its own", "list": "As an ordered list"}
ORDERED = {"tool": None, "own": False, "list": True}
TARGET_LABEL, CLASS_LABEL, ORDER_LABEL, TESTS_LABEL = "Class column", "Class of the rules", "Count", "Test counts"
WIDTH = 185


def read(source: Controls, file: File, usual_target: str) -> Counting:
    """Read the data, and the settings for counting on it. Only the tables' own forms are drawn."""
    data = data_table(source, file)
    options: dict[str, Any] = {"ordered": ORDERED[source.chosen("order", ORDER_LABEL, ORDERS)]}

    column = source.read("target", TARGET_LABEL, usual_target)
    value = (source.read("value", CLASS_LABEL, None) or "").strip() if column else ""
    options["target"] = f"{column} = {value}" if value else column or None

    tests = source.chosen("tests", TESTS_LABEL, TESTS)
    if tests == "split":
        options |= {"split": source.value(p.HELD_OUT), "seed": source.value(p.SEED)}
    elif tests == "file" and TEST in source.files:
        test_file = source.files[TEST]
        source.used["Test table"] = test_file.name
        return Counting(file, data, options | {"test": data_table(source, test_file, TEST)}, test_file)
    return Counting(file, data, options)


def widgets(source: Controls, data: DataTable | None, usual_target: str) -> None:
    """Draw the settings that `read` reads."""
    form = Controls(source.scope)  # Drawing a widget must not list an option that has no effect in the handout.
    chosen = [form.saved.get("target") or usual_target]  # Another table may lack it, which counting then reports.
    columns = {"": "From the rules"} | named(filter(None, [*(data.names if data else []), *chosen]))
    with st.container(horizontal=True):
        if form.choice("target", TARGET_LABEL, columns, usual_target, width=WIDTH):
            about = "Only for rules that name no class: the value that they predict."
            form.text("value", CLASS_LABEL, placeholder="From the rules", help=about, width=WIDTH)
        form.choice("order", ORDER_LABEL, ORDERS, width=WIDTH)
        tests = form.choice("tests", TESTS_LABEL, TESTS, width=WIDTH)
    if tests == "split":
        form.slider(p.HELD_OUT)
        form.integer(p.SEED)
    elif tests == "file":
        form.upload(TEST, "Test table", "Rows that the rules were not learnt on.")
