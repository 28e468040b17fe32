"""The rank test, and a verdict on each of the paper's claims, from a run of its experiments."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from cpest.common.statistics import mean_and_error
from cpest.estimation.methods import METHODS
from cpest.lab.paper import KRK, UNTUNED, Paper
from cpest.rules.evaluation import errors as evaluation

NOT_DRUGS = ["Proteins", *KRK]
OUTCOMES = {1: "Holds", -1: "Fails", 0: "Unclear"}


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down correction of p-values for multiple tests."""
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)[np.argsort(order)]


def rank_test(errors: pd.DataFrame) -> tuple[pd.Series, float, pd.DataFrame]:
    """Mean ranks, Friedman's p-value, and a sign test of each pair with Holm's correction. A row is a block.

    Only the order within a block counts, because the data sets' errors are on different scales.
    """
    errors = errors[UNTUNED].round(12)
    ranks = errors.rank(axis=1).mean().sort_values()
    pairs = []
    for better, worse in combinations(ranks.index, 2):
        wins = int((errors[better] < errors[worse]).sum())
        losses = int((errors[worse] < errors[better]).sum())
        if losses > wins:
            better, worse, wins, losses = worse, better, losses, wins
        p_value = stats.binomtest(wins, wins + losses).pvalue if wins else 1.0
        pairs.append((better, worse, wins, losses, p_value))
    table = pd.DataFrame(pairs, columns=["better", "worse", "wins", "losses", "p_value"])
    friedman = float(stats.friedmanchisquare(*errors.T.to_numpy()).pvalue)
    return ranks, friedman, table.assign(p_value=holm(table["p_value"].to_numpy()))


def _sign(margins: pd.Series) -> int:
    """1 or −1 if the mean over seeds is more than two standard errors from 0, and otherwise 0."""
    mean, error = mean_and_error(margins)
    if abs(mean) > 2 * np.nan_to_num(error):
        return int(np.sign(mean))
    return 0


def _verdict(claim: str, test: str, signs: dict[str, int]) -> dict[str, str]:
    """A claim's row of the table. `signs` says for each case whether the claim holds there."""
    seen = set(signs.values())
    if len(seen) == 1:
        verdict = OUTCOMES[seen.pop()]
    elif {1, -1} <= seen:
        verdict = "Mixed"
    else:
        verdict = "Holds in part" if 1 in seen else "Fails in part"
    evidence = [test]
    for sign, outcome in OUTCOMES.items():
        if cases := [name for name in signs if signs[name] == sign]:
            evidence.append(f"{outcome}: {', '.join(cases)}.")
    return {"claim": claim, "verdict": verdict, "evidence": " ".join(evidence)}


def _gain_of_the_significant_half(rules: pd.DataFrame) -> float:
    errors = evaluation.ranked_errors(rules)
    half = len(errors) // 2
    return float(errors[half:].mean() - errors[:half].mean())


def _signs_by_method(margins: pd.Series) -> dict[str, int]:
    return {METHODS[method].label: _sign(by_seed) for method, by_seed in margins.groupby("method")}


def verdicts(paper: Paper) -> pd.DataFrame:
    """A row for each of the paper's claims, with the verdict and its evidence."""
    errors = dict(list(paper.errors.groupby("data")))

    def is_worst(data: str, method: str, rivals: list[str]) -> int:
        return min(_sign(errors[data][method] - errors[data][rival]) for rival in rivals if rival != method)

    def is_best(data: str, method: str, rivals: list[str]) -> int:
        return min(_sign(errors[data][rival] - errors[data][method]) for rival in rivals)

    gains = paper.rules.groupby(["method", "seed"]).apply(_gain_of_the_significant_half)
    sums = paper.reliability.groupby(["method", "seed"])[["expected_within", "within"]].sum()
    model = "Winkler's" if paper.noise_model == "winkler" else "The exact"
    rows = [
        _verdict(
            "Outside Drugs, relative frequency is worst.",
            "Its error against that of each other estimator of Table 3.",
            {data: is_worst(data, "frequency", UNTUNED) for data in NOT_DRUGS},
        ),
        _verdict(
            "Outside Drugs, √n is the best of the untuned estimators that use P(C).",
            "Its error against that of Unit and of Pseudo-Bayes.",
            {data: is_best(data, "sqrt", ["unit", "pseudo-bayes"]) for data in NOT_DRUGS},
        ),
        _verdict(
            "Significant rules have lower error.",
            "The more significant half of the KRK rules against the rest.",
            _signs_by_method(gains),
        ),
        _verdict(
            "Significance promises too much.",
            "KRK rules within t against the number expected.",
            _signs_by_method(sums["expected_within"] - sums["within"]),
        ),
        _verdict(
            f"{model} correction works.",
            "Unit's error with the correction against Unit's with the noise ignored.",
            {data: is_best(data, "unit", ["unit, uncorrected"]) for data in KRK},
        ),
    ]
    return pd.DataFrame(rows)
