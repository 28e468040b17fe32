"""The estimators. A new one is one more entry in `METHODS`.

The functions, the commands and the pages learn all that they know of an estimator from its entry. Equation and
section numbers are those of Cussens, "Bayes and Pseudo-Bayes Estimates of Conditional Probabilities and Their
Reliability".
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, ratio
from cpest.common.wording import number
from cpest.estimation import noise

DEFAULT_METHOD = "unit"
AT_PRIOR = 1e-9  # A frequency this close to P(C) counts as equal to it.


@dataclass(frozen=True)
class EstimatorInput:
    """All that an estimator may look at, with one entry per rule.

    `m` and the four fields after it are NaN unless the estimator lists m, or D, among its parameters.
    """

    exact: bool
    r: Floats
    n: Floats
    prior: Floats
    phi: Floats
    psi: Floats
    m: Floats
    domain_size: Floats
    total: Floats
    class_total: Floats
    cover: Floats

    @cached_property
    def p_hat(self) -> Floats:
        """The frequency, corrected for noise."""
        return noise.corrected_frequency(self.r, self.n, self.phi, self.psi)

    @cached_property
    def effective(self) -> tuple[Floats, Floats]:
        """Winkler's r* and n*."""
        return noise.effective_counts(self.r, self.n, self.phi, self.psi)

    @property
    def counts(self) -> tuple[Floats, Floats]:
        """The r and n that the noise model updates on."""
        return (self.r, self.n) if self.exact else self.effective

    @property
    def noisy(self) -> Bools:
        return self.phi + self.psi > 0


@dataclass(frozen=True)
class Method:
    """An estimator: either a beta prior of weight `n0`, or a `point` estimate without a posterior.

    Attributes
    ----------
    label, summary
        Its name on the screen, and a sentence on what it does.
    reference
        Where it is defined.
    formula
        The lines that lead to n₀, or to the point estimate. `cpest.estimation.formula` fills a rule's numbers
        into the braces, and lists the names that can stand there.
    formula_without_evidence
        The lines that stand in their place where n* = 0, if those differ.
    n0
        The weight of the prior, in examples.
    prior_mean
        The mean of the prior, where that is not P(C).
    point
        The estimate of a method that has no prior.
    parameters
        The settings that it depends on: any of m, D and N.
    rare
        Whether a page may fold it away.
    """

    label: str
    summary: str
    reference: str
    formula: str
    formula_without_evidence: str = ""
    n0: Callable[[EstimatorInput], Floats] | None = None
    prior_mean: float | None = None
    point: Callable[[EstimatorInput], Floats] | None = None
    parameters: tuple[p.Parameter, ...] = ()
    rare: bool = False

    @property
    def has_posterior(self) -> bool:
        return self.n0 is not None

    def uses(self, parameter: p.Parameter) -> bool:
        return any(own.name == parameter.name for own in self.parameters)

    def settings(self, source: object) -> dict[str, float]:
        """Pick this method's parameters, by name, from the attributes of a scenario or a set of assumptions."""
        values = {parameter.name: getattr(source, parameter.name, None) for parameter in self.parameters}
        return {name: value for name, value in values.items() if value is not None}

    def title(self, source: object) -> str:
        """The label with the values of the parameters, as in "m-estimate, m = 2"."""
        symbols = {parameter.name: parameter.label.partition(":")[0] for parameter in self.parameters}
        values = [f"{symbols[name]} = {number(value)}" for name, value in self.settings(source).items()]
        return ", ".join([self.label, *values])


def pseudo_bayes_weight(evidence: EstimatorInput) -> Floats:
    """The weight K̂ that the pseudo-Bayes estimate gives to the prior.

        K̂ = p̂(1 − p̂)/(P(C) − p̂)²           (equation 3)
        p* = (r + K̂·P(C))/(n + K̂)          (equation 4)

    Without noise p̂ = r/n, and equation 4 is the posterior mean that `Fit.value` computes with n₀ = K̂. The weight is
    infinite where p̂ = P(C), and 1 where noise leaves no evidence (n* = 0).
    """
    p_hat = evidence.p_hat
    _, n_star = evidence.effective
    gap = np.abs(p_hat - evidence.prior)
    all_alike = np.minimum(p_hat, 1 - p_hat) <= noise.BOUNDARY
    k_hat = ratio(p_hat * (1 - p_hat), gap**2)
    return np.select([n_star == 0, gap <= AT_PRIOR, all_alike], [1.0, np.inf, 0.0], k_hat)


