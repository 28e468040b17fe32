"""The tab Answer. Each part that takes long is drawn when its worker is done."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from cpest import networks
from cpest.common import parameters as p
from cpest.common.errors import InputError
from cpest.common.notes import of_kind
from cpest.ui.network import direct
from cpest.ui.network.content import answer as content
from cpest.ui.network.content.answer import Answers
from cpest.ui.network.controls.background import Background
from cpest.ui.network.controls.loading import TABLE
from cpest.ui.network.controls.question import QuestionForm
from cpest.ui.network.loaded import Loaded, Report
from cpest.ui.network.question import Asked
from cpest.ui.network.result import Result, estimate
from cpest.ui.shell import draw, reading
from cpest.ui.shell.blocks import Heading, call
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember

BESIDE_UP_TO = 340  # A graph of this width or less stands beside the posterior, and a wider one under it.
PICTURE_HEIGHT = 320


def _gather(background: Background, loaded: Loaded, asked: Asked, options: dict[str, Any], start: bool) -> Answers:
    """Collect what is ready. With `start`, the rest is worked out, the leading answer first."""
    answers, question = Answers(loaded, asked), (loaded, asked, options)
    quick = loaded.is_quick([*asked.query, *asked.evidence])

    def fetch(slot: str, key: object, job: Any, label: str, quick: bool = False) -> Any:
        try:
            return background.result(slot, key, job, label if start else "", quick)
        except InputError as error:
            answers.refusals[slot] = str(error)
            return None

    def without_graph() -> None:
        rows, seed = loaded.data if loaded.table is None else loaded.table, options["seed"]
        job = partial(direct.prepare, rows, asked.query, seed)
        answers.questions = fetch("no graph", (loaded.table or loaded, asked.query, seed), job, "Reading the rows…")
        if answers.questions is not None:
            try:
                explain = partial(direct.explain, answers.questions, answers.direct_asked)
                answers.direct = remember("direct", (answers.questions, answers.direct_asked), explain)
            except InputError as error:
                answers.refusals["no graph"] = str(error)

    if loaded.own_graph:
        without_graph()
    job = partial(estimate, loaded.net, loaded.data, asked, options, loaded.sampled)
    answers.result = fetch("graph", question, job, "Estimating under the graph…", quick)
    if (loaded.own_data or answers.contradicted) and not loaded.own_graph:
        without_graph()
    if start and not answers.direct_leads and "graph" not in answers.refusals:
        explain = partial(networks.explain, loaded.net, loaded.data, asked.query, asked.evidence, **options)
        answers.findings = fetch("findings", question, explain, "Weighing the findings…", loaded.is_quick())
    return answers


def answer_tab(
    page: Page, background: Background, form: QuestionForm, loaded: Loaded, options: dict[str, Any]
) -> Report:
    """The answer above its pictures and the graph. The graph stays when there is no answer, to mend the question in."""
    summary, reminder = st.container(), None
    if form.drawing.layout.width <= BESIDE_UP_TO:
        picture, graph = st.columns([2.3, 1], gap="medium")
        findings = st.container()
    else:
        picture, findings, graph = st.container(), st.container(), st.container(border=True)
        reminder = graph.container()
    asked, t = form.asked, page.value(p.T)
    if asked.query:
        with summary:
            lead = st.container()
            answers = _gather(background, loaded, asked, options, start=True)
    with graph:
        form.graph()
    asked.require_query()

    parts = {lead: content.summary(answers), picture: content.picture(answers, t), findings: content.findings(answers)}
    for place, blocks in parts.items():
        with place:
            draw.blocks(blocks)
    if answers.result is None and "graph" not in answers.refusals:  # So the graph stays where it was clicked.
        picture.space(PICTURE_HEIGHT)
    if answers.result is not None and loaded.own_graph:
        with lead:
            reading.offers(page, of_kind(answers.result.notes, "non-answers"), TABLE)
    if answers.result is not None and answers.result.wrong_is_nearer:
        lead.button(
            "Compare them over many samples", icon="➡️", type="tertiary", on_click=page.put, args=("view", "study")
        )
    if reminder is not None:
        with reminder:
            draw.blocks(content.reminder(answers))
    details = content.details(answers, t)
    with st.expander("The three estimates, for every state of the query"):
        draw.blocks(details)
    blocks = [block for part in (*parts.values(), details) for block in part]
    return Report(blocks, content.export(answers, t), _code(answers, options, t))


def _estimate_code(result: Result, asked: Asked, options: dict[str, Any]) -> list[str]:
    estimating = call("networks.estimate", "net", "data", repr(asked.query), repr(asked.evidence), **options)
    return [f"a = {estimating}", f"print(a.wrong_ml, a.right_ml{'' if result.bayes is None else ', a.bayes'})"]


def _code(answers: Answers, options: dict[str, Any], t: float) -> list[str]:
    result, asked = answers.result, answers.asked
    code = [] if result is None else _estimate_code(result, asked, options)
    if result is not None and result.posterior is not None:
        significance = "a.significance" if t == p.T.default else f"a.posterior().significance({t})"
        code.append(f"print(a.interval(0.95), {significance})")
    if answers.findings is not None:
        explaining = call("networks.explain", "net", "data", repr(asked.query), repr(asked.evidence), **options)
        code.append(f"why = {explaining}")
    if answers.questions is not None and answers.direct is not None:
        code += direct.code(answers.questions, answers.loaded, answers.direct_asked, options["seed"])
    return code


def after_recap(report: Report, title: str, loaded: Loaded, asked: Asked, options: dict[str, Any]) -> Report:
    """A study's report for the handout, after the answer in brief if that is at hand."""
    with suppress(InputError):
        asked.require_query()
        answers = _gather(Background(), loaded, asked, options, start=False)
        if answers.result is not None and (answers.direct is not None or not loaded.own_graph):
            blocks = [*content.summary(answers), Heading(title), *report.blocks]
            return Report(blocks, report.table, [*_estimate_code(answers.result, asked, options), *report.code])
    return report
