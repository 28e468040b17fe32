"""The form with which a teacher makes the classroom file."""

import streamlit as st

from cpest.common.errors import InputError, listed
from cpest.ui.classroom.file import checked_explorer, classroom_file, scenarios_in
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import Note, Text, small
from cpest.ui.shell.controls import Controls

INTRODUCTION = (
    "One HTML file with the live Explorer and all the lessons. Students open it from disk or from any web host, "
    "with no Python and no network."
)


def classroom_form() -> None:
    """Ask for a teacher's own scenarios, and offer the file."""
    draw.blocks([Text(INTRODUCTION)])
    form = Controls("classroom")
    text = form.text(
        "scenarios",
        "Your own scenarios, if any: on each line a title, and then the Explorer's address",
        st.text_area,
        placeholder="Week 2: http://localhost:8501/?r=7&n=9",
        help="Set the Explorer up, pin a rule to compare with if you like, and copy its address.",
    )
    scenarios = scenarios_in(text)
    try:
        checked_explorer(scenarios)
    except InputError as error:
        draw.blocks([Note(str(error), "error")])
        return
    st.download_button(
        "Download the classroom file",
        # The text is read again at the press, which may be what ends the typing.
        lambda: classroom_file(scenarios_in(form.saved.get("scenarios", ""))),
        "cpest-classroom.html",
        "text/html",
        on_click="ignore",
    )
    if scenarios:
        draw.blocks([small(f"It has your scenarios {listed(title for title, _ in scenarios)}.")])
