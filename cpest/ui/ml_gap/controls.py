"""The ML gap page's controls: six counts for one data set, and a true network for many."""

from collections.abc import Mapping, Sequence

import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import InputError, plain
from cpest.networks.studies.three_variable_studies import EXPERIMENTS, STUDY_SIZE, Experiment
from cpest.networks.studies.three_variables import WORKED_EXAMPLES, Tally
from cpest.ui.shell.page import Page


def _count(name: str, label: str, default: int) -> p.Parameter:
    return p.SIZE.but(name=name, label=label, default=default, low=0, high=1_000_000, step=1, help="")


def _chance(name: str, label: str, default: float) -> p.Parameter:
    return p.PRIOR.but(name=name, label=label, default=default, help="")


COUNTS = Tally(
    y=_count("y", "Ill: n(y)", 50),
    x1_y=_count("x1_y", "Test 1 +: n(x1, y)", 50),
    x2_y=_count("x2_y", "Test 2 +: n(x2, y)", 0),
    not_y=_count("not_y", "Healthy: n(¬y)", 50),
    x1_not_y=_count("x1_not_y", "Test 1 +: n(x1, ¬y)", 1),
    x2_not_y=_count("x2_not_y", "Test 2 +: n(x2, ¬y)", 1),
)
CHANCES = [
    _chance("p_x1_y", "P(x1 | y): test 1 + if ill", 0.99),
    _chance("p_x1_not_y", "P(x1 | ¬y): test 1 + if healthy", 0.01),
    _chance("p_x2_y", "P(x2 | y): test 2 + if ill", 0.01),
    _chance("p_x2_not_y", "P(x2 | ¬y): test 2 + if healthy", 0.01),
]
P_Y = p.P_Y.but(label="P(y), for the charts below", help="How common the disease is.")


def counts(page: Page) -> tuple[Tally, float]:
    """Ask for the counts of one data set, and for Bayes' prior count."""
    examples = {name: [*tally, p.ALPHA.default] for name, tally in WORKED_EXAMPLES.items()}
    _presets(page, "Worked example", [*COUNTS, p.ALPHA], examples)
    for ill, healthy in zip(COUNTS[:3], COUNTS[3:], strict=True):
        with st.container(horizontal=True, wrap=False):
            page.number(ill)
            page.number(healthy)
    alpha = page.slider(p.ALPHA)

    for patients, *tests in (COUNTS[:3], COUNTS[3:]):
        for positive in tests:
            if page.value(positive) > page.value(patients):
                raise InputError(
                    f"“{positive.label}” is {page.value(positive):,}, which is more than the "
                    f"{page.value(patients):,} under “{patients.label}”."
                )
    return Tally(*map(page.value, COUNTS)), alpha


def experiment(page: Page) -> tuple[Experiment, float]:
    """Ask for the true network and the training size, and for the P(y) to look at closely."""
    examples = {name: [*preset.p_x1, *preset.p_x2, preset.size, preset.alpha] for name, preset in EXPERIMENTS.items()}
    _presets(page, "Experiment", [*CHANCES, STUDY_SIZE, p.ALPHA], examples)
    x1_y, x1_not_y, x2_y, x2_not_y = map(page.slider, CHANCES)
    size = int(page.slider(STUDY_SIZE))
    alpha = page.slider(p.ALPHA)
    return Experiment((x1_y, x1_not_y), (x2_y, x2_not_y), size, alpha), page.slider(P_Y)


def _presets(page: Page, label: str, parameters: Sequence[p.Parameter], presets: Mapping[str, list[float]]) -> None:
    """Offer a choice that sets several numbers at once. It shows a preset's name only while all of them match."""

    def apply(name: str | None) -> None:
        if name is not None:
            for parameter, value in zip(parameters, presets[name], strict=True):
                page.put(parameter.name, plain(value), plain(parameter.default))

    current = [page.value(parameter) for parameter in parameters]
    matching = next((name for name, values in presets.items() if values == current), None)
    binding = page.bind(label, "", matching, apply)
    st.selectbox(label, list(presets), index=0 if matching else None, placeholder="Your own numbers", **binding)
