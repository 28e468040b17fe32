"""A file that a visitor brought, or that stands in for one."""

from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4


@dataclass(frozen=True, eq=False)
class File:
    """`content` is bytes, a path or a table. `is_table` says that it has a row for each example."""

    name: str
    content: Any
    credit: str = ""
    is_table: bool = False
    identity: str = field(default_factory=lambda: uuid4().hex, init=False)
