"""Right and wrong maximum likelihood on three variables."""

import streamlit as st

from cpest.ui.ml_gap import controls, many_data_sets, one_data_set
from cpest.ui.shell import draw
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember


def show_one_data_set(page: Page) -> None:
    side, main = page.columns(chart_first=True)
    with side:
        tally, alpha = controls.counts(page)

    answers = one_data_set.answers(tally, alpha)
    network = one_data_set.network()
    likelihood = one_data_set.likelihood(tally)
    workings = one_data_set.workings(tally, alpha)
    with main:
        story_column, network_column = st.columns([2.8, 1], vertical_alignment="center")
        with story_column:
            draw.blocks(answers)
        with network_column:
            draw.blocks([network])
        draw.blocks(likelihood)
    draw.blocks(workings)
    used = [*(count.name for count in controls.COUNTS), "alpha"]
    page.handout_button(lambda: [*answers, network, *likelihood, *workings], one_data_set.code(tally, alpha), used=used)


def show_many_data_sets(page: Page) -> None:
    side, main = page.columns(chart_first=True)
    with side:
        experiment, p_y = controls.experiment(page)

    curves = remember("curves", experiment, lambda: many_data_sets.curves(experiment))
    with main:
        draw.blocks(curves)
    at_one_point = many_data_sets.at_one_point(experiment, p_y)
    draw.blocks(at_one_point)
    used = [*(chance.name for chance in controls.CHANCES), "size", "alpha", "p_y"]
    page.handout_button(lambda: curves + at_one_point, many_data_sets.code(experiment, p_y), used=used)


with Page("ml_gap") as page:
    view, tab = page.tabs("view", {"one": "One data set", "many": "Many data sets"})
    with tab:
        if view == "one":
            show_one_data_set(page)
        else:
            show_many_data_sets(page)
