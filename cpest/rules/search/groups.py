"""Found groups as a rule table: their order, their counts, and their estimates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools
from cpest.common.errors import quoted
from cpest.common.notes import Note
from cpest.common.results import ResultFrame
from cpest.conditions.spoken import in_words
from cpest.estimation.beta import summary
from cpest.model.cases import Conjunction
from cpest.model.model import Model
from cpest.model.posterior import posterior
from cpest.rules.readers.files import check_table
from cpest.rules.readers.reading import DEFAULT_RULE
from cpest.rules.readers.structure import LIST_POSITION
from cpest.rules.scoring.headline import catch, headline
from cpest.rules.scoring.saving import Carried, saved_columns
from cpest.rules.scoring.words import EVERYONE_ELSE, Words, not_in_earlier
from cpest.rules.search.drift import drift_notes
from cpest.rules.search.pruning import Group, conjunctions_of, list_evidence
from cpest.tables.data import DataTable

LEAST_EXAMPLES = 8  # That a group is searched for. One that turns out to have under half as many is dropped.


def in_order(model: Model, groups: list[Group], phi: float, psi: float, least: bool = False) -> list[Group]:
    """Change a list until its estimates fall from first to last, and every group is above the whole table's rate.

    A group that is below the next changes places with it. If that does not help, the smaller of the two goes. For the
    `least` likely groups, all this holds of the outcome's absence.
    """
    tried: set[tuple[Conjunction, ...]] = set()
    sign = -1 if least else 1
    while groups:
        tried.add(tuple(conjunctions_of(groups)))
        evidence = list_evidence(model, groups)
        estimates, recorded = sign * posterior(evidence, phi, psi).mean, sign * posterior(evidence).mean
        is_weak = (
            (evidence.n < LEAST_EXAMPLES / 2)
            | (recorded <= sign * model.training.base_rate)
            | (estimates < estimates[-1])
        )
        if is_weak[:-1].any() or evidence.n[-1] == 0:
            del groups[max(np.flatnonzero(is_weak[:-1]), default=-1)]
            continue
        rising = np.flatnonzero(np.diff(estimates[:-1]) > 0)
        if not len(rising):
            break
        place = int(rising[0])
        swapped = [*groups[:place], groups[place + 1], groups[place], *groups[place + 2 :]]
        if tuple(conjunctions_of(swapped)) in tried:
            del groups[place + int(evidence.n[place : place + 2].argmin())]
        else:
            groups = swapped
    return groups


def rule_table(model: Model, groups: Sequence[Group], phi: float, psi: float, t: float) -> pd.DataFrame:
    """The list as an assessed rule table. Its estimates are those that `ask` and `assess_rules` give."""
    outcome, evidence = model.training.outcome, list_evidence(model, groups)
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
    data, alone = model.training.data, model.evidence(conjunctions_of(groups))
    lines = _in_words(data, groups, alone.n > n)
    table["in_words"] = ["; ".join(line) for line in lines]
    table["n_alone"], table["estimate_alone"] = alone.n, posterior(alone, phi, psi).mean
    if phi != psi:
        table["phi"], table["psi"] = phi, psi
    elif phi:
        table["noise"] = phi

    notes = [*model.notes(phi, psi), *drift_notes(model)]
    if not groups:
        text = f"Nothing in the table tells who has {quoted(outcome.text)} better than chance, so there are no groups."
        notes.insert(0, Note(text, "nothing"))
    used = [candidate.condition for group in groups for candidate in group]
    table = table.assign(**saved_columns(betas, Carried.of(data, used, outcome.columns, notes)))
    together = {"share": float(n[:-1].sum() / n.sum()), "caught": float(r[:-1].sum() / r.sum())}
    together |= catch(n, betas, evidence.size.sum())
    table.attrs = {"format": "found rules", "notes": notes, "together": together, "in_words": lines}
    table.attrs["summary"] = headline(table, Words.of(outcome, data.weights is not None))
    return ResultFrame.of(table, ["in_words", "r", "n", "estimate", "lower", "upper"])


def _in_words(data: DataTable, groups: Sequence[Group], overlaps: Bools) -> list[list[str]]:
    """Each group's conditions in words. One that `overlaps` with earlier groups says that their rows are not in it."""
    lines = [[in_words(part, data[part.column]) for _, part in group] for group in groups]
    for place in np.flatnonzero(overlaps[:-1]).tolist():
        lines[place].append(not_in_earlier(place + 1))
    return [*lines, [EVERYONE_ELSE if groups else "everyone"]]
