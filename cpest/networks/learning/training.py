"""What the data says about some of a network's tables: plain counts, or rows that have to be completed."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from cpest.networks import samples
from cpest.networks.inference.layout import Tables
from cpest.networks.learning.missing import IncompleteData
from cpest.networks.learning.patterns import linked_variables
from cpest.networks.model import Network


@dataclass(frozen=True, eq=False)
class Training:
    """Counts over the rows where a family is known, and the incomplete rows if any hidden value touches the tables."""

    counts: Tables
    incomplete: IncompleteData | None = None

    @classmethod
    def of(cls, net: Network, variables: Sequence[str], codes: samples.Codes) -> "Training":
        """Summarise rows for the tables of `variables`. If any code is missing, all variables must be coded."""
        counts = samples.count(net, codes, variables)
        if samples.incomplete_columns(codes) and (linked := linked_variables(net, codes, variables)):
            return cls(counts, IncompleteData.of(net, linked, codes))
        return cls(counts)


def encode_for(net: Network, data: pd.DataFrame, variables: Sequence[str]) -> samples.Codes:
    """Code the columns that bear on these variables, which are listed with their ancestors.

    Once one of them has a missing value, an observed descendant says something about it, so all columns are coded.
    """
    codes = samples.encode(net, data, variables)
    if samples.incomplete_columns(codes):
        codes |= samples.encode(net, data, [name for name in net.states if name not in codes])
    return codes
