"""The question that is put to the rules: the threshold, the accepted share of false rules, and the filters."""

from functools import partial

import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import quoted
from cpest.rules.assessment.evidence import Evidence
from cpest.rules.assessment.gathering import gather
from cpest.rules.assessment.shortlist import FALSE_SHARE, THRESHOLD
from cpest.ui.rule_table.answer import ORDERS, Answer, Assessed, Question
from cpest.ui.rule_table.controls.assumptions import Assumed
from cpest.ui.rule_table.loaded import Loaded
from cpest.ui.shell import jobs
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.session import remember

LEAST_ESTIMATE = p.THRESHOLD.but(
    name="min_estimate", label="The paper's estimate at least", default=0, help="Hides weaker rules."
)
LEAST_SIGNIFICANCE = LEAST_ESTIMATE.but(
    name="min_significance", label="The paper's significance at least", help="Hides less reliable rules."
)
QUICK_CELLS = 30_000  # Data up to this size is assessed sooner than a worker could start.


def sliders(page: Controls) -> Question:
    """The two controls of the shortlist."""
    return Question(page.slider(THRESHOLD), page.slider(FALSE_SHARE))


def answer(page: Controls, loaded: Loaded, assumed: Assumed, question: Question) -> Answer:
    """Assess the rules, with a progress bar if that takes long, and apply the filters."""
    evidence = _evidence(loaded)
    assessed = remember("assessed", (evidence, assumed.base), lambda: Assessed(loaded, evidence, assumed.base))
    question = question._replace(
        only_class=page.chosen("class", "Class", _classes(assessed)),
        least_estimate=page.value(LEAST_ESTIMATE),
        least_significance=page.value(LEAST_SIGNIFICANCE),
        order=page.chosen("order", "Order", ORDERS),
    )
    inputs = assessed, assumed.rules, assumed.method, question
    return remember("answer", inputs, lambda: Answer(*inputs))


def used(answer: Answer) -> list[str]:
    """The settings that bear on the answer. A filter that is off does not."""
    question = answer.question
    filters = {"class": question.only_class, LEAST_ESTIMATE.name: question.least_estimate}
    filters[LEAST_SIGNIFICANCE.name] = question.least_significance
    assumed = ["noise", "noise.", "prior.", "noise_model", "noisy_test", "method", "m", "domain_size", "t"]
    return ["example", THRESHOLD.name, FALSE_SHARE.name, "order", *assumed, *filter(filters.get, filters)]


def _evidence(loaded: Loaded) -> Evidence:
    counted = loaded.counted
    seed = loaded.counting.options.get("seed", 0) if loaded.counting else 0
    job = partial(gather, loaded.rules, counted, seed=seed)
    if counted and counted.data.size * len(counted.data.names) > QUICK_CELLS:
        return jobs.study("evidence", loaded, job, label="Assessing the rules on the data…")
    with st.spinner("Assessing the rules…", show_time=True):
        return remember("evidence", loaded, job)


def _classes(assessed: Assessed) -> dict[str, str]:
    return {"": "All classes"} | {name: f"Class {quoted(name)}" for name in assessed.class_names}


def filters(page: Controls, answer: Answer) -> None:
    """Draw the filters that `answer` has read, side by side in the current container."""
    if len(answer.assessed.class_names) > 1:
        page.choice("class", "Class", _classes(answer.assessed), label_visibility="collapsed", width=170)
    page.choice("order", "Order", ORDERS, label_visibility="collapsed", width=225)
    with st.popover("More filters"):
        page.slider(LEAST_ESTIMATE)
        page.slider(LEAST_SIGNIFICANCE)
