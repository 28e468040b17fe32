"""One rule of the table: its assessed posterior among the paper's densities."""

import numpy as np

from cpest.common import parameters as p
from cpest.common.wording import number
from cpest.plot.densities import densities, one_density
from cpest.rules.assessment.result import Assessment
from cpest.rules.estimation.formula import worked_formula
from cpest.rules.estimation.methods import DEFAULT_METHOD, METHODS
from cpest.rules.estimation.scenario import Scenario
from cpest.ui.common import rule_words
from cpest.ui.rule_table.answer import Answer
from cpest.ui.rule_table.rows import chance_text
from cpest.ui.shell.blocks import Blocks, Chart, Heading, Text, small

HEIGHT = 320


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
    """The assessed posterior beside the paper's; or the paper's densities, for a rule that has no assessed one."""
    (lower,), (upper,) = assessment.interval()
    if np.isnan(lower):
        return Chart(densities(scenario, HEIGHT), "Prior, likelihood and posterior densities")
    figure = one_density(
        assessment.posterior, (lower, upper), scenario.t, name="Assessed posterior", height=HEIGHT, beside=scenario
    )
    return Chart(figure, "The assessed posterior and the paper's")
