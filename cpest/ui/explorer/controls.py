"""The Explorer's controls, and the scenarios that it compares with."""

import math

import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import plain, quoted
from cpest.rules.methods import LABELS
from cpest.rules.noise import MODELS
from cpest.rules.scenario import Scenario
from cpest.ui.shell.settings import Controls

CONVENTIONS = {"flip": "η flips a label", "quinlan": "Quinlan's: η redraws a label", "apart": "φ and ψ apart"}
WORDS = ("method", "noise_model")
PINNED = ["r", "n", "prior", "phi", "psi", "t", "method", "noise_model", "m", "domain_size", "total"]


def _reaching(parameter: p.Parameter, value: float) -> p.Parameter:
    """Sliders for counts end at a power of ten, so that they seldom change under the hand."""
    top = 10 ** max(2, math.ceil(math.log10(max(value, 1))))
    return parameter.but(slider=(0, top), step=max(1, top // 1000))


def _noise(page: Controls) -> list[p.Parameter]:
    redrawn = p.NOISE.but(high=1, slider=(0, 0.9), help="The chance that a label was drawn at random.")
    convention = page.chosen("convention", "Noise convention", CONVENTIONS)
    return {"flip": [p.NOISE], "quinlan": [redrawn], "apart": [p.PHI, p.PSI]}[convention]


def _domain(page: Controls, n: float) -> list[p.Parameter]:
    total = p.TOTAL.but(default=min(max(p.TOTAL.default, 10 * math.ceil(n)), p.MOST / 4))
    return [total, p.DOMAIN_SIZE.but(default=min(4 * page.value(total), p.MOST))]


def read(page: Controls) -> Scenario:
    r, n, prior = page.value(p.R), page.value(p.N), page.value(p.PRIOR)
    if r > n:
        said = f"r = {plain(r)} was brought down to n = {plain(n)}: a rule cannot be right more often than it applies."
        page.notes.append(said)
        page.put("r", plain(n))
    rates = [page.value(each) / (2 if page.saved.get("convention") == "quinlan" else 1) for each in _noise(page)]
    t, method = page.value(p.T), page.chosen("method", "Estimator", LABELS, "unit")
    model, (total, domain_size) = page.chosen("noise_model", "Noise model", MODELS), map(page.value, _domain(page, n))
    return Scenario(
        page.value(p.R), n, prior, rates[0], rates[-1], t, method, model, page.value(p.M), domain_size, total
    )


def controls(page: Controls, now: Scenario) -> None:
    for parameter in (_reaching(p.R, now.n), _reaching(p.N, now.n), p.PRIOR, *_noise(page), p.T):
        page.slider(parameter)
    page.choice("method", "Estimator", LABELS, "unit")
    if now.method == "m":
        page.slider(p.M)
    for parameter in _domain(page, now.n) if now.method == "domain" else []:
        page.number(parameter)
    with st.expander("More on noise"):
        page.choice("noise_model", "Noise model", MODELS, widget=st.radio)
        page.choice("convention", "Noise convention", CONVENTIONS, widget=st.radio)


def previous(now: Scenario) -> Scenario | None:
    before, last = st.session_state.get("scenarios", (None, now))
    st.session_state["scenarios"] = (before := before if last == now else last), now
    return before


def pinned(page: Controls) -> Scenario | None:
    """The scenario to compare with. It is one setting, so a link holds the comparison."""
    if not (text := page.saved.get("pin")):
        return None
    try:
        parts = zip(PINNED, text.split("_"), strict=True)
        found = Scenario().but(**{name: part if name in WORDS else float(part) for name, part in parts})
        found.estimate()
    except ValueError:
        page.notes.append(f"pin = {quoted(text)} is not a scenario, so nothing is pinned.")
        page.put("pin", None)
        return None
    return found


def pin_button(page: Controls, now: Scenario) -> None:
    text = "_".join(getattr(now, name) if name in WORDS else plain(getattr(now, name)) for name in PINNED)
    label, text = ("Unpin", "") if "pin" in page.saved else ("Pin to compare", text)
    st.button(label, key="pin", on_click=page.put, args=("pin", text, ""))
