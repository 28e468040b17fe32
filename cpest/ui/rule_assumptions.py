"""The what-if controls of the Rule table page."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from cpest import parameters as p
from cpest.rules import priors
from cpest.rules.methods import LABELS
from cpest.rules.noise import MODELS
from cpest.rules.tables import Rules
from cpest.rules.tuning import Tuning
from cpest.ui.controls import Controls
from cpest.ui.memory import remember
from cpest.ui.rule_reading import prior_of
from cpest.ui.rule_source import Loaded
from cpest.wording import number

MOST_LISTED = 6


def _classes(table: pd.DataFrame) -> pd.DataFrame:
    """Each class's least and greatest P(C) and η."""
    given = pd.DataFrame({"prior": table["prior"], "noise": table.get("noise", 0.0)}).fillna(0)
    return given.groupby(priors.classes_of(table), sort=False).agg(["min", "max"])


def _noise_of(name: str) -> p.Parameter:
    return p.NOISE.but(name=f"noise.{name}", label=f"η of {name or 'all rules'}")


def controls(page: Controls, loaded: Loaded) -> tuple[Rules, Tuning, str]:
    table, classes = loaded.table, remember("classes", loaded, lambda: _classes(loaded.table))
    total = Rules(table).column("total").max()
    methods = {name: label for name, label in LABELS.items() if name != "domain" or not np.isnan(total)}
    method = page.choice("method", "Estimator", methods, "unit")
    size = page.number(p.DOMAIN_SIZE.but(default=min(4 * total, p.MOST))) if method == "domain" else None
    rates = np.unique(classes["noise"])
    noise = page.slider(p.NOISE.but(default=rates[0])) if len(rates) == 1 else page.maybe(p.NOISE, "Each rule's own")
    t, m = page.slider(p.T), page.slider(p.M)
    with st.expander("P(C) and η by class"):
        names = list(classes.index)
        for name in names if len(names) <= MOST_LISTED else page.several("classes", "Classes", names, names[:1]):
            own = {
                kind: number(ends["min"], 3) if ends["min"] == ends["max"] else "varies"
                for kind in ("prior", "noise")
                for ends in [classes.loc[name, kind]]
            }
            page.per_class(
                name, {prior_of(name): own["prior"], _noise_of(name): own["noise"] if noise is None else number(noise)}
            )
    with st.expander("More on noise"):
        model = page.choice("noise_model", "Noise model", MODELS, widget=st.radio)
        noisy_test = page.toggle("noisy_test", "The test labels are noisy too")

    def by_class(kind: str, parameter: Any) -> dict[str, float]:
        given = (name.removeprefix(kind) for name in list(page.saved) if name.startswith(kind))
        return {
            name: value
            for name in given
            if name in classes.index and (value := page.optional(parameter(name))) is not None
        }

    prior, noises = by_class("prior.", prior_of), by_class("noise.", _noise_of)

    def assumed() -> Rules:
        changed = priors.with_prior(table, prior or None)
        return Rules(
            changed if noise is None or (noise == 0 and "noise" not in table) else changed.assign(noise=noise),
            noises or None,
            model,
            t=t,
        )

    base = remember("assumed", (loaded, prior, noise, noises, model, t), assumed)
    rules = remember(
        "rules", (base, m, size, noisy_test), lambda: replace(base, m=m, domain_size=size, noisy_test=noisy_test)
    )
    return rules, remember("tuning", (base, noisy_test), lambda: Tuning(rules)), method
