"""The question that is put to the rules: the threshold, and under “More options” everything else."""

from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import quoted
from cpest.common.wording import number, percent
from cpest.rules.assessment.gathering import Gathered, gather
from cpest.rules.assessment.ranking import AssessedRules, Ranking
from cpest.rules.assessment.saved import Saved
from cpest.rules.assessment.shortlist import FALSE_SHARE, THRESHOLD
from cpest.ui.rule_table import shortlist
from cpest.ui.rule_table.controls import assumptions
from cpest.ui.rule_table.controls.assumptions import Assumed
from cpest.ui.rule_table.controls.panels import Closed, panel
from cpest.ui.rule_table.listing import ORDERS, Filters, Listing
from cpest.ui.rule_table.loaded import Loaded
from cpest.ui.shell import draw, jobs
from cpest.ui.shell.blocks import literal, small
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.session import remember

LEAST_ESTIMATE = p.THRESHOLD.but(
    name="min_estimate", label="The paper's estimate at least", default=0, help="Hides weaker rules."
)
LEAST_SIGNIFICANCE = LEAST_ESTIMATE.but(
    name="min_significance", label="The paper's significance at least", help="Hides less reliable rules."
)
QUICK_CELLS = 30_000  # Data up to this size is assessed sooner than a worker could start.
QUICK_COVER = 1_000_000  # Rules that cover so many rows in all are folded sooner, too.


class Question(NamedTuple):
    """All that the visitor has set. `beside_noise` is a place under the η slider, while that is shown."""

    threshold: float
    false_share: float
    filters: Filters
    order: str
    in_full: bool
    assumed: Assumed
    beside_noise: Any

    @property
    def settings_used(self) -> list[str]:
        """The settings that bear on the answer. A filter that is off does not."""
        filters = zip(["class", LEAST_ESTIMATE.name, LEAST_SIGNIFICANCE.name], self.filters, strict=True)
        assumed = ["noise", "noise.", "prior.", "noise_model", "noisy_test", "method", "m", "domain_size", "t"]
        return ["example", THRESHOLD.name, FALSE_SHARE.name, "order", *assumed, *(name for name, on in filters if on)]


def controls(page: Controls, loaded: Loaded) -> Question:
    """Draw the threshold, and fold the rest away."""
    threshold, classes = page.slider(THRESHOLD), _classes(loaded)
    with panel(page, "More options") as form:
        false_share = form.slider(FALSE_SHARE)
        only_class = (form if len(classes) > 2 else Closed(page)).choice("class", "Class", classes)
        order = form.choice("order", "Order", ORDERS)
        in_full = form.toggle("full", "All figures")
        with panel(form, "Label noise and P(C)") as inner:
            noise = assumptions.noise_controls(page, inner, loaded)
            beside_noise = None if isinstance(inner, Closed) else st.container()
        with panel(form, "The paper's estimator") as inner:
            assumed = assumptions.paper_controls(page, inner, loaded, noise)
            filters = Filters(only_class, inner.slider(LEAST_ESTIMATE), inner.slider(LEAST_SIGNIFICANCE))
    in_full = in_full or filters.use_paper or order in ("estimate", "significance") or "method" in page.saved
    return Question(threshold, false_share, filters, order, in_full, assumed, beside_noise)


def _classes(loaded: Loaded) -> dict[str, str]:
    return {"": "All classes"} | {name: quoted(name) for name in loaded.own_values.index if name}


def answer(loaded: Loaded, question: Question) -> Listing:
    """Assess the rules, with a progress bar if that takes long, and rank those that pass the filters."""
    assumed, filters, evidence = question.assumed, question.filters, _evidence(loaded)

    def assess() -> AssessedRules:
        saved = Saved.of(loaded.table, other_prior=bool(assumed.noise.prior))
        return AssessedRules(loaded.rules, loaded.counted, evidence, assumed.base, saved)

    assessed = remember("assessed", (evidence, assumed.base), assess)
    _prepare("assessment", assessed, ["assessment", "under_other_noise"], loaded.is_large)

    def rank() -> Ranking:
        passes = filters.passes(assessed, assumed.paper, assumed.method)
        return Ranking(assessed, question.threshold, question.false_share, passes)

    paper = (assumed.paper, assumed.method) if filters.use_paper else None
    ranking = remember("ranking", (assessed, question.threshold, question.false_share, filters, paper), rank)
    is_slow = loaded.is_large or (loaded.counted is not None and assumed.base.table.n.sum() > QUICK_COVER)
    _prepare("ranks", ranking, ["chance", "shortlisted", "stays", "best_first", "representative"], is_slow)
    if question.beside_noise is not None:
        with question.beside_noise:
            draw.blocks([shortlist.on_noise(ranking)])

    inputs = loaded, ranking, assumed.paper, assumed.method, filters, question.order
    return remember("listing", inputs, lambda: Listing(*inputs))


def _prepare(slot: str, owner: object, names: list[str], is_slow: bool) -> None:
    """Fill two or more of an object's cached properties. Only their values come back from a worker, not its table."""
    values = jobs.computed(slot, owner, partial(attrgetter(*names), owner), is_slow, "Assessing the rules…")
    for name, value in zip(names, values, strict=True):
        object.__setattr__(owner, name, value)


def _evidence(loaded: Loaded) -> Gathered:
    counted = loaded.counted
    seed = loaded.counting.options.get("seed", 0) if loaded.counting else 0
    job = partial(gather, loaded.rules, counted, seed=seed)
    if counted is None:
        return remember("evidence", loaded, job)
    if counted.data.size * len(counted.data.names) > QUICK_CELLS or loaded.is_large:
        return jobs.study("evidence", loaded, job, label="Assessing the rules on the data…")
    with st.spinner("Assessing the rules on the data…", show_time=True):
        return remember("evidence", loaded, job)


def overrides(listing: Listing, question: Question) -> list[str]:
    """Which of the file's own values have been replaced."""
    sentences, saved = list(question.assumed.noise.overrides), listing.assessed.saved
    if saved and saved.threshold not in (None, question.threshold):
        sentences.append(f"The threshold {number(question.threshold)} replaces the table's own {saved.threshold:g}.")
    return sentences


def offer_better_question(page: Controls, ranking: Ranking) -> None:
    """Offer a threshold that some rule reaches; or a rarer class, where only a common one has rules that do."""

    def choose(name: str, text: str) -> None:
        page.put(name, text, f"{THRESHOLD.default:g}" if name == THRESHOLD.name else None)

    prior = ranking.assessed.analysis.prior
    if ranking.shortlisted.any():
        rarest = np.where(ranking.passes, prior, 1).argmin()
        name = ranking.assessed.classes[rarest]
        if name and prior[rarest] < ranking.threshold <= prior[ranking.shortlisted].min():
            st.button(literal(f"Show the rules for {quoted(name)}"), on_click=choose, args=("class", name))
    elif not np.isnan(ranking.chance[ranking.passes]).all():
        threshold = remember("fitting threshold", ranking, ranking.fitting_threshold)
        if threshold is None:
            draw.blocks(
                [small("No lower threshold would give a shortlist either, unless it were under the base rate.")]
            )
        else:
            label = f"Lower the threshold to {percent(threshold)}"
            st.button(label, on_click=choose, args=(THRESHOLD.name, f"{threshold:g}"), type="primary")
