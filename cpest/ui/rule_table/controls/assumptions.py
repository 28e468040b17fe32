"""The what-if controls: noise, P(C), and the paper's estimator with its parameters."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from cpest.common import parameters as p
from cpest.common.wording import number
from cpest.estimation.methods import DEFAULT_METHOD, METHODS
from cpest.estimation.noise import MODELS
from cpest.rules.analysis import Analysis, analyse
from cpest.rules.assessment.saved import without_results
from cpest.rules.evaluation.tuning import Tuning
from cpest.rules.table import RuleTable
from cpest.ui.rule_table.controls.panels import Closed, Form
from cpest.ui.rule_table.controls.reading import prior_of
from cpest.ui.rule_table.loaded import Loaded
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.session import remember

MOST_LISTED = 6


class NoiseAndPrior(NamedTuple):
    """What the visitor has set in place of the file's η and P(C). `overrides` say so in words."""

    rate: float | None
    by_class: dict[str, float]
    prior: dict[str, float]
    noisy: bool
    noisy_test: bool
    overrides: list[str]


class Assumed(NamedTuple):
    """The rules under the visitor's assumptions. `base` leaves out m and D, on which the assessment does not depend."""

    noise: NoiseAndPrior
    base: Analysis
    paper: Analysis
    method: str
    tuning: Tuning


def noise_controls(page: Controls, form: Form, loaded: Loaded) -> NoiseAndPrior:
    """η starts at the file's own. Where that differs between rules, it holds until a value is typed."""
    own, rates = loaded.own_values, loaded.noise_rates
    rate = form.slider(p.NOISE.but(default=rates[0])) if len(rates) == 1 else form.maybe(p.NOISE, "Each rule's own")
    if not isinstance(form, Closed):
        _class_boxes(form, own, rate)
    prior, by_class = _by_class(page, own, prior_of), _by_class(page, own, _noise_of)
    noisy = bool(rate if rate is not None else rates.any()) or any(by_class.values())
    noisy_test = False
    if noisy and "test_n" in loaded.table:
        noisy_test = form.toggle("noisy_test", "The test labels are noisy too", loaded.has_noisy_test)
    overrides = _overrides(own, "noise" in loaded.table, rate, by_class, prior)
    return NoiseAndPrior(rate, by_class, prior, noisy, noisy_test, overrides)


def paper_controls(page: Controls, form: Form, loaded: Loaded, noise: NoiseAndPrior) -> Assumed:
    """The paper's estimator and its parameters."""
    method, parameters = _estimator(page, form, RuleTable(loaded.table))
    t = form.slider(p.T)
    model = form.choice("noise_model", "Noise model", MODELS, widget=st.radio) if noise.noisy else "exact"

    def assume() -> Analysis:
        table = without_results(loaded.table)
        if noise.rate or (noise.rate == 0 and "noise" in table):
            table = table.assign(noise=noise.rate)
        rates = noise.by_class or None
        return analyse(table, noise.prior or None, noise=rates, noise_model=model, t=t, noisy_test=noise.noisy_test)

    base = remember("base", (loaded, noise, model, t), assume)
    latest = remember("latest", base, lambda: [base])  # It hands on the estimates that a new m or D leaves as they are.
    latest[0] = remember("paper", (base, parameters), lambda: latest[0].assuming(**parameters))
    return Assumed(noise, base, latest[0], method, remember("tuning", base, lambda: Tuning(base)))


def _span(values: pd.Series | pd.DataFrame) -> str:
    ends = np.min(values.to_numpy()), np.max(values.to_numpy())
    return " to ".join(dict.fromkeys(number(end, 3) for end in ends))


def _noise_of(name: str) -> p.Parameter:
    return p.NOISE.but(name=f"noise.{name}", label=f"η of {name or 'all rules'}")


def _class_boxes(page: Controls, own: pd.DataFrame, noise: float | None) -> None:
    """An empty box shows the value that holds meanwhile."""
    names = list(own.index)
    if len(names) > MOST_LISTED:
        names = page.several("classes", "Classes", names, names[:1])
    for name in names:
        rate = _span(own.loc[name, "noise"]) if noise is None else number(noise)
        page.per_class(name, {prior_of(name): _span(own.loc[name, "prior"]), _noise_of(name): rate})


def _by_class(page: Controls, own: pd.DataFrame, parameter: Callable[[str], p.Parameter]) -> dict[str, float]:
    """The values that were typed for classes of this table."""
    prefix = parameter("").name
    names = [setting.removeprefix(prefix) for setting in page.saved if setting.startswith(prefix)]
    for name in set(names) - set(own.index):
        page.drop(parameter(name).name, parameter(name).label, "These rules have no such class.")
    typed = {name: page.optional(parameter(name)) for name in names if name in own.index}
    return {name: value for name, value in typed.items() if value is not None}


def _estimator(page: Controls, form: Form, table: RuleTable) -> tuple[str, dict[str, float | None]]:
    """The method, with m and D. They are shown where they have an effect: the handout compares all the estimators."""
    possible = {name: entry.label for name, entry in METHODS.items() if table.has_total or not entry.uses(p.TOTAL)}
    wanted = METHODS.get(page.saved.get("method", ""))
    if wanted and wanted.label not in possible.values():
        page.notes.append(f"“{wanted.label}” needs N, which this table lacks, so the default estimator is used.")
        page.put("method", None)
    method = form.choice("method", "Estimator", possible, DEFAULT_METHOD)

    m, size = p.M.default, None
    if METHODS[method].uses(p.M) or {"test_n", "truth"} & set(table.frame):
        m = form.slider(p.M)
    if METHODS[method].uses(p.DOMAIN_SIZE):
        total = table.column("total").max()
        size = form.number(p.DOMAIN_SIZE.but(default=min(4 * total, p.MOST), low=total, ends="(]"))
    return method, {p.M.name: m, p.DOMAIN_SIZE.name: size}


def _overrides(
    own: pd.DataFrame, has_noise: bool, noise: float | None, class_noise: dict[str, float], prior: dict[str, float]
) -> list[str]:
    sentences = []
    if has_noise and noise is not None and (own["noise"] != noise).any(axis=None):
        sentences.append(f"η = {number(noise)} replaces the table's own {_span(own['noise'])}.")
    for name, rate in class_noise.items():
        others = _span(own.loc[name, "noise"]) if noise is None else number(noise)
        sentences.append(f"{_noise_of(name).label} = {number(rate)} replaces {others}.")
    for name, share in prior.items():
        sentences.append(
            f"{prior_of(name).label} = {number(share)} replaces the table's own {_span(own.loc[name, 'prior'])}."
        )
    return sentences
