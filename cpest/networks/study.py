"""How far each estimate is from the truth, over many training sets drawn from the network."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Progress, no_progress
from cpest.common.statistics import mean_and_error, root_mean
from cpest.networks import fitting, samples
from cpest.networks.answers import ESTIMATES
from cpest.networks.inference import WORKING_CELLS, Question
from cpest.networks.model import Network

AT_ONCE = 20
STARTS = 12


def sampling_study(
    net: Network,
    query: Mapping[str, object],
    evidence: Mapping[str, object] | None = None,
    *,
    size: int = 100,
    repeats: int = 200,
    alpha: float = p.ALPHA.default,
    bdeu: bool = False,
    seed: int = 0,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Each estimate's √MSE, on the training sets where wrong ML is defined and on all, with standard errors.

    A figure is NaN where it has no training sets: wrong ML has no √MSE on all of them if it is undefined on any.
    """
    question, rng = Question(net, query, evidence), np.random.default_rng(p.SEED.integer(seed))
    size, repeats, alpha = p.SIZE.integer(size), p.REPEATS.integer(repeats), p.ALPHA.number(alpha)
    layout, truth = question.layout, question.truth()[question.asked]
    variables, found, unconverged = net.ancestry(layout.variables), [], 0
    at_once = int(np.clip(WORKING_CELLS // (STARTS * layout.size), 1, AT_ONCE))
    for done in range(0, repeats, at_once):
        sets = min(at_once, repeats - done)
        drawn = [samples.count(net, samples.draw(net, variables, size, rng), variables) for _ in range(sets)]
        counts = fitting.Counts.of(layout, drawn)
        runs = fitting.right_ml(question, counts, STARTS, rng)
        best = fitting.best_of(runs, sets)
        fits = [fitting.normalised(layout, *counts), runs.counts[:, best], fitting.bayes(layout, counts, alpha, bdeu)]
        found.append([question.plan.posterior(tables)[question.asked] for tables in fits])
        unconverged += int((~runs.converged[best]).sum())
        progress((done + sets) / repeats)
    errors = (np.concatenate(found, axis=1) - truth) ** 2
    rows = []
    for name, own in zip(ESTIMATES, errors, strict=True):
        where_defined, everywhere = (root_mean(*mean_and_error(each)) for each in (own[~np.isnan(errors[0])], own))
        rows.append(
            (name, *where_defined, *everywhere, *mean_and_error(np.isnan(own)), unconverged * (name == "right_ml"))
        )
    figures = [name + end for name in ("rmse_where_defined", "rmse", "undefined_share") for end in ("", "_se")]
    return pd.DataFrame(rows, columns=["estimate", *figures, "not_converged"]).assign(truth=truth)
