"""The page's tabs, and its downloads."""

import math
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import streamlit as st

from cpest.common import parameters as p
from cpest.common.wording import number
from cpest.estimation.methods import DEFAULT_METHOD, METHODS
from cpest.rules.evaluation.tuning import M_ESTIMATE
from cpest.tables.export import SHEET_ROWS, to_csv
from cpest.ui.common import judging
from cpest.ui.rule_table import exports, one_rule, paper, shortlist
from cpest.ui.rule_table.controls import handover
from cpest.ui.rule_table.controls.assumptions import Assumed
from cpest.ui.rule_table.listing import Listing
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import small
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.jobs import computed
from cpest.ui.shell.page import downloads
from cpest.ui.shell.session import remember

PER_PAGE = 15
MOST_TABLE_ROWS = 2_000
RULE_NUMBER = p.SIZE.but(name="rule", label="Rule number", step=1, help="Or click a row.")
DECIMALS = {"Estimate": 4, "95% from": 4, "95% to": 4, "Significance": 4, "Likelihood ratio": 2}
CLICKS = Path(__file__).with_name("clicks.js").read_text("utf-8")


def opened_rule(page: Controls, listing: Listing) -> int | None:
    """The rule whose densities are shown."""
    chosen = page.optional(RULE_NUMBER.but(high=len(listing.paper)))
    return None if chosen is None else int(chosen) - 1


def _details(listing: Listing, rule: int) -> None:
    with st.container(border=True):
        draw.blocks(remember("one rule", (listing, rule), lambda: one_rule.details(listing, rule)))


def interval_plot(page: Controls, listing: Listing, in_full: bool) -> None:
    """A page of the list. The opened rule's densities stand under its row."""
    plot, pages, start = st.container(), math.ceil(len(listing.listed) / PER_PAGE), 0
    if pages > 1:  # Another question is another widget, which starts at the first page.
        question = listing.ranking.threshold, listing.filters, listing.order
        key = page.key("pages", listing.loaded.file.identity, question, pages)
        start = PER_PAGE * (st.pagination(pages, key=key) - 1)
    shown, opened = listing.listed[start : start + PER_PAGE], opened_rule(page, listing)

    def clicked() -> None:
        if rule := st.session_state["rule clicks"].get("rule"):
            page.put("rule", None if rule == page.saved.get("rule") else str(rule))

    st.components.v2.component("rule_clicks", js=CLICKS)(key="rule clicks", on_rule_change=clicked)
    shown_for = listing if in_full else (listing.ranking, listing.order)  # Only in full do they show the paper's.
    rows = remember("rows", (shown_for, start), lambda: shortlist.rule_list(listing, shown, in_full))
    cut = shown.tolist().index(opened) + 1 if opened in shown else len(shown)
    with plot:
        if len(shown):
            draw.blocks([replace(rows, rows=rows.rows[:cut])])
        if opened is not None:
            _details(listing, opened)
        if cut < len(shown):
            draw.blocks([replace(rows, rows=rows.rows[cut:], columns=())])
    draw.blocks(shortlist.left_out(listing))


def estimates(page: Controls, listing: Listing) -> None:
    """The paper's results as charts, and as a sortable table in which a click opens a rule's densities."""
    rules, method, shown = listing.paper, listing.method, listing.ordered[:MOST_TABLE_ROWS]
    draw.blocks(computed("overview", (rules, method), partial(paper.overview, rules, method), listing.loaded.is_large))
    page.maybe(RULE_NUMBER.but(high=len(rules)), "None", width=150)

    def select() -> None:
        for row, _ in st.session_state["listing"].selection.cells:
            page.put("rule", str(shown[row] + 1))

    formats = {name: st.column_config.NumberColumn(format=f"%.{places}f") for name, places in DECIMALS.items()}
    st.dataframe(
        remember("estimates", listing, lambda: paper.table(rules, method, shown, listing.loaded.texts(shown))),
        hide_index=True,
        column_config=formats,
        column_order=["No.", *list(paper.COLUMNS.values())[1:-1], "Rule", "Note"],
        key="listing",
        on_select=select,
        selection_mode="single-cell",
        placeholder="–",
        alt="The rules with the paper's estimates",
    )
    remark = f"{len(shown):,} of {len(rules):,} rules are listed. Click one for its densities, or a header to sort."
    draw.blocks([small(remark)])
    opened = opened_rule(page, listing)
    if opened is not None:
        _details(listing, opened)


def errors(page: Controls, assumed: Assumed, is_slow: bool) -> None:
    """Each estimator's error, and folded away the choice of m, which takes several times as long."""
    rules, tuning = assumed.paper, assumed.tuning
    draw.blocks(computed("errors", rules, partial(judging.errors, rules), is_slow))
    with page.folded(judging.CHOOSING, open=not len(rules.judged), lazy=True) as is_open:
        if not is_open:
            return
        (headline, *report), m = computed("choosing m", rules, partial(paper.tuned_m, rules, tuning), is_slow)

        def apply() -> None:
            page.put("method", M_ESTIMATE, DEFAULT_METHOD)
            page.put(p.M.name, f"{m:g}")

        draw.blocks([headline])
        in_use = assumed.method == M_ESTIMATE and rules.assumptions.m == m
        st.button(f"Use the m-estimate with m = {number(m)}", on_click=apply, disabled=in_use)
        draw.blocks(report)


def significance(assumed: Assumed, is_slow: bool) -> None:
    """Whether the chosen estimator's significance keeps its promise."""
    rules, method = assumed.paper, assumed.method
    key = assumed.base, method, METHODS[method].settings(rules.assumptions)
    draw.blocks(computed("significance", key, partial(judging.significance, rules, method), is_slow))


def shortlist_button(listing: Listing) -> None:
    """The page's main download."""
    if listing.ranking.shortlisted.any():
        st.download_button(
            "Download shortlist",
            lambda: to_csv(exports.shortlist_table(listing)),
            f"{exports.SHORTLIST}.csv",
            "text/csv",
            on_click="ignore",
            type="primary",
        )


def download_buttons(listing: Listing) -> None:
    """The way to new rows; the rules that pass the filters; and if those are not all, also all of them."""
    total, counting = len(listing.paper), listing.loaded.counting

    def everything() -> pd.DataFrame:
        return exports.rule_table(listing.unfiltered(), np.arange(total))

    with st.container(horizontal=True):
        if listing.ranking.shortlisted.any():
            handover.apply_button(listing)
        if listing.ranking.passes.all():
            downloads(everything, exports.ALL_RULES, xlsx=total <= SHEET_ROWS)
        else:
            passing = listing.ordered
            downloads(lambda: exports.rule_table(listing, passing), exports.FILTERED, xlsx=len(passing) <= SHEET_ROWS)
            downloads(everything, exports.ALL_RULES, f"all {total:,} as", xlsx=False)
        if counting and isinstance(counting.file.content, pd.DataFrame):  # The visitor has no copy of it.
            downloads(lambda: counting.file.content, exports.TRAINING, "training data as", xlsx=False)
