"""An estimator's formula, with one rule's numbers filled in."""

from cpest.common.wording import number
from cpest.estimation.cases import Case
from cpest.estimation.estimators import Estimate, fit_of
from cpest.estimation.fit import Fit

DIGITS = 6
EXACT_POSTERIOR = [
    "prior = Beta(a, b), with a = {n0} × {centre} = {a} and b = {n0} × (1 − {centre}) = {b}",
    "u = ψ + (1 − φ − ψ)p = {psi} + {gain}p, the chance of a recorded success",
    "posterior ∝ p^({a} − 1) · (1 − p)^({b} − 1) · u^{r} · (1 − u)^{wrong}",
    "estimate = ∫ p · posterior dp = {value}",
]
BETA_POSTERIOR = [
    "estimate = (r{star} + n₀·{centre_name})/(n{star} + n₀) = ({r_used} + {n0} × {centre})/({n_used} + {n0}) = {value}",
    "posterior = Beta({a}, {b})",
]
AT_THE_PRIOR = "estimate = P(C) = {value}"
AT_THE_FREQUENCY = "estimate = p̂ = {value}"
SIGNIFICANCE = "significance = P({low} ≤ p ≤ {high}) = {significance}"


def worked_formula(result: Estimate) -> list[str]:
    """The steps from one rule's counts to its estimate and significance.

    Examples
    --------
    >>> from cpest import estimate
    >>> worked_formula(estimate(18, 20, 0.3, method="m", m=5))[:2]
    ['n₀ = m = 5', 'estimate = (r + n₀·P(C))/(n + n₀) = (18 + 5 × 0.3)/(20 + 5) = 0.78']
    """
    fit, _ = fit_of(result)
    words = _words(fit)
    return [line.format(**words) for line in _template(fit)]


def _template(fit: Fit) -> list[str]:
    method, evidence, case = fit.method, fit.evidence, fit.case[0]
    _, n_star = evidence.effective
    lines = method.formula.splitlines()
    if n_star[0] == 0 and method.formula_without_evidence:
        lines = method.formula_without_evidence.splitlines()
    if not method.has_posterior:
        return lines if evidence.n[0] > 0 else [AT_THE_PRIOR]
    if case == Case.IMPROPER:
        return [*lines, AT_THE_FREQUENCY]

    if case in (Case.NOTHING, Case.AT_PRIOR):
        lines.append(AT_THE_PRIOR)
    elif case == Case.CERTAIN:
        lines.append(AT_THE_FREQUENCY)
    elif evidence.noisy[0] and evidence.exact:
        lines += EXACT_POSTERIOR
    else:
        lines += BETA_POSTERIOR
    return [*lines, SIGNIFICANCE]


def _words(fit: Fit) -> dict[str, str]:
    """What each name in a formula's braces stands for."""
    evidence = fit.evidence
    r_used, n_used = evidence.counts
    numbers = {
        "r": evidence.r,
        "n": evidence.n,
        "wrong": evidence.n - evidence.r,
        "prior": evidence.prior,
        "phi": evidence.phi,
        "psi": evidence.psi,
        "gain": 1 - evidence.phi - evidence.psi,
        "p_hat": evidence.p_hat,
        "r_used": r_used,
        "n_used": n_used,
        "m": evidence.m,
        "domain_size": evidence.domain_size,
        "total": evidence.total,
        "covered": evidence.domain_size * evidence.cover,
        "n0": fit.n0,
        "centre": fit.prior_mean,
        "a": fit.posterior.a,
        "b": fit.posterior.b,
        "value": fit.value,
        "low": (fit.value - fit.t).clip(0, 1),
        "high": (fit.value + fit.t).clip(0, 1),
        "significance": fit.significance,
    }
    words = {name: number(float(values[0]), DIGITS) for name, values in numbers.items()}
    words["star"] = "*" if evidence.noisy[0] and not evidence.exact else ""
    words["centre_name"] = "P(C)" if fit.method.prior_mean is None else words["centre"]
    return words
