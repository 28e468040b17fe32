"""The checked result of reading rules."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from cpest.common.errors import counted
from cpest.rules.readers import structure


@dataclass(frozen=True, eq=False)
class RuleSet:
    """A checked rule table, with the format that it came in and notes on how it was read."""

    table: pd.DataFrame
    format: str
    notes: tuple[str, ...] = ()

    @property
    def ordered(self) -> bool:
        """Whether a rule sees only the examples that earlier rules left."""
        return structure.LIST_POSITION in self.table

    @property
    def weighted(self) -> bool:
        """Whether r and n are sums of weights, as after class weights or a bootstrap, and so no sample sizes."""
        return structure.is_marked(self.table, structure.WEIGHTED)

    @cached_property
    def tree(self) -> structure.Tree | None:
        """The tree or forest whose leaves the rules are, if all of its leaves are here."""
        return structure.tree_of(self.table)

    @property
    def summary(self) -> str:
        return f"Read {counted(len(self.table), 'rule')} from {self.format}."

    def to_frame(self) -> pd.DataFrame:
        """Copy the table, with the format and the notes in its `attrs`, as the public functions return it."""
        frame = self.table.copy(deep=False)
        frame.attrs = {"format": self.format, "notes": list(self.notes)}
        return frame
