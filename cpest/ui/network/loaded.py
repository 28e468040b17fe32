"""What the page works on, and what one of its tabs gives to take away."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from cpest.common.errors import counted, listed
from cpest.common.notes import warnings_in
from cpest.networks.graphs.suggest import constrain
from cpest.networks.model import Network
from cpest.networks.readers.data import build_network
from cpest.tables.data import DataTable
from cpest.ui.shell.blocks import Blocks, call

# With complete data, so many cells of tables and of data are fitted and drawn from in a blink.
QUICK_TABLES = 400
QUICK_DATA = 1_000_000


@dataclass(frozen=True)
class Recipe:
    """How a table becomes a network. `source` is the Python that names the table."""

    table: DataTable
    name: str
    source: str
    edges: str
    bins: int
    cuts: Mapping[str, list[float]]
    credit: str = ""  # Only a built-in table has one.
    required: str | None = None
    forbidden: str | None = None

    def binning(self) -> dict[str, Any]:
        """The keywords for the bins, with dates written as dates."""
        cuts: dict[str, object] = dict(self.cuts)
        for name, points in self.cuts.items():
            if self.table[name].is_date:
                cuts[name] = list(map(self.table[name].show, points))
        return {"bins": self.bins, "cuts": cuts or None}

    def load(self) -> "Loaded":
        options: dict[str, Any] = self.binning() | {"keep_incomplete": True}
        edges, changes = constrain(self.edges, self.table, self.required, self.forbidden)
        net, data = build_network(edges, self.table, **options)
        notes = [*changes, *data.attrs.pop("notes")]
        reading = self.table.options.keywords()
        code = [f"net, data = {call('networks.network_from_edges', repr(edges), self.source, **options, **reading)}"]
        if self.credit:
            code.insert(0, "import cpest.data")
        problems = [*changes, *warnings_in(notes)]
        return Loaded(self.name, net, data, self.name, code, notes, problems, self.credit, recipe=self)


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
    credit: str = ""  # Only the examples have one.
    edited: tuple[str, ...] = ()  # The variables whose tables were changed for a what-if.
    original: Network | None = None  # The network that rows are sampled from, as it was before any edit.
    left_out: int = 0  # Incomplete rows that the visitor chose not to use.
    recipe: Recipe | None = None

    @property
    def sampled(self) -> bool:
        return self.data_name is None

    @property
    def own_graph(self) -> bool:
        """Whether the graph was suggested or typed for the visitor's table."""
        return self.recipe is not None and not self.credit

    @property
    def own_data(self) -> bool:
        return self.own_graph or not (self.sampled or self.recipe)

    @property
    def table(self) -> DataTable | None:
        """The table before it was binned, if the data is all of its rows."""
        return self.recipe.table if self.recipe and not self.left_out else None

    @cached_property
    def incomplete_rows(self) -> int:
        return int(self.data.isna().any(axis=1).sum())

    def complete_rows(self) -> "Loaded":
        """The same without the rows that lack a value."""
        code = [*self.code, "data = data.dropna()"]
        return replace(self, data=self.data.dropna(), code=code, left_out=self.incomplete_rows)

    def is_quick(self, variables: Iterable[str] | None = None) -> bool:
        """Whether work on these variables, by default all, is too little to send to a worker."""
        involved = self.net.ancestry(self.net.states if variables is None else variables)
        cells = sum(math.prod(self.net.shape(name)) for name in involved)
        return cells <= QUICK_TABLES and self.data.size <= QUICK_DATA and not self.incomplete_rows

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
    table: pd.DataFrame | None
    code: list[str]
