"""What every reader of rules is asked, and what it hands back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from cpest.common.arrays import Ints
from cpest.rules.priors import Prior
from cpest.tables.faults import Faults

DEFAULT_RULE = "(default)"

Record = dict[str, Any]


@dataclass(frozen=True)
class ReadOptions:
    """What the user adds to a file."""

    total: float | None = None
    prior: Prior | None = None
    skip_bad_rows: bool = False
    encoding: str | None = None
    class_order: Sequence[str] | None = None
    feature_names: Sequence[str] | None = None
    columns: Mapping[str, str] | None = None
    decimal: str | None = None
    sheet: str | None = None
    counts: bool = True  # False when only the rules' text is wanted.

    @classmethod
    def of(cls, **keywords: Any) -> "ReadOptions":
        return cls(**keywords)


@dataclass
class Reading:
    table: pd.DataFrame  # In cpest's columns. It has no r and n if the file has no counts.
    rows: Ints  # Each rule's row or line in the file.
    notes: list[str] = field(default_factory=list)
    faults: Faults = field(default_factory=Faults)
    ordered: bool = False  # Whether a rule sees only what earlier rules left.
    target: str | None = None  # The class column of the training data, if the file names it.
    format: str = ""
    advice: str = ""  # How to get counts, where there are none.
    headers: dict[str, str] = field(default_factory=dict)  # The file's own name for a column.

    @classmethod
    def of(cls, records: list[dict[str, Any]], notes: list[str], **others: Any) -> "Reading":
        """From a record for each rule, with its line under "row"."""
        table = pd.DataFrame(records, columns=None if records else ["row", "rule"])
        return cls(table.drop(columns="row"), np.asarray(table["row"], dtype=int), notes, **others)


Request = ReadOptions
