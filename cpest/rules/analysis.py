"""A rule table under a set of assumptions, and `estimate_rules`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, Ints
from cpest.common.errors import InputError, counted
from cpest.estimation.estimators import Estimate, Noise, estimate, likelihood_ratio, likelihood_ratio_p_value
from cpest.estimation.methods import DEFAULT_METHOD, METHODS, Method, method_named
from cpest.estimation.noise import MODELS, denoise, rates
from cpest.rules import priors
from cpest.rules.readers.files import read_rules
from cpest.rules.readers.recognition import RuleSource
from cpest.rules.table import RuleTable

# The assumptions on which every estimator depends. Each names the others that it needs.
COMMON_ASSUMPTIONS = {"noise", "noise_model", "t"}

TableNoise = Noise | Mapping[str, float] | None


@dataclass(frozen=True, eq=False)
class Assumptions:
    """What the user chooses, and the table does not say.

    Attributes
    ----------
    noise
        η, a tuple (φ, ψ), or {class: η}. None leaves it to the table's own column.
    noise_model
        "exact" or "winkler".
    m
        The weight of the prior in the m-estimate: one for all rules, or one for each.
    t
        The tolerance of the significance.
    domain_size
        D, for the finite domain.
    noisy_test
        Whether the test labels are as noisy as the training labels.
    """

    noise: TableNoise = None
    noise_model: str = "exact"
    m: ArrayLike = p.M.default
    t: float = p.T.default
    domain_size: float | None = None
    noisy_test: bool = False

    def __post_init__(self) -> None:
        p.one_of("noise_model", self.noise_model, MODELS)


class Analysis:
    """What follows from a table and a set of assumptions. Neither can change, so each result is computed once."""

    def __init__(self, table: RuleTable, assumptions: Assumptions) -> None:
        self.table, self.assumptions = table, assumptions
        self._estimates: dict[str, Estimate] = {}

    def __len__(self) -> int:
        return len(self.table)

    def assuming(self, **changes: Any) -> "Analysis":
        """The same table under other assumptions. It inherits the estimates that do not depend on them."""
        changed = Analysis(self.table, replace(self.assumptions, **changes))
        for name, result in self._estimates.items():
            depends_on = COMMON_ASSUMPTIONS | {parameter.name for parameter in METHODS[name].parameters}
            if depends_on.isdisjoint(changes):
                changed._estimates[name] = result
        return changed

    def take(self, rows: Ints) -> "Analysis":
        """Some of the rules, each with the noise and the m that it has here."""
        phi, psi = self.rates
        m = self._m[rows] if self._m.ndim else self.assumptions.m
        return Analysis(self.table.take(rows), replace(self.assumptions, noise=(phi[rows], psi[rows]), m=m))

    @cached_property
    def rates(self) -> tuple[Floats, Floats]:
        """Each rule's φ and ψ."""
        noise: Any = self.assumptions.noise
        if noise is None:
            noise = np.nan_to_num(self.table.column("noise"))
        elif isinstance(noise, Mapping):
            of_class = priors.by_class(self.table.frame, noise, p.NOISE)
            noise = np.where(np.isnan(of_class), np.nan_to_num(self.table.column("noise")), of_class)
        phi, psi = rates(noise)
        self._check_shape("noise", phi)
        return np.broadcast_to(phi, len(self)), np.broadcast_to(psi, len(self))

    @cached_property
    def _m(self) -> Floats:
        m = p.M.array(self.assumptions.m)
        self._check_shape("m", m)
        return m

    def _check_shape(self, name: str, values: Floats) -> None:
        if values.shape not in ((), (len(self),)):
            raise InputError(f"{name} has the shape {values.shape}, but the table has {counted(len(self), 'rule')}.")

    @cached_property
    def prior_is_corrected(self) -> Bools:
        phi, psi = self.rates
        return self.table.prior_is_from_data & (phi + psi > 0) & (self.assumptions.noise_model == "exact")

    @cached_property
    def prior(self) -> Floats:
        """Each rule's P(C). The exact model takes the noise out of one that was counted on the training labels."""
        if not self.prior_is_corrected.any():
            return self.table.prior
        corrected = priors.corrected(self.table.prior, self.table.column("total"), *self.rates)
        return np.where(self.prior_is_corrected, corrected, self.table.prior)

    @cached_property
    def target(self) -> Floats:
        """What an estimate is judged against: the truth, else the test accuracy, else NaN."""
        accuracy, truth = self.table.test_accuracy, self.table.column("truth")
        if self.assumptions.noisy_test:
            accuracy = denoise(accuracy, *self.rates)
        return np.where(np.isnan(truth), accuracy, truth)

    @cached_property
    def judged(self) -> Ints:
        """The rules that have a target."""
        return np.flatnonzero(~np.isnan(self.target))

    def supports(self, method: Method) -> bool:
        """Whether the assumptions give all that the method needs."""
        return self.assumptions.domain_size is not None or not method.uses(p.DOMAIN_SIZE)

    def estimate(self, method: str) -> Estimate:
        """One method's estimates of all the rules."""
        method_named(method)
        if method not in self._estimates:
            self._estimates[method] = self.estimate_with(method, self._m)
        return self._estimates[method]

    def estimate_with(self, method: str, m: ArrayLike) -> Estimate:
        """Fresh estimates with another m, which may be a column of values to try on every rule."""
        table, assumed = self.table, self.assumptions
        prior = self.prior
        options: dict[str, Any] = {"noise": self.rates, "noise_model": assumed.noise_model, "m": m, "t": assumed.t}
        if method_named(method).uses(p.DOMAIN_SIZE):
            prior = table.prior  # The finite domain counts recorded labels throughout.
            options |= self._domain()
        return estimate(table.r, table.n, prior, method=method, **options)

    def _domain(self) -> dict[str, Any]:
        if not self.table.has_total:
            raise InputError("The domain method needs N for every rule: a 'total' column, or --total.", "total")
        total, class_total = self.table.column("total"), self.table.column("class_total")
        class_total = np.where(np.isnan(class_total), self.table.prior * total, class_total)
        return {"domain_size": self.assumptions.domain_size, "total": total, "class_total": class_total}

    def results(self, method: str) -> pd.DataFrame:
        """The table, with one method's results as further columns."""
        result, table = self.estimate(method), self.table
        lower, upper = result.interval()
        phi, psi = np.where(table.prior_is_from_data, 0.0, self.rates)  # A counted P(C) has the noise in it already.
        return table.with_results(
            {
                "estimate": result.value,
                "significance": result.significance,
                "lower": lower,
                "upper": upper,
                "likelihood_ratio": likelihood_ratio(table.r, table.n, table.prior, noise=(phi, psi)),
                "p_value": likelihood_ratio_p_value(table.r, table.n, table.prior, noise=(phi, psi)),
                "note": result.note,
            }
        )

    def notes(self) -> list[str]:
        """What was done to the table's own figures."""
        count = int(self.prior_is_corrected.sum())
        if not count:
            return []
        return [f"P(C) of {counted(count, 'rule')} was counted on the noisy labels, so it is corrected for the noise."]


