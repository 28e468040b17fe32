"""The rare options, folded away."""

from typing import Any

import streamlit as st

from cpest.common import parameters as p
from cpest.ui.shell.page import Page

BDEU = "BDeu: spread d over each table"


def more_options(page: Page, view: str) -> dict[str, Any]:
    """Draw the options that bear on the open tab, and return the keywords for fitting."""
    with st.expander("More options"):
        if view == "estimates":
            page.slider(p.T)
        options = {"alpha": page.slider(p.ALPHA), "bdeu": page.toggle("bdeu", BDEU), "seed": page.integer(p.SEED)}
    if view == "graph":  # There the prior bears on the BIF download alone, so the handout does not list it.
        del page.used[p.ALPHA.label], page.used[BDEU]
    return options
