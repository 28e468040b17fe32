"""One rule of the table: its assessed posterior among the paper's densities."""

import numpy as np

from cpest.common import parameters as p
from cpest.common.wording import number
from cpest.plot import theme
from cpest.rules.assessment.result import Assessment
from cpest.rules.estimation.formula import worked_formula
from cpest.rules.estimation.methods import DEFAULT_METHOD, METHODS
from cpest.rules.estimation.scenario import Scenario
from cpest.ui.common import rule_words
from cpest.ui.rule_table.answer import Answer
from cpest.ui.rule_table.rows import chance_text
from cpest.ui.shell.blocks import Blocks, Chart, Heading, Text, small

HEIGHT = 320
POINTS = 200
EDGE = 1e-6  # A density is drawn no closer than this to 0 and 1, where it may have a pole.


def details(answer: Answer, rule: int) -> Blocks:
    """The rule in words, its densities, and the paper's formula with its numbers."""
    scenario, assessment = _scenario(answer, rule), answer.assessed.assessment.take(np.array([rule]))
    (text,) = answer.assessed.texts(np.array([rule]))
    entry = METHODS[scenario.method]
    paper = f"The paper's estimator, {entry.title(scenario)}: {rule_words.sentence(scenario).text}"
    if scenario.method != answer.method:
        paper = f"{METHODS[answer.method].label} has no posterior, so another stands in. {paper}"
    return [
        Heading(f"Rule {rule + 1}: {text[:500]}" if text else f"Rule {rule + 1}"),
        Text(_assessed(assessment, answer.question.threshold, answer.chance[rule])),
        _densities(scenario, assessment),
        small(paper),
        *rule_words.notes(scenario),
        Text("\n".join(worked_formula(scenario.estimate())), "formula"),
    ]


def _scenario(answer: Answer, rule: int) -> Scenario:
    rules, assumed = answer.rules, answer.rules.assumptions
    phi, psi = rules.rates
    return Scenario(
        r=float(rules.table.r[rule]),
        n=float(rules.table.n[rule]),
        prior=float(rules.prior[rule]),
        phi=float(phi[rule]),
        psi=float(psi[rule]),
        t=assumed.t,
        method=answer.method if METHODS[answer.method].has_posterior else DEFAULT_METHOD,
        noise_model=assumed.noise_model,
        m=p.M.number(assumed.m),
    )


def _assessed(assessment: Assessment, threshold: float, chance: float) -> str:
    (lower,), (upper,) = assessment.interval()
    estimate = f"Its assessed probability of being right is {number(assessment.estimate[0], 3)}"
    if np.isnan(chance):
        return f"{estimate}. Its counts are weights, so there is no interval."
    return (
        f"{estimate}, and the 95% interval is {rule_words.interval_text(lower, upper)}. The chance that it is above "
        f"{number(threshold, 3)} is {chance_text(chance)}."
    )


def _densities(scenario: Scenario, assessment: Assessment) -> Chart:
    """The Explorer's chart, with the assessed posterior added and its axes widened to hold it."""
    zoom = rule_words.is_needle(scenario)
    chart = rule_words.chart(scenario, zoom=zoom, height=HEIGHT)
    chart.figure.update_traces(name="The paper's posterior", selector={"name": "Posterior"})
    chart.figure.update_traces(name="The paper's 95% interval", selector={"name": "95% interval"})
    (low,), (high,) = assessment.posterior.quantiles(1e-4, 1 - 1e-4)
    if np.isnan(low):
        return chart

    x = np.clip(np.linspace(low, high, POINTS), EDGE, 1 - EDGE)
    (y,) = assessment.density(x)
    layout, away_from_poles = chart.figure.layout, slice(POINTS // 50, -POINTS // 50)
    top = max(layout.yaxis.range[1], 1.1 * y[away_from_poles].max())
    layout.yaxis.range = [-0.08 * top, top]
    left, right = layout.xaxis.range
    layout.xaxis.range = [min(left, low), max(right, high)]
    fill = {"fill": "tozeroy", "fillcolor": theme.faint(theme.style("assessed").colour, 0.15), "legendrank": 1}
    chart.figure.add_trace(theme.line("assessed", x, np.minimum(y, 2 * top), "Assessed posterior", 3.5, **fill))
    return chart
