"""`estimate` and the likelihood ratio: checks, broadcasting, and the result object."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erfc, rel_entr

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, Ints, distinct, ratio
from cpest.common.errors import InputError, plain
from cpest.rules import noise as label_noise
from cpest.rules.fit import Fit
from cpest.rules.methods import METHODS, Evidence

Noise = ArrayLike | tuple[ArrayLike, ArrayLike]


class Estimate:
    """What `estimate` found. Each figure is a float, or an array where the input was, and is computed on demand."""

    def __init__(self, fit: Fit, place: Ints) -> None:
        self._fit, self._place = fit, place

    def _spread(self, values: np.ndarray) -> Any:
        return values[self._place] if self._place.ndim else values.item(0)

    @property
    def value(self) -> Any:
        """The estimate of P(C | A): the posterior mean, where there is a posterior."""
        return self._spread(self._fit.value)

    @property
    def significance(self) -> Any:
        """The posterior chance that the estimate is within t of the truth; NaN where `note` says there is none."""
        return self._spread(self._fit.significance)

    @property
    def r_star(self) -> Any:
        """Winkler's effective number right, under either noise model."""
        return self._spread(self._fit.evidence.effective[0])

    @property
    def n_star(self) -> Any:
        """Winkler's effective number covered, under either noise model."""
        return self._spread(self._fit.evidence.effective[1])

    @property
    def n0(self) -> Any:
        """The weight of the prior, in examples; NaN for a method that has no prior."""
        return self._spread(self._fit.n0)

    @property
    def note(self) -> Any:
        """A sentence on the edge case that applies, or an empty string."""
        return self._spread(self._fit.note)

    def interval(self, level: float = p.LEVEL.default) -> tuple[Any, Any]:
        """The equal-tailed credible interval, as (lower, upper)."""
        lower, upper = self._fit.interval(p.LEVEL.number(level))
        return self._spread(lower), self._spread(upper)

    def probability_above(self, threshold: float) -> Any:
        """The posterior chance that the rule's probability is above the threshold."""
        return self._spread(self._fit.probability_above(p.THRESHOLD.number(threshold)))

    def __repr__(self) -> str:
        return f"Estimate(value={self.value!r}, significance={self.significance!r})"


def fit_of(result: Estimate) -> tuple[Fit, Ints]:
    """For cpest's own use: the fit of the distinct rules behind a result, and each rule's place in it."""
    return result._fit, result._place


def estimate(
    r: ArrayLike,
    n: ArrayLike,
    prior: ArrayLike,
    *,
    method: str = "unit",
    noise: Noise = 0.0,
    noise_model: str = "exact",
    m: ArrayLike = p.M.default,
    t: ArrayLike = p.T.default,
    domain_size: ArrayLike | None = None,
    total: ArrayLike | None = None,
    class_total: ArrayLike | None = None,
    cover: ArrayLike | None = None,
) -> Estimate:
    """Estimate P(C | A) for a rule that covers n training examples and is right on r, where P(C) is `prior`.

    `noise` is the chance η that a label was flipped, or a tuple (φ, ψ) for the two directions. The `domain` method
    needs `domain_size` and `total`, and can use `class_total` and `cover`, which is P(A). Numbers broadcast.

    >>> e = estimate(18, 20, 0.3)
    >>> round(e.value, 4), round(e.significance, 4)
    (0.8714, 0.2624)
    """
    p.one_of("method", method, METHODS)
    p.one_of("noise_model", noise_model, label_noise.MODELS)
    right, covered, class_rate = _checked_counts(r, n, prior)
    phi, psi = label_noise.rates(noise)
    named = {"r": right, "n": covered, "prior": class_rate, "noise": phi, "m": p.M.array(m), "t": p.T.array(t)}
    _shape(named)
    domain = [np.array(np.nan)] * 4
    if method == "domain":
        domain = _checked_domain(covered, class_rate, domain_size, total, class_total, cover)
    shape = _shape(named | {"the domain": domain[0]})
    columns, place = distinct([named["t"], right, covered, class_rate, phi, psi, named["m"], *domain], shape)
    return Estimate(Fit(METHODS[method], Evidence(noise_model == "exact", *columns[1:]), columns[0]), place)


def likelihood_ratio(r: ArrayLike, n: ArrayLike, prior: ArrayLike) -> Any:
    """How far the rule's accuracy is from P(C): the paper's second meaning of significance (equation 14).

    >>> round(likelihood_ratio(18, 20, 0.3), 3)
    31.766
    """
    right, covered, rate = _checked_counts(r, n, prior)
    both = rel_entr(ratio(right, covered), rate) + rel_entr(ratio(covered - right, covered), 1 - rate)
    statistic = np.maximum(2 * covered * both, 0)
    return statistic if statistic.ndim else float(statistic)


def likelihood_ratio_p_value(r: ArrayLike, n: ArrayLike, prior: ArrayLike) -> Any:
    """The p-value of the likelihood ratio, from χ² with one degree of freedom."""
    value = erfc(np.sqrt(likelihood_ratio(r, n, prior) / 2))
    return value if value.ndim else float(value)


def _shape(named: dict[str, Floats]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*(values.shape for values in named.values()))
    except ValueError:
        shapes = ", ".join(f"{name} {values.shape}" for name, values in named.items() if values.ndim)
        raise InputError(f"These shapes do not match: {shapes}.") from None


def _refuse(bad: Bools, name: str, values: Floats, complaint: str, other: Floats) -> None:
    if bad.any():
        value, against = (plain(np.broadcast_to(x, bad.shape)[bad][0]) for x in (values, other))
        raise InputError(f"{name}{p.position(bad)} = {value} {complaint} = {against}.")


def _checked_counts(r: ArrayLike, n: ArrayLike, prior: ArrayLike | None) -> tuple[Floats, Floats, Floats]:
    if prior is None:
        raise InputError("There is no prior. Give P(C), the share of all examples that are of the rule's class.")
    right, covered, rate = p.R.array(r), p.N.array(n), p.PRIOR.array(prior)
    _shape({"r": right, "n": covered, "prior": rate})
    _refuse(right > covered, "r", right, "is greater than n", covered)
    return right, covered, rate


def _checked_domain(n: Floats, prior: Floats, size: Any, total: Any, class_total: Any, cover: Any) -> list[Floats]:
    if size is None or total is None:
        raise InputError("The domain method needs domain_size (D) and total (N, the size of the training set).")
    named = {"n": n, "prior": prior, "domain_size": p.DOMAIN_SIZE.array(size), "total": p.TOTAL.array(total)}
    for parameter, value in ((p.CLASS_TOTAL, class_total), (p.COVER, cover)):
        if value is not None:
            named[parameter.name] = parameter.array(value)
    _shape(named)
    size, total = named["domain_size"], named["total"]
    class_total, cover = named.get("class_total", prior * total), named.get("cover", n / total)
    _refuse(size <= total, "domain_size", size, "must be greater than total", total)
    _refuse(n > total, "n", n, "is greater than total", total)
    _refuse(class_total > total, "class_total", class_total, "is greater than total", total)
    _refuse(cover * size < n * (1 - 1e-12), "cover", cover, "leaves fewer examples in the domain than n", n)
    return list(np.broadcast_arrays(size, total, class_total, cover))
