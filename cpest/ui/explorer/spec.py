"""What explorer.js needs to know from Python, as plain data."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any
from urllib.parse import parse_qsl

from cpest.common import parameters as p
from cpest.common.errors import InputError, listed, plain, quoted
from cpest.estimation import formula
from cpest.estimation.methods import DEFAULT_METHOD, METHODS, labels
from cpest.estimation.noise import MODELS
from cpest.ui.explorer.stories import STORIES, Story
from cpest.ui.live.spec import parameter_spec, rule_spec

EXPLORER = "explorer/explorer.js"
REDRAWN = p.NOISE.but(
    label="η: labels redrawn",
    high=1,
    slider=(0, 0.9),
    help="The chance that a training label was drawn at random, which flips it half the time.",
)
TRUTH = p.TRUTH.but(help="The rule's true probability, which stays the same with and without noise. It starts at r/n.")
SECOND_RATE = (p.R.but(name="r_a", label="A's r: right"), p.N.but(name="n_a", label="A's n: covered"))
CHANCE = p.GOAL.but(name="chance", label="Chance of settling it", default=0.8, help="How sure to be that it is enough.")
RULE = (p.R, p.N, p.PRIOR, p.NOISE, p.PHI, p.PSI, p.T, p.M, p.TOTAL, p.DOMAIN_SIZE)
PARAMETERS = {parameter.name: parameter for parameter in (*RULE, *SECOND_RATE, p.THRESHOLD, p.GOAL, CHANCE, TRUTH)}
# Each choice's labels by name, with the default first.
OPTIONS = {
    "method": {DEFAULT_METHOD: METHODS[DEFAULT_METHOD].label} | labels(),
    "noise_model": MODELS,
    "convention": {"flip": "η flips a label", "quinlan": "Quinlan's: η redraws a label", "apart": "φ and ψ apart"},
    "view": {"details": "The numbers", "needed": "Examples needed"},
    "zoom": {"0": "no", "1": "yes"},
    "sweep": {name: name for name in ("", "r", "n", "prior", "noise", "t", "m")},
}
PINNED = ["r", "n", "prior", "phi", "psi", "t", "method", "noise_model", "m", "domain_size", "total"]
# The lines that follow an estimator's own: for an edge case, or else for the kind of posterior.
FORMULAS = {
    "IMPROPER": [formula.AT_THE_FREQUENCY],
    "NOTHING": [formula.AT_THE_PRIOR, formula.SIGNIFICANCE],
    "AT_PRIOR": [formula.AT_THE_PRIOR, formula.SIGNIFICANCE],
    "CERTAIN": [formula.AT_THE_FREQUENCY, formula.SIGNIFICANCE],
    "exact": [*formula.EXACT_POSTERIOR, formula.SIGNIFICANCE],
    "beta": [*formula.BETA_POSTERIOR, formula.SIGNIFICANCE],
    "withoutExamples": [formula.AT_THE_PRIOR],
}

Scenarios = Iterable[tuple[str, str]]
"""A teacher's own scenarios: each has a title, and a link to the Explorer or just its settings, such as r=7&n=9."""


def explorer_spec(scenarios: Scenarios = (), handout: str = "") -> dict[str, Any]:
    """Describe the Explorer, as the `Spec` of settings.js.

    Parameters
    ----------
    scenarios
        They are listed after the stories. A faulty one raises `InputError`.
    handout
        The address that makes a handout, where there is a server.

    Examples
    --------
    >>> explorer_spec([("Week 2", "r=7&n=9")])["stories"]["own-1"]["settings"]
    {'r': '7', 'n': '9'}
    """
    stories, titles = dict(STORIES), []
    for title, link in scenarios:
        if not title.strip():
            raise InputError("A scenario needs a title.")
        if title in titles:
            raise InputError(f"Two scenarios have the title {quoted(title)}.")
        titles.append(title)
        try:
            stories[f"own-{len(titles)}"] = _teachers_story(title, link)
        except InputError as error:
            raise InputError(f"The scenario {quoted(title)}: {error}") from None

    parameters = PARAMETERS | {"redrawn": REDRAWN}
    return {
        "rule": rule_spec(),
        "parameters": {key: parameter_spec(parameter) for key, parameter in parameters.items()},
        "options": OPTIONS | {"story": {name: story.title for name, story in stories.items()}},
        "stories": {name: asdict(story) for name, story in stories.items()},
        "formulas": FORMULAS,
        "pinned": PINNED,
        "handout": handout,
    }


def _teachers_story(title: str, link: str) -> Story:
    """Make a story with a link's settings, and with the words that the Explorer shows at that link."""
    settings = dict(parse_qsl(link.rpartition("?")[2]))
    if not settings:
        raise InputError("it has no settings. Give the Explorer's address, or settings such as r=7&n=9.")
    story = settings.pop("story", "any" if {"r", "n", "prior", "r_a", "n_a"} & set(settings) else "spam")
    if story == "versions" and not {"r_a", "n_a", "pin"} & set(settings):  # Its words need two rates.
        settings = STORIES[story].settings | settings
    _check({name: text for name, text in settings.items() if name != "pin"})
    if "pin" in settings:
        try:
            _check(dict(zip(PINNED, settings["pin"].split("_"), strict=True)) | {"convention": "apart"})
        except ValueError:
            raise InputError(f"pin = {quoted(settings['pin'])} is not a scenario.") from None
    return replace(STORIES.get(story, STORIES["any"]), title=title, settings=settings)


def _check(settings: dict[str, str]) -> None:
    """Refuse any setting that the Explorer would replace by its default."""
    values = {name: parameter.default for name, parameter in PARAMETERS.items()}
    for name, text in settings.items():
        if name in OPTIONS:
            p.one_of(name, text, OPTIONS[name])
        elif name in PARAMETERS:
            parameter = REDRAWN if name == "noise" and settings.get("convention") == "quinlan" else PARAMETERS[name]
            values[name] = parameter.but(name=parameter.label.partition(":")[0]).number(text)
        else:
            known = listed([*PARAMETERS, *OPTIONS, "story", "pin"], 30)
            raise InputError(f"it sets {quoted(name)}, but the Explorer's settings are {known}.")
    for r, n in (("r", "n"), ("r_a", "n_a")):
        if r in settings and values[r] > values[n]:
            raise InputError(f"{r} = {plain(values[r])} is greater than {n} = {plain(values[n])}.")
    if settings.get("convention") == "apart" and values["phi"] + values["psi"] >= 1:
        raise InputError(f"φ + ψ must be below 1, but φ = {plain(values['phi'])} and ψ = {plain(values['psi'])}.")
