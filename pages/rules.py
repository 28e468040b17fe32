"""A table of rules: which of them can be trusted, and how the paper's estimators fare on them."""

import streamlit as st

from cpest.ui.rule_table import exports, shortlist
from cpest.ui.rule_table.controls import asking, loading, source, views
from cpest.ui.rule_table.handout import handout
from cpest.ui.shell import draw, reading
from cpest.ui.shell.page import Page

VIEWS = {"rules": "Rules", "error": "Error", "significance": "Significance"}

with Page("rules") as page:
    controls, main = page.columns()
    with controls:
        source.choose(page)
    top, about_files, body, about_example = (main.container() for _ in range(4))
    about = about_files if source.is_own(page) else about_example
    remarks = about.empty()
    loaded = loading.load(page, top, about)
    with controls:
        question = asking.controls(page, loaded)

    with top:
        listing = asking.answer(loaded, question)
        overrides = asking.overrides(listing, question)
        words, button = st.columns([3.6, 1])
        with words:
            draw.blocks(shortlist.summary(listing))
            asking.offer_better_question(page, listing.ranking)
        with button:
            views.shortlist_button(listing)
        draw.blocks(shortlist.warnings(listing.assessed, overrides))
        reading.offers(page, listing.assessed.notes, source.DATA if loaded.counting else source.RULES)
    with remarks:
        draw.blocks([shortlist.remarks(listing)])

    with body:
        with_paper = question.in_full or page.saved.get("view") == "estimates"
        view, tab = page.tabs("view", VIEWS | {"estimates": "Estimates"} if with_paper else VIEWS)
    with tab:
        if view == "rules":
            views.interval_plot(page, listing, question.in_full)
        elif view == "estimates":
            views.estimates(page, listing)
        elif view == "error":
            views.errors(page, question.assumed, loaded.is_large)
        else:
            views.significance(question.assumed, loaded.is_large)

    opened = views.opened_rule(page, listing)
    with body:
        views.download_buttons(listing)
        page.handout_button(
            lambda: handout(listing, question.assumed.tuning, overrides, opened),
            exports.code(listing),
            used=question.settings_used,
        )
