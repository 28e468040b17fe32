"""The boxes in which a case is filled in."""

from functools import partial

import streamlit as st

from cpest.questions.questions import Questions
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember
from cpest.ui.shell.settings import named
from cpest.ui.table.controls.worked_case import WorkedCase
from cpest.ui.table.what_if import values_of, worked_case

FIRST, SECOND = "a.", "b."  # The prefixes of the two cases' settings.
TELLING = 4  # So many columns have a box from the start.
UNKNOWN = "?"
WIDTH = 172  # Two fit side by side on a phone.
HELP = "Choose a value, or type one: 41, > 30, or 30 to 40."


def cases(page: Page, questions: Questions) -> list[dict[str, str]]:
    """Draw a box for the most telling columns and for any that are asked for, and return the one or two cases.

    The second case is the first, but for the boxes that are filled in.
    """
    usable = {*questions.columns, *questions.model.training.usable.names}  # With their parts, such as a weekday.
    for case in (page.part(FIRST), page.part(SECOND)):
        for column in [name for name in case.saved if name not in usable]:
            case.drop(column, column, "This column is left out, or is not in the table.")
    ranked = remember("telling", questions, lambda: list(questions.explain({}).unknown["column"]))
    worked = remember("worked case", questions, partial(worked_case, questions, ranked))
    settings = WorkedCase(page.saved, {FIRST + column: text for column, text in worked.items()}, (FIRST, SECOND))
    first, second = (page.part("", settings).part(prefix) for prefix in (FIRST, SECOND))

    boxes = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        more = []
        if len(ranked) > TELLING:
            label = "Add columns"
            more = page.several("more", label, ranked, [], placeholder=label, label_visibility="collapsed")
        compare = page.toggle("compare", "Compare with a second case")
    # A column with a value keeps its box, also when another table makes other columns the most telling.
    columns = list(dict.fromkeys([*ranked[:TELLING], *more, *first.saved, *(second.saved if compare else ())]))

    with boxes:
        known = [_case(first, questions, columns)]
        if compare:
            changes = _case(second, questions, columns)
            other = {name: text for name, text in (known[0] | changes).items() if text != UNKNOWN}
            if other != known[0]:
                known.append(other)
    return known


def _case(case: Page, questions: Questions, columns: list[str]) -> dict[str, str]:
    def check(column: str, text: str) -> str:
        questions.ask({column: text})
        return text

    values, is_second = {}, case.prefix == SECOND
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for column in columns:
            attribute = questions.data[column]
            options = named(values_of(attribute)) | ({UNKNOWN: "Unknown"} if is_second else {})
            label, placeholder = (f"{column}, second case", "As above") if is_second else (column, "Unknown")
            about = HELP if attribute.numeric and not attribute.is_date else None
            values[column] = case.pick(
                column, label, options, placeholder, True, partial(check, column), width=WIDTH, help=about
            )
    return {column: text for column, text in values.items() if text is not None}
