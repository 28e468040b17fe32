"""Right and wrong maximum likelihood on three variables."""

from collections.abc import Mapping, Sequence

import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import InputError, plain
from cpest.networks.three_variable_studies import EXPERIMENTS, STUDY_SIZE, Experiment
from cpest.networks.three_variables import WORKED_EXAMPLES, Tally
from cpest.ui.ml_gap import content as ml_gap
from cpest.ui.shell import draw
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember

COUNTS = [
    p.SIZE.but(name=name, label=label, default=count, low=0, high=1_000_000, step=1, help="")
    for (name, label), count in zip(ml_gap.COUNTS.items(), next(iter(WORKED_EXAMPLES.values())), strict=True)
]
CHANCES = [
    p.PRIOR.but(name=f"p_{x}_{y.replace('¬', 'not_')}", label=f"P({x} | {y})", default=chance, help="")
    for (x, y), chance in zip(
        [(x, y) for x in ("x1", "x2") for y in ("y", "¬y")], EXPERIMENTS["Experiment 1"], strict=True
    )
]


def presets(page: Page, label: str, parameters: list[p.Parameter], options: Mapping[str, Sequence[float]]) -> None:
    """A choice that sets several numbers at once, and shows when they are a preset's."""

    def pick(name: str | None) -> None:
        for parameter, value in zip(parameters, options.get(name or "", ()), strict=False):
            page.put(parameter.name, plain(value), plain(parameter.default))

    now = [page.value(each) for each in parameters]
    matching = next((name for name, values in options.items() if list(values) == now), None)
    st.selectbox(
        label,
        list(options),
        0 if matching else None,
        placeholder="Your own numbers",
        **page.bind(label, "", matching, pick),
    )


def one(page: Page) -> None:
    controls, main = page.columns(chart_first=True)
    with controls:
        presets(page, "Worked example", COUNTS, WORKED_EXAMPLES)
        for pair in zip(COUNTS[:3], COUNTS[3:], strict=True):
            with st.container(horizontal=True, wrap=False):
                for count in pair:
                    page.number(count)
        tally, alpha = Tally(*map(page.value, COUNTS)), page.slider(p.ALPHA)
    for part, whole in ((1, 0), (2, 0), (4, 3), (5, 3)):
        if tally[part] > tally[whole]:
            raise InputError(
                f"{COUNTS[part].label} = {tally[part]} is greater than {COUNTS[whole].label} = {tally[whole]}."
            )
    with main:
        draw.blocks(answers := ml_gap.answers(tally, alpha) + ml_gap.why(tally))
    draw.blocks(workings := ml_gap.workings(tally, alpha))
    page.handout_button(lambda: answers + workings, ml_gap.tally_code(tally, alpha))


def many(page: Page) -> None:
    controls, main = page.columns(chart_first=True)
    with controls:
        presets(page, "Experiment", CHANCES, EXPERIMENTS)
        a, b, c, d = map(page.slider, CHANCES)
        experiment = Experiment((a, b), (c, d), int(page.slider(STUDY_SIZE)), page.slider(p.ALPHA))
        p_y = page.slider(p.P_Y.but(label="P(y), for the charts below"))
    with main:
        draw.blocks(curves := remember("curves", experiment, lambda: ml_gap.curves(experiment)))
    draw.blocks(point := ml_gap.at_one_point(experiment, p_y))
    page.handout_button(lambda: curves + point, ml_gap.study_code(experiment, p_y))


with Page("ml_gap") as page:
    view, tab = page.tabs("view", {"one": "One data set", "many": "Many data sets"})
    with tab:
        (one if view == "one" else many)(page)
