"""The paper's five experiments, repeated over seeds."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Progress, no_progress
from cpest.lab import published
from cpest.lab.runs import Run, run
from cpest.rules import evaluation
from cpest.rules.evaluation import error_of
from cpest.rules.table import Rules
from cpest.rules.tuning import Tuning

SETTINGS = dict(
    zip(published.DOMAINS, [("proteins", 0.0), ("drugs", 0.0), ("krk", 0.05), ("krk", 0.1), ("krk", 0.2)], strict=True)
)
KRK = published.DOMAINS[2:]
UNTUNED = ["pseudo-bayes", "unit", "sqrt", "laplace", "frequency"]
RANKED = list(published.ABOVE)
TARGETS = {"test": "Test accuracy (the paper's)", "truth": "Truth, where it is known"}


@dataclass(frozen=True)
class Paper:
    """Every frame has the columns `seed` and `data`; the last two are for KRK only, and also have `method`."""

    noise_model: str
    target: str
    errors: pd.DataFrame  # Each method's mean squared error, and the m and D that were chosen.
    rules: pd.DataFrame  # Each judged rule's n, significance and squared error.
    reliability: pd.DataFrame


def scored_on(table: pd.DataFrame, target: str) -> pd.DataFrame:
    p.one_of("target", target, TARGETS)
    return table if target == "truth" else table.drop(columns="truth", errors="ignore")


def reproduce(
    repeats: int = 1,
    seed: int = 0,
    noise_model: str = "winkler",
    target: str = "test",
    progress: Progress = no_progress,
) -> Paper:
    errors, rules, reliability = [], [], []
    jobs = [(each, name) for each in range(seed, seed + p.REPEATS.integer(repeats)) for name in SETTINGS]
    for done, (each, name) in enumerate(jobs, 1):
        learnt = run(SETTINGS[name][0], noise=SETTINGS[name][1], seed=each)
        found = Rules(scored_on(learnt.table, target), noise_model=noise_model)
        tuning, keys = Tuning(found), {"seed": each, "data": name}
        found = replace(found, m=tuning.hindsight_m, domain_size=tuning.hindsight_domain_size)
        errors.append(keys | _errors(learnt, found))
        for method in RANKED if name in KRK else []:
            rules.append(evaluation.judged_rules(found, method).assign(**keys, method=method))
            reliability.append(evaluation.reliability(found, method).assign(**keys, method=method))
        progress(done / len(jobs))
    return Paper(
        noise_model,
        target,
        pd.DataFrame(errors),
        *(pd.concat(each, ignore_index=True) for each in (rules, reliability)),
    )


def paper_errors(
    *, repeats: int = 5, seed: int = 0, noise_model: str = "winkler", target: str = "test"
) -> pd.DataFrame:
    """Tables 3 and 4 on fresh rules: a row of mean squared errors for each seed and data set.

    `target` is "test" for test accuracy, or "truth".
    """
    return reproduce(repeats, seed, noise_model, target).errors


def _errors(learnt: Run, rules: Rules) -> dict[str, float]:
    method, m = learnt.cross_validate(noise_model=rules.noise_model)
    return {name: error_of(rules, name) for name in [*UNTUNED, "m", "domain"]} | {
        "rules": len(rules.judged),
        "discarded": float(np.mean(rules.estimate("unit").n_star == 0)),
        "best m": rules.m,
        "best D": rules.domain_size or np.nan,
        "validated m": m,
        "m by validation": error_of(rules, "m", m),
        "method by validation": error_of(rules, method, m),
        "unit, uncorrected": error_of(Rules(rules.table, noise=0.0), "unit"),
    }


def retained(paper: Paper, method: str) -> pd.DataFrame:
    """Figure 1 on the three KRK sets together: the mean over seeds, as far as every seed has rules, and its error."""
    curves = [evaluation.retained(each) for _, each in paper.rules[paper.rules["method"] == method].groupby("seed")]
    table = pd.DataFrame([curve[: min(map(len, curves))] for curve in curves])
    return pd.DataFrame({"mse": table.mean(), "se": table.sem()})
