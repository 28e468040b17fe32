"""What noise costs in KRK under each model, and what a wrong guess at it costs."""

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Progress, no_progress
from cpest.lab.runs import run
from cpest.rules.evaluation import error_of
from cpest.rules.noise import MODELS
from cpest.rules.table import Rules

RATES = [0.0, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3]


def noise_study(
    actual: float = 0.1, *, method: str = "unit", repeats: int = 5, seed: int = 0, progress: Progress = no_progress
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Errors against the truth for each seed: by the rate of noise, rightly assumed; and by the rate assumed."""
    right, wrong = [], []
    for done in range(p.REPEATS.integer(repeats)):
        fixed = run("krk", noise=actual, seed=seed + done).table
        for rate in sorted({*RATES, actual}):
            right.append(_errors(run("krk", noise=rate, seed=seed + done).table, rate, method))
            wrong.append(_errors(fixed, rate, method))
        progress((done + 1) / repeats)
    return pd.DataFrame(right), pd.DataFrame(wrong)


def _errors(table: pd.DataFrame, assumed: float, method: str) -> dict[str, float]:
    under = {model: Rules(table, assumed, model) for model in MODELS}
    found = {"noise": assumed, "frequency": error_of(under["exact"], "frequency")}
    found |= {model: error_of(rules, method) for model, rules in under.items()}
    return found | {"discarded": float(np.mean(under["winkler"].estimate(method).n_star == 0))}
