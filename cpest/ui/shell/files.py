"""A file that a visitor brought, or that stands in for one."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any


@dataclass(frozen=True, eq=False)
class File:
    """`content` is bytes, a path or a table. Versions of one text, such as pasted rules, share a `key`."""

    name: str
    content: Any
    credit: str = ""
    key: str = ""

    @cached_property
    def identity(self) -> str:
        """What the file's settings are kept under. The same upload gets them back, and a changed one starts afresh."""
        if self.key:
            return self.key
        if isinstance(self.content, bytes):
            return f"{self.name}:{hashlib.sha256(self.content).hexdigest()}"
        return self.name
