"""A table of rules: estimate each, and judge the estimators."""

import streamlit as st

from cpest.tables.export import SHEET_ROWS
from cpest.ui.rule_table import content as rule_table
from cpest.ui.rule_table import judging
from cpest.ui.rule_table.controls import assumptions as rule_assumptions
from cpest.ui.rule_table.controls import listing as rule_list
from cpest.ui.rule_table.controls import loading as rule_loading
from cpest.ui.rule_table.controls import source as rule_source
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import Blocks, Heading, Note, small
from cpest.ui.shell.page import Page, downloads
from cpest.ui.shell.session import remember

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
            draw.blocks(remember("tuned", rules, lambda: judging.error_report(rules, tuning)))
        else:
            inputs = rules.estimate(method), rules.assumptions.noisy_test
            draw.blocks(remember("significance", inputs, lambda: judging.significance(rules, method)))
        draw.blocks(remarks + [Note(judging.UNTESTED)] * (view == "rules" and not len(rules.judged)))
    rows = rule_list.filtered(page, rules, method)

    def everything() -> Blocks:
        judged: Blocks = [Heading("Significance"), *judging.significance(rules, method)] if len(rules.judged) else []
        errors = [Heading("Error"), *judging.error_report(rules, tuning)]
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
        page.handout_button(everything, rule_table.code(rules, method))
