"""The view Compare: which column, against what, and among which rows."""

import re
from functools import partial

import pandas as pd
import streamlit as st

from cpest.common.errors import InputError
from cpest.questions.comparing.league import adjusting_columns, comparable_columns
from cpest.questions.questions import Questions
from cpest.ui.shell import draw, jobs
from cpest.ui.shell.page import Page, downloads
from cpest.ui.shell.session import remember
from cpest.ui.shell.settings import Options, named
from cpest.ui.table import compare
from cpest.ui.table.controls.study import Study, remarks, warn, warnings

EXAMPLE = "travel"
WIDTH = 172  # Two fit side by side on a phone.
MOST_OFFERED = 200  # Of more values, the largest are offered as a baseline, and any can be typed.
ALWAYS_SHOWN, MOST_SHOWN = 30, 500
MOST_SEGMENTS = 30


def first_for_trials(page: Page, views: Options) -> Options:
    """The page's views. Successes out of trials are nearly always there to be compared, so they open on this one."""
    has_trials = re.fullmatch("[^=<>]+ (/|out of) [^=<>]+", page.saved.get("outcome", ""))
    return {"compare": views["compare"], **views} if has_trials else views


def show(page: Page, study: Study, used: list[str]) -> None:
    """Which values of a column really differ? The plain answer is drawn first, and then the one like for like."""
    questions = study.questions()
    columns = remember("comparable", questions, partial(comparable_columns, questions.model.training))
    if not columns:
        raise InputError("The table has no column beside the outcome whose values could be compared.", "data")
    doubts, boxes = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
    with boxes:
        by, baseline, within = _choices(page, study, questions, columns)
    table = _plain(questions, by, baseline, within)
    notes = table.attrs["notes"]
    with doubts:
        warn(page, study, notes)

    draw.blocks(compare.headline(table, study.words))
    verdict, finder, picture = st.container(), st.container(horizontal=True, vertical_alignment="center"), st.empty()
    with finder:
        search, most = _finder(page, len(table))
    with picture:
        draw.blocks(compare.league(table, None, most, search))
    names, is_default = _alike_in(page, questions, columns, by, within)
    alike = None
    if names:
        with verdict:
            job = partial(questions.compare, by, baseline=baseline, within=within, adjust=names)
            key = study.key, by, job.keywords
            alike = jobs.study("like for like", key, job, study.is_example, "Comparing like for like…")
            draw.blocks(compare.like_for_like(alike))
        with picture:
            draw.blocks(compare.league(table, alike, most, search))
        notes = [*notes, *alike.attrs["notes"]]
    draw.blocks(remarks(notes))

    downloads(partial(compare.download, table, alike), "cpest-comparison", "all as")
    call = partial(study.code, "cpest.compare", repr(by), baseline=baseline, within=within)
    code = f"import cpest\n\ntable = {call()}"
    if names:
        code += f"\nalike = {call(adjust=is_default or names)}"
    blocks = [*warnings(notes), *compare.handout(table, alike, search, study.words), *study.credit]
    title = f"{study.words.chance[0].upper()}{study.words.chance[1:]}, by {by}"
    page.handout_button(lambda: blocks, code, title, [*used, "alike", "find"], python=False)


def _plain(questions: Questions, by: str, baseline: str | None, within: str | None) -> pd.DataFrame:
    slot = "comparison" if baseline or within else "values"
    job = partial(questions.compare, by, baseline=baseline, within=within)
    return remember(slot, (questions, by, baseline, within), job)


def _choices(page: Page, study: Study, questions: Questions, columns: list[str]) -> tuple[str, str | None, str | None]:
    """Draw the boxes of the column, the baseline and the second column."""
    data = questions.data
    first = (
        EXAMPLE if study.is_example and EXAMPLE in columns else compare.first_column(questions.model.training, columns)
    )
    by = page.pick("by", "Compare the values of", named(columns), default=first, width=WIDTH) or first

    baseline = None
    if data[by].kind == "ticked":
        page.drop("baseline", "Against", "Boxes that can be ticked are each held against the rest.")
    else:

        def check(text: str) -> str:
            _plain(questions, by, text, None)
            return text

        largest = _plain(questions, by, None, None).nlargest(MOST_OFFERED, "n")["value"]
        values = named(sorted(largest, key=str.casefold))
        baseline = page.pick("baseline", "Against", values, "The rest", True, check, width=WIDTH)

    seconds = [
        name
        for name in columns
        if name != by
        and data[name].kind != "ticked"
        and not data[name].is_identifier
        and (data[name].numeric or data[name].value_count <= MOST_SEGMENTS)
    ]
    if not seconds and "within" not in page.saved:
        return by, baseline, None
    return by, baseline, page.pick("within", "Split by", named(seconds), "Nothing", width=WIDTH)


def _finder(page: Page, size: int) -> tuple[str, int]:
    """For a long table, draw the search box and the switch that shows it whole. Return the text, and the most rows."""
    if size <= ALWAYS_SHOWN:
        return "", size
    label = "Find a value"
    search = page.text("find", label, placeholder=label, label_visibility="collapsed", width=2 * WIDTH).strip()
    is_whole = size <= MOST_SHOWN and page.toggle("all", f"Show all {size:,}")
    return search, size if is_whole else compare.ONE_PAGE


def _alike_in(
    page: Page, questions: Questions, columns: list[str], by: str, within: str | None
) -> tuple[list[str], bool]:
    """Draw the choice of the columns in which rows are alike. Return them, and whether they are the default."""
    usual, names = adjusting_columns(questions.model.training, by), []
    if [name for name in columns if name != by]:
        with page.folded("Like for like"):
            label, about = "Rows are alike in", "Choose the columns that were settled before the compared one was."
            names = page.several("alike", label, columns, usual, placeholder="No column", help=about)
    names = [name for name in names if name != by]
    return ([], False) if names == [within] else (names, names == usual)
