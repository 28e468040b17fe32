"""The controls of "Many data sets": a true network, and the size of its training sets."""

import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import plain
from cpest.networks.studies.three_variable_studies import EXPERIMENTS, STUDY_SIZE, Experiment
from cpest.ui.shell.page import Page


def _chance(name: str, label: str, default: float) -> p.Parameter:
    return p.PRIOR.but(name=name, label=label, default=default, help="")


CHANCES = [
    _chance("p_x1_y", "P(x1 | y): test 1 + if ill", 0.99),
    _chance("p_x1_not_y", "P(x1 | ¬y): test 1 + if healthy", 0.01),
    _chance("p_x2_y", "P(x2 | y): test 2 + if ill", 0.01),
    _chance("p_x2_not_y", "P(x2 | ¬y): test 2 + if healthy", 0.01),
]
P_Y = p.P_Y.but(label="P(y), for the charts below", help="How common the disease is.")


def experiment(page: Page) -> tuple[Experiment, float]:
    """Ask for the true network and the training size, and for the P(y) to look at closely."""
    _presets(page)
    x1_y, x1_not_y, x2_y, x2_not_y = map(page.slider, CHANCES)
    size = int(page.slider(STUDY_SIZE))
    alpha = page.slider(p.ALPHA)
    return Experiment((x1_y, x1_not_y), (x2_y, x2_not_y), size, alpha), page.slider(P_Y)


def _presets(page: Page) -> None:
    """Offer Cattaneo's experiments. One sets the true network, and leaves the training size and d as they are."""
    presets = {name: [*preset.p_x1, *preset.p_x2] for name, preset in EXPERIMENTS.items()}

    def apply(name: str | None) -> None:
        if name is not None:
            for parameter, value in zip(CHANCES, presets[name], strict=True):
                page.put(parameter.name, plain(value), plain(parameter.default))

    current = [page.value(parameter) for parameter in CHANCES]
    matching = next((name for name, values in presets.items() if values == current), None)
    binding = page.bind("Experiment", "", matching, apply)
    st.selectbox("Experiment", list(presets), index=0 if matching else None, placeholder="Your own numbers", **binding)
