"""The rank test, and a verdict on each of the paper's claims, from a run of its experiments."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from cpest.common.statistics import mean_and_error
from cpest.lab.paper import KRK, UNTUNED, Paper
from cpest.rules import evaluation
from cpest.rules.methods import LABELS

NOT_DRUGS = ["Proteins", *KRK]


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)[np.argsort(order)]


def rank_test(errors: pd.DataFrame) -> tuple[pd.Series, float, pd.DataFrame]:
    """Mean ranks, Friedman's p-value, and a sign test of each pair with Holm's correction. A row is a block.

    Only the order within a block counts, because the data sets' errors are on different scales.
    """
    errors, pairs = errors[UNTUNED].round(12), []
    ranks = errors.rank(axis=1).mean().sort_values()
    for pair in combinations(ranks.index, 2):
        (wins, better), (losses, worse) = sorted(
            (((errors[a] < errors[b]).sum(), a) for a, b in (pair, pair[::-1])), reverse=True
        )
        pairs.append((better, worse, wins, losses, stats.binomtest(wins, wins + losses).pvalue if wins else 1.0))
    table = pd.DataFrame(pairs, columns=["better", "worse", "wins", "losses", "p_value"])
    friedman = float(stats.friedmanchisquare(*errors.T.to_numpy()).pvalue)
    return ranks, friedman, table.assign(p_value=holm(table["p_value"].to_numpy()))


def _sign(margins: pd.Series) -> int:
    """1 or −1 if the mean over seeds is more than two standard errors from 0, and otherwise 0."""
    mean, error = mean_and_error(margins)
    return int(np.sign(mean)) if abs(mean) > 2 * np.nan_to_num(error) else 0


def _verdict(claim: str, test: str, signs: dict[str, int]) -> dict[str, str]:
    """A claim holds if it does in every case."""
    words = {1: "Holds", -1: "Fails", 0: "Unclear"}
    found = set(signs.values())
    verdict = words[min(found)] if len(found) == 1 else "Mixed" if {1, -1} <= found else f"{words[sum(found)]} in part"
    cases = {sign: ", ".join(name for name in signs if signs[name] == sign) for sign in words}
    said = " ".join(f"{words[sign]}: {names}." for sign, names in cases.items() if names)
    return {"claim": claim, "verdict": verdict, "evidence": f"{test} {said}"}


def verdicts(paper: Paper) -> pd.DataFrame:
    data = dict(list(paper.errors.groupby("data")))

    def against(name: str, method: str, rivals: list[str], direction: int) -> int:
        return min(_sign(direction * (data[name][method] - data[name][rival])) for rival in rivals if rival != method)

    def halves(rules: pd.DataFrame) -> float:
        errors = evaluation.by_significance(rules)["error"].to_numpy()
        return float(errors[len(errors) // 2 :].mean() - errors[: len(errors) // 2].mean())

    lower = paper.rules.groupby(["method", "seed"]).apply(halves)
    sums = paper.reliability.groupby(["method", "seed"])[["expected_within", "within"]].sum()
    short = sums["expected_within"] - sums["within"]
    model = "Winkler's" if paper.noise_model == "winkler" else "The exact"
    found = [
        _verdict(
            "Outside Drugs, relative frequency is worst.",
            "Its error against that of each other estimator of Table 3.",
            {name: against(name, "frequency", UNTUNED, 1) for name in NOT_DRUGS},
        ),
        _verdict(
            "Outside Drugs, √n is the best of the untuned estimators that use P(C).",
            "Its error against that of Unit and of Pseudo-Bayes.",
            {name: against(name, "sqrt", ["unit", "pseudo-bayes"], -1) for name in NOT_DRUGS},
        ),
        _verdict(
            "Significant rules have lower error.",
            "The more significant half of the KRK rules against the rest.",
            {LABELS[method]: _sign(each) for method, each in lower.groupby("method")},
        ),
        _verdict(
            "Significance promises too much.",
            "KRK rules within t against the number expected.",
            {LABELS[method]: _sign(each) for method, each in short.groupby("method")},
        ),
        _verdict(
            f"{model} correction works.",
            "Unit's error with the correction against Unit's with the noise ignored.",
            {name: against(name, "unit", ["unit, uncorrected"], -1) for name in KRK},
        ),
    ]
    return pd.DataFrame(found)
