"""Lessons that students do. The lesson itself is drawn in the browser, by ui/lessons/player.js."""

import streamlit as st

from cpest.ui.classroom.controls import classroom_form
from cpest.ui.lessons.content import LESSONS
from cpest.ui.lessons.spec import PLAYER, dashboard_spec, handout
from cpest.ui.live.controls import live_component
from cpest.ui.shell.page import Page

with Page("lessons") as page:
    address = page.saved.get("lesson", "")
    if address not in LESSONS:  # The player says so if the address names another.
        address = next(iter(LESSONS))
    live_component(page, PLAYER, dashboard_spec(address))

    with st.expander("For teachers: a handout, and one file for the class"):
        st.download_button(
            "Download handout",
            lambda: handout(address, page.saved),
            f"cpest-lesson-{address}.html",
            "text/html",
            help="This lesson alone, as one live HTML file that works offline.",
            on_click="ignore",
        )
        classroom_form()
