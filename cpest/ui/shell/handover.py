"""Rules that the Lab hands to the Rule table. They stand beside its examples, so the visitor's own rules stay."""

from collections.abc import Mapping
from typing import NamedTuple

import streamlit as st

from cpest.ui.shell.files import File
from cpest.ui.shell.site import PAGES
from cpest.ui.shell.work import Work, among, works

LAB = "lab"


class Sample(NamedTuple):
    """Rules that the visitor did not bring, their training data, and its class column."""

    rules: File | None = None
    data: File | None = None
    target: str = ""


def open_in_rule_table(sample: Sample, settings: Mapping[str, str]) -> None:
    """Switch to the Rule table, on these rules and with these settings, beside those that go along to any example."""
    st.session_state[LAB] = sample
    work = works().get("rules", Work())
    kept = {name: text for name, text in work.settings.items() if among(name, work.keep)}
    st.switch_page(PAGES["rules"].script, query_params={"example": LAB, **kept, **settings})
