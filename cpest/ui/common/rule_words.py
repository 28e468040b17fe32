"""One rule in words, for the pages that draw from Python."""

import math

from cpest.common.wording import number, percent
from cpest.rules.estimation.scenario import Scenario
from cpest.ui.shell.blocks import Blocks, Notice, Text

MOST_PLACES = 6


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


def sentence(scenario: Scenario) -> Text:
    """Say what the counts are, what they give, and how far to trust it."""
    result = scenario.estimate()
    seen = f"This rule was right on {number(scenario.r, 8)} of {number(scenario.n, 8)} examples"
    if scenario.n == 0:
        seen = "This rule has covered no example"
    elif scenario.phi != scenario.psi:
        seen += ", with noisy labels"
    elif scenario.noisy:
        seen += f", with {percent(scenario.phi)} of labels flipped"

    estimated = f"{seen}. Its estimated probability of being right is {number(result.value, 3)}"
    if math.isnan(result.significance):
        return Text(f"{estimated}; with no posterior, nothing says how far to trust that.", "lead")
    return Text(
        f"{estimated}, and the 95% interval is {interval_text(*result.interval())}. The chance that the estimate is "
        f"within {number(scenario.t)} of the truth is {percent(result.significance)}.",
        "lead",
    )


def notes(scenario: Scenario) -> Blocks:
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
