"""A table of rules: which of them can be trusted, and how the paper's estimators fare on them."""

import streamlit as st

from cpest.ui.common import judging
from cpest.ui.rule_table import exports, paper, shortlist
from cpest.ui.rule_table.controls import asking, assumptions, listing, loading, source
from cpest.ui.rule_table.rows import Remarks
from cpest.ui.shell import draw, reading
from cpest.ui.shell.blocks import small
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember

VIEWS = {"rules": "Rules", "estimates": "Estimates", "error": "Error", "significance": "Significance"}

with Page("rules") as page:
    controls, main = page.columns()
    with controls:
        source.choose(page)
    with main:
        places = loading.Places.lay_out()
    loaded = loading.load(page, places)

    with main:
        view, tab = page.tabs("view", VIEWS)
    with controls:
        question = asking.sliders(page)
        beside_noise = st.container()
        assumed = assumptions.controls(page, loaded, view == "error", beside_noise)
    rules, method = assumed.rules, assumed.method

    with places.answer:
        answer = asking.answer(page, loaded, assumed, question)
        draw.blocks([shortlist.sentence(answer), *shortlist.basis(answer), small(loaded.origin)])
    with places.remarks:
        draw.blocks(shortlist.warnings(answer.assessed, assumed.overrides))
        if remarks := shortlist.remarks(answer.assessed):
            draw.blocks([Remarks(remarks)])
        reading.offers(page, answer.assessed.evidence.notes, source.DATA)
    with beside_noise:
        draw.blocks([shortlist.on_noise(answer)])

    with tab, st.spinner("Estimating…", show_time=True):
        if view == "rules":
            listing.interval_plot(page, answer)
        elif view == "estimates":
            draw.blocks(remember("overview", (rules, method), lambda: paper.overview(rules, method)))
            listing.paper_table(page, answer)
        elif view == "error":
            headline, *report = remember("errors", rules, lambda: judging.error_report(rules, assumed.tuning))
            draw.blocks([headline])
            assumptions.tuned_m_button(page, assumed)
            draw.blocks(report)
        else:
            draw.blocks(remember("significance", (rules, method), lambda: judging.significance(rules, method)))

    opened = listing.opened_rule(page, answer)
    with main:
        listing.download_buttons(answer)
        page.handout_button(
            lambda: exports.handout(answer, assumed.tuning, assumed.overrides, opened),
            exports.code(answer),
            used=asking.used(answer),
        )
        if loaded.file.credit:
            draw.blocks([small(loaded.file.credit)])
