"""What is known about rules beyond their counts. It is costly to gather, and depends on neither η nor P(C)."""

from dataclasses import dataclass

import numpy as np

from cpest.common.arrays import Floats
from cpest.rules.assessment.ceiling import NoiseCeiling


@dataclass(frozen=True, eq=False)
class Evidence:
    """The rates of recorded labels that the data and a tree predict for each rule; NaN where they predict none.

    Attributes
    ----------
    data_rates, data_worth, tree_rates
        See `cpest.rules.assessment.rates`.
    independent_share
        The share of its n that a rule's rows are worth as independent ones. It is under 1 where they come in groups.
    weighted
        Whether r and n are sums of weights, and so no sample sizes.
    ceiling
        The most that η can be, if there is data and the rules' classes are the values of one column.
    notes
        What was done to the data.
    """

    data_rates: Floats
    data_worth: Floats
    tree_rates: Floats
    independent_share: Floats
    weighted: bool = False
    ceiling: NoiseCeiling | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def none(cls, rules: int) -> "Evidence":
        """The evidence of a table that has only its counts."""
        return cls(np.full(rules, np.nan), np.full(rules, np.nan), np.full(rules, np.nan), np.ones(rules))
