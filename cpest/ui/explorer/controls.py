"""The line of ways in, at the top of the home page."""

import streamlit as st

from cpest.ui.explorer.stories import STORIES
from cpest.ui.shell.page import Page
from cpest.ui.shell.site import PAGES

HERE = {"One rate": {}, "Two rates": {"story": "versions", **STORIES["versions"].settings}}
ELSEWHERE = {"My table": "table", "My rules": "rules", "My network": "network", "Teach": "lessons"}


def ways_in(page: Page) -> None:
    """Offer a start for each kind of visitor. The first two are on this page, so they only change its settings."""

    def start(settings: dict[str, str]) -> None:
        page.saved.clear()
        page.saved.update(settings)

    with st.container(key="ways-in", horizontal=True, vertical_alignment="center", gap=None):
        st.caption("Start with", width="content")
        for label, settings in HERE.items():
            st.button(label, type="tertiary", on_click=start, args=(settings,))
        for label, name in ELSEWHERE.items():
            st.page_link(PAGES[name].script, label=label, icon="")
