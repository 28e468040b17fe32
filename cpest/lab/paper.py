"""The paper's five experiments, repeated over seeds."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Progress, no_progress
from cpest.lab import published
from cpest.lab.runs import Run, run
from cpest.rules.analysis import Analysis, analyse
from cpest.rules.evaluation import errors as evaluation
from cpest.rules.evaluation.errors import error_of
from cpest.rules.evaluation.tuning import Tuning

EXPERIMENTS = {  # Each one's domain and η.
    "Proteins": ("proteins", 0.0),
    "Drugs": ("drugs", 0.0),
    "KRK 5%": ("krk", 0.05),
    "KRK 10%": ("krk", 0.1),
    "KRK 20%": ("krk", 0.2),
}
KRK = [name for name, (domain, _) in EXPERIMENTS.items() if domain == "krk"]
UNTUNED = ["pseudo-bayes", "unit", "sqrt", "laplace", "frequency"]  # The estimators of Table 3.
RANKED = list(published.ABOVE)  # Those of Figure 1 and Table 5.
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
    """A run's table, without its truth if it is to be judged on test accuracy."""
    p.one_of("target", target, TARGETS)
    if target == "truth":
        return table
    return table.drop(columns="truth", errors="ignore")


def reproduce(
    repeats: int = 1,
    seed: int = 0,
    noise_model: str = "winkler",
    target: str = "test",
    progress: Progress = no_progress,
) -> Paper:
    """Run every experiment once for each seed, tuning m and D in hindsight as the paper does."""
    errors, judged, reliability = [], [], []
    runs = list(product(range(seed, seed + p.REPEATS.integer(repeats)), EXPERIMENTS))
    for done, (run_seed, name) in enumerate(runs, 1):
        domain, noise = EXPERIMENTS[name]
        learnt = run(domain, noise=noise, seed=run_seed)
        rules = analyse(scored_on(learnt.table, target), noise_model=noise_model)
        tuning = Tuning(rules)
        rules = rules.assuming(m=tuning.hindsight_m, domain_size=tuning.hindsight_domain_size)
        keys = {"seed": run_seed, "data": name}
        errors.append(keys | _errors(learnt, rules, tuning))
        if name in KRK:
            for method in RANKED:
                judged.append(evaluation.judged_rules(rules, method).assign(**keys, method=method))
                reliability.append(evaluation.reliability(rules, method).assign(**keys, method=method))
        progress(done / len(runs))
    return Paper(
        noise_model,
        target,
        pd.DataFrame(errors),
        pd.concat(judged, ignore_index=True),
        pd.concat(reliability, ignore_index=True),
    )


def paper_errors(
    *, repeats: int = 5, seed: int = 0, noise_model: str = "winkler", target: str = "test"
) -> pd.DataFrame:
    """Recompute Cussens' Tables 3 and 4 on freshly learnt rules.

    Parameters
    ----------
    repeats : int
        The number of seeds.
    seed : int
        The first seed.
    noise_model : {"winkler", "exact"}
        The paper's is "winkler".
    target : {"test", "truth"}
        What the estimates are judged against: test accuracy, or the truth where it is known.

    Returns
    -------
    DataFrame
        A row for each seed and data set, with each estimator's mean squared error and the m and D that were chosen.

    Examples
    --------
    >>> paper_errors(repeats=1)["data"].tolist()
    ['Proteins', 'Drugs', 'KRK 5%', 'KRK 10%', 'KRK 20%']
    """
    return reproduce(repeats, seed, noise_model, target).errors


def _errors(learnt: Run, rules: Analysis, tuning: Tuning) -> dict[str, float]:
    method, m = learnt.cross_validate(noise_model=rules.assumptions.noise_model)
    return {name: error_of(rules, name) for name in [*UNTUNED, "m", "domain"]} | {
        "rules": len(rules.judged),
        "discarded": float(np.mean(rules.estimate("unit").n_star == 0)),
        "best m": tuning.hindsight_m,
        "best D": tuning.hindsight_domain_size,
        "validated m": m,
        "m by validation": error_of(rules.assuming(m=m), "m"),
        "method by validation": error_of(rules.assuming(m=m), method),
        "unit, uncorrected": error_of(analyse(rules.table.frame, noise=0.0), "unit"),
    }


def retained(paper: Paper, method: str) -> pd.DataFrame:
    """Figure 1 on the three KRK sets together: the mean over seeds, as far as every seed has rules, and its error."""
    by_seed = paper.rules[paper.rules["method"] == method].groupby("seed")
    curves = [evaluation.retained(rules) for _, rules in by_seed]
    shortest = min(map(len, curves))
    table = pd.DataFrame([curve[:shortest] for curve in curves])
    return pd.DataFrame({"mse": table.mean(), "se": table.sem()})
