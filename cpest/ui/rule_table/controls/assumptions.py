"""The what-if controls: noise, P(C), and the paper's estimator with its parameters."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import InputError
from cpest.common.wording import number
from cpest.rules import priors
from cpest.rules.analysis import Analysis, analyse
from cpest.rules.estimation.methods import DEFAULT_METHOD, METHODS
from cpest.rules.estimation.noise import MODELS
from cpest.rules.evaluation.tuning import M_ESTIMATE, Tuning
from cpest.rules.table import RuleTable
from cpest.ui.rule_table.controls.reading import prior_of
from cpest.ui.rule_table.loaded import Loaded
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.session import remember, widget_changed

MOST_LISTED = 6


class Assumed(NamedTuple):
    """The rules under the visitor's assumptions.

    `base` has only those that the assessment depends on, so it outlives a new m or D. `overrides` say which of the
    file's own values were replaced.
    """

    base: Analysis
    rules: Analysis
    method: str
    tuning: Tuning
    overrides: list[str]


def controls(page: Controls, loaded: Loaded, compares_estimators: bool, beside_noise: Any) -> Assumed:
    """Draw the controls. The η slider goes into `beside_noise`, where the page adds what the data says about it."""
    table = loaded.table
    own = remember("own values", loaded, lambda: _own_values(table))
    with beside_noise:
        noise = _noise(page, own)
    with page.folded("P(C) and η by class"):
        _class_boxes(page, own, noise)
        prior, class_noise = _by_class(page, own, prior_of), _by_class(page, own, _noise_of)
    noisy = bool(noise if noise is not None else own["noise"].to_numpy().any()) or any(class_noise.values())

    with page.folded("The paper's estimator"):
        method, parameters = _estimator(page, RuleTable(table), compares_estimators)
        t = page.slider(p.T)
        model = page.choice("noise_model", "Noise model", MODELS, widget=st.radio) if noisy else "exact"
    noisy_test = False
    if noisy and "test_n" in table:
        with beside_noise:
            from_split = loaded.counting is not None and "split" in loaded.counting.options
            noisy_test = page.toggle("noisy_test", "The test labels are noisy too", from_split)

    def assume() -> Analysis:
        frame = table.assign(noise=noise) if noise or (noise == 0 and "noise" in table) else table
        return analyse(frame, prior or None, noise=class_noise or None, noise_model=model, t=t, noisy_test=noisy_test)

    base = remember("base", (loaded, prior, noise, class_noise, model, t, noisy_test), assume)
    rules = remember("rules", (base, parameters), lambda: base.assuming(**parameters))
    tuning = remember("tuning", base, lambda: Tuning(base))
    return Assumed(base, rules, method, tuning, _overrides(own, "noise" in table, noise, class_noise, prior))


def _own_values(table: pd.DataFrame) -> pd.DataFrame:
    """Each class's least and greatest P(C) and η, as the file has them."""
    given = pd.DataFrame({"prior": table["prior"], "noise": table.get("noise", 0.0)}).fillna(0)
    return given.groupby(priors.classes_of(table), sort=False).agg(["min", "max"])


def _span(values: pd.Series | pd.DataFrame) -> str:
    ends = np.min(values.to_numpy()), np.max(values.to_numpy())
    return " to ".join(dict.fromkeys(number(end, 3) for end in ends))


def _noise(page: Controls, own: pd.DataFrame) -> float | None:
    """η starts at the file's own. Where that differs between rules, it holds until a value is typed."""
    rates = np.unique(own["noise"])
    if len(rates) == 1:
        return page.slider(p.NOISE.but(default=rates[0]))
    return page.maybe(p.NOISE, "Each rule's own")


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


def _estimator(page: Controls, table: RuleTable, compares_estimators: bool) -> tuple[str, dict[str, float]]:
    """The method, and those of m and D that have an effect on what is shown."""
    possible = {name: entry.label for name, entry in METHODS.items() if table.has_total or not entry.uses(p.TOTAL)}
    wanted = METHODS.get(page.saved.get("method", ""))
    if wanted and wanted.label not in possible.values():
        page.notes.append(f"“{wanted.label}” needs N, which this table lacks, so the default estimator is used.")
        page.put("method", None)
    method = page.choice("method", "Estimator", possible, DEFAULT_METHOD)

    parameters = {}
    if METHODS[method].uses(p.M) or (compares_estimators and {"test_n", "truth"} & set(table.frame)):
        parameters[p.M.name] = page.slider(p.M)
    if METHODS[method].uses(p.DOMAIN_SIZE):
        total = table.column("total").max()
        size = page.number(p.DOMAIN_SIZE.but(default=min(4 * total, p.MOST)))
        if size <= total:
            label = p.DOMAIN_SIZE.label
            raise InputError(f"“{label}” is {number(size)}, but it must be above the table's N = {number(total)}.")
        parameters[p.DOMAIN_SIZE.name] = size
    return method, parameters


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


def tuned_m_button(page: Controls, assumed: Assumed) -> None:
    """Offer the m-estimate with the m that errs least, or without test counts the likeliest m."""
    tuning = assumed.tuning
    m = float(f"{tuning.hindsight_m if len(assumed.rules.judged) else tuning.marginal_m:.3g}")

    def apply() -> None:
        widget_changed()
        page.put("method", M_ESTIMATE, DEFAULT_METHOD)
        page.put(p.M.name, f"{m:g}")

    in_use = assumed.method == M_ESTIMATE and assumed.rules.assumptions.m == m
    st.button(f"Use the m-estimate with m = {number(m)}", on_click=apply, disabled=in_use)
