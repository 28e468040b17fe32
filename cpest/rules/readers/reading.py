"""What every reader of rules is given, what it hands back, and how its format is described."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Ints
from cpest.common.errors import InputError, quoted
from cpest.rules.priors import Prior
from cpest.tables.cells import Cells
from cpest.tables.faults import Faults
from cpest.tables.options import DEFAULT_OPTIONS, TableOptions, check_keywords

NUMBER = r"[0-9]{1,15}(?:\.[0-9]*)?(?:[eE][+-]?[0-9]{1,3})?"
DEFAULT_RULE = "(default)"
TABLE_KEYWORDS = [option.name for option in fields(TableOptions)]
READ_KEYWORDS = ["total", "prior", "columns", "class_order", "feature_names", *TABLE_KEYWORDS]

Record = dict[str, Any]  # One rule's columns, with its line in the file under "row".


@dataclass(frozen=True)
class ReadOptions:
    """What the user adds to a file of rules. `read_rules` describes each option."""

    total: float | None = None
    prior: Prior | None = None
    columns: Mapping[str, str] | None = None
    class_order: Sequence[str] | None = None
    feature_names: Sequence[str] | None = None
    table: TableOptions = DEFAULT_OPTIONS

    def __post_init__(self) -> None:
        if self.total is not None:
            object.__setattr__(self, "total", p.TOTAL.number(self.total))

    @classmethod
    def of(cls, **keywords: Any) -> "ReadOptions":
        """Sort the keyword arguments of `read_rules` into options."""
        check_keywords(keywords, READ_KEYWORDS)
        table = {name: keywords.pop(name) for name in TABLE_KEYWORDS if name in keywords}
        return cls(**keywords, table=TableOptions(**table))


@dataclass(frozen=True)
class Format:
    """What is said to the user about a format."""

    name: str = ""  # It completes "Read 12 rules from …".
    tool: str = ""  # The short name under which it is listed among those that are read.
    advice: str = ""  # How to export it with counts.
    rounding: str = ""  # How it rounds the numbers in its conditions, and what to do about it.


@dataclass
class Reading:
    """A file's rules as its reader found them, before they are checked."""

    table: pd.DataFrame  # In cpest's columns. It has no r and n if the file gives no counts.
    rows: Ints  # Each rule's row or line in the file.
    notes: list[str] = field(default_factory=list)  # On the counts, so they do not apply to a recount.
    faults: Faults = field(default_factory=Faults)
    headers: dict[str, str] = field(default_factory=dict)  # The file's own name for a column.
    why_no_counts: InputError | None = None  # Raised where counts are needed. The rules can still be counted on data.
    target: str | None = None  # The class column of the training data, if the file names it.
    features: Sequence[str] = ()  # All the columns that the learner saw, if the source says.
    sizes: Sequence[float] = ()  # How many rows are in each leaf, if a fitted model says. n may be a weight.
    order_known: bool = True  # False if the format does not say whether its rules are an ordered list.
    source_notes: list[str] = field(default_factory=list)  # On the file and its rules, whatever is counted.
    format: Format = Format()
    own_way: str = ""  # How the tool counts unordered rules, if that is not how cpest does.
    typed: bool = False  # Whether a person wrote the rules, so that a value that never occurs is a slip.
    style: Mapping[str, str] = field(default_factory=dict)  # Of a delimited file: its separator and decimal mark.

    @classmethod
    def of(cls, records: list[Record], faults: Faults, **others: Any) -> "Reading":
        """Make a reading from a record for each rule."""
        table = pd.DataFrame(records, columns=None if records else ["row", "rule", "class"])
        return cls(table.drop(columns="row"), np.asarray(table["row"], dtype=int), faults=faults, **others)

    @property
    def has_counts(self) -> bool:
        return "n" in self.table


@dataclass(frozen=True, kw_only=True)
class Printed(Format):
    """Text that a tool prints."""

    sign: str  # A pattern that only this format holds. ^ and $ match at each line.
    read: Callable[[list[str], ReadOptions], Reading] | None = None  # Without it, the advice says how to convert.
    once: str = ""  # A pattern that no line holds twice, unless the text has lost its line breaks.


@dataclass(frozen=True, kw_only=True)
class Tabular(Format):
    """A table that a tool saves or prints, known by several of its columns together."""

    columns: tuple[str, ...]  # Names that tell its header from a title.
    fits: Callable[[Cells], bool]
    read: Callable[[Cells, ReadOptions], Reading]


def match_lines(lines: list[str], pattern: str, sign: str, what: str) -> tuple[dict[int, re.Match[str]], Faults]:
    """Match the lines, by their numbers. One that holds the `sign` of a rule but does not match is not `what`."""
    matches, faults = {}, Faults()
    for number, line in enumerate(map(str.strip, lines), 1):
        if match := re.fullmatch(pattern, line):
            matches[number] = match
        elif re.search(sign, line):
            faults.add(number, f" is not {what}: {quoted(line)}.")
    return matches, faults
