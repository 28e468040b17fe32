"""The two lists of rules, the interval plot and the paper's table, and their downloads."""

import math

import numpy as np
import pandas as pd
import streamlit as st

from cpest.common import parameters as p
from cpest.tables.export import SHEET_ROWS, to_csv
from cpest.ui.rule_table import exports, one_rule, paper, rows, shortlist
from cpest.ui.rule_table.answer import Answer
from cpest.ui.rule_table.controls import asking
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import small
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.page import downloads
from cpest.ui.shell.session import remember, widget_changed

PER_PAGE = 15
MOST_TABLE_ROWS = 2_000
RULE_NUMBER = p.SIZE.but(name="rule", label="Rule number", step=1, help="Or click a row.")
DECIMALS = {"Estimate": 4, "95% from": 4, "95% to": 4, "Significance": 4, "Likelihood ratio": 2}


def opened_rule(page: Controls, answer: Answer) -> int | None:
    """The rule whose densities are shown."""
    number = page.optional(RULE_NUMBER.but(high=len(answer.rules)))
    return None if number is None else int(number) - 1


def _details(answer: Answer, rule: int) -> None:
    with st.container(border=True):
        draw.blocks(remember("one rule", (answer, rule), lambda: one_rule.details(answer, rule)))


def interval_plot(page: Controls, answer: Answer) -> None:
    """The filters and a page of the list. The opened rule's densities stand under its row."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        asking.filters(page, answer)
        st.download_button(
            "Download shortlist",
            lambda: to_csv(exports.shortlist_table(answer)),
            f"{exports.SHORTLIST}.csv",
            "text/csv",
            on_click="ignore",
            type="primary",
            disabled=not answer.shortlisted.any(),
        )
    plot, pages = st.container(key="rule-list"), math.ceil(len(answer.listed) / PER_PAGE)
    start = 0
    if pages > 1:  # Another question is another widget, which starts at the first page.
        key = page.key("pages", answer.assessed.loaded.file.identity, answer.question, pages)
        start = PER_PAGE * (st.pagination(pages, key=key, on_change=widget_changed) - 1)
    shown, opened = answer.listed[start : start + PER_PAGE], opened_rule(page, answer)

    def toggle(rule: int) -> None:
        widget_changed()
        page.put("rule", None if rule == opened else str(rule + 1))

    draw.blocks([rows.Style()])
    with plot:
        if len(shown):
            draw.blocks([shortlist.header(answer)])
        for rule, row in zip(shown, shortlist.rows(answer, shown), strict=True):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.button(f"#{rule + 1}", on_click=toggle, args=(rule,), type="tertiary", width=52)
                draw.blocks([row])
            if rule == opened:
                _details(answer, rule)
    draw.blocks([shortlist.under_the_list(answer), *paper.edge_cases(answer.rules, answer.method)])
    if opened is not None and opened not in shown:
        _details(answer, opened)


def paper_table(page: Controls, answer: Answer) -> None:
    """The paper's results as a sortable table, in which a click opens a rule's densities."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        asking.filters(page, answer)
        page.maybe(RULE_NUMBER.but(high=len(answer.rules)), "None", width=150)
    shown = answer.ordered[:MOST_TABLE_ROWS]

    def select() -> None:
        widget_changed()
        for row, _ in st.session_state["listing"].selection.cells:
            page.put("rule", str(shown[row] + 1))

    formats = {name: st.column_config.NumberColumn(format=f"%.{places}f") for name, places in DECIMALS.items()}
    st.dataframe(
        remember(
            "listing", answer, lambda: paper.listing(answer.rules, answer.method, shown, answer.assessed.texts(shown))
        ),
        hide_index=True,
        column_config=formats,
        column_order=["No.", *list(paper.COLUMNS.values())[1:-1], "Rule", "Note"],
        key="listing",
        on_select=select,
        selection_mode="single-cell",
        placeholder="–",
        alt="The rules with the paper's estimates",
    )
    remark = (
        f"{len(shown):,} of {len(answer.rules):,} rules are listed. Click one for its densities, or a header to sort."
    )
    draw.blocks([small(remark)])
    opened = opened_rule(page, answer)
    if opened is not None:
        _details(answer, opened)


def download_buttons(answer: Answer) -> None:
    """The rules that pass the filters; and if those are not all, also all of them."""
    total, counting = len(answer.rules), answer.assessed.loaded.counting

    def everything() -> pd.DataFrame:
        return exports.rule_table(answer, np.arange(total))

    with st.container(horizontal=True):
        if answer.passes.all():
            downloads(everything, exports.ALL_RULES, xlsx=total <= SHEET_ROWS)
        else:
            passing = answer.ordered
            downloads(lambda: exports.rule_table(answer, passing), exports.FILTERED, xlsx=len(passing) <= SHEET_ROWS)
            downloads(everything, exports.ALL_RULES, f"all {total:,} as", xlsx=False)
        if counting and isinstance(counting.file.content, pd.DataFrame):  # The visitor has no copy of it.
            downloads(lambda: counting.file.content, exports.TRAINING, "training data as", xlsx=False)
