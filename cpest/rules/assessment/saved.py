"""An assessment that a table already holds, such as an export or the result of an earlier call."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.optimize.elementwise import find_root
from scipy.special import betainc

from cpest.common import parameters as p
from cpest.common.arrays import Floats, Ints, ratio
from cpest.common.errors import InputError
from cpest.estimation.posterior import Posterior
from cpest.rules.analysis import Analysis, analyse
from cpest.rules.assessment.migration import FIRST_COLUMNS, is_version_2, migrated
from cpest.rules.assessment.shortlist import FALSE_SHARE, THRESHOLD
from cpest.rules.scoring.saving import SCHEMA, SHAPES, Carried
from cpest.rules.table import RESULTS
from cpest.tables.frames import as_pandas

PREFIX = "assessed_"  # An assessment's column has it where the plain name is taken.
BASES = ["data", "test", "tree", "counts"]
ESTIMATES = ["estimate", "lower", "upper"]
COLUMNS = [*FIRST_COLUMNS, "lift", "tolerance", "threshold", "false_share", "at_any_noise", "folded_under", "checksum"]
COLUMNS += ["noisy_test", *SHAPES, SCHEMA]
MARKS = ["shortlist", "at_any_noise", "noisy_test"]
INPUTS = ["r", "n", "test_r", "test_n"]
WIDEST_GUESS = np.log(8)  # A beta's weight is sought within this factor of the normal approximation's.


def _columns(table: pd.DataFrame) -> dict[str, str]:
    """The table's name for each column of its assessment; none if it holds no assessment."""
    names = {name: PREFIX + name for name in COLUMNS if PREFIX + name in table}
    if "basis" not in names:
        bases = set(table["basis"].dropna()) - {""} if "basis" in table else set()  # A rule added since has none.
        if not bases or not bases <= set(BASES):
            return {}
        plain = FIRST_COLUMNS if is_version_2(table) else COLUMNS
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
            results[name] = table[column] if name in ("basis", SCHEMA) else _numbers(table[column])
    typed = pd.DataFrame(results)
    if SHAPES[0] in typed or not set(ESTIMATES) <= set(typed):
        return typed
    return migrated(table, typed, lambda: beta_of(typed))


def _numbers(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    return pd.to_numeric(column.astype(str).str.replace(",", "."), errors="coerce")  # A spreadsheet's decimal commas.


def estimates_in(table: pd.DataFrame) -> pd.DataFrame:
    """A table's assessment, or else its columns `estimate`, `lower` and `upper`."""
    table = as_pandas(table)
    if isinstance(table, pd.DataFrame):
        results = _typed(table)
        if set(ESTIMATES) <= set(results):
            return results
        if set(ESTIMATES) <= set(table):
            own = table.filter([SCHEMA]) if SHAPES[0] in table else None  # A list whose `basis` was deleted.
            return migrated(table, pd.concat([table[ESTIMATES].apply(_numbers), own], axis=1), lambda: beta_of(table))
    raise InputError("This takes a table with the columns estimate, lower and upper, such as assess_rules returns.")


def beta_of(results: pd.DataFrame) -> Posterior:
    """The rules' posteriors: the saved ones, unless a rule has none or its estimate has been changed since."""
    a, b = (_numbers(results.get(name, pd.Series(np.nan, results.index))).to_numpy(copy=True) for name in SHAPES)
    is_saved = (a > 0) & (b > 0) & np.isclose(ratio(a, a + b), results["estimate"].to_numpy(float), atol=5e-3)
    if not is_saved.all():
        a[~is_saved], b[~is_saved] = _shapes_of(results[~is_saved])
    return Posterior.beta(a, b)


def _shapes_of(results: pd.DataFrame) -> tuple[Floats, Floats]:
    """The a and b of the beta distributions whose means are the estimates, and of which 95% lies in the intervals."""
    mean, lower, upper = (results[name].to_numpy(float) for name in ESTIMATES)
    mean = np.clip(mean, 1e-12, 1 - 1e-12)

    def excess(log_weight: Floats, mean: Floats, lower: Floats, upper: Floats) -> Floats:
        a, b = np.exp(log_weight) * mean, np.exp(log_weight) * (1 - mean)
        return np.asarray(betainc(a, b, upper) - betainc(a, b, lower) - p.LEVEL.default)

    guess = np.log(mean * (1 - mean) * (2 * 1.96 / np.maximum(upper - lower, 1e-9)) ** 2)
    root = find_root(excess, (guess - WIDEST_GUESS, guess + WIDEST_GUESS), args=(mean, lower, upper))
    weight = np.exp(np.where(root.success, root.x, guess))
    return weight * mean, weight * (1 - mean)


def checksum(rules: Analysis) -> Ints:
    """A number of up to six digits for each rule, which changes with its counts, its P(C) and its noise."""
    inputs = np.column_stack([*map(rules.table.column, INPUTS), rules.table.prior, *rules.rates])
    whole = (np.nan_to_num(inputs) * 1e5 + 0.37).astype(np.uint64)  # It outlasts a spreadsheet's rounding.
    return np.asarray(whole @ np.uint64(1_000_003) ** np.arange(whole.shape[1], dtype=np.uint64) % 999_983, dtype=int)


def has_noisy_test(rules: Analysis) -> bool:
    """Whether the test labels are taken to be noisy, and that makes a difference."""
    return bool(rules.assumptions.noisy_test and np.any(rules.rates) and (rules.table.column("test_n") > 0).any())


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
        if has_noisy_test(rules) != self.noisy_test:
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
    def carried(self) -> Carried:
        """What the table remembers of its training data."""
        return Carried.read(self.results.get(SCHEMA, ()))

    @property
    def threshold(self) -> float | None:
        """The threshold of the shortlist."""
        return self._stated(THRESHOLD)

    @property
    def noisy_test(self) -> bool:
        """Whether its test labels were taken to be noisy."""
        return bool(np.any(self.results.get("noisy_test", False)))

    @property
    def false_share(self) -> float | None:
        """The accepted share of false rules."""
        return self._stated(FALSE_SHARE)

    def _stated(self, parameter: p.Parameter) -> float | None:
        """The value of a column, if the rules that have one agree and it is allowed."""
        if parameter.name not in self.results:
            return None
        values = self.results[parameter.name].dropna().unique()
        return float(values[0]) if len(values) == 1 and parameter.allows(values).all() else None
