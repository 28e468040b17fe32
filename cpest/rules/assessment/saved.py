"""An assessment that a table already holds, such as an export or the result of an earlier call."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.optimize.elementwise import find_root
from scipy.special import betainc, betaincinv

from cpest.common import parameters as p
from cpest.common.arrays import Floats, Ints
from cpest.common.errors import InputError
from cpest.estimation.posterior import Posterior
from cpest.rules.analysis import Analysis, analyse
from cpest.rules.assessment.shortlist import FALSE_SHARE, THRESHOLD, shortlist
from cpest.rules.table import RESULTS

PREFIX = "assessed_"  # An assessment's column has it where the plain name is taken.
BASES = ["data", "test", "tree", "counts"]
ESTIMATES = ["estimate", "lower", "upper"]
# The first release that assessed rules wrote only these, so that a `lift` beside them alone is the user's own.
FIRST_COLUMNS = [*ESTIMATES, "significance", "basis", "probability_above", "shortlist"]
COLUMNS = [*FIRST_COLUMNS, "lift", "tolerance", "threshold", "false_share", "at_any_noise", "folded_under", "checksum"]
MARKS = ["shortlist", "at_any_noise"]
INPUTS = ["r", "n", "test_r", "test_n"]
WIDEST_GUESS = np.log(8)  # A beta's weight is sought within this factor of the normal approximation's.


def _columns(table: pd.DataFrame) -> dict[str, str]:
    """The table's name for each column of its assessment; none if it holds no assessment."""
    names = {name: PREFIX + name for name in COLUMNS if PREFIX + name in table}
    if "basis" not in names:
        bases = set(table["basis"].dropna()) - {""} if "basis" in table else set()  # A rule added since has none.
        if not bases or not bases <= set(BASES):
            return {}
        plain = COLUMNS if {"threshold", "checksum", "caught"} & set(table) else FIRST_COLUMNS
        names = {name: name for name in plain if name in table} | names
        # Where `estimate_rules` has been at the table since, it has moved these aside.
        names |= {name: f"{name}_input" for name in names if "p_value" in table and f"{name}_input" in table}
    return names


def without_results(table: pd.DataFrame) -> pd.DataFrame:
    """The rules, without the columns that an earlier assessment or `estimate_rules` added."""
    names = set(_columns(table).values())
    if set(RESULTS) <= set(table):
        names |= set(RESULTS)
    return table.drop(columns=list(names)) if names else table


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    """The columns of the assessment that a table holds, under their plain names."""
    results = {}
    for name, column in _columns(table).items():
        if name in MARKS:
            results[name] = table[column].astype(str).str.lower().isin(["yes", "true", "1"])
        else:
            results[name] = table[column] if name == "basis" else _numbers(table[column])
    return pd.DataFrame(results)


