"""What noise costs in KRK under each model, and what a wrong guess at it costs."""

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Progress, no_progress
from cpest.lab.runs import run
from cpest.rules.analysis import analyse
from cpest.rules.evaluation.errors import error_of

RATES = [0.0, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3]


def noise_study(
    actual: float = 0.1, *, method: str = "unit", repeats: int = 5, seed: int = 0, progress: Progress = no_progress
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Measure the error of KRK rules' estimates against their truth, over a range of noise rates.

    Parameters
    ----------
    actual : float
        The true η in the second table.
    method : str
        The estimator.
    repeats : int
        The number of seeds.
    seed : int
        The first seed.
    progress : callable, optional
        Called with the share of the work that is done.

    Returns
    -------
    right : DataFrame
        For each seed and η, rightly assumed: the mean squared error of `frequency` and of the method under `exact`
        and `winkler`, and the share of rules that Winkler's model has `discarded`.
    wrong : DataFrame
        The same for each η that is assumed, while the true one is `actual`.

    Examples
    --------
    >>> right, wrong = noise_study(0.1, repeats=1)
    >>> list(right.columns)
    ['noise', 'frequency', 'exact', 'winkler', 'discarded']
    """
    right, wrong = [], []
    for done in range(p.REPEATS.integer(repeats)):
        at_actual = run("krk", noise=actual, seed=seed + done).table
        for rate in sorted({*RATES, actual}):
            right.append(_errors(run("krk", noise=rate, seed=seed + done).table, rate, method))
            wrong.append(_errors(at_actual, rate, method))
        progress((done + 1) / repeats)
    return pd.DataFrame(right), pd.DataFrame(wrong)


def _errors(table: pd.DataFrame, assumed: float, method: str) -> dict[str, float]:
    exact = analyse(table, noise=assumed, noise_model="exact")
    winkler = exact.assuming(noise_model="winkler")
    return {
        "noise": assumed,
        "frequency": error_of(exact, "frequency"),
        "exact": error_of(exact, method),
        "winkler": error_of(winkler, method),
        "discarded": float(np.mean(winkler.estimate(method).n_star == 0)),
    }
