"""From the evidence and a table's assumptions to each rule's posterior. This is the quick step."""

from dataclasses import dataclass, replace

import numpy as np

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, Ints
from cpest.common.errors import counted
from cpest.estimation.beta import credible_interval
from cpest.estimation.noise import denoise
from cpest.estimation.posterior import Posterior
from cpest.model.posterior import posterior as posterior_of
from cpest.rules.analysis import Analysis
from cpest.rules.assessment import held_out
from cpest.rules.assessment.gathering import Gathered

LEAF_SHARE = 0.35  # A leaf's rate is worth this many fresh examples for each of n + BORROWED.
BORROWED = 12
MARGIN = 1.2  # Over n + BORROWED, the share of the way to P(C) that keeps a leaf's mean off 0 and 1.

ADVICE = {
    "data": "Assessed on the training data. Test counts would narrow the intervals.",
    "data and test": "Assessed on the training data and the test counts, the best evidence there is.",
    "test": "Assessed on the test counts. The training data would improve the estimates.",
    "tree": "Assessed on the tree's own structure. The training data or test counts would improve the estimates.",
    "counts": (
        "Estimated from the counts alone: if the rules were learnt on these counts, they will do worse than shown. "
        "The training data or test counts would correct that."
    ),
}
WEIGHTS = (
    "r and n are sums of weights, not numbers of examples, so they give no interval, significance or shortlist. "
    "The training data would give all three."
)
TRUE_LABELS = "The correction for noise aims at the true labels, not at the recorded ones."


@dataclass(frozen=True, eq=False)
class Assessment:
    """A posterior for each rule that allows for the rule's selection.

    Attributes
    ----------
    posterior
        A rule whose counts are weights has none, so that all but its estimate is NaN.
    estimate
        The posterior mean.
    basis
        "data", "test", "tree" or "counts": the first of these that the rule has.
    notes
        Which basis was used, and what would improve it.
    """

    posterior: Posterior
    estimate: Floats
    basis: np.ndarray
    notes: tuple[str, ...]

    def take(self, rules: Ints) -> "Assessment":
        return Assessment(self.posterior.take(rules), self.estimate[rules], self.basis[rules], self.notes)

    def interval(self, level: float = p.LEVEL.default) -> tuple[Floats, Floats]:
        """The ends of `credible_interval`. From counts alone the tails are always equal, as `unit`'s are."""
        lower, upper = credible_interval(self.posterior, level)
        plain = np.flatnonzero(self.basis == "counts")
        lower[plain], upper[plain] = self.posterior.take(plain).quantiles((1 - level) / 2, (1 + level) / 2)
        return np.minimum(lower, self.estimate), np.maximum(upper, self.estimate)

    def significance(self, t: float = p.T.default) -> Floats:
        """The posterior mass within t of the estimate."""
        return self.posterior.mass(self.estimate - t, self.estimate + t)

    def probability_above(self, threshold: float) -> Floats:
        """P(p > threshold)."""
        return self.posterior.mass(np.array(threshold), np.array(1.0))


def assess(evidence: Gathered, analysis: Analysis) -> Assessment:
    """Give each rule the posterior that its best evidence supports. Noise always follows the exact model."""
    analysis = analysis.assuming(noise_model="exact")
    table, prior, (phi, psi) = analysis.table, analysis.prior, analysis.rates
    share = evidence.independent_share
    r: Floats = table.r * share
    n: Floats = table.n * share
    test = _test_counts(analysis, share)
    has_data, has_tree, tested = ~np.isnan(evidence.data.n), ~np.isnan(evidence.tree_rates), test.n > 0
    basis = np.select([has_data, tested, has_tree], ["data", "test", "tree"], "counts").astype(object)

    # Without a rate, a rule has `unit`'s prior, which its training counts update.
    rated = has_data | (has_tree & (table.n > 0))
    leaves = beta_about(evidence.tree_rates, LEAF_SHARE * (n + BORROWED), MARGIN / (n + BORROWED), prior, phi, psi)
    a, b = np.where(rated, leaves, (prior, 1 - prior))
    modelled = posterior_of(evidence.data.take(np.flatnonzero(has_data)), phi[has_data], psi[has_data])
    a[has_data], b[has_data] = modelled.a, modelled.b
    r, n = np.where(rated, 0, r), np.where(rated, 0, n)

    if tested.any():
        a, b = _before_test(a, b, rated, analysis, test)
        r, n, phi, psi = test
    noiseless = phi + psi == 0
    a, b = np.where(noiseless, a + r, a), np.where(noiseless, b + n - r, b)
    r, n = np.where(noiseless, 0, r), np.where(noiseless, 0, n)

    posterior = Posterior(a, b, r, n, phi, psi, smooth=np.full(len(table), True), atom=np.full(len(table), np.nan))
    estimate = posterior.mean
    if evidence.weighted:
        posterior = replace(posterior, smooth=tested)
    return Assessment(posterior, estimate, basis, _notes(basis, tested, evidence, analysis))


