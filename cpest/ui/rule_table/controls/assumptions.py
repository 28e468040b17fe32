"""The what-if controls of the Rule table page."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from cpest.common import parameters as p
from cpest.common.wording import number
from cpest.rules import priors
from cpest.rules.analysis import Analysis, analyse
from cpest.rules.methods import labels
from cpest.rules.noise import MODELS
from cpest.rules.tuning import Tuning
from cpest.ui.rule_table.controls.loading import Loaded
from cpest.ui.rule_table.controls.reading import prior_of
from cpest.ui.shell.session import remember
from cpest.ui.shell.settings import Controls

MOST_LISTED = 6


def _classes(table: pd.DataFrame) -> pd.DataFrame:
    """Each class's least and greatest P(C) and η."""
    given = pd.DataFrame({"prior": table["prior"], "noise": table.get("noise", 0.0)}).fillna(0)
    return given.groupby(priors.classes_of(table), sort=False).agg(["min", "max"])


def _noise_of(name: str) -> p.Parameter:
    return p.NOISE.but(name=f"noise.{name}", label=f"η of {name or 'all rules'}")


def _class_controls(page: Controls, classes: pd.DataFrame, noise: float | None) -> None:
    """An empty box shows the value that holds meanwhile."""

    def own(name: str, column: str) -> str:
        low, high = classes.loc[name, column]
        return number(low, 3) if low == high else "varies"

    names = list(classes.index)
    for name in names if len(names) <= MOST_LISTED else page.several("classes", "Classes", names, names[:1]):
        rate = own(name, "noise") if noise is None else number(noise)
        page.per_class(name, {prior_of(name): own(name, "prior"), _noise_of(name): rate})


def _by_class(page: Controls, classes: pd.DataFrame, parameter: Callable[[str], p.Parameter]) -> dict[str, float]:
    prefix = parameter("").name
    names = [name.removeprefix(prefix) for name in page.saved if name.startswith(prefix)]
    given = {name: page.optional(parameter(name)) for name in names if name in classes.index}
    return {name: value for name, value in given.items() if value is not None}


def controls(page: Controls, loaded: Loaded) -> tuple[Analysis, Tuning, str]:
    table, classes = loaded.table, remember("classes", loaded, lambda: _classes(loaded.table))
    total, rates = analyse(table).table.column("total").max(), np.unique(classes["noise"])
    methods = {name: label for name, label in labels().items() if name != "domain" or not np.isnan(total)}
    method = page.choice("method", "Estimator", methods, "unit")
    size = page.number(p.DOMAIN_SIZE.but(default=min(4 * total, p.MOST))) if method == "domain" else None
    noise = page.slider(p.NOISE.but(default=rates[0])) if len(rates) == 1 else page.maybe(p.NOISE, "Each rule's own")
    t, m = page.slider(p.T), page.slider(p.M)
    with st.expander("P(C) and η by class"):
        _class_controls(page, classes, noise)
    with st.expander("More on noise"):
        model = page.choice("noise_model", "Noise model", MODELS, widget=st.radio)
        noisy_test = page.toggle("noisy_test", "The test labels are noisy too")
    prior, noises = _by_class(page, classes, prior_of), _by_class(page, classes, _noise_of)

    def assumed() -> Analysis:
        changed = priors.with_prior(table, prior or None)
        if noise or (noise == 0 and "noise" in table):
            changed = changed.assign(noise=noise)
        return analyse(changed, noise=noises or None, noise_model=model, t=t)

    # Two steps, so that a new m or D keeps the estimates of the methods that do not use it.
    base = remember("assumed", (loaded, prior, noise, noises, model, t), assumed)
    changes = {"m": m, "domain_size": size, "noisy_test": noisy_test}
    rules = remember("rules", (base, changes), lambda: base.assuming(m=m, domain_size=size, noisy_test=noisy_test))
    return rules, remember("tuning", (base, noisy_test), lambda: Tuning(rules)), method
