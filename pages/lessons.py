"""Short lessons, each a question, a live chart and an explanation."""

import streamlit as st

from cpest.common.errors import plain
from cpest.ui.lessons.content import LESSONS
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import Blocks, Heading, Text
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import widget_changed
from cpest.ui.shell.site import PAGES

TITLES = {name: f"{place}\\. {lesson.title}" for place, (name, lesson) in enumerate(LESSONS.items(), 1)}


def open_lesson(name: str) -> None:
    widget_changed()
    page.forget("")
    page.put("lesson", name, next(iter(LESSONS)))


with Page("lessons") as page:
    controls, main = page.columns(chart_first=True)
    name = page.chosen("lesson", "Lesson", {name: lesson.title for name, lesson in LESSONS.items()})
    lesson, following = LESSONS[name], list(LESSONS)[list(LESSONS).index(name) + 1 :]
    with controls:
        st.radio("Lesson", list(TITLES), format_func=TITLES.__getitem__, **page.bind("lesson", "", name, open_lesson))
    with main:
        question: Blocks = [Text(lesson.question, "lead")]
        draw.blocks([Heading(lesson.title), *question])
        values = []
        for column, parameter in zip(st.columns(2, gap="medium"), lesson.controls, strict=False):
            with column:
                values.append(page.slider(parameter))
        shown = lesson.show(*values)
        draw.blocks(shown.chart)
        with st.expander("Show the explanation", key=f"explanation:{name}"):
            draw.blocks(shown.explanation)
        state = {
            key: value if isinstance(value, str) else plain(float(str(value))) for key, value in shown.state.items()
        }
        with st.container(horizontal=True, vertical_alignment="center"):
            st.page_link(
                PAGES[shown.page].script,
                label=f"Open this in: {PAGES[shown.page].title}",
                icon=PAGES[shown.page].icon,
                query_params=state,
            )
            if following:
                st.button("Next lesson", on_click=open_lesson, args=(following[0],))
        page.handout_button(lambda: question + shown.chart + shown.explanation, title=lesson.title)
