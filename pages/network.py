"""Your network: three estimates of one probability in any Bayesian network, and how far to trust them."""

from dataclasses import replace
from functools import partial

from cpest.common import parameters as p
from cpest.ui.network.controls import answer, cases, exports, loading, studies, tables
from cpest.ui.network.controls.background import Background
from cpest.ui.network.controls.builder import Builder
from cpest.ui.network.controls.question import QuestionForm
from cpest.ui.network.loaded import Report
from cpest.ui.shell.page import Page

VIEWS = {
    "estimates": "Answer",
    "cases": "New cases",
    "graph": "Edges and columns",
    "tables": "Tables",
    "study": "Repeated sampling",
    "classifiers": "As classifiers",
}
FITTING = ("query", "evidence", "alpha", "bdeu", "seed")
# The settings that each tab's result uses, besides those that make the network and its data.
USED = {
    "estimates": (*FITTING, "t"),
    "cases": ("query", "alpha", "bdeu", "seed"),
    "graph": ("outcome", "seed"),
    "tables": (*FITTING, "variable"),
    "study": (*FITTING, "repeats"),
    "classifiers": (*FITTING, "target", "splits"),
}


def show(page: Page) -> None:
    controls, main = page.columns(chart_first=True)

    # The network and its data. A table that has no graph yet gets the whole page for choosing one.
    with controls:
        kind = loading.choose_kind(page)
        if kind == "edges":
            builder = Builder(page, loading.own_table(page))
            loaded = builder.loaded
            if loaded is None:
                with main:
                    builder.tab()
                return
        else:
            builder, loaded = None, loading.network_with_data(page, kind)

    views = dict(VIEWS)
    if builder is None:
        del views["graph"]
    if not loaded.net.tables:
        del views["study"]

    # The question, and the rare options.
    background = Background()
    with controls:
        loaded = loading.chosen_rows(page, loaded)
        question, view = QuestionForm(page, loaded, kind), page.chosen("view", "", views)
        asked = question.asked
        question.box("query")
        if view != "cases":  # Each case is its own evidence.
            question.box("evidence")
        with page.folded("More options"):
            if view == "estimates":
                page.slider(p.T)
            alpha, bdeu = page.slider(p.ALPHA), page.toggle("bdeu", "BDeu: spread d over each table")
            options = {"alpha": alpha, "bdeu": bdeu, "seed": page.integer(p.SEED)}
    if builder is not None:
        question.weigh = partial(builder.confidence, background, loaded)

    # What the open tab works on.
    shown = loaded
    if view != "graph":
        shown = question.cut_to_fit(asked.query if view == "cases" else asked.query | asked.evidence)
    described = shown
    if view == "study":  # It draws its own rows, and takes only their number from the data.
        described = replace(
            shown, data_name=None, left_out=0, notes=list(shown.net.notes), problems=list(shown.net.notes)
        )
    with main:
        loading.describe(page, described)
        _, tab = page.tabs("view", views)

    # The open tab, and what can be taken away from it.
    with tab:
        report: Report | None
        if view == "estimates":
            report = answer.answer_tab(page, background, question, shown, options)
        elif view == "cases":
            report = cases.cases_tab(page, shown, asked, options)
        elif view == "graph" and builder is not None:
            report = builder.tab(question)
        elif view == "tables":
            report = tables.tables_tab(page, shown, asked, options)
        elif view == "study":
            report = studies.sampling_tab(page, shown, asked, options)
        else:
            report = studies.classifiers_tab(page, shown, asked, options)
        if report is not None:
            exports.download_buttons(background, shown, described, report, view, options)
            if view == "classifiers" or (view == "study" and shown.sampled):
                report = answer.after_recap(report, VIEWS[view], shown, asked, options)
            used = [*loading.used(loaded, kind), *(builder.used(loaded) if builder else ()), *USED[view]]
            exports.handout_button(page, described, question.drawing, report, used)
    background.finish()


with Page("network") as page:
    show(page)
