"""Found groups as a rule table: their order, their counts, and estimates that allow for the search."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from cpest.common.arrays import Bools, Floats, Ints, ratio
from cpest.common.errors import quoted
from cpest.common.notes import Note
from cpest.conditions.condition import meets
from cpest.conditions.wording import Candidate
from cpest.estimation.posterior import Posterior
from cpest.model.belief import LEAST_SHAPE, Belief
from cpest.model.combining import count_matches
from cpest.model.model import Model
from cpest.rules.readers.files import check_table
from cpest.rules.readers.reading import DEFAULT_RULE
from cpest.rules.readers.structure import LIST_POSITION
from cpest.rules.scoring.saving import Carried, saved_columns

LEAST_EXAMPLES = 8  # That a group is searched for. One that turns out to have under half as many is dropped.
MODEL_WEIGHT = 100.0  # The m of the m-estimate that draws a group's rate to its held-out chances.
WORTH, BORROWED = 0.8, 20.0  # A group of n examples is worth WORTH·(n + BORROWED) fresh ones.
DISPUTED = 0.7  # This share of the distance between its rate and its estimate is a further standard error.

Group = Sequence[Candidate]


def _members(model: Model, groups: Sequence[Group]) -> list[Ints]:
    """The rows of each group of a list, and then everyone else."""
    training = model.training
    left: Bools = training.outcome.weights > 0
    members = []
    for group in groups:
        rows = left & meets(training.data, tuple(candidate.condition for candidate in group))
        members.append(np.flatnonzero(rows))
        left = left & ~rows
    return [*members, np.flatnonzero(left)]


def _rates(model: Model, members: Sequence[Ints]) -> tuple[Floats, Floats, Floats, Floats]:
    """Each group's r and n, the independent examples that it is worth, and the rate to expect of it."""
    r, n, worth, expected = np.array([count_matches(model, rows) for rows in members]).T
    if len(members) == 1:
        return r, n, worth, (worth * r / n + 0.5) / (worth + 1)
    return r, n, worth, (worth * ratio(r, n) + MODEL_WEIGHT * expected) / (worth + MODEL_WEIGHT)


def in_order(model: Model, groups: list[Group]) -> list[Group]:
    """Drop the groups that are too small or no riskier than all, and let a riskier group go before its neighbour."""
    for _ in range(len(groups) ** 2 + len(groups)):
        _, n, _, rates = _rates(model, _members(model, groups))
        weak = np.flatnonzero(((n < LEAST_EXAMPLES / 2) | (rates <= model.training.base_rate))[:-1])
        if len(weak) or (groups and n[-1] == 0):
            del groups[weak[-1] if len(weak) else -1]
            continue
        for place in np.flatnonzero(np.diff(rates[:-1]) > 0).tolist():
            swapped = [*groups[:place], groups[place + 1], groups[place], *groups[place + 2 :]]
            new_rates = _rates(model, _members(model, swapped))[3]
            if new_rates[place] >= new_rates[place + 1]:
                groups = swapped
                break
        else:
            break
    return groups


def rule_table(model: Model, groups: Sequence[Group], phi: float, psi: float, t: float) -> pd.DataFrame:
    training, outcome = model.training, model.training.outcome
    r, n, worth, rates = _rates(model, _members(model, groups))
    sizes = WORTH * (worth + BORROWED) if groups else worth + 1
    rates = np.clip(rates, LEAST_SHAPE / sizes, 1 - LEAST_SHAPE / sizes)
    rates = isotonic_regression(rates, weights=n, increasing=False).x
    variances = Belief.of_size(rates, sizes).variance + (DISPUTED * (r / n - rates)) ** 2
    belief = Belief.of_moments(rates, variances).without_noise(phi, psi)
    if (np.diff(belief.mean) > 0).any():  # Near what noise alone gives, a smaller group is corrected less.
        belief = Belief.of_size(isotonic_regression(belief.mean, weights=n, increasing=False).x, belief.a + belief.b)

    conditions = [*(" and ".join(candidate.text for candidate in group) for group in groups), DEFAULT_RULE]
    counts = {
        "rule": [f"{text} => {outcome.text}" for text in conditions],
        "class": outcome.text,
        "r": r,
        "n": n,
        "total": outcome.total,
        "class_total": outcome.class_total,
    }
    summary = belief.summary(t)
    summary["estimate"] = np.minimum.accumulate(summary["estimate"])  # Ties must survive rounding.
    table = check_table(pd.DataFrame(counts), "found rules").to_frame().assign(**summary, basis="data")
    table["lift"] = belief.mean / (n @ belief.mean / outcome.total)
    table["share"], table["caught"] = n / outcome.total, r / outcome.class_total
    table["conditions"], table[LIST_POSITION] = conditions, np.arange(len(table)) + 1.0
    if phi != psi:
        table["phi"], table["psi"] = phi, psi
    elif phi:
        table["noise"] = phi

    notes = model.notes(phi, psi)
    if not groups:
        text = f"Nothing in the table tells who has {quoted(outcome.text)} better than chance, so there are no groups."
        notes.insert(0, Note(text, "nothing"))
    used = [candidate.condition for group in groups for candidate in group]
    carried = Carried.of(training.data, used, outcome.columns, notes)
    table = table.assign(**saved_columns(Posterior.beta(belief.a, belief.b), carried))
    table.attrs = {"format": "found rules", "notes": notes, "together": _together(r, n, worth, belief)}
    return table


def _together(r: Floats, n: Floats, worth: Floats, belief: Belief) -> dict[str, float]:
    """What all the groups but the last hold and catch, and how much of the class they should catch in new rows."""
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(n / n.sum() * worth.sum(), 4000)
    hits = shares * rng.beta(belief.a, belief.b, shares.shape)
    lower, upper = np.quantile(ratio(hits[:, :-1].sum(axis=1), hits.sum(axis=1)), [0.025, 0.975])
    expected = n[:-1] @ belief.mean[:-1] / (n @ belief.mean)
    together = {"share": n[:-1].sum() / n.sum(), "caught": r[:-1].sum() / r.sum(), "expected": expected}
    return {name: float(value) for name, value in (together | {"lower": lower, "upper": upper}).items()}
