"""Found groups as a rule table: their order, their counts, and their estimates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats, Ints, ratio
from cpest.common.errors import quoted
from cpest.common.notes import Note
from cpest.conditions.condition import meets
from cpest.conditions.wording import Candidate
from cpest.estimation.beta import summary
from cpest.estimation.posterior import Posterior
from cpest.model.cases import Conjunction
from cpest.model.model import Model
from cpest.model.posterior import Evidence, posterior
from cpest.rules.readers.files import check_table
from cpest.rules.readers.reading import DEFAULT_RULE
from cpest.rules.readers.structure import LIST_POSITION
from cpest.rules.scoring.saving import Carried, saved_columns
from cpest.rules.search.drift import drift_notes

LEAST_EXAMPLES = 8  # That a group is searched for. One that turns out to have under half as many is dropped.

Group = Sequence[Candidate]


def _conjunctions(groups: Sequence[Group]) -> list[Conjunction]:
    """The conditions of each group, and then those of everyone else."""
    return [*(tuple(candidate.condition for candidate in group) for group in groups), ()]


def _evidence(model: Model, groups: Sequence[Group]) -> Evidence:
    rules = _conjunctions(groups)
    return model.evidence(rules, ordered=rules, positions=np.arange(len(rules)))


def _firing(model: Model, groups: Sequence[Group]) -> Ints:
    """The group that each example of the table is in."""
    training = model.training
    return np.argmax([meets(training.data, rule)[training.order] for rule in _conjunctions(groups)], axis=0)


def without_idle_conditions(model: Model, groups: list[Group]) -> list[Group]:
    """Drop each condition that moves no row of the table into another group."""
    firing = _firing(model, groups)
    for place in range(len(groups)):
        for candidate in reversed(groups[place]):
            shorter = [*groups[:place], [other for other in groups[place] if other != candidate], *groups[place + 1 :]]
            if shorter[place] and np.array_equal(_firing(model, shorter), firing):
                groups = shorter
    return groups


def in_order(model: Model, groups: list[Group], phi: float, psi: float) -> list[Group]:
    """Change a list until its estimates fall from first to last, and every group is above the whole table's rate.

    A group that is below the next changes places with it. If that does not help, the smaller of the two goes.
    """
    tried: set[tuple[Conjunction, ...]] = set()
    while groups:
        tried.add(tuple(_conjunctions(groups)))
        evidence = _evidence(model, groups)
        estimates, recorded = posterior(evidence, phi, psi).mean, posterior(evidence).mean
        is_weak = (
            (evidence.n < LEAST_EXAMPLES / 2) | (recorded <= model.training.base_rate) | (estimates < estimates[-1])
        )
        if is_weak[:-1].any() or evidence.n[-1] == 0:
            del groups[max(np.flatnonzero(is_weak[:-1]), default=-1)]
            continue
        rising = np.flatnonzero(np.diff(estimates[:-1]) > 0)
        if not len(rising):
            break
        place = int(rising[0])
        swapped = [*groups[:place], groups[place + 1], groups[place], *groups[place + 2 :]]
        if tuple(_conjunctions(swapped)) in tried:
            del groups[place + int(evidence.n[place : place + 2].argmin())]
        else:
            groups = swapped
    return groups


def rule_table(model: Model, groups: Sequence[Group], phi: float, psi: float, t: float) -> pd.DataFrame:
    """The list as an assessed rule table. Its estimates are those that `ask` and `assess_rules` give."""
    outcome, evidence = model.training.outcome, _evidence(model, groups)
    r, n, betas = evidence.r, evidence.n, posterior(evidence, phi, psi)
    conditions = [*(" and ".join(candidate.text for candidate in group) for group in groups), DEFAULT_RULE]
    counts = {
        "rule": [f"{text} => {outcome.text}" for text in conditions],
        "class": outcome.text,
        "r": r,
        "n": n,
        "total": outcome.total,
        "class_total": outcome.class_total,
    }
    table = check_table(pd.DataFrame(counts), "found rules").to_frame().assign(**summary(betas, t), basis="data")
    table["lift"] = betas.mean / (n @ betas.mean / outcome.total)
    table["share"], table["caught"] = n / outcome.total, r / outcome.class_total
    table["conditions"], table[LIST_POSITION] = conditions, np.arange(len(table)) + 1.0
    if phi != psi:
        table["phi"], table["psi"] = phi, psi
    elif phi:
        table["noise"] = phi

    notes = [*model.notes(phi, psi), *drift_notes(model)]
    if not groups:
        text = f"Nothing in the table tells who has {quoted(outcome.text)} better than chance, so there are no groups."
        notes.insert(0, Note(text, "nothing"))
    used = [candidate.condition for group in groups for candidate in group]
    table = table.assign(**saved_columns(betas, Carried.of(model.training.data, used, outcome.columns, notes)))
    table.attrs = {"format": "found rules", "notes": notes, "together": _together(r, n, evidence.size, betas)}
    return table


def _together(r: Floats, n: Floats, sizes: Floats, betas: Posterior) -> dict[str, float]:
    """What all the groups but the last hold and catch, and how much of the class they should catch in new rows."""
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(n / n.sum() * sizes.sum(), 4000)
    hits = shares * rng.beta(betas.a, betas.b, shares.shape)
    lower, upper = np.quantile(ratio(hits[:, :-1].sum(axis=1), hits.sum(axis=1)), [0.025, 0.975])
    expected = n[:-1] @ betas.mean[:-1] / (n @ betas.mean)
    together = {"share": n[:-1].sum() / n.sum(), "caught": r[:-1].sum() / r.sum(), "expected": expected}
    return {name: float(value) for name, value in (together | {"lower": lower, "upper": upper}).items()}
