"""Estimates for a whole rule table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, Ints, ratio
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.rules import priors
from cpest.rules.estimators import Estimate, Noise, estimate, likelihood_ratio, likelihood_ratio_p_value
from cpest.rules.methods import METHODS
from cpest.rules.noise import MODELS, denoise, rates

TableNoise = Noise | Mapping[str, float] | None
RESULTS = ["estimate", "significance", "lower", "upper", "likelihood_ratio", "p_value", "note"]


@dataclass(frozen=True, eq=False)
class Rules:
    """A rule table with the assumptions under which it is estimated."""

    table: pd.DataFrame
    noise: TableNoise = None  # None leaves it to the table's own column.
    noise_model: str = "exact"
    m: float = p.M.default
    t: float = p.T.default
    domain_size: float | None = None
    noisy_test: bool = False
    _estimates: dict[tuple[object, ...], Estimate] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.table, pd.DataFrame) or not {"r", "n"} <= set(self.table):
            raise InputError("A rule table is a DataFrame with the columns r and n, such as read_rules returns.")
        p.one_of("noise_model", self.noise_model, MODELS)

    def __len__(self) -> int:
        return len(self.table)

    def column(self, name: str) -> Floats:
        """A numeric column; all NaN if the table has none."""
        if name not in self.table:
            return np.full(len(self), np.nan)
        try:
            return self.table[name].to_numpy(float, na_value=np.nan)
        except (TypeError, ValueError):
            cells = self.table[name].dropna()
            bad = cells[pd.to_numeric(cells, errors="coerce").isna()]
            raise InputError(f"Column {quoted(name)} holds {listed(bad, 1)}, which is not a number.") from None

    def take(self, rows: Ints) -> "Rules":
        phi, psi = self.rates
        noise = (phi[rows], psi[rows])
        return Rules(self.table.iloc[rows], noise, self.noise_model, self.m, self.t, self.domain_size, self.noisy_test)

    def sample(self, most: int) -> Ints:
        """Rows that stand for the table: all of them, or a seeded sample."""
        if len(self) <= most:
            return np.arange(len(self))
        return np.sort(np.random.default_rng(0).choice(len(self), most, replace=False))

    @cached_property
    def rates(self) -> tuple[Floats, Floats]:
        noise: Any = self.noise
        if noise is None or isinstance(noise, Mapping):
            given = priors.by_class(self.table, noise, p.NOISE) if noise else np.nan
            noise = np.where(np.isnan(given), np.nan_to_num(self.column("noise")), given)
        phi, psi = rates(noise)
        if phi.shape not in ((), (len(self),)):
            raise InputError(f"noise has the shape {phi.shape}, but the table has {counted(len(self), 'rule')}.")
        return np.broadcast_to(phi, len(self)), np.broadcast_to(psi, len(self))

    @cached_property
    def plain_prior(self) -> Floats:
        prior = self.column("prior")
        prior = np.where(np.isnan(prior), priors.from_counts(self.column("class_total"), self.column("total")), prior)
        priors.require(self.table, prior)
        return prior

    @cached_property
    def prior_is_corrected(self) -> Bools:
        from_data = np.isnan(self.column("prior")) | np.asarray(self.table.get("prior_source", "") == "data")
        return from_data & (sum(self.rates) > 0) & (self.noise_model == "exact")

    @cached_property
    def prior(self) -> Floats:
        if not self.prior_is_corrected.any():
            return self.plain_prior
        corrected = priors.corrected(self.plain_prior, self.column("total"), *self.rates)
        return np.where(self.prior_is_corrected, corrected, self.plain_prior)

    @cached_property
    def target(self) -> Floats:
        """What an estimate is judged against: the truth, else the test accuracy, else NaN."""
        accuracy = ratio(self.column("test_r"), self.column("test_n"), np.nan)
        truth = self.column("truth")
        return np.where(np.isnan(truth), denoise(accuracy, *self.rates) if self.noisy_test else accuracy, truth)

    @cached_property
    def judged(self) -> Ints:
        return np.flatnonzero(~np.isnan(self.target))

    @property
    def has_total(self) -> bool:
        return not np.isnan(self.column("total")).any()

    def estimate(self, method: str) -> Estimate:
        """One method's estimates, kept until an assumption that it depends on changes."""
        p.one_of("method", method, METHODS)
        key = (method, self.m if method == "m" else self.domain_size if method == "domain" else None)
        if key not in self._estimates:
            for stale in [each for each in self._estimates if each[0] == method]:
                del self._estimates[stale]
            self._estimates[key] = self.finite_domain(self.domain_size) if method == "domain" else self.fit(method)
        return self._estimates[key]

    def fit(self, method: str, m: Any = None) -> Estimate:
        """Fresh estimates. `m` may be one value for each rule, or a column of values to try on all of them."""
        counts = self.column("r"), self.column("n"), self.prior
        weight = self.m if m is None else m
        return estimate(*counts, method=method, noise=self.rates, noise_model=self.noise_model, m=weight, t=self.t)

    def finite_domain(self, size: Any) -> Estimate:
        if not self.has_total:
            raise InputError("The domain method needs N for every rule: a 'total' column, or --total.", "total")
        total, class_total = self.column("total"), self.column("class_total")
        class_total = np.where(np.isnan(class_total), self.plain_prior * total, class_total)
        counts = self.column("r"), self.column("n"), self.plain_prior
        return estimate(*counts, method="domain", domain_size=size, total=total, class_total=class_total)

    def results(self, method: str) -> pd.DataFrame:
        found = self.estimate(method)
        counts = self.column("r"), self.column("n"), self.plain_prior
        columns = [found.value, found.significance, *found.interval(), likelihood_ratio(*counts)]
        columns += [likelihood_ratio_p_value(*counts), found.note]
        return _make_room(self.table).assign(**dict(zip(RESULTS, columns, strict=True)))

    def notes(self) -> list[str]:
        """What was done to the table's own figures."""
        count = int(self.prior_is_corrected.sum())
        said = f"P(C) of {counted(count, 'rule')} was counted on the noisy labels, so it is corrected for the noise."
        return [said] if count else []


def _make_room(table: pd.DataFrame) -> pd.DataFrame:
    """Earlier results give way to new ones; a user's own column of the same name is kept under another."""
    if set(RESULTS) <= set(table):
        return table.drop(columns=RESULTS)
    for name in set(RESULTS) & set(table):
        free = f"{name}_input"
        while free in table:
            free += "_"
        table = table.rename(columns={name: free})
    return table


def estimate_rules(
    table: pd.DataFrame,
    *,
    method: str = "unit",
    prior: priors.Prior | None = None,
    noise: TableNoise = None,
    noise_model: str = "exact",
    m: float = p.M.default,
    t: float = p.T.default,
    domain_size: float | None = None,
) -> pd.DataFrame:
    """The table plus estimate, significance, lower, upper (95%), likelihood_ratio, p_value and note.

    `prior` and `noise` win over the table's columns, and may be given as {class: value}.
    """
    return Rules(priors.with_prior(table, prior), noise, noise_model, m, t, domain_size).results(method)
