"""What explorer.js needs to know from Python, as plain data."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any
from urllib.parse import parse_qsl

from cpest.common.errors import InputError, listed, quoted
from cpest.rules.estimation import formula
from cpest.rules.estimation.methods import METHODS
from cpest.rules.estimation.scenario import Scenario
from cpest.ui.explorer.settings import PARAMETERS, REDRAWN, Address, options
from cpest.ui.explorer.stories import STORIES, Story
from cpest.ui.live.spec import parameter_spec, rule_spec

ENTRY = "explorer/explorer.js"
# The estimators that live/rule.js computes. Any other is drawn from Python's answer, on release.
LIVE_METHODS = ("frequency", "corrected", "laplace", "unit", "sqrt", "m", "pseudo-bayes", "domain")
FORMULAS = {
    "exactPosterior": "\n".join(formula.EXACT_POSTERIOR),
    "betaPosterior": "\n".join(formula.BETA_POSTERIOR),
    "atThePrior": formula.AT_THE_PRIOR,
    "atTheFrequency": formula.AT_THE_FREQUENCY,
    "significance": formula.SIGNIFICANCE,
}


def explorer_spec(
    scenarios: Mapping[str, str] | None = None, address: Address | None = None, handout: str = ""
) -> dict[str, Any]:
    """Describe the Explorer for explorer.js.

    Parameters
    ----------
    scenarios
        A teacher's own, listed after the stories: each title with its settings, or with a whole link.
    address
        The settings at which Python answers for the estimators that are not live. Without it, those are left out.
    handout
        The address that makes a handout, where there is a server.

    Returns
    -------
    dict
        The `Spec` of settings.js.

    Examples
    --------
    >>> explorer_spec({"Week 2": "r=7&n=9"})["stories"]["own-1"]["settings"]
    {'r': '7', 'n': '9'}
    """
    stories = dict(STORIES)
    for position, (title, link) in enumerate((scenarios or {}).items(), 1):
        stories[f"own-{position}"] = _teachers_story(title, link)

    rule = rule_spec()
    choices = options() | {"story": {name: story.title for name, story in stories.items()}}
    if address is None:
        rule["methods"] = {name: method for name, method in rule["methods"].items() if name in LIVE_METHODS}
        choices["method"] = {name: label for name, label in choices["method"].items() if name in LIVE_METHODS}
    parameters = PARAMETERS | {"redrawn": REDRAWN}
    return {
        "rule": rule,
        "parameters": {key: parameter_spec(parameter) for key, parameter in parameters.items()},
        "options": choices,
        "stories": {name: asdict(story) for name, story in stories.items()},
        "formulas": FORMULAS,
        "answers": _answers(address) if address else [],
        "growth": _growth(address) if address else None,
        "handout": handout,
    }


def _teachers_story(title: str, link: str) -> Story:
    settings = dict(parse_qsl(link.rpartition("?")[2]))
    settings.pop("story", None)
    known = [*PARAMETERS, *options(), "pin"]
    unknown = [name for name in settings if name not in known]
    address = Address(settings)
    place = f"The scenario {quoted(title)}"
    if not settings:
        raise InputError(f"{place} has no settings. Give the Explorer's address, or settings such as r=7&n=9.")
    if unknown:
        raise InputError(f"{place} sets {listed(unknown)}, but the Explorer's settings are {listed(known, 30)}.")
    if address.faults:
        raise InputError(f"{place}: {address.faults[0].partition(' The default')[0]}")
    if address.value("r") > address.value("n") and "r" in settings:
        raise InputError(f"{place}: r = {settings['r']} is greater than n = {address.value('n'):g}.")
    if "pin" in settings and address.pinned is None:
        raise InputError(f"{place}: pin = {quoted(settings['pin'])} is not a scenario.")
    return Story(title, settings=settings)


def scenario_spec(scenario: Scenario) -> dict[str, Any]:
    """Describe a scenario for live/rule.js."""
    spec = asdict(scenario)
    spec["noiseModel"] = spec.pop("noise_model")
    spec["domainSize"] = spec.pop("domain_size")
    return spec


def _answers(address: Address) -> list[dict[str, Any]]:
    """Apply each estimator that is not live: to the rule under both noise models, and to the pinned rule."""
    now = address.scenario
    scenarios = [now.but(method=name) for name in METHODS]
    scenarios.append(now.but(noise_model=now.other_model))
    if address.pinned:
        scenarios.append(address.pinned)
    return [
        {"scenario": scenario_spec(scenario), "choice": _choice(scenario)}
        for scenario in scenarios
        if scenario.method not in LIVE_METHODS
    ]


def _choice(scenario: Scenario) -> dict[str, object]:
    """Give the estimator's prior, which fixes its posterior; or its value, if it has no prior."""
    method, result = METHODS[scenario.method], scenario.estimate()
    if not method.has_posterior:
        return {"value": result.value}
    prior_mean = scenario.prior if method.prior_mean is None else method.prior_mean
    return {"n0": "Infinity" if math.isinf(result.n0) else result.n0, "priorMean": prior_mean}


def _growth(address: Address) -> dict[str, Any] | None:
    scenario, goal = address.scenario, address.value("goal")
    if address.option("view") != "needed" or scenario.method in LIVE_METHODS:
        return None
    growth = scenario.growth(goal, address.truth)
    significance = [[None if math.isnan(value) else value for value in line.tolist()] for line in growth.significance]
    return {
        "scenario": scenario_spec(scenario),
        "goal": goal,
        "truth": address.truth,
        "growth": {"needed": growth.needed, "sizes": growth.sizes.tolist(), "significance": significance},
    }
