"""Taking out of a found list what the table's own rows do not call for."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from cpest.common.arrays import Ints
from cpest.conditions.condition import meets
from cpest.conditions.parser import Parser
from cpest.conditions.terms import Terms
from cpest.conditions.wording import Candidate, readable
from cpest.model.cases import Conjunction
from cpest.model.model import Model
from cpest.model.posterior import Evidence, posterior
from cpest.tables.data import DataTable

Group = Sequence[Candidate]


def conjunctions_of(groups: Sequence[Group]) -> list[Conjunction]:
    """The conditions of each group, and then those of everyone else."""
    return [*(tuple(candidate.condition for candidate in group) for group in groups), ()]


def list_evidence(model: Model, groups: Sequence[Group]) -> Evidence:
    """The evidence on each group and on everyone else, each among the rows that earlier groups left."""
    rules = conjunctions_of(groups)
    return model.evidence(rules, ordered=rules, positions=np.arange(len(rules)))


def pruned(model: Model, groups: list[Group]) -> list[Group]:
    """Drop each group that only splits a later one by chance, and each condition that makes no difference."""
    while (place := _chance_split(model, groups)) is not None:
        groups = groups[:place] + groups[place + 1 :]
    for place in range(len(groups)):
        while shorter := _without_idle_condition(model, groups, place):
            groups = [*groups[:place], shorter, *groups[place + 1 :]]
    return groups


def without_taken_words(data: DataTable, groups: list[Group]) -> list[Group]:
    """Take out of each list of words those whose rows are all in an earlier group. No row changes its group."""
    parser, taken = Parser(Terms(data), allow_absent=False), defaultdict[str, set[str]](set)

    def shortened(candidate: Candidate) -> Candidate:
        column, words = candidate.condition.column, candidate.condition.words
        left = [word for word in words if word not in taken[column]]
        if candidate.condition.negated or len(left) in (0, len(words)) or data[column].kind != "words":
            return candidate
        return readable(parser, column, "in" if len(left) > 1 else "=", sorted(left)) or candidate

    shorter: list[Group] = []
    for group in groups:
        shorter.append([shortened(candidate) for candidate in group])
        if len(group) == 1 and not group[0].condition.negated:
            taken[group[0].condition.column].update(group[0].condition.words)
    return shorter


def _without_idle_condition(model: Model, groups: list[Group], place: int) -> Group:
    """A group less a condition that moves no row, or moves its estimate by under a quarter of a standard error."""
    group = groups[place]
    if len(group) == 1:
        return []
    versions = [group, *([other for other in group if other != candidate] for candidate in group)]
    earlier, positions = conjunctions_of(groups[:place]), np.full(len(versions), place)
    evidence = model.evidence(conjunctions_of(versions)[:-1], ordered=earlier, positions=positions)
    betas = posterior(evidence)
    moves = np.where(evidence.n == evidence.n[0], 0, np.abs(betas.mean - betas.mean[0]) / np.sqrt(betas.variance[0]))[
        1:
    ]
    return versions[1 + moves.argmin()] if moves.min() < 0.25 else []


def _chance_split(model: Model, groups: list[Group]) -> int | None:
    """A group whose rows would all be in one later group, and from whose estimate it is under 1.5 standard errors."""
    firing, betas = _firing(model, groups), posterior(list_evidence(model, groups))
    for place in range(len(groups) - 1):
        heirs = np.unique(_firing(model, groups[:place] + groups[place + 1 :])[firing == place]) + 1
        if len(heirs) == 1 and heirs[0] < len(groups):
            pair = [place, heirs[0]]
            if np.diff(betas.mean[pair]) ** 2 < 1.5**2 * betas.variance[pair].sum():
                return place
    return None


def _firing(model: Model, groups: Sequence[Group]) -> Ints:
    """The group that each example of the table is in."""
    training = model.training
    return np.argmax([meets(training.data, rule)[training.order] for rule in conjunctions_of(groups)], axis=0)
