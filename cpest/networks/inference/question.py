"""A question to a network, and its answer under the network's own tables."""

import itertools

import numpy as np

from cpest.common.arrays import Floats
from cpest.common.errors import InputError, listed, quoted
from cpest.networks.conditions import Evidence, Query, asked, named, observed
from cpest.networks.inference.elimination import Plan
from cpest.networks.inference.layout import Layout
from cpest.networks.model import Network, describe


class Question:
    """P(query | evidence) in a network, with the plan to compute it.

    Only the ancestors of the query and the evidence matter. The evidence's ancestry comes first in `layout`.
    """

    def __init__(self, net: Network, query: Query, evidence: Evidence) -> None:
        if not isinstance(net, Network):
            raise InputError(f"Expected a network, such as read_network returns, not {quoted(net)}.")
        self.net = net
        self.query = asked(net, query)
        self.evidence = observed(net, evidence, self.query)
        if not self.query:
            raise InputError("The query is empty: name a variable and its state.")
        if both := [name for name in self.query if name in self.evidence]:
            raise InputError(f"{listed(both)} is in both the query and the evidence; leave it out of one.")
        evidence_ancestry = net.ancestry(self.evidence)
        self.evidence_layout = Layout(net, evidence_ancestry, self.evidence)
        self.layout = Layout(net, list(dict.fromkeys(evidence_ancestry + net.ancestry(self.query))), self.evidence)
        self.plan = Plan(self.layout, list(self.query))
        self.asked = int(np.ravel_multi_index(tuple(self.query.values()), self.plan.kept_shape))

    def outcomes(self) -> list[str]:
        """Describe every joint state of the query's variables, in the order of the plan's distributions."""
        combinations = itertools.product(*(self.net.states[name] for name in self.query))
        return [describe(dict(zip(self.query, states, strict=True))) for states in combinations]

    def truth(self) -> Floats:
        """Return the query variables' distribution under the network's own tables."""
        self.net.require_tables()
        distribution = self.plan.posterior(self.layout.factors(self.net.tables))[:, 0]
        if np.isnan(distribution[0]):
            evidence = describe(named(self.net, self.evidence))
            raise InputError(f"The evidence ({evidence}) is impossible under the network's own tables.")
        return distribution


def probability(net: Network, query: Query, evidence: Evidence = None) -> float:
    """Compute P(query | evidence) exactly, from the network's own tables.

    Parameters
    ----------
    net : Network
        A network with tables.
    query : str or mapping
        Conditions such as "tub = yes", or {variable: state}. A number stands for its bin.
    evidence : str, mapping or a row of a DataFrame, optional
        As in `estimate`. Without it the result is the query's marginal probability.

    Returns
    -------
    float

    Raises
    ------
    InputError
        If the tables give the evidence probability 0.

    Examples
    --------
    >>> from cpest import networks
    >>> round(networks.probability(networks.asia(), "tub = yes", "asia = yes and xray = yes"), 4)
    0.3377
    """
    question = Question(net, query, evidence)
    return float(question.truth()[question.asked])
