"""Recalibrate significance by logistic regression on held-out hits."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import root
from scipy.special import expit, logit

from cpest.common import parameters as p
from cpest.common.arrays import Floats
from cpest.common.errors import InputError
from cpest.estimation.methods import DEFAULT_METHOD, bayesian
from cpest.rules import priors
from cpest.rules.analysis import Analysis, TableNoise, analyse
from cpest.rules.evaluation.errors import BINS, bin_of, hits
from cpest.rules.evaluation.predictive import predictive
from cpest.rules.readers.recognition import RuleSource
from cpest.tables.folds import assign_folds

FOLDS = 10
LEAST_RULES = 10
RIDGE = np.array([0.1, 1.0, 1.0, 1.0])  # Keeps a fit on few rules, or on rules that all miss, finite.
TYPICAL_LOG_COVER = 3.0  # Centres log(1 + n), so that the ridge does not tie it to the intercept.
END_SCALE = 3.0  # Lets the ridge allow a large effect for a band that reaches 0 or 1.


class Scores(NamedTuple):
    gap: float  # Between promise and hit rate, averaged over the bins by their size.
    brier: float


def features(rules: Analysis, method: str) -> Floats:
    """An intercept, logit significance, log n, and whether ±t reaches 0 or 1, where many a learnt rule's truth lies."""
    result = rules.estimate(method)
    log_odds = logit(np.clip(result.significance, 1e-3, 1 - 1e-3))
    log_cover = np.log1p(rules.table.n) - TYPICAL_LOG_COVER
    reaches_end = np.abs(result.value - 0.5) >= 0.5 - rules.assumptions.t
    return np.column_stack([np.ones(len(rules)), log_odds, log_cover, np.where(reaches_end, END_SCALE, 0.0)])


def regression(x: Floats, hit: Floats, start: Floats | None = None) -> Floats:
    """Fit the coefficients w of P(hit) = expit(x·w), with a ridge penalty, as the one root of the gradient."""

    def gradient(weights: Floats) -> Floats:
        return x.T @ (expit(x @ weights) - hit) + RIDGE * weights

    def hessian(weights: Floats) -> Floats:
        chance = expit(x @ weights)
        return (x.T * (chance * (1 - chance))) @ x + np.diag(RIDGE)

    if start is None:
        start = np.zeros(x.shape[1])
    return root(gradient, start, method="lm", jac=hessian, tol=1e-12).x


def recalibrated(rules: Analysis, method: str) -> tuple[Floats, Floats]:
    """Each rule's recalibrated significance, and the constant that it must beat; neither saw the rule's target."""
    p.one_of("method", method, bayesian())
    x, hit = features(rules, method), hits(rules, method)
    known = np.flatnonzero(~np.isnan(hit) & ~np.isnan(x).any(axis=1))
    if len(known) < LEAST_RULES:
        raise InputError(f"Recalibration needs {LEAST_RULES} rules with a significance and a target, not {len(known)}.")

    of_all = regression(x[known], hit[known])
    chance = expit(x @ of_all)
    constant = np.full(len(rules), hit[known].mean())
    folds = assign_folds(len(known), FOLDS, seed=0)
    for fold in range(FOLDS):
        held_out, rest = known[folds == fold], known[folds != fold]
        chance[held_out] = expit(x[held_out] @ regression(x[rest], hit[rest], of_all))
        constant[held_out] = hit[rest].mean()
    return chance, constant


def scores(chance: Floats, hit: Floats) -> Scores:
    """Score promised chances against what happened. Lower is better."""
    known = ~np.isnan(chance + hit)
    excess = (chance - hit)[known]
    excess_by_bin = np.bincount(bin_of(chance[known]), excess, BINS)
    return Scores(float(np.abs(excess_by_bin).sum() / len(excess)), float(np.mean(excess**2)))


def calibrate_rules(
    table: RuleSource,
    *,
    method: str = DEFAULT_METHOD,
    prior: priors.Prior | None = None,
    noise: TableNoise = None,
    noise_model: str = "exact",
    m: ArrayLike = p.M.default,
    t: float = p.T.default,
    noisy_test: bool = False,
) -> pd.DataFrame:
    """Give three chances, for each rule, that its estimate is within t of its target.

    Parameters
    ----------
    table
        A rule table, or its file, in which at least 10 rules have test counts or a truth.
    method, prior, noise, noise_model, m, t
        As in `estimate_rules`. The method must have a posterior.
    noisy_test
        As in `evaluate_rules`.

    Returns
    -------
    DataFrame
        `significance` is the paper's. `predictive` allows for the sampling error of the rule's test counts.
        `recalibrated` is learnt from how often the table's other rules were within t.

    Examples
    --------
    >>> from cpest import data, read_rules
    >>> calibrate_rules(read_rules(data.PROTEIN_RULES)).mean().round(2).to_dict()
    {'significance': 0.26, 'predictive': 0.18, 'recalibrated': 0.07}
    """
    rules = analyse(table, prior, noise=noise, noise_model=noise_model, m=m, t=t, noisy_test=noisy_test)
    learnt, _ = recalibrated(rules, method)
    expected = np.where(np.isnan(rules.target), np.nan, predictive(rules, method))
    columns = {"significance": rules.estimate(method).significance, "predictive": expected, "recalibrated": learnt}
    return pd.DataFrame(columns, index=rules.table.frame.index)
