"""Your network: three estimates of one probability in any Bayesian network, and how far to trust them."""

from cpest.common import parameters as p
from cpest.ui.network.controls import answer, exports, loading, studies, tables
from cpest.ui.network.controls.builder import Builder
from cpest.ui.network.controls.options import more_options
from cpest.ui.network.controls.question import QuestionForm
from cpest.ui.shell.page import Page

VIEWS = {
    "estimates": "Answer",
    "graph": "Edges and columns",
    "tables": "Tables",
    "study": "Repeated sampling",
    "classifiers": "As classifiers",
}
FITTING = ("query", "evidence", "alpha", "bdeu", "seed")
# The settings that each tab's result uses, besides those that make the network and its data.
USED = {
    "estimates": (*FITTING, "t"),
    "graph": ("outcome", "seed"),
    "tables": (*FITTING, "variable"),
    "study": (*FITTING, "repeats"),
    "classifiers": (*FITTING, "target", "splits"),
}


def show(page: Page) -> None:
    controls, main = page.columns()

    # The network and its data. A table that has no graph yet gets the whole page for choosing one.
    with controls:
        kind = loading.choose_kind(page)
        if kind == "edges":
            builder = Builder(page, loading.own_table(page))
            loaded = builder.load()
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
    with controls:
        loaded = loading.chosen_rows(page, loaded)
        question = QuestionForm(page, loaded, kind)
        asked = question.boxes()
        options = more_options(page, page.chosen("view", "", views))

    with main:
        loading.describe(loaded)
        view, tab = page.tabs("view", views)

    # The open tab, and what can be taken away from it.
    with tab:
        if view == "estimates":
            answer_tab = answer.AnswerTab(question)
            result = answer_tab.estimate(loaded, asked, options)
            report = answer_tab.show(result, page.value(p.T))
        elif view == "graph" and builder is not None:
            report = builder.tab(question)
        elif view == "tables":
            report = tables.tables_tab(page, loaded, asked, options)
        elif view == "study":
            report = studies.sampling_tab(page, loaded, asked, options)
        else:
            report = studies.classifiers_tab(page, loaded, asked, options)
        exports.download_buttons(loaded, report, view, options)
        if view in ("study", "classifiers"):
            report = answer.after_recap(report, VIEWS[view], loaded, asked, options)
        used = [*loading.used(loaded, kind), *(builder.used(loaded) if builder else ()), *USED[view]]
        exports.handout_button(page, loaded, question.drawing, report, used)

    if view == "estimates" and result.pending:
        answer_tab.wait_for_posterior(result)


with Page("network") as page:
    show(page)
