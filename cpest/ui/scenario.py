"""The Explorer's controls, and the scenarios that it compares with."""

import math

import streamlit as st

from cpest import parameters as p
from cpest.errors import InputError, plain, quoted
from cpest.rules.methods import LABELS, METHODS
from cpest.rules.noise import MODELS
from cpest.rules.scenario import Scenario
from cpest.ui.controls import Controls

CONVENTIONS = {"flip": "η flips a label", "quinlan": "Quinlan's: η redraws a label", "apart": "φ and ψ apart"}
PINNED = ["r", "n", "prior", "phi", "psi", "t", "method", "noise_model", "m", "domain_size", "total"]


def _reaching(parameter: p.Parameter, value: float) -> p.Parameter:
    """Sliders for counts end at a power of ten, so that they seldom change under the hand."""
    top = 10 ** max(2, math.ceil(math.log10(max(value, 1))))
    return parameter.but(slider=(0, top), step=max(1, top // 1000))


def controls(page: Controls) -> Scenario:
    r, n = page.value(p.R), page.value(p.N)
    if r > n:
        page.notes.append(
            f"r = {plain(r)} was brought down to n = {plain(n)}: a rule cannot be right more often than it applies."
        )
        page.put("r", plain(n))
    convention = page.chosen("convention", "Noise convention", CONVENTIONS)
    r, n, prior = page.slider(_reaching(p.R, n)), page.slider(_reaching(p.N, n)), page.slider(p.PRIOR)
    if convention == "apart":
        phi, psi = page.slider(p.PHI), page.slider(p.PSI)
    elif convention == "quinlan":
        phi = psi = (
            page.slider(p.NOISE.but(high=1, slider=(0, 0.9), help="The chance that a label was drawn at random.")) / 2
        )
    else:
        phi = psi = page.slider(p.NOISE)
    t, method = page.slider(p.T), page.choice("method", "Estimator", LABELS, "unit")
    m = page.slider(p.M) if method == "m" else page.value(p.M)
    read = page.number if method == "domain" else page.value
    total = read(p.TOTAL.but(default=min(max(p.TOTAL.default, 10 * math.ceil(n)), p.MOST / 4)))
    domain_size = read(p.DOMAIN_SIZE.but(default=min(4 * total, p.MOST)))
    with st.expander("More on noise"):
        model = page.choice("noise_model", "Noise model", MODELS, widget=st.radio)
        page.choice("convention", "Noise convention", CONVENTIONS, widget=st.radio)
    return Scenario(r, n, prior, phi, psi, t, method, model, m, domain_size, total)


def previous(now: Scenario) -> Scenario | None:
    before, last = st.session_state.get("scenarios", (None, now))
    st.session_state["scenarios"] = (before := before if last == now else last), now
    return before


def pinned(page: Controls, now: Scenario) -> Scenario | None:
    """The button, and the scenario that it has pinned. That is one setting, so a link holds the comparison."""
    found = None
    if text := page.saved.get("pin"):
        try:
            parts = zip(PINNED, text.split("_"), strict=True)
            found = Scenario().but(
                **{name: part if name in ("method", "noise_model") else float(part) for name, part in parts}
            )
            found.estimate()
        except (InputError, ValueError):
            page.notes.append(f"pin = {quoted(text)} is not a scenario, so nothing is pinned.")
            page.put("pin", found := None)
    values = (getattr(now, name) for name in PINNED)
    text = None if found else "_".join(value if isinstance(value, str) else plain(value) for value in values)
    label = "Unpin" if found else "Pin to compare"
    st.button(
        label, key="pin", on_click=page.put, args=("pin", text), disabled=not found and not METHODS[now.method].n0
    )
    return found
