"""Rules that the Lab hands to the Rule table. They stand beside its examples, so the visitor's own rules stay."""

from collections.abc import Mapping
from typing import NamedTuple

import streamlit as st

from cpest.ui.shell.files import File
from cpest.ui.shell.site import PAGES

LAB = "lab"


class Sample(NamedTuple):
    """Rules that the visitor did not bring, their training data, and its class column."""

    rules: File | None = None
    data: File | None = None
    target: str = ""


def open_in_rule_table(sample: Sample, settings: Mapping[str, str]) -> None:
    """Switch to the Rule table, on these rules and with these settings."""
    st.session_state[LAB] = sample
    st.switch_page(PAGES["rules"].script, query_params={"example": LAB, **settings})
