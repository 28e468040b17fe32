"""An estimator's formula, with one rule's numbers filled in."""

import numpy as np

from cpest.common.wording import number
from cpest.rules.cases import Case
from cpest.rules.estimators import fit_of
from cpest.rules.fit import Fit
from cpest.rules.scenario import Scenario
from cpest.ui.shell.blocks import Blocks, Heading, Text


def formula(s: Scenario) -> Blocks:
    fit, _ = fit_of(s.estimate())
    e, value = fit.evidence, fit.value
    numbers = {"r": s.r, "n": s.n, "prior": s.prior, "phi": s.phi, "psi": s.psi, "D": s.domain_size, "N": s.total}
    numbers |= {"wrong": s.n - s.r, "gain": 1 - s.phi - s.psi, "covered": s.domain_size * s.n / s.total}
    found = {"p_hat": e.p_hat, "r_used": e.counts[0], "n_used": e.counts[1], "n0": fit.n0, "centre": fit.prior_mean}
    found |= {"a": fit.posterior.a, "b": fit.posterior.b, "value": value, "significance": fit.significance}
    found |= {"low": np.maximum(value - s.t, 0), "high": np.minimum(value + s.t, 1)}
    lines = [*_weight(s, fit), *_estimate(s, fit)]
    if not np.isnan(fit.significance[0]):
        lines.append("significance = P({low} ≤ p ≤ {high}) = {significance}")
    shown = {name: number(x, 6) for name, x in (numbers | {name: float(x[0]) for name, x in found.items()}).items()}
    return [Heading("The formula, with your numbers"), Text("\n".join(lines).format(**shown), "formula")]


def _star(s: Scenario) -> str:
    return "*" if s.noisy and s.noise_model == "winkler" else ""


def _weight(s: Scenario, fit: Fit) -> list[str]:
    p_hat = "p̂ = (r/n − ψ)/(1 − φ − ψ) = ({r}/{n} − {psi})/(1 − {phi} − {psi}), kept in [0, 1] = {p_hat}"
    if s.method == "sqrt":
        return [f"n₀ = √n{_star(s)} = √{{n_used}} = {{n0}}"]
    if s.method != "pseudo-bayes":
        return [p_hat] if s.method == "corrected" and s.n else []
    if not fit.evidence.effective[1][0]:
        return ["n₀ = 1, because n* = 0"]
    return [p_hat, "n₀ = p̂(1 − p̂)/(P(C) − p̂)² = {p_hat} × (1 − {p_hat})/({prior} − {p_hat})² = {n0}"]


def _estimate(s: Scenario, fit: Fit) -> list[str]:
    case, star = fit.case[0], _star(s)
    if case in (Case.NOTHING, Case.AT_PRIOR) or (case == Case.NO_POSTERIOR and not s.n):
        return ["estimate = P(C) = {value}"]
    if s.method == "frequency":
        return ["estimate = r/n = {r}/{n} = {value}"]
    if s.method == "domain":
        return [
            "D·P(A) = D·n/N = {D} × {n}/{N} = {covered}",
            "estimate = ((D·P(A) − n)·P(C) + r)/(D·P(A)) = (({covered} − {n}) × {prior} + {r})/{covered} = {value}",
        ]
    if not fit.posterior.smooth[0]:
        return ["estimate = p̂ = {value}"]
    if s.noisy and s.noise_model == "exact":
        return [
            "prior = Beta(a, b), with a = {n0} × {centre} = {a} and b = {n0} × (1 − {centre}) = {b}",
            "u = ψ + (1 − φ − ψ)p = {psi} + {gain}p, the chance of a recorded success",
            "posterior ∝ p^({a} − 1) · (1 − p)^({b} − 1) · u^{r} · (1 − u)^{wrong}",
            "estimate = ∫ p · posterior dp = {value}",
        ]
    general = f"(r{star} + n₀·{'½' if s.method == 'laplace' else 'P(C)'})/(n{star} + n₀)"
    worked = "({r_used} + {n0} × {centre})/({n_used} + {n0}) = {value}"
    return [f"estimate = {general} = {worked}", "posterior = Beta({a}, {b})"]
