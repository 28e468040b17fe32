"""The dashboard's navigation."""

import os

import streamlit as st

from cpest.ui.classroom.routes import FILES
from cpest.ui.live.routes import ASSETS
from cpest.ui.shell import internals, worker
from cpest.ui.shell.site import PAGES

internals.stay_offline()
worker.keep_notes_out_of_the_log()

# scikit-learn's threads spin while they wait for each other, so on a busy server a second's fit can take minutes.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def main() -> None:
    """Run the page that the address names."""
    st.set_page_config(layout="wide")
    pages = [
        st.Page(page.script, title=page.title, icon=page.icon, url_path=page.path, default=not page.path)
        for page in PAGES.values()
    ]
    st.navigation(pages, position="top").run()


# A plain script would let a deep link on a cold server skip the navigation.
app = st.App(main, routes=[*FILES, ASSETS], lifespan=internals.lifespan)
