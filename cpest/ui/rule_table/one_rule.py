"""One rule of the table: its assessed posterior among the paper's densities."""

import math

import numpy as np

from cpest.common.wording import number, percent
from cpest.estimation.formula import worked_formula
from cpest.estimation.methods import DEFAULT_METHOD, METHODS
from cpest.estimation.scenario import Scenario
from cpest.plot.densities import densities, one_density
from cpest.ui.rule_table.listing import Listing
from cpest.ui.rule_table.shortlist import chance_text
from cpest.ui.shell.blocks import Blocks, Chart, Heading, Notice, Text, small

HEIGHT = 320
MOST_PLACES = 6


def details(listing: Listing, rule: int) -> Blocks:
    """The rule in words, its densities, and the paper's formula with its numbers."""
    rules = np.array([rule])
    method = listing.method if METHODS[listing.method].has_posterior else DEFAULT_METHOD
    scenario = Scenario.of(listing.paper.take(rules).estimate(method))
    (text,), ((lower,), (upper,)) = listing.loaded.texts(rules), listing.assessed.interval(rules)
    paper = f"The paper's estimator, {METHODS[method].title(scenario)}: {sentence(scenario)}"
    if method != listing.method:
        paper = f"{METHODS[listing.method].label} has no posterior, so another stands in. {paper}"
    if np.isnan(lower):
        chart = Chart(densities(scenario, HEIGHT), "Prior, likelihood and posterior densities")
    else:
        posterior = listing.assessed.assessment.posterior.take(rules)
        name = "Assessed posterior" if listing.is_assessed(rules) else "Posterior from the counts"
        figure = one_density(posterior, (lower, upper), scenario.t, name=name, height=HEIGHT, beside=scenario)
        chart = Chart(figure, f"{name}, and the paper's")
    return [
        Heading(f"Rule {rule + 1}: {text[:500]}" if text else f"Rule {rule + 1}"),
        Text(_assessed(listing, rule, lower, upper)),
        chart,
        small(paper),
        *_notes(scenario),
        Text("\n".join(worked_formula(scenario.estimate())), "formula"),
    ]


def _assessed(listing: Listing, rule: int, lower: float, upper: float) -> str:
    ranking, assessed = listing.ranking, listing.assessed
    whose = "Its assessed" if listing.is_assessed(np.array([rule])) else "From its counts alone, its"
    words = (
        f"{whose} probability of being right is {number(assessed.assessment.estimate[rule], 3)}, which is "
        f"{number(assessed.lift[rule], 2)} times the base rate."
    )
    if tested := listing.counts(rule, "test_r", "test_n"):
        words = f"In the test it was right on {tested}. {words}"
    if np.isnan(lower):
        return f"{words} Its counts are weights, so there is no interval."
    return (
        f"{words} The 95% interval is {interval_text(lower, upper)}, and the chance that it is above "
        f"{number(ranking.threshold, 3)} is {chance_text(ranking.chance[rule])}."
    )


def interval_text(low: float, high: float) -> str:
    """Word an interval with as many places as its width needs. A bound that rounds to 0 or 1 says so.

    >>> interval_text(0.70311, 0.97482), interval_text(0.86, 0.99999999)
    ('0.703 to 0.975', '0.86 to nearly 1')
    """
    if low == high or high - low == 1:
        return " to ".join(dict.fromkeys([number(low), number(high)]))
    places = min(max(math.floor(2 - math.log10(high - low)), 3), MOST_PLACES)
    bounds = []
    for bound in (round(low, places), round(high, places)):
        text = f"{bound:.{places}f}".rstrip("0").rstrip(".")
        bounds.append(f"nearly {text}" if bound in (0, 1) else text)
    return " to ".join(dict.fromkeys(bounds))


def sentence(scenario: Scenario) -> str:
    """Say what the counts are, what they give, and how far to trust it."""
    result = scenario.estimate()
    seen = f"This rule was right on {number(scenario.r, 8)} of {number(scenario.n, 8)} examples"
    if scenario.n == 0:
        seen = "This rule has covered no example"
    elif scenario.noisy:
        seen += f", with {percent(scenario.phi)} of labels flipped"

    estimated = f"{seen}. Its estimated probability of being right is {number(result.value, 3)}"
    if math.isnan(result.significance):
        return f"{estimated}; with no posterior, nothing says how far to trust that."
    return (
        f"{estimated}, and the 95% interval is {interval_text(*result.interval())}. The chance that the estimate is "
        f"within {number(scenario.t)} of the truth is {percent(result.significance)}."
    )


def _notes(scenario: Scenario) -> Blocks:
    """Name the edge case that applies, and say what the noise costs."""
    result = scenario.estimate()
    blocks: Blocks = []
    if result.note:
        blocks.append(Notice(result.note, "warning"))
    if scenario.noisy and scenario.n > 0:
        other = scenario.estimate(noise_model=scenario.other_model)
        whose = "his model" if scenario.noise_model == "exact" else "the exact model"
        text = (
            f"Winkler's effective counts are r* = {number(result.r_star)} and n* = {number(result.n_star)}: by his "
            f"measure {percent(1 - result.n_star / scenario.n)} of the information is lost. Under {whose} the "
            f"estimate is {number(other.value, 3)}."
        )
        if other.note not in ("", result.note):
            text += f" {other.note}"
        blocks.append(Notice(text))
    return blocks
