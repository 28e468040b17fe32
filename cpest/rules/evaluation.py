"""Judging estimators against test counts or the truth, as in section 8 of Cussens' paper."""

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Floats, Ints
from cpest.common.errors import InputError
from cpest.rules import priors
from cpest.rules.methods import METHODS
from cpest.rules.predictive import predictive
from cpest.rules.table import Rules, TableNoise

BINS = 10
PREDICTED_PER_BIN = 1_000  # The predictive expectation of a fuller bin is estimated from this many of its rules.


def squared_errors(rules: Rules, method: str) -> Floats:
    return (rules.estimate(method).value - rules.target) ** 2


def mean_error(rules: Rules, values: Floats) -> float:
    return float(np.mean((values - rules.target)[rules.judged] ** 2))


def error_of(rules: Rules, method: str, m: float | Floats | None = None) -> float:
    """A method's mean squared error, with the table's own m or with another."""
    return mean_error(rules, (rules.estimate(method) if m is None else rules.fit(method, m)).value)


def errors(rules: Rules) -> pd.DataFrame:
    """Table 3: each method's mean squared error."""
    if not len(rules.judged):
        raise InputError("No rule can be judged: the table needs test_r and test_n (above 0), or truth.")
    methods = [name for name in METHODS if name != "domain" or rules.domain_size is not None]
    mse = [error_of(rules, method) for method in methods]
    return pd.DataFrame({"method": methods, "mse": mse, "rules": len(rules.judged)})


def judged_rules(rules: Rules, method: str) -> pd.DataFrame:
    """The rules that have a target and a significance, with their squared error. The index is their place."""
    columns = {name: rules.column(name) for name in ("r", "n")}
    columns |= {"significance": rules.estimate(method).significance, "error": squared_errors(rules, method)}
    found = pd.DataFrame(columns).dropna()
    return found.assign(rule=rules.table["rule"].array.take(found.index)) if "rule" in rules.table else found


def by_significance(judged: pd.DataFrame) -> pd.DataFrame:
    """The most significant first; among equals the larger n, and then the order of the file."""
    return judged.iloc[np.lexsort((-judged["n"], -judged["significance"].round(12)))]


def retained(judged: pd.DataFrame) -> Floats:
    """Figure 1: the mean squared error of the 1, 2, 3… most significant rules."""
    ordered = by_significance(judged[["n", "significance", "error"]])["error"].to_numpy()
    return np.cumsum(ordered) / np.arange(1, len(ordered) + 1)


def hits(rules: Rules, method: str) -> Floats:
    """1 where the estimate is within t of the target, 0 where it is not, and NaN without a target."""
    error = squared_errors(rules, method)
    return np.where(np.isnan(error), np.nan, error <= rules.t**2 * (1 + 1e-12))


def bin_of(chance: Floats) -> Ints:
    return np.minimum((chance * BINS).round(11).astype(int), BINS - 1)


def reliability(rules: Rules, method: str) -> pd.DataFrame:
    """Table 5: in each bin of significance, the rules within t of their target, and how many should be."""
    significance = rules.estimate(method).significance
    rows = rules.judged[~np.isnan(significance[rules.judged])]
    place = bin_of(significance[rows])
    size = np.bincount(place, minlength=BINS)
    within = np.bincount(place, hits(rules, method)[rows], BINS).astype(int)
    rng = np.random.default_rng(0)
    chosen = np.concatenate([rng.permutation(np.flatnonzero(place == i))[:PREDICTED_PER_BIN] for i in range(BINS)])
    predicted = np.bincount(place[chosen], predictive(rules.take(rows[chosen]), method), BINS)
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
    table: pd.DataFrame,
    *,
    prior: priors.Prior | None = None,
    noise: TableNoise = None,
    noise_model: str = "exact",
    m: float = p.M.default,
    domain_size: float | None = None,
    noisy_test: bool = False,
) -> pd.DataFrame:
    """Each method's mean squared error against `truth`, or else the test accuracy, and on how many rules.

    The `domain` method joins in when `domain_size` is given. `noisy_test` says that the test labels are noisy too.
    """
    table = priors.with_prior(table, prior)
    return errors(Rules(table, noise, noise_model, m, domain_size=domain_size, noisy_test=noisy_test))
