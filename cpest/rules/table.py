"""A rule table's own figures, as arrays. Nothing here depends on a setting."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Floats, Ints, ratio
from cpest.common.errors import InputError, listed, quoted
from cpest.rules import priors

RESULTS = ["estimate", "significance", "lower", "upper", "likelihood_ratio", "p_value", "note"]


@dataclass(frozen=True, eq=False)
class RuleTable:
    """A DataFrame with a row for each rule, and at least the columns r and n."""

    frame: pd.DataFrame
    _columns: dict[str, Floats] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.frame, pd.DataFrame) or not {"r", "n"} <= set(self.frame):
            raise InputError("A rule table is a DataFrame with the columns r and n, such as read_rules returns.")

    def __len__(self) -> int:
        return len(self.frame)

    def column(self, name: str) -> Floats:
        """A numeric column; all NaN if the table has none."""
        if name not in self._columns:
            self._columns[name] = self._numbers(name)
            self._columns[name].flags.writeable = False
        return self._columns[name]

    def _numbers(self, name: str) -> Floats:
        if name not in self.frame:
            return np.full(len(self), np.nan)
        try:
            return self.frame[name].to_numpy(float, na_value=np.nan)
        except (TypeError, ValueError):
            cells = self.frame[name].dropna()
            bad = cells[pd.to_numeric(cells, errors="coerce").isna()]
            raise InputError(f"Column {quoted(name)} holds {listed(bad, 1)}, which is not a number.") from None

    @property
    def r(self) -> Floats:
        return self.column("r")

    @property
    def n(self) -> Floats:
        return self.column("n")

    @cached_property
    def prior(self) -> Floats:
        """P(C) as the table gives it, or as it follows from s and N. A rule that has neither is refused."""
        given = self.column("prior")
        counted = priors.from_counts(self.column("class_total"), self.column("total"))
        prior = np.where(np.isnan(given), counted, given)
        priors.require(self.frame, prior)
        return prior

    @cached_property
    def prior_is_from_data(self) -> Bools:
        """Whether P(C) was counted on the training labels, and so shares their noise."""
        return np.isnan(self.column("prior")) | np.asarray(self.frame.get("prior_source", "") == "data")

    @property
    def test_accuracy(self) -> Floats:
        """test_r/test_n; NaN for a rule without test examples."""
        return ratio(self.column("test_r"), self.column("test_n"), np.nan)

    @property
    def has_total(self) -> bool:
        """Whether N is known for every rule."""
        return not np.isnan(self.column("total")).any()

    def take(self, rows: Ints) -> "RuleTable":
        return RuleTable(self.frame.iloc[rows])

    def with_priors(self, prior: priors.Prior | None) -> "RuleTable":
        """The table with the caller's P(C) in place of its own."""
        return self if prior is None else RuleTable(priors.with_prior(self.frame, prior))

    def with_results(self, results: dict[str, np.ndarray]) -> pd.DataFrame:
        """Add result columns. Earlier results give way; a user's own column of such a name is kept under another."""
        frame = self.frame
        if set(results) <= set(frame):
            return frame.drop(columns=list(results)).assign(**results)
        for name in set(results) & set(frame):
            free = f"{name}_input"
            while free in frame:
                free += "_"
            frame = frame.rename(columns={name: free})
        return frame.assign(**results)


def sample_rows(size: int, most: int) -> Ints:
    """Rows that stand for a table of this size: all of them, or a seeded sample of `most`."""
    if size <= most:
        return np.arange(size)
    return np.sort(np.random.default_rng(0).choice(size, most, replace=False))
