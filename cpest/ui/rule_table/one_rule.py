"""One rule of the table: its assessed posterior among the paper's densities."""

import numpy as np

from cpest.common import parameters as p
from cpest.common.wording import number
from cpest.plot.densities import densities, one_density
from cpest.rules.estimation.formula import worked_formula
from cpest.rules.estimation.methods import DEFAULT_METHOD, METHODS
from cpest.rules.estimation.scenario import Scenario
from cpest.ui.common import rule_words
from cpest.ui.rule_table.listing import Listing
from cpest.ui.rule_table.shortlist import chance_text
from cpest.ui.shell.blocks import Blocks, Chart, Heading, Text, small

HEIGHT = 320


def details(listing: Listing, rule: int) -> Blocks:
    """The rule in words, its densities, and the paper's formula with its numbers."""
    rules, scenario = np.array([rule]), _scenario(listing, rule)
    (text,), ((lower,), (upper,)) = listing.loaded.texts(rules), listing.assessed.interval(rules)
    paper = f"The paper's estimator, {METHODS[scenario.method].title(scenario)}: {rule_words.sentence(scenario).text}"
    if scenario.method != listing.method:
        paper = f"{METHODS[listing.method].label} has no posterior, so another stands in. {paper}"
    if np.isnan(lower):
        chart = Chart(densities(scenario, HEIGHT), "Prior, likelihood and posterior densities")
    else:
        posterior = listing.assessed.assessment.posterior.take(rules)
        figure = one_density(
            posterior, (lower, upper), scenario.t, name="Assessed posterior", height=HEIGHT, beside=scenario
        )
        chart = Chart(figure, "The assessed posterior and the paper's")
    return [
        Heading(f"Rule {rule + 1}: {text[:500]}" if text else f"Rule {rule + 1}"),
        Text(_assessed(listing, rule, lower, upper)),
        chart,
        small(paper),
        *rule_words.notes(scenario),
        Text("\n".join(worked_formula(scenario.estimate())), "formula"),
    ]


def _scenario(listing: Listing, rule: int) -> Scenario:
    rules, assumed = listing.paper, listing.paper.assumptions
    phi, psi = rules.rates
    return Scenario(
        r=float(rules.table.r[rule]),
        n=float(rules.table.n[rule]),
        prior=float(rules.prior[rule]),
        phi=float(phi[rule]),
        psi=float(psi[rule]),
        t=assumed.t,
        method=listing.method if METHODS[listing.method].has_posterior else DEFAULT_METHOD,
        noise_model=assumed.noise_model,
        m=p.M.number(assumed.m),
    )


def _assessed(listing: Listing, rule: int, lower: float, upper: float) -> str:
    ranking, assessed = listing.ranking, listing.assessed
    words = (
        f"Its assessed probability of being right is {number(assessed.assessment.estimate[rule], 3)}, which is "
        f"{number(assessed.lift[rule], 2)} times the base rate."
    )
    if tested := listing.counts(rule, "test_r", "test_n"):
        words = f"In the test it was right on {tested}. {words}"
    if np.isnan(lower):
        return f"{words} Its counts are weights, so there is no interval."
    return (
        f"{words} The 95% interval is {rule_words.interval_text(lower, upper)}, and the chance that it is above "
        f"{number(ranking.threshold, 3)} is {chance_text(ranking.chance[rule])}."
    )
