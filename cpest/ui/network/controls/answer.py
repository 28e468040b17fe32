"""The tab Answer. A posterior that takes long is drawn in the background, once the rest of the page stands."""

import math
from typing import Any

import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import InputError
from cpest.ui.network.charts import POSTERIOR_HEIGHT
from cpest.ui.network.content import answer as content
from cpest.ui.network.controls.question import QuestionForm
from cpest.ui.network.loaded import Loaded, Report
from cpest.ui.network.question import Asked
from cpest.ui.network.result import Result, estimate
from cpest.ui.shell import draw, jobs
from cpest.ui.shell.blocks import Heading
from cpest.ui.shell.session import remember

BESIDE_UP_TO = 340  # A graph of this width or less stands beside the posterior, and a wider one under it.
QUICK_CELLS = 2_000  # With complete data, tables of this size are drawn in a blink.


def _result(loaded: Loaded, asked: Asked, options: dict[str, Any]) -> Result:
    """The remembered answer, with its posterior if that is quick to draw."""

    def compute() -> Result:
        with st.spinner("Estimating…", show_time=True):
            result = estimate(loaded, asked, options)
            variables = loaded.net.ancestry([*asked.query, *asked.evidence])
            cells = sum(math.prod(loaded.net.shape(name)) for name in variables)
            if result.answer.closed_form and cells <= QUICK_CELLS:
                result.take_posterior(result.answer.posterior)
        return result

    return remember("answer", (loaded, asked, options), compute)


class AnswerTab:
    """The answer above its picture and the graph. The graph stays when there is no answer, so that it can be mended."""

    def __init__(self, form: QuestionForm) -> None:
        self._summary = st.container()
        self._reminder = None
        if form.drawing.layout.width <= BESIDE_UP_TO:
            self._picture, graph_place = st.columns([2.3, 1], gap="medium")
            self._remarks = st.container()
        else:
            self._picture, self._remarks = st.container(), st.container()
            graph_place = st.container(border=True)
            self._reminder = graph_place.container()
        with graph_place:
            form.graph()

    def estimate(self, loaded: Loaded, asked: Asked, options: dict[str, Any]) -> Result:
        """Answer the question, with a spinner where the answer will be."""
        with self._summary:
            return _result(loaded, asked, options)

    def show(self, result: Result, t: float) -> Report:
        """Draw what there is of the answer."""
        summary, picture, remarks = content.summary(result), content.picture(result, t), content.remarks(result)
        states = content.states(result)
        with self._summary:
            draw.blocks(summary)
        with self._picture:
            draw.blocks(picture)
        with self._remarks:
            draw.blocks(remarks)
        if self._reminder is not None:
            with self._reminder:
                draw.blocks(content.reminder(result))
        with st.expander("Every state of the query"):
            draw.blocks(states)
        code = result.code()
        if result.posterior is not None:
            significance = "a.significance" if t == p.T.default else f"a.posterior().significance({t})"
            code.append(f"print(a.interval(0.95), {significance})")
        return Report([*summary, *picture, *remarks, *states], result.export(t), code)

    def wait_for_posterior(self, result: Result) -> None:
        """Show the sampler's progress where the picture will be, and then run the page again."""
        with self._picture, st.container(height=POSTERIOR_HEIGHT, border=False, vertical_alignment="center"):
            label = "Drawing from the posterior…"
            result.take_posterior(lambda: jobs.study("posterior", result, result.answer.posterior, label=label))
        st.rerun()


def after_recap(report: Report, title: str, loaded: Loaded, asked: Asked, options: dict[str, Any]) -> Report:
    """A study's report for the handout, after the answer in brief if that is complete."""
    try:
        result = _result(loaded, asked, options)
    except InputError:
        return report
    if result.bayes is None:
        return report
    blocks = [*content.summary(result), Heading(title), *report.blocks]
    return Report(blocks, report.table, [*result.code(), *report.code])
