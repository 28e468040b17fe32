"""A table of rules: estimate each, and judge the estimators."""

import streamlit as st

from cpest.formats.export import SHEET_ROWS
from cpest.ui import draw, rule_assumptions, rule_list, rule_loading, rule_source
from cpest.ui.memory import remember
from cpest.ui.page import Page, downloads
from cpest.views import judging, rule_table
from cpest.views.blocks import Blocks, Heading, Note, small

VIEWS = {"rules": "Rules", "error": "Error", "significance": "Significance"}

with Page("rules") as page:
    controls, main = page.columns()
    with controls:
        source = rule_source.controls(page)
    with main:
        loaded = rule_loading.load(page, *source)
    with controls:
        rules, tuning, method = rule_assumptions.controls(page, loaded)
    with main:
        view, tab = page.tabs("view", VIEWS)
    remarks: Blocks = [small(note) for note in rules.notes()]

    with tab, st.spinner("Estimating…", show_time=True):
        if view == "rules":
            draw.blocks(remember("overview", rules.estimate(method), lambda: rule_table.overview(rules, method)))
            rule_list.show(page, rules, method)
        elif view == "error":
            draw.blocks(remember("errors", rules, lambda: judging.errors(rules)))
            draw.blocks(remember("tuned", rules, lambda: judging.tuning(rules, tuning)))
        else:
            inputs = rules.estimate(method), rules.noisy_test
            draw.blocks(remember("significance", inputs, lambda: judging.significance(rules, method)))
        draw.blocks(remarks + [Note(judging.UNTESTED)] * (view == "rules" and not len(rules.judged)))
    rows = rule_list.filtered(page, rules, method)

    def everything() -> Blocks:
        judged: Blocks = [Heading("Significance"), *judging.significance(rules, method)] if len(rules.judged) else []
        errors = [Heading("Error"), *judging.errors(rules), *judging.tuning(rules, tuning)]
        return [
            *loaded.blocks(),
            *remarks,
            *rule_table.overview(rules, method),
            *errors,
            *judged,
            *rule_table.printed(rules, method, rows),
        ]

    with main:
        downloads(lambda: rule_table.export(rules, method), rule_table.EXPORT, xlsx=len(rules) <= SHEET_ROWS)
        page.take_away(everything, rule_table.code(rules, method))
