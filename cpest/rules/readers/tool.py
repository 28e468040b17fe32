"""The two kinds of export that a tool may have: printed text, and a table."""

from collections.abc import Callable
from dataclasses import dataclass

from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.tables.cells import Cells

NUMBER = r"[0-9]{1,15}(?:\.[0-9]*)?(?:[eE][+-]?[0-9]{1,3})?"


@dataclass(frozen=True, kw_only=True)
class Format:
    """What is said to the user about a format."""

    name: str  # It completes "Read 12 rules from …".
    tool: str  # The short name under which it is listed among those that are read.
    advice: str = ""  # How to export it with counts.
    rounding: str = ""  # How it rounds the numbers in its conditions, and what to do about it.


@dataclass(frozen=True, kw_only=True)
class Printed(Format):
    """Text that a tool prints."""

    sign: str  # A pattern that only this format holds. ^ and $ match at each line.
    read: Callable[[list[str], ReadOptions], Reading]
    once: str = ""  # A pattern that no line holds twice, unless the text has lost its line breaks.


@dataclass(frozen=True, kw_only=True)
class Tabular(Format):
    """A table that a tool saves or prints, known by several of its columns together."""

    columns: tuple[str, ...]  # Names that tell its header from a title.
    fits: Callable[[Cells], bool]
    read: Callable[[Cells, ReadOptions], Reading]


@dataclass(frozen=True, kw_only=True)
class Unread:
    """A format that is recognised only to say how to convert it."""

    name: str
    sign: str
    advice: str
