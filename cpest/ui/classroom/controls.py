"""The form with which a teacher makes the classroom file."""

from urllib.parse import urlencode

import streamlit as st

from cpest.common.errors import InputError
from cpest.ui.classroom.file import checked_explorer, classroom_file
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import Notice, Text
from cpest.ui.shell.controls import Controls

INTRODUCTION = (
    "The classroom file has the live Explorer and all the lessons. Students open it from disk or from any web host, "
    "with no Python and no network. To add a scenario of your own, set the Explorer up, pin a rule to compare with if "
    "you like, and come back to give it a title."
)


def classroom_form() -> None:
    """Collect a teacher's own scenarios, and offer the file with those that are listed."""
    scenarios: list[tuple[str, str]] = st.session_state.setdefault("classroom scenarios", [])
    draw.blocks([Text(INTRODUCTION)])
    _add_scenario(scenarios)
    for title, link in scenarios:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Remove", key=f"remove scenario {title}", on_click=scenarios.remove, args=((title, link),))
            st.text(f"{title}: {link}")
    st.download_button(
        "Download the classroom file",
        lambda: classroom_file(scenarios),
        "cpest-classroom.html",
        "text/html",
        on_click="ignore",
    )


def _add_scenario(scenarios: list[tuple[str, str]]) -> None:
    """Ask for one more scenario, and append it if it is sound."""
    in_explorer = urlencode(Controls("explorer").saved)
    with st.form("scenario", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        title = st.text_input("Scenario's title", placeholder="Week 2")
        link = st.text_input("Its address", placeholder="Leave empty for the Explorer as you left it")
        submitted = st.form_submit_button("Add scenario")
    if submitted:
        scenario = title.strip(), link.strip() or in_explorer
        try:
            checked_explorer([*scenarios, scenario])
        except InputError as error:
            draw.blocks([Notice(str(error), "error")])
        else:
            scenarios.append(scenario)
