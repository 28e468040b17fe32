"""Significance that keeps its promise: a logistic regression of hits on the paper's significance and little else."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from cpest.common import parameters as p
from cpest.common.arrays import Floats
from cpest.common.errors import InputError
from cpest.rules.evaluation import BINS, bin_of, hits
from cpest.rules.methods import BAYESIAN
from cpest.rules.predictive import predictive
from cpest.rules.table import Rules, TableNoise

FOLDS = 10
LEAST_RULES = 10
RIDGE = np.array([0.1, 1.0, 1.0, 1.0])  # Keeps a fit on few rules, or on rules that all miss, finite.


def features(rules: Rules, method: str) -> Floats:
    """The last says whether the band of ±t reaches 0 or 1, where the truth of many a learnt rule lies."""
    found = rules.estimate(method)
    significance, at_end = np.clip(found.significance, 1e-3, 1 - 1e-3), np.abs(found.value - 0.5) >= 0.5 - rules.t
    return np.column_stack([np.ones(len(rules)), logit(significance), np.log1p(rules.column("n")) - 3, 3.0 * at_end])


def regression(x: Floats, hit: Floats) -> Floats:
    """The coefficients, by Newton's method."""
    weights = np.zeros(x.shape[1])
    for _ in range(100):
        chance = expit(x @ weights)
        curvature = (x.T * (chance * (1 - chance))) @ x + np.diag(RIDGE)
        step = np.linalg.solve(curvature, x.T @ (hit - chance) - RIDGE * weights)
        weights += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-8:
            break
    return weights


def recalibrated(rules: Rules, method: str) -> tuple[Floats, Floats]:
    """Each rule's recalibrated significance, and the constant that it must beat; neither saw the rule's target."""
    p.one_of("method", method, BAYESIAN)
    x, hit = features(rules, method), hits(rules, method)
    known = np.flatnonzero(~np.isnan(hit + x[:, 1]))
    if len(known) < LEAST_RULES:
        raise InputError(f"Recalibration needs {LEAST_RULES} rules with a significance and a target, not {len(known)}.")
    chance, constant = expit(x @ regression(x[known], hit[known])), np.full(len(rules), hit[known].mean())
    fold = np.random.default_rng(0).permutation(len(known)) % FOLDS
    for each in range(FOLDS):
        held, rest = known[fold == each], known[fold != each]
        chance[held], constant[held] = expit(x[held] @ regression(x[rest], hit[rest])), hit[rest].mean()
    return chance, constant


def scores(chance: Floats, hit: Floats) -> tuple[float, float]:
    """The gap between promise and hit rate, averaged over the bins by their size, and the Brier score."""
    known = ~np.isnan(chance + hit)
    miss = (chance - hit)[known]
    return float(np.abs(np.bincount(bin_of(chance[known]), miss, BINS)).sum() / len(miss)), float(np.mean(miss**2))


def calibrate_rules(
    table: pd.DataFrame,
    *,
    method: str = "unit",
    noise: TableNoise = None,
    noise_model: str = "exact",
    m: float = p.M.default,
    t: float = p.T.default,
    noisy_test: bool = False,
) -> pd.DataFrame:
    """Three chances, for each rule, that its estimate is within t of its target.

    `significance` is the paper's. `predictive` allows for the sampling error of the rule's test counts.
    `recalibrated` is learnt from how often other rules of the table were within t.
    """
    rules = Rules(table, noise, noise_model, m, t, noisy_test=noisy_test)
    learnt, _ = recalibrated(rules, method)
    expected = np.where(np.isnan(rules.target), np.nan, predictive(rules, method))
    columns = {"significance": rules.estimate(method).significance, "predictive": expected, "recalibrated": learnt}
    return pd.DataFrame(columns, index=table.index)
