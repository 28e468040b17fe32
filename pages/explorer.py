"""One rule, with live sliders. It is drawn in the browser, by ui/explorer/explorer.js."""

import streamlit as st

from cpest.ui.explorer.spec import EXPLORER, explorer_spec
from cpest.ui.live.controls import live_component
from cpest.ui.live.routes import file_address
from cpest.ui.shell.page import Page
from cpest.ui.shell.site import PAGES

with Page("explorer") as page:
    st.page_link(PAGES["table"].script, label="Have a table instead of one rule's counts? Start at **Your table** →")
    live_component(page, EXPLORER, explorer_spec(handout=file_address("explorer")))