def unseen_rate(domain_size: Floats, total: Floats, prior: Floats, class_total: Floats) -> Floats:
    """How common the class is outside the training set: w = (D·P(C) − s)/(D − N), kept in [0, 1] (equation 5)."""
    return np.clip((domain_size * prior - class_total) / (domain_size - total), 0, 1)


def finite_domain(evidence: EstimatorInput) -> Floats:
    """The estimate if the rule's unseen examples are a random draw from the rest of a finite domain.

    estimate = ((D·P(A) − n)·w + r)/(D·P(A))          (equation 6)
    """
    covered = evidence.domain_size * evidence.cover
    rate = unseen_rate(evidence.domain_size, evidence.total, evidence.prior, evidence.class_total)
    return ratio((covered - evidence.n) * rate + evidence.r, covered)


P_HAT = "p̂ = (r/n − ψ)/(1 − φ − ψ) = ({r}/{n} − {psi})/(1 − {phi} − {psi}), kept in [0, 1] = {p_hat}"
K_HAT = "n₀ = p̂(1 − p̂)/(P(C) − p̂)² = {p_hat} × (1 − {p_hat})/({prior} − {p_hat})² = {n0}"

METHODS = {
    "frequency": Method(
        label="Frequency",
        summary="Training accuracy r/n, whatever the noise.",
        reference="Cussens, section 8",
        formula="estimate = r/n = {r}/{n} = {value}",
        point=lambda evidence: ratio(evidence.r, evidence.n),
    ),
    "corrected": Method(
        label="Corrected frequency",
        summary="r/n with the noise taken out.",
        reference="Cussens, equation 7",
        formula=P_HAT + "\nestimate = p̂ = {value}",
        point=lambda evidence: evidence.p_hat,
        rare=True,
    ),
    "laplace": Method(
        label="Laplace",
        summary="A flat prior, blind to P(C).",
        reference="Cussens, section 8",
        formula="n₀ = 2",
        n0=lambda evidence: np.full_like(evidence.n, 2),
        prior_mean=0.5,
    ),
    "unit": Method(
        label="Unit (n₀ = 1)",
        summary="P(C) counts as one example.",
        reference="Cussens, section 4.1",
        formula="n₀ = 1",
        n0=lambda evidence: np.ones_like(evidence.n),
    ),
    "sqrt": Method(
        label="Root (n₀ = √n)",
        summary="P(C) counts as √n examples.",
        reference="Cussens, section 4.1",
        formula="n₀ = √n{star} = √{n_used} = {n0}",
        n0=lambda evidence: np.sqrt(evidence.counts[1]),
    ),
    "m": Method(
        label="m-estimate",
        summary="P(C) counts as m examples.",
        reference="Cussens, equation 2",
        formula="n₀ = m = {n0}",
        n0=lambda evidence: evidence.m,
        parameters=(p.M,),
    ),
    "pseudo-bayes": Method(
        label="Pseudo-Bayes",
        summary="P(C) counts for more, the better the data agree with it.",
        reference="Cussens, equations 3 and 4",
        formula=f"{P_HAT}\n{K_HAT}",
        formula_without_evidence="n₀ = 1, because n* = 0",
        n0=pseudo_bayes_weight,
    ),
    "domain": Method(
        label="Finite domain",
        summary="The rule's unseen examples are like any others.",
        reference="Cussens, equation 6",
        formula="D·P(A) = D·n/N = {domain_size} × {n}/{total} = {covered}\n"
        "estimate = ((D·P(A) − n)·P(C) + r)/(D·P(A)) = (({covered} − {n}) × {prior} + {r})/{covered} = {value}",
        point=finite_domain,
        parameters=(p.TOTAL, p.DOMAIN_SIZE),
        rare=True,
    ),
}


def method_named(name: str) -> Method:
    """Look an estimator up, or raise an InputError that lists the names."""
    p.one_of("method", name, METHODS)
    return METHODS[name]


def labels() -> dict[str, str]:
    """Each estimator's label, by name."""
    return {name: method.label for name, method in METHODS.items()}


def bayesian() -> dict[str, str]:
    """The labels of the estimators that have a posterior, by name."""
    return {name: method.label for name, method in METHODS.items() if method.has_posterior}
