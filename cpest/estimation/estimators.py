"""`estimate` and the likelihood ratio: checks, broadcasting, and the result object."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erfc, rel_entr

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, Ints, distinct, ratio
from cpest.common.errors import InputError, plain
from cpest.estimation import noise as label_noise
from cpest.estimation.fit import Fit
from cpest.estimation.methods import DEFAULT_METHOD, EstimatorInput, method_named

Noise = ArrayLike | tuple[ArrayLike, ArrayLike]
UNUSED = np.array(np.nan)  # Stands for a parameter that the method does not have.


class Estimate:
    """What `estimate` returns. Each figure is a float, or an array where the input was, and is computed on demand.

    Parameters
    ----------
    fit
        The results for the distinct rules.
    place
        Each rule's position among those.

    Examples
    --------
    >>> result = estimate([3, 180], [3, 200], 0.3)
    >>> result.value.round(3)
    array([0.825, 0.897])
    >>> result.significance.round(3)
    array([0.094, 0.76 ])
    """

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
        """Compute the equal-tailed credible interval.

        Parameters
        ----------
        level
            The posterior mass inside it.

        Returns
        -------
        lower, upper : float or ndarray
            NaN where there is no posterior.

        Examples
        --------
        >>> [round(end, 3) for end in estimate(18, 20, 0.3).interval(0.95)]
        [0.703, 0.975]
        """
        lower, upper = self._fit.interval(p.LEVEL.number(level))
        return self._spread(lower), self._spread(upper)

    def probability_above(self, threshold: float) -> Any:
        """Compute the posterior chance that the rule's probability is above a threshold.

        Parameters
        ----------
        threshold
            A probability.

        Returns
        -------
        float or ndarray
            P(p > threshold); NaN where there is no posterior.

        Examples
        --------
        >>> round(estimate(18, 20, 0.3).probability_above(0.8), 3)
        0.844
        """
        return self._spread(self._fit.probability_above(p.THRESHOLD.number(threshold)))

    def __repr__(self) -> str:
        return f"Estimate(value={self.value!r}, interval={self.interval()!r}, significance={self.significance!r})"


def fit_of(result: Estimate) -> tuple[Fit, Ints]:
    """For cpest's own use: the fit of the distinct rules behind a result, and each rule's place in it."""
    return result._fit, result._place


def estimate(
    r: ArrayLike,
    n: ArrayLike,
    prior: ArrayLike,
    *,
    method: str = DEFAULT_METHOD,
    noise: Noise = 0.0,
    noise_model: str = "exact",
    m: ArrayLike = p.M.default,
    t: ArrayLike = p.T.default,
    domain_size: ArrayLike | None = None,
    total: ArrayLike | None = None,
    class_total: ArrayLike | None = None,
    cover: ArrayLike | None = None,
) -> Estimate:
    """Estimate P(C | A) for a rule C ← A from its training counts. All numbers broadcast.

    Without noise, the Bayesian methods give (r + n₀·P(C))/(n + n₀), and differ in n₀ (equations 2 and 4 of [1]_).

    Parameters
    ----------
    r, n
        The training examples that the rule gets right, and that it covers. They may be fractional.
    prior
        P(C), the share of all examples that are of the class.
    method
        "unit" (n₀ = 1), "sqrt" (n₀ = √n), "m" (n₀ = m), "pseudo-bayes" (n₀ = K̂) or "laplace"; or, without a
        posterior, "frequency", "corrected" or "domain".
    noise
        The chance η that a label was flipped, or a tuple (φ, ψ): the chances that a success is recorded as a failure,
        and the reverse.
    noise_model
        "exact", or "winkler" for the paper's effective counts.
    m
        The weight of the prior in the m-estimate.
    t
        The tolerance of the significance.
    domain_size, total
        D and N: the examples in the whole domain, and in the training set. The "domain" method needs both.
    class_total, cover
        For "domain": the training examples of the class, and P(A). They default to P(C)·N and n/N.

    Returns
    -------
    Estimate
        The value, with its significance and interval.

    References
    ----------
    .. [1] James Cussens, "Bayes and Pseudo-Bayes Estimates of Conditional Probabilities and Their Reliability".

    Examples
    --------
    >>> result = estimate(18, 20, 0.3)
    >>> round(result.value, 4), round(result.significance, 4)
    (0.8714, 0.2624)
    >>> round(estimate(95, 100, 0.33, noise=0.1).value, 3)
    0.987
    """
    estimator = method_named(method)
    p.one_of("noise_model", noise_model, label_noise.MODELS)
    right, covered, class_rate = _checked_counts(r, n, prior)
    phi, psi = label_noise.rates(noise)
    weight, tolerance = p.M.array(m), p.T.array(t)
    named = {"r": right, "n": covered, "prior": class_rate, "noise": phi, "m": weight, "t": tolerance}
    shape = _shape(named)

    domain = [UNUSED] * 4
    if estimator.uses(p.DOMAIN_SIZE):
        domain = _checked_domain(covered, class_rate, domain_size, total, class_total, cover)
        shape = _shape(named | {"the domain": domain[0]})
    if not estimator.uses(p.M):
        weight = UNUSED

    (tolerance, *columns), place = distinct([tolerance, right, covered, class_rate, phi, psi, weight, *domain], shape)
    return Estimate(Fit(estimator, EstimatorInput(noise_model == "exact", *columns), tolerance), place)


def likelihood_ratio(r: ArrayLike, n: ArrayLike, prior: ArrayLike, *, noise: Noise = 0.0) -> Any:
    """Measure how far a rule's accuracy is from P(C): the paper's second meaning of significance.

    With q = r/n and natural logarithms, it is

        2n·(q·log(q/u) + (1 − q)·log((1 − q)/(1 − u)))          (equation 14)

    where u = ψ + (1 − φ − ψ)·P(C) is the share of labels that a rule at P(C) has recorded as right.

    Parameters
    ----------
    r, n
        The training examples that the rule gets right, and that it covers.
    prior
        P(C).
    noise
        As in `estimate`. Leave it out if P(C) was itself counted on the noisy labels.

    Returns
    -------
    float or ndarray
        The statistic; 0 where n = 0.

    Examples
    --------
    >>> round(likelihood_ratio(18, 20, 0.3), 3)
    31.766
    >>> round(likelihood_ratio(460, 1000, 0.3, noise=0.4), 3)
    0.0
    """
    right, covered, class_rate = _checked_counts(r, n, prior)
    phi, psi = label_noise.rates(noise)
    _shape({"r": right, "n": covered, "prior": class_rate, "noise": phi})
    rate = psi + (1 - phi - psi) * class_rate
    divergence = rel_entr(ratio(right, covered), rate) + rel_entr(ratio(covered - right, covered), 1 - rate)
    statistic = np.maximum(2 * covered * divergence, 0)
    return statistic if statistic.ndim else float(statistic)


def likelihood_ratio_p_value(r: ArrayLike, n: ArrayLike, prior: ArrayLike, *, noise: Noise = 0.0) -> Any:
    """Test whether a rule's probability is P(C), by its likelihood ratio.

    Parameters
    ----------
    r, n
        The training examples that the rule gets right, and that it covers.
    prior
        P(C).
    noise
        As in `likelihood_ratio`.

    Returns
    -------
    float or ndarray
        The p-value, from χ² with one degree of freedom.

    Examples
    --------
    >>> round(likelihood_ratio_p_value(9, 20, 0.3), 3)
    0.158
    """
    value = erfc(np.sqrt(likelihood_ratio(r, n, prior, noise=noise) / 2))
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
    """D, N, s and P(A), in one shape."""
    if size is None or total is None:
        raise InputError("The domain method needs domain_size (D) and total (N, the size of the training set).")
    named = {"n": n, "prior": prior, "domain_size": p.DOMAIN_SIZE.array(size), "total": p.TOTAL.array(total)}
    if class_total is not None:
        named["class_total"] = p.CLASS_TOTAL.array(class_total)
    if cover is not None:
        named["cover"] = p.COVER.array(cover)
    _shape(named)

    size, total = named["domain_size"], named["total"]
    class_total = named.get("class_total", prior * total)
    cover = named.get("cover", n / total)
    _refuse(size <= total, "domain_size", size, "must be greater than total", total)
    _refuse(n > total, "n", n, "is greater than total", total)
    _refuse(class_total > total, "class_total", class_total, "is greater than total", total)
    _refuse(cover * size < n * (1 - 1e-12), "cover", cover, "leaves fewer examples in the domain than n", n)
    return list(np.broadcast_arrays(size, total, class_total, cover))