def _numbers(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    return pd.to_numeric(column.astype(str).str.replace(",", "."), errors="coerce")  # A spreadsheet's decimal commas.


def estimates_in(table: pd.DataFrame) -> pd.DataFrame:
    """A table's assessment, or else its columns `estimate`, `lower` and `upper`."""
    if isinstance(table, pd.DataFrame):
        results = _typed(table)
        if set(ESTIMATES) <= set(results):
            return results
        if set(ESTIMATES) <= set(table):
            return table[ESTIMATES].apply(_numbers)
    raise InputError("This takes a table with the columns estimate, lower and upper, such as assess_rules returns.")


def beta_of(results: pd.DataFrame) -> Posterior:
    """The beta distributions whose means are the estimates, and of which 95% lies in the intervals."""
    mean, lower, upper = (results[name].to_numpy(float) for name in ESTIMATES)
    mean = np.clip(mean, 1e-12, 1 - 1e-12)

    def excess(log_weight: Floats, mean: Floats, lower: Floats, upper: Floats) -> Floats:
        a, b = np.exp(log_weight) * mean, np.exp(log_weight) * (1 - mean)
        return np.asarray(betainc(a, b, upper) - betainc(a, b, lower) - p.LEVEL.default)

    guess = np.log(mean * (1 - mean) * (2 * 1.96 / np.maximum(upper - lower, 1e-9)) ** 2)
    root = find_root(excess, (guess - WIDEST_GUESS, guess + WIDEST_GUESS), args=(mean, lower, upper))
    weight = np.exp(np.where(root.success, root.x, guess))
    return Posterior.beta(weight * mean, weight * (1 - mean))


def checksum(rules: Analysis) -> Ints:
    """A number of up to six digits for each rule, which changes with its counts, its P(C) and its noise."""
    inputs = np.column_stack([*map(rules.table.column, INPUTS), rules.table.prior, *rules.rates])
    whole = (np.nan_to_num(inputs) * 1e5 + 0.37).astype(np.uint64)  # It outlasts a spreadsheet's rounding.
    return np.asarray(whole @ np.uint64(1_000_003) ** np.arange(whole.shape[1], dtype=np.uint64) % 999_983, dtype=int)


@dataclass(frozen=True, eq=False)
class Saved:
    """A table's rules with the assessment that it holds. A recount leaves only its threshold."""

    table: pd.DataFrame
    results: pd.DataFrame
    other_prior: bool

    @classmethod
    def of(cls, table: pd.DataFrame, other_prior: bool = False) -> "Saved | None":
        """`other_prior` says that the table's P(C) has been replaced by the caller's."""
        results = _typed(table).reset_index(drop=True)
        return None if results.empty else cls(table, results, other_prior)

    @cached_property
    def informed(self) -> bool:
        """Whether it has estimates that rest on more than the table's training counts."""
        return set(ESTIMATES) <= set(self.results) and bool((self.results["basis"] != "counts").any())

    def holds_for(self, rules: Analysis) -> bool:
        """Whether the figures are whole, and came from the counts, P(C) and noise that the rules have now."""
        estimate, lower, upper = (self.results[name] for name in ESTIMATES)
        if not (estimate.between(0, 1) & (lower.isna() | ((lower >= 0) & (lower <= upper) & (upper <= 1)))).all():
            return False
        if "checksum" in self.results:
            return bool((self.results["checksum"] == checksum(rules)).all())
        tested_since = self.results["basis"].isin(["tree", "counts"]) & (rules.table.column("test_n") > 0)
        if tested_since.any() or self.other_prior or self.table["prior"].isna().any():
            return False
        return bool((checksum(analyse(self.table)) == checksum(rules)).all())

    def significance(self, t: float) -> Floats | None:
        """The saved significance, if it is known to be for this tolerance."""
        is_for_t = np.all(self.results.get("tolerance", p.T.default) == t)
        if is_for_t and {"significance", "checksum"} <= set(self.results):
            return np.asarray(self.results["significance"])
        return None

    @cached_property
    def posterior(self) -> Posterior:
        return beta_of(self.results)

    @cached_property
    def threshold(self) -> float | None:
        """The threshold of the shortlist. Where only the chances of passing it were saved, it follows from those."""
        if "threshold" in self.results:
            return self._stated(THRESHOLD)
        if not {"probability_above", *ESTIMATES} <= set(self.results):
            return None
        chance = self.results["probability_above"].to_numpy()
        telling = (chance > 1e-6) & (chance < 1 - 1e-6)
        if not telling.any():
            return None
        thresholds = betaincinv(self.posterior.a[telling], self.posterior.b[telling], 1 - chance[telling])
        return round(float(np.median(thresholds)), 3)

    @cached_property
    def false_share(self) -> float | None:
        """The accepted share of false rules. Where it was not saved, it is the roundest that gives the saved list."""
        if "false_share" in self.results:
            return self._stated(FALSE_SHARE)
        if "probability_above" not in self.results:
            return None
        chance = self.results["probability_above"].to_numpy()
        listed = self.results.get("shortlist", True)  # A file of the shortlist alone had no such column.
        shares = [FALSE_SHARE.default, 0.1, 0.2, *(np.arange(1, 51) / 100).tolist()]
        return next((share for share in shares if (shortlist(chance, share) == listed).all()), None)

    def _stated(self, parameter: p.Parameter) -> float | None:
        """The value of a column, if the rules that have one agree and it is allowed."""
        values = self.results[parameter.name].dropna().unique()
        return float(values[0]) if len(values) == 1 and parameter.allows(values).all() else None
