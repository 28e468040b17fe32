"""A file that a visitor brought, or that stands in for one."""

from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from cpest.tables.data import DataTable, read_data_table
from cpest.tables.options import TableOptions

QUICK_BYTES = 1_000_000  # A larger upload is read by a worker.


@dataclass(frozen=True, eq=False)
class File:
    """`content` is bytes, a path or a table. `is_table` says that it has a row for each example."""

    name: str
    content: Any
    credit: str = ""
    is_table: bool = False
    identity: str = field(default_factory=lambda: uuid4().hex, init=False)

    @property
    def size(self) -> int:
        """The bytes of an upload, and 0 for anything else."""
        return len(self.content) if isinstance(self.content, bytes) else 0

    @property
    def is_large(self) -> bool:
        return self.size > QUICK_BYTES

    def typed_table(self, options: TableOptions, expected: tuple[str, ...]) -> DataTable:
        """Its table, with every column typed at once and not on first use, for a worker to send back."""
        table = read_data_table(self.content, options, expected)
        table.summary()
        return table