def analyse(rules: RuleSource, prior: priors.Prior | None = None, **assumptions: Any) -> Analysis:
    """Pair a rule table, or a file of one, with `Assumptions` given as keywords. `prior` wins over the table's own."""
    frame = rules if isinstance(rules, pd.DataFrame) else read_rules(rules)
    return Analysis(RuleTable(frame).with_priors(prior), Assumptions(**assumptions))


def estimate_rules(
    table: RuleSource,
    *,
    method: str = DEFAULT_METHOD,
    prior: priors.Prior | None = None,
    noise: TableNoise = None,
    noise_model: str = "exact",
    m: ArrayLike = p.M.default,
    t: float = p.T.default,
    domain_size: float | None = None,
) -> pd.DataFrame:
    """Estimate every rule of a table with one of the paper's estimators.

    They take the counts for a fair sample. For rules that were learnt on those counts, see `assess_rules`.

    Parameters
    ----------
    table
        A rule table, or anything that `read_rules` reads, such as a path.
    method, noise_model, t, domain_size
        As in `estimate`.
    prior
        P(C), or {class: P(C)}. It wins over the table's column.
    noise
        η, (φ, ψ) or {class: η}. It wins over the table's column.
    m
        The weight of the prior in the m-estimate: a number, or one for each rule, as `choose_m` returns.

    Returns
    -------
    DataFrame
        The table plus estimate, significance, lower and upper (95%), likelihood_ratio, p_value and note.

    Examples
    --------
    >>> table = pd.DataFrame({"r": [3, 180], "n": [3, 200]})
    >>> estimate_rules(table, prior=0.3)[["r", "n", "estimate", "significance"]].round(3)
         r    n  estimate  significance
    0    3    3     0.825         0.094
    1  180  200     0.897         0.760
    """
    analysis = analyse(table, prior, noise=noise, noise_model=noise_model, m=m, t=t, domain_size=domain_size)
    return analysis.results(method)
