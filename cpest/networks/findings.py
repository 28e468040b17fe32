"""`explain`: which finding matters to an answer, and what to find out next."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Progress, no_progress, part_of
from cpest.networks import samples
from cpest.networks.conditions import Evidence, Query, named
from cpest.networks.inference.question import Question
from cpest.networks.learning.fitting import Prior
from cpest.networks.learning.missing import Training
from cpest.networks.learning.sampler import BayesTables
from cpest.networks.model import Network, describe


@dataclass(frozen=True, eq=False)
class Findings:
    """What a Bayes estimate owes to each finding, and what could change it. `cpest.plot.findings` draws the three.

    Attributes
    ----------
    estimate : float
    without : DataFrame
        Each `finding`, the `estimate` without it, and whether the graph leaves it `cut_off` from the query.
    unknown : DataFrame
        For each unobserved variable (`column`) that can bear on the query, the `lowest` and `highest` answer that its
        states would give, and the `expected_change`. The largest change comes first.
    """

    estimate: float
    without: pd.DataFrame
    unknown: pd.DataFrame


def explain(
    net: Network,
    data: pd.DataFrame,
    query: Query,
    evidence: Evidence = None,
    *,
    alpha: float = p.ALPHA.default,
    bdeu: bool = False,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Findings:
    """Give the Bayes estimate without each finding, and rank the unobserved variables by what they would tell.

    A variable U is ranked by Σ P(u | E)·|P(Q | E, u) − P(Q | E)|, the change to expect from learning its state.

    Parameters
    ----------
    net, data, query, evidence, alpha, bdeu, seed
        As in `estimate`.
    progress : callable, optional
        Called now and then with the share of the work that is done.

    Returns
    -------
    Findings

    Examples
    --------
    >>> from cpest import networks
    >>> net = networks.asia()
    >>> why = explain(net, networks.sample(net, 1000), {"bronc": "yes"}, {"smoke": "yes", "asia": "yes"})
    >>> why.without["cut_off"].tolist(), why.unknown["column"].tolist()
    ([False, True], ['dysp'])
    """
    question = Question(net, query, evidence)
    query, known = named(net, question.query), named(net, question.evidence)
    prior, seed = Prior(p.ALPHA.number(alpha), bdeu), p.SEED.integer(seed)
    data = samples.as_data(net, data)
    training = Training(net, net.order, samples.encode(net, data, net.states), samples.groups_in(data))
    tables = BayesTables(training, prior, seed, part_of(progress, 0, 0.5))
    estimate = float(tables.answer(question)[question.asked])

    without, ignored = [], cut_off(net, question.query, known)
    for name, state in known.items():
        others = {other: known[other] for other in known if other != name}
        answer = tables.answer(Question(net, query, others))[question.asked]
        without.append((describe({name: state}), answer, name in ignored))

    unknown = []
    for done, name in enumerate(net.states, 1):
        if name not in known and name not in query and name not in cut_off(net, question.query, [*known, name]):
            states = net.states[name]
            joint = tables.answer(Question(net, {**query, name: states[0]}, known)).reshape(-1, len(states))
            chances = joint.sum(axis=0)
            answers = joint[question.asked] / chances
            unknown.append((name, answers.min(), answers.max(), chances @ np.abs(answers - estimate)))
        progress((1 + done / len(net.states)) / 2)
    outlook = pd.DataFrame(unknown, columns=["column", "lowest", "highest", "expected_change"])
    return Findings(
        estimate,
        pd.DataFrame(without, columns=["finding", "estimate", "cut_off"]),
        outlook.sort_values("expected_change", ascending=False, kind="stable", ignore_index=True),
    )


def cut_off(net: Network, query: Collection[str], evidence: Collection[str]) -> list[str]:
    """Return the observed variables that the graph keeps from mattering: those d-separated from the query by the rest.

    Among the ancestors of the query and the evidence, a finding matters if it shares a table with a variable that the
    query reaches through unobserved variables.

    References
    ----------
    Lauritzen, Dawid, Larsen and Leimer (1990), "Independence Properties of Directed Markov Fields", Networks 20.
    """
    ancestry = set(net.ancestry([*query, *evidence]))
    reached, waiting = set(query), list(query)
    while waiting:
        name = waiting.pop()
        for table in ancestry.intersection([name, *net.children[name]]):
            new = set(net.family(table)) - reached
            reached |= new
            waiting += new.difference(evidence)
    return [name for name in evidence if name not in reached]
