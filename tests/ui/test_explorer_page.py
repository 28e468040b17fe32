"""The Explorer without a browser: what its page sends, and what the JavaScript makes of that."""

import itertools
import re
from urllib.parse import parse_qsl

import numpy as np
import pytest

from cpest.common.errors import InputError
from cpest.common.wording import number
from cpest.rules.estimation.methods import METHODS, Method
from cpest.rules.estimation.scenario import Scenario
from cpest.ui.explorer.handout import explorer_handout, settings_with_effect
from cpest.ui.explorer.settings import Address
from cpest.ui.explorer.spec import explorer_spec, scenario_spec
from cpest.ui.explorer.stories import STORIES
from tests import pages
from tests.javascript import explorer_text, explorer_texts, run
from tests.pages import opened

SAYS = {
    "": "A spam rule was right on 18 of 20 messages. Its estimated probability of being right is 0.871",
    "r=18": "(18 + 1 × 0.3)/(20 + 1) = 0.871429",
    "r=7&n=9": "A rule was right on 7 of 9 examples",
    "method=domain": "((80 − 20) × 0.3 + 18)/80 = 0.45",
    "method=domain&total=10&domain_size=5": "N cannot be below n, so N = 20 is used. D must be above N, so D = 80",
    "r=17&noise=0.1&noise_model=winkler&method=sqrt": "n₀ = √n* = √5.88235",
    "r=30": "r is held down to n = 20",
    "n=abc": "n = 'abc' is not a number",
    "prior=7": "P(C) = 7 must be below 1",
    "method=best": "'best' is not one of",
    "pin=1_2": "nothing is pinned",
    "convention=apart&phi=0.6&psi=0.5": "φ + ψ must be below 1",
    "convention=quinlan&noise=0.6&pin=18_20_0.3_0.3_0.3_0.025_unit_exact_2_4000_1000": "Pinned 18 20 0.3 0.025 η = 0.6",
    "r=0&n=0": "covers nothing",
    "r=0&n=0&method=sqrt&sweep=r": "No evidence is left",
    "r=1&n=1&method=pseudo-bayes": "anomaly",
    "r=6&method=pseudo-bayes&sweep=prior": "n₀ is infinite",
    "r=900000&n=1000000": "needle",
    "r=9e11&n=1e12&noise=0.1&sweep=noise&view=needed": "n* = 0",
    "method=m&m=0&noise=0.1": "no proper posterior",
    "sweep=m": "n₀ = m = 2",
    "t=0.025": "The prior is U-shaped",
    "method=laplace": "not at the peak (near 0.9)",
    "r=32&n=40&noise=0.1": "not at the peak (near 0.8",
    "r=85&n=100&noise=0.1&t=0.05": "that spike is thin: 1.26% of the mass",
    "r=1000&n=1000": "the rule may be nearly always right",
    "noise=0.1&view=needed": "without noise it takes n = 389. With the noise it takes n = 1,001.",
    "noise=0.1&noise_model=winkler&view=needed": "If r/n stays at 0.9, no n will do",
    "noise=0.1&noise_model=winkler&view=needed&truth=1": "With the noise no n will do",
}


def settings(query):
    return dict(parse_qsl(query))


def test_the_explorer_explains_its_chart_and_odd_input():
    texts = explorer_texts(explorer_spec(), [settings(query) for query in SAYS])
    for words, text in zip(SAYS.values(), texts, strict=True):
        assert words in text


def test_python_reads_an_address_as_the_javascript_does():
    addresses = [settings(query) for query in SAYS] + [story.settings for story in STORIES.values()]
    script = """
        import { check, forAddress, read } from "./explorer/settings.js";
        result = given.addresses.map((address) => {
          const { settings } = check(given.spec, address);
          const state = read(given.spec, settings);
          return [state, read(given.spec, forAddress(given.spec, { ...settings, story: state.story }))];
        });
    """
    states = run(script, {"spec": explorer_spec(), "addresses": addresses})
    for given, (state, reopened) in zip(addresses, states, strict=True):
        address = Address(given)
        assert (state["scenario"], state["truth"]) == (scenario_spec(address.scenario), address.truth)
        assert state["pinned"] == (address.pinned and scenario_spec(address.pinned))
        assert reopened == state


def test_no_text_is_broken_at_the_ends_of_the_sliders():
    ends = {
        "method": list(METHODS),
        "r": ["0", "6", "1e12"],
        "n": ["0", "1", "20", "1000000"],
        "prior": ["0.01", "0.99"],
        "noise": ["0", "0.45"],
        "m": ["0"],
        "noise_model": ["exact", "winkler"],
    }
    addresses = [dict(zip(ends, values, strict=True)) for values in itertools.product(*ends.values())]
    for text in explorer_texts(explorer_spec(), addresses):
        assert not re.search(r"NaN|undefined|null|Infinity|\.9{7}|[{}]", text), text


@pytest.fixture
def jeffreys(monkeypatch):
    entry = Method(
        label="Jeffreys",
        summary="Half an example of each kind.",
        reference="Jeffreys, 1946",
        formula="n₀ = 1",
        n0=lambda evidence: np.ones_like(evidence.n),
        prior_mean=0.5,
    )
    monkeypatch.setitem(METHODS, "jeffreys", entry)


def test_a_new_estimator_is_right_on_the_page_and_in_the_snippet(jeffreys):
    app = opened("/?method=jeffreys&pin=3_3_0.3_0_0_0.025_jeffreys_exact_2_4000_1000")
    text = explorer_text(app)
    assert "(18 + 1 × 0.5)/(20 + 1) = 0.880952" in text
    assert "Pinned 3 3 0.3 0.025 η = 0 Jeffreys 0.875" in text
    variables = {}
    exec(pages.snippet(app), variables)
    assert variables["e"].value == pytest.approx(18.5 / 21)
    assert f"Jeffreys 1 0.881 0.716 to 0.979 {number(variables['e'].significance)}" in text

    needed = Scenario(method="jeffreys").examples_needed(0.9, 0.9)
    assert f"it takes n = {needed}." in explorer_text(opened("/?method=jeffreys&view=needed"))
    assert "jeffreys" not in explorer_spec()["options"]["method"]  # A file without Python cannot offer it.


def test_a_handout_lists_only_the_settings_that_had_an_effect():
    unused = "m=7&total=50&phi=0.3&noise_model=winkler"
    assert list(settings_with_effect(Address(settings(unused)))) == [
        "Estimator",
        "r: right",
        "n: covered",
        "P(C): prior",
        "t: tolerance",
    ]
    used = settings_with_effect(Address(settings(f"{unused}&method=m&convention=quinlan&noise=0.6")))
    assert (used["m: weight of the prior"], used["η: labels redrawn"]) == ("7", "0.6")
    assert "Winkler" in used["Noise model"]


def test_a_handout_is_small_and_keeps_text_as_text():
    handout = explorer_handout({"story": "</script><b>bold</b>"})
    assert len(handout) < 6_000_000
    assert b"<b>bold" not in handout


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("r=30&n=9", "r = 30 is greater than n = 9"),
        ("prior=2", r"P\(C\) = 2 is outside"),
        ("right=3", "sets 'right'"),
        ("r=3&pin=4", "not a scenario"),
        ("hello", "has no settings"),
    ],
)
def test_a_teachers_bad_scenario_is_refused_by_name(link, words):
    with pytest.raises(InputError, match=f"'Week 2'.*{words}"):
        explorer_spec({"Week 2": link})
