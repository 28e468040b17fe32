"""A table of rules: estimate each, and judge the estimators."""

import streamlit as st

from cpest.tables.export import SHEET_ROWS
from cpest.ui.rule_table import content, judging
from cpest.ui.rule_table.controls import assumptions, listing, loading, source
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import Blocks, Heading, Note, small
from cpest.ui.shell.page import Page, downloads
from cpest.ui.shell.session import remember

VIEWS = {"rules": "Rules", "error": "Error", "significance": "Significance"}

with Page("rules") as page:
    controls, main = page.columns()
    with controls:
        chosen = source.choose(page)
    with main:
        places = loading.Places.lay_out()
    loaded = loading.load(page, chosen, places)
    if loaded:
        with main:
            view, tab = page.tabs("view", VIEWS)
        with controls:
            assumed = assumptions.controls(page, loaded, view == "error", st.container())
        rules, method = assumed.rules, assumed.method
        said: Blocks = [small(loaded.origin), *map(Note, [*assumed.overrides, *loaded.rules.notes, *rules.notes()])]
        with places.answer:
            draw.blocks(said)

        with tab, st.spinner("Estimating…", show_time=True):
            if view == "rules":
                draw.blocks(remember("overview", rules.estimate(method), lambda: content.overview(rules, method)))
                listing.show(page, rules, method)
            elif view == "error":
                draw.blocks(remember("errors", rules, lambda: judging.error_report(rules, assumed.tuning)))
                assumptions.tuned_m_button(page, assumed)
            else:
                draw.blocks(remember("significance", (rules, method), lambda: judging.significance(rules, method)))
        rows = listing.filtered(page, rules, method)

        def everything() -> Blocks:
            return [
                *said,
                *content.overview(rules, method),
                Heading("Error"),
                *judging.error_report(rules, assumed.tuning),
                Heading("Significance"),
                *judging.significance(rules, method),
                *content.printed(rules, method, rows),
            ]

        with main:
            downloads(lambda: content.export(rules, method), content.EXPORT, xlsx=len(rules) <= SHEET_ROWS)
            page.handout_button(everything, content.code(rules, method))
