"""The dashboard's navigation."""

import streamlit as st

from cpest.ui.shell.site import PAGES


def main() -> None:
    st.set_page_config(layout="wide")
    pages = [
        st.Page(page.script, title=page.title, icon=page.icon, url_path=page.path, default=not page.path)
        for page in PAGES.values()
    ]
    st.navigation(pages, position="top").run()


app = st.App(main)  # A plain script would let a deep link on a cold server skip the navigation.
