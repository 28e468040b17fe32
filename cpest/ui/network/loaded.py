"""What the page works on, and what one of its tabs gives to take away."""

from dataclasses import dataclass, field

import pandas as pd

from cpest.common.errors import counted, listed
from cpest.networks.model import Network
from cpest.ui.shell.blocks import Blocks


@dataclass(frozen=True, eq=False)
class Loaded:
    """A network with its data, under their names, and the Python that loads the same."""

    name: str
    net: Network
    data: pd.DataFrame = field(repr=False)
    data_name: str | None  # None where the rows are sampled from the network.
    code: list[str]
    notes: list[str] = field(default_factory=list)  # On how the network and the data were read.
    problems: list[str] = field(default_factory=list)  # Those of the notes that the visitor must not miss.
    credit: str = ""
    edited: tuple[str, ...] = ()  # The variables whose tables were changed for a what-if.
    original: Network | None = None  # The network that rows are sampled from, as it was before any edit.
    left_out: int = 0  # Incomplete rows that the visitor chose not to use.

    @property
    def sampled(self) -> bool:
        return self.data_name is None

    @property
    def title(self) -> str:
        """The network's name, which tells of any edit to its tables."""
        if not self.edited:
            return self.name
        return f"{self.name}, with {counted(len(self.edited), 'table')} edited ({listed(self.edited)})"

    def describe(self) -> str:
        rows = counted(len(self.data), "row")
        if self.sampled:
            rows += " sampled from it"
        elif self.data_name != self.name:
            rows += f" from {self.data_name}"
        if self.left_out:
            rows += f", with {counted(self.left_out, 'incomplete row')} left out"
        return f"{self.title}: {counted(len(self.net.states), 'variable')}, and {rows}. {self.credit}".strip()

    def origin(self) -> dict[str, object]:
        """The columns that say in a download where its numbers come from."""
        return {"network": self.title, "data": self.data_name or "sampled from the network", "rows": len(self.data)}


@dataclass(frozen=True, eq=False)
class Report:
    """A tab's content for the handout, its table for the download, and its lines of Python."""

    blocks: Blocks
    table: pd.DataFrame
    code: list[str]