def beta_about(
    rate: Floats, size: Floats, margin: Floats, prior: Floats, phi: Floats, psi: Floats
) -> tuple[Floats, Floats]:
    """The parameters a and b of the posterior of the true probability, given a rate of recorded labels and its size.

    The mean θ is the rate corrected for noise (7), kept `margin`/(1 − φ − ψ) of the way from 0 or 1 to P(C). Noise also
    takes its share of the information, as in Winkler's n*/n (9), here at the recorded rate u = ψ + (1 − φ − ψ)θ:

        a + b = size · (1 − φ − ψ)² θ(1 − θ)/(u(1 − u))
    """
    kept = 1 - phi - psi
    margin = np.minimum(margin / kept, 1)
    mean = np.clip(denoise(rate, phi, psi), margin * prior, 1 - margin * (1 - prior))
    mean = np.clip(mean, np.finfo(float).eps, 1 - np.finfo(float).eps)
    recorded = psi + kept * mean
    weight = size * kept**2 * mean * (1 - mean) / (recorded * (1 - recorded))
    return weight * mean, weight * (1 - mean)


def _test_counts(analysis: Analysis, share: Floats) -> held_out.HeldOut:
    """A rule's test rows are taken to come in groups like its training rows, and so to be worth the same share."""
    r, n = share * analysis.table.column("test_r"), share * analysis.table.column("test_n")
    known = ~np.isnan(r + n)
    phi, psi = analysis.rates if analysis.assumptions.noisy_test else (np.zeros(len(r)), np.zeros(len(r)))
    return held_out.HeldOut(np.where(known, r, 0), np.where(known, n, 0), phi, psi)


def _before_test(
    a: Floats, b: Floats, rated: Bools, analysis: Analysis, test: held_out.HeldOut
) -> tuple[Floats, Floats]:
    """The priors for the test counts. Rules with a rate and rules without are judged apart."""
    table, prior, (phi, psi) = analysis.table, analysis.prior, analysis.rates
    plain = ~rated
    groups = (
        (rated, held_out.from_posterior(a[rated], b[rated], prior[rated])),
        (plain, held_out.from_counts(table.r[plain], table.n[plain], prior[plain], phi[plain], psi[plain])),
    )
    a, b = a.copy(), b.copy()
    for rules, candidates in groups:
        if rules.any():
            counts = held_out.HeldOut(*(column[rules] for column in test))
            a[rules], b[rules] = held_out.cross_fitted_prior(candidates, counts)
    return a, b


def _notes(basis: np.ndarray, tested: Bools, evidence: Gathered, analysis: Analysis) -> tuple[str, ...]:
    sizes = {name: int((basis == name).sum()) for name in ("data", "test", "tree", "counts")}
    main, *others = sorted(sizes, key=lambda name: -sizes[name])
    notes = [ADVICE["data and test" if main == "data" and tested.any() else main]]
    for name in others:
        if sizes[name]:
            notes.append(f"The basis of {counted(sizes[name], 'rule')} is '{name}'.")
    if evidence.weighted and not tested.all():
        notes.append(WEIGHTS)
    phi, psi = analysis.rates
    if (phi + psi > 0).any():
        notes.append(TRUE_LABELS)
        if tested.any():
            state = "as noisy as the training labels" if analysis.assumptions.noisy_test else "free of noise"
            notes.append(f"The test labels are taken to be {state}.")
    return tuple(notes)
