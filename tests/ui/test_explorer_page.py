"""The Explorer without a browser: what its page sends, and what the JavaScript makes of that."""

import itertools
import re
from urllib.parse import parse_qsl

import pytest
from starlette.datastructures import QueryParams

from cpest.common.errors import InputError
from cpest.estimation.methods import METHODS
from cpest.ui.classroom.routes import WRITERS
from cpest.ui.explorer.spec import explorer_spec
from cpest.ui.explorer.stories import STORIES
from tests.javascript import EXPLORER, run, says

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
    "convention=quinlan&noise=0.6&pin=18_20_0.3_0.3_0.3_0.025_unit_exact_2_4000_1000": "A 18 of 20",
    "convention=quinlan&noise=0.2&pin=18_20_0.3_0.3_0.3_0.025_unit_exact_2_4000_1000": "P(C) = 0.3, η = 0.6",
    "story=versions": "higher is 93.2%. The gap, B − A, is +7 points, with a 95% interval of −2 to +16.",
    "r=31&n=140&prior=0.2&pin=18_120_0.2_0_0_0.025_unit_exact_2_4000_1000": "higher is 93.2%",
    "r=31&n=140&noise=0.1&pin=18_120_0.3_0_0_0.025_unit_exact_2_4000_1000": "A and B have different settings",
    "story=versions&noise=0.1": "18 of 120, with 10% of labels flipped.",
    "story=versions&method=frequency": "+7.1 points; without a posterior for both",
    "story=versions&view=needed&r=60": "It is settled already",
    "r_a=30&n_a=9": "A's r is held down to its n = 9",
    "r_a=0&n_a=0": "A: The rule covers nothing",
    "r=0&n=0": "covers nothing",
    "r=0&n=0&method=sqrt&sweep=r": "No evidence is left",
    "r=1&n=1&method=pseudo-bayes": "anomaly",
    "r=6&method=pseudo-bayes&sweep=prior": "n₀ is infinite",
    "r=900000&n=1000000": "needle",
    "r=9e11&n=1e12&noise=0.1&sweep=noise&view=needed": "n* = 0",
    "method=m&m=0&noise=0.1": "no proper posterior",
    "r=460&n=1000&noise=0.4": "recorded as right 46% of the time. The likelihood ratio is 0, with a p-value of 1:",
    "sweep=m": "n₀ = m = 2",
    "t=0.025": "The prior is U-shaped",
    "method=laplace": "not at the peak (near 0.9)",
    "noise=0.35": "not at the peak (near 1)",
    "view=needed&r=1&n=50&prior=0.05&noise=0.1": "sure only through its prior",
    "r=32&n=40&noise=0.1": "not at the peak (near 0.8",
    "r=85&n=100&noise=0.1&t=0.05": "that spike is thin: 1.26% of the mass",
    "r=1000&n=1000": "the rule may be nearly always right",
    "noise=0.1&view=needed": "without noise it takes n = 389. With the noise it takes n = 1,001.",
    "noise=0.1&noise_model=winkler&view=needed": "If r/n stays at 0.9, no n will do",
    "noise=0.1&noise_model=winkler&view=needed&truth=1": "With the noise no n will do",
}


def settings(query):
    return dict(parse_qsl(query))


def explorer_texts(addresses):
    return [said.text for said in says(EXPLORER, explorer_spec(), addresses)]


def test_the_explorer_explains_its_chart_and_odd_input():
    texts = explorer_texts([settings(query) for query in SAYS])
    for words, text in zip(SAYS.values(), texts, strict=True):
        assert words in text


def test_the_address_that_the_explorer_writes_opens_the_same_state():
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
    for state, reopened in states:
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
    seconds = [{"r_a": r, "n_a": n, "view": "needed"} for r, n in (("0", "0"), ("1", "1"), ("5", "20"), ("3", "1e6"))]
    addresses += [address | second for address, second in zip(addresses[::5], itertools.cycle(seconds))]
    for text in explorer_texts(addresses):
        assert not re.search(r"NaN|undefined|null|Infinity|\.9{7}|[{}]", text), text


def test_an_estimator_that_the_javascript_lacks_is_left_out(monkeypatch):
    monkeypatch.setitem(METHODS, "jeffreys", METHODS["laplace"])
    script = 'import { withLiveMethods } from "./explorer/settings.js"; result = withLiveMethods(given).rule.methods;'
    assert set(METHODS) - set(run(script, explorer_spec())) == {"jeffreys"}


def test_typed_numbers_are_read_as_people_write_them():
    typed = {
        ("2,5", 1e12): 2.5,
        ("0,01", 1): 0.01,
        ("0,025", 1e12): 0.025,
        ("1,000", 1e12): 1000,
        ("1 000 000", 1e12): 1e6,
        ("1e6", 1e12): 1e6,
        ("55%", 1): 0.55,
        ("2,5 %", 1): 0.025,
        ("11/20", 1): 0.55,
        ("90%", 100): 90,
        ("9/10", 100): 90,
        ("55%", 1e12): "NaN",
        ("1,2,3", 1e12): "NaN",
        ("1/", 1): "NaN",
    }
    script = """
        import { numberIn } from "./live/parameter.js";
        result = given.map(([text, most]) => numberIn(text, most, most === 100 ? "%" : ""));
    """
    assert run(script, list(typed)) == list(typed.values())


@pytest.mark.parametrize(
    ("link", "story"), [("/?story=reviews&r=4&n=5", "reviews"), ("noise=0.1", "spam"), ("r=7&n=9", "any")]
)
def test_a_teachers_scenario_keeps_the_words_of_its_link(link, story):
    own = explorer_spec([("Week 2", link)])["stories"]["own-1"]
    assert (own["title"], own["rule"], own["context"]) == ("Week 2", STORIES[story].rule, STORIES[story].context)


def test_a_handout_is_small_and_keeps_text_as_text():
    handout = WRITERS["explorer"](QueryParams({"story": "</script><b>bold</b>"}))
    assert len(handout) < 6_000_000
    assert b"<b>bold" not in handout


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("r=30&n=9", "r = 30 is greater than n = 9"),
        ("r_a=30&n_a=9", "r_a = 30 is greater than n_a = 9"),
        ("prior=2", r"P\(C\) = 2 is outside"),
        ("right=3", "sets 'right'"),
        ("r=3&pin=4", "not a scenario"),
        ("pin=30_20_0.3_0_0_0.025_unit_exact_2_4000_1000", "not a scenario"),
        ("convention=apart&phi=0.6&psi=0.5", "must be below 1"),
        ("hello", "has no settings"),
    ],
)
def test_a_teachers_bad_scenario_is_refused_by_name(link, words):
    with pytest.raises(InputError, match=f"'Week 2'.*{words}"):
        explorer_spec([("Week 2", link)])
