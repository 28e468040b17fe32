"""Rules as the page has read them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats, Ints
from cpest.common.errors import counted
from cpest.rules.assessment.saved import Saved
from cpest.rules.counting.count import CountOptions, count_on_data
from cpest.rules.counting.counted import Counted
from cpest.rules.counting.readable import readable_rules
from cpest.rules.priors import classes_of
from cpest.rules.readers.files import RuleSet, read_rule_set
from cpest.rules.readers.reading import ReadOptions
from cpest.tables.data import DataTable
from cpest.tables.options import TableOptions
from cpest.ui.shell.files import File

MANY_RULES = 5_000  # A larger table is assessed by a worker, and only its rules that are shown are made readable.


@dataclass(frozen=True)
class Counting:
    """A data table to count the rules on. `options` are keywords of `count_rules`."""

    file: File
    data: DataTable | None  # None if it is no table; it may still be baskets.
    reading: TableOptions
    options: dict[str, Any]
    test_file: File | None = None


@dataclass(frozen=True, eq=False)
class Loaded:
    """A file's rules, with the rows behind their counts if they were counted on data."""

    file: File
    rules: RuleSet
    counting: Counting | None = None
    counted: Counted | None = None

    @property
    def table(self) -> pd.DataFrame:
        return self.rules.table

    @property
    def style(self) -> dict[str, str]:
        """How the rules' file is written, if it is a table; or else how their data is."""
        return dict(self.rules.style or (self.counted.data.cells.style if self.counted else {}))

    @cached_property
    def has_noisy_test(self) -> bool:
        """Whether the test labels are known to be as noisy as the others: a split's are, and a saved table says."""
        options, saved = self.counting.options if self.counting else {}, Saved.of(self.table)
        return "split" in options or (saved is not None and saved.noisy_test and "test" not in options)

    @property
    def is_large(self) -> bool:
        return len(self.table) > MANY_RULES

    @cached_property
    def classes_without_prior(self) -> list[str]:
        return list(classes_of(self.table[self.table["prior"].isna()]).unique())

    @cached_property
    def own_values(self) -> pd.DataFrame:
        """Each class's least and greatest P(C) and η, as the file has them."""
        given = pd.DataFrame({"prior": self.table["prior"], "noise": self.table.get("noise", 0.0)}).fillna(0)
        return given.groupby(classes_of(self.table), sort=False).agg(["min", "max"])

    @cached_property
    def noise_rates(self) -> Floats:
        return np.unique(self.own_values["noise"])

    def texts(self, rows: Ints) -> list[str]:
        """Some rules' texts, made easy to read. They are empty where the table has none."""
        if self.is_large:
            return self._reworded(rows)
        return [self._all_reworded[row] for row in rows]

    @cached_property
    def _all_reworded(self) -> list[str]:
        """All the rules reworded together, since one rule can show which of another's columns are one-hot."""
        return self._reworded(np.arange(len(self.table)))

    def _reworded(self, rows: Ints) -> list[str]:
        """Some rules' texts, with one-hot conditions turned back and bounds merged."""
        if "rule" not in self.table:
            return [""] * len(rows)
        texts = self.table["rule"].iloc[rows].fillna("").astype(str).tolist()
        return readable_rules(texts, self.counted.data if self.counted else None)

    def with_priors(self, given: dict[str, float | None]) -> "Loaded":
        """Fill in the P(C) that the file lacks."""
        prior = self.table["prior"].fillna(classes_of(self.table).map(given).astype(float))
        table = self.table.assign(prior=prior, prior_source=self.table["prior_source"].replace("", "given"))
        return replace(self, rules=replace(self.rules, table=table))

    @property
    def origin(self) -> str:
        """A sentence on where the rules and their counts come from."""
        sentence = f"{counted(len(self.table), 'rule')} from {self.file.name}, read as {self.rules.format}"
        if self.counting:
            sentence += f", and counted on {self.counting.file.name}"
        return f"{sentence}."


def read(content: Any, options: dict[str, Any], counting: Counting | None) -> tuple[RuleSet, Counted | None]:
    """Read a file with these keywords of `read_rules`, and count its rules if there is data."""
    reading = ReadOptions.of(**options)
    if counting is None:
        return read_rule_set(content, reading), None
    how = CountOptions(**counting.options, reading=reading, data=counting.reading, table=counting.data, keep_given=True)
    result = count_on_data(content, counting.file.content, how)
    return result.rules, result
