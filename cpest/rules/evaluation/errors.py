"""Judging estimators against test counts or the truth, as in section 8 of Cussens' paper."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cpest.common import parameters as p
from cpest.common.arrays import Floats, Ints
from cpest.common.errors import InputError
from cpest.estimation.methods import METHODS
from cpest.rules import priors
from cpest.rules.analysis import Analysis, TableNoise, analyse
from cpest.rules.evaluation.predictive import predictive
from cpest.rules.readers.recognition import RuleSource

BINS = 10
PREDICTED_PER_BIN = 1_000  # The predictive expectation of a fuller bin is estimated from this many of its rules.


def squared_errors(rules: Analysis, method: str) -> Floats:
    """(estimate − target)² for each rule; NaN for one without a target."""
    return (rules.estimate(method).value - rules.target) ** 2


def mean_error(rules: Analysis, values: Floats) -> float:
    """The unweighted mean of (value − target)², over the rules that have a target."""
    return float(np.mean((values - rules.target)[rules.judged] ** 2))


def error_of(rules: Analysis, method: str, m: float | Floats | None = None) -> float:
    """A method's mean squared error, with the assumed m or with another."""
    result = rules.estimate(method) if m is None else rules.estimate_with(method, m)
    return mean_error(rules, result.value)


def errors(rules: Analysis) -> pd.DataFrame:
    """Table 3: each method's mean squared error."""
    if not len(rules.judged):
        raise InputError("No rule can be judged: the table needs test_r and test_n (above 0), or truth.")
    names = [name for name, method in METHODS.items() if rules.supports(method)]
    mse = [error_of(rules, name) for name in names]
    return pd.DataFrame({"method": names, "mse": mse, "rules": len(rules.judged)})


def judged_rules(rules: Analysis, method: str) -> pd.DataFrame:
    """The rules that have a target and a significance, with their squared error. The index is their place."""
    table, significance, error = rules.table, rules.estimate(method).significance, squared_errors(rules, method)
    rows = np.flatnonzero(~np.isnan(significance + error))
    columns = {"r": table.r, "n": table.n, "significance": significance, "error": error}
    if "rule" in table.frame:
        columns["rule"] = table.frame["rule"].array
    return pd.DataFrame({name: values[rows] for name, values in columns.items()}, rows)


def ranked_errors(judged: pd.DataFrame) -> Floats:
    """The errors of the most significant rules first; among equals the larger n, and then the order of the file."""
    n, significance, error = (judged[name].to_numpy(float) for name in ("n", "significance", "error"))
    return error[np.lexsort((-n, -significance.round(12)))]


def retained(judged: pd.DataFrame) -> Floats:
    """Figure 1: the mean squared error of the 1, 2, 3… most significant rules."""
    return np.cumsum(ranked_errors(judged)) / np.arange(1, len(judged) + 1)


def hits(rules: Analysis, method: str) -> Floats:
    """1 where the estimate is within t of the target, 0 where it is not, and NaN without a target."""
    error = squared_errors(rules, method)
    return np.where(np.isnan(error), np.nan, error <= rules.assumptions.t**2 * (1 + 1e-12))


def bin_of(chance: Floats) -> Ints:
    """Which tenth of [0, 1] a chance falls in. The last is closed."""
    return np.minimum((chance * BINS).round(11).astype(int), BINS - 1)


def reliability(rules: Analysis, method: str) -> pd.DataFrame:
    """Table 5: in each bin of significance, the rules within t of their target, and how many should be."""
    significance = rules.estimate(method).significance
    rows = rules.judged[~np.isnan(significance[rules.judged])]
    bins = bin_of(significance[rows])
    size = np.bincount(bins, minlength=BINS)
    within = np.bincount(bins, hits(rules, method)[rows], BINS).astype(int)

    rng = np.random.default_rng(0)
    members = [np.flatnonzero(bins == index) for index in range(BINS)]
    sampled = np.concatenate([rng.permutation(in_bin)[:PREDICTED_PER_BIN] for in_bin in members])
    if len(sampled) == len(rules):  # The table's own estimates serve.
        predicted = np.bincount(bins, predictive(rules, method), BINS)
    else:
        predicted = np.bincount(bins[sampled], predictive(rules.take(rows[sampled]), method), BINS)
    return pd.DataFrame(
        {
            "bin_from": np.arange(BINS) / BINS,
            "rules": size,
            "above": size - within,
            "within": within,
            "expected_within": (np.arange(BINS) + 0.5) / BINS * size,
            "predicted_within": predicted * np.maximum(size / PREDICTED_PER_BIN, 1),
        }
    )


def evaluate_rules(
    table: RuleSource,
    *,
    prior: priors.Prior | None = None,
    noise: TableNoise = None,
    noise_model: str = "exact",
    m: ArrayLike = p.M.default,
    domain_size: float | None = None,
    noisy_test: bool = False,
) -> pd.DataFrame:
    """Compare the estimators by the mean of (estimate − target)², as in the paper's Table 3.

    A rule's target is its `truth`, or else test_r/test_n. Rules that have neither are left out.

    Parameters
    ----------
    table
        A rule table, or its file, with test counts or a truth.
    prior, noise, noise_model, m
        As in `estimate_rules`.
    domain_size
        D. The "domain" method joins in when it is given.
    noisy_test
        Whether the test labels are noisy too. Test accuracy is then corrected by equation 7, without clipping.

    Returns
    -------
    DataFrame
        A row for each method: its name, its `mse`, and the number of `rules` that were judged.

    Examples
    --------
    >>> from cpest import data, read_rules
    >>> mse = evaluate_rules(read_rules(data.PROTEIN_RULES)).set_index("method")["mse"]
    >>> mse.idxmin(), mse.idxmax()
    ('sqrt', 'frequency')
    """
    rules = analyse(
        table, prior, noise=noise, noise_model=noise_model, m=m, domain_size=domain_size, noisy_test=noisy_test
    )
    return errors(rules)
