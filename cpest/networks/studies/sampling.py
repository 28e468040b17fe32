"""How far each estimate is from the truth, over many training sets drawn from the network."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Floats, Progress, no_progress
from cpest.common.statistics import mean_and_error, root_mean
from cpest.networks import samples
from cpest.networks.answers import ESTIMATES
from cpest.networks.conditions import Evidence, Query
from cpest.networks.inference.elimination import WORKING_CELLS
from cpest.networks.inference.layout import Tables
from cpest.networks.inference.question import Question
from cpest.networks.learning import fitting
from cpest.networks.model import Network

AT_ONCE = 20
STARTS = 12


def sampling_study(
    net: Network,
    query: Query,
    evidence: Evidence = None,
    *,
    size: int = 100,
    repeats: int = 200,
    alpha: float = p.ALPHA.default,
    bdeu: bool = False,
    seed: int = 0,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Measure each estimate's error on training sets that are drawn from the network's own tables.

    Parameters
    ----------
    net : Network
        A network with tables.
    query, evidence : str or mapping
        As in `estimate`.
    size : int, default 100
        The rows in each training set.
    repeats : int, default 200
        The number of training sets.
    alpha, bdeu, seed
        As in `estimate`.
    progress : callable, optional
        Called now and then with the share of the work that is done.

    Returns
    -------
    DataFrame
        A row for each `estimate`, with its `rmse_where_defined` (on the sets where wrong ML is defined), its `rmse`
        (on all sets) and its `undefined_share`, each with a standard error in `*_se`; the sets on which EM had
        `not_converged`; and the `truth`. Wrong ML's `rmse` is NaN if it is undefined on any set.

    Examples
    --------
    >>> from cpest import networks
    >>> study = networks.sampling_study(networks.asia(), {"bronc": "yes"}, {"dysp": "yes"}, repeats=20)
    >>> list(study.estimate), bool((study.rmse < 0.1).all())
    (['wrong_ml', 'right_ml', 'bayes'], True)
    """
    question, rng = Question(net, query, evidence), np.random.default_rng(p.SEED.integer(seed))
    size, repeats = p.SIZE.integer(size), p.REPEATS.integer(repeats)
    prior = fitting.Prior(p.ALPHA.number(alpha), bdeu)
    truth = question.truth()[question.asked]
    variables = net.ancestry(question.layout.variables)
    at_once = int(np.clip(WORKING_CELLS // (STARTS * question.layout.size), 1, AT_ONCE))
    batches, not_converged = [], 0
    for done in range(0, repeats, at_once):
        sets = min(at_once, repeats - done)
        data_sets = [samples.count(net, samples.draw(net, variables, size, rng), variables) for _ in range(sets)]
        estimates, unfinished = _estimate_all(question, data_sets, prior, rng)
        batches.append(estimates)
        not_converged += unfinished
        progress((done + sets) / repeats)

    squared_errors = (np.hstack(batches) - truth) ** 2
    wrong_ml_defined = ~np.isnan(squared_errors[0])
    rows = []
    for name, errors in zip(ESTIMATES, squared_errors, strict=True):
        row: dict[str, object] = {"estimate": name}
        row["rmse_where_defined"], row["rmse_where_defined_se"] = root_mean(*mean_and_error(errors[wrong_ml_defined]))
        row["rmse"], row["rmse_se"] = root_mean(*mean_and_error(errors))
        row["undefined_share"], row["undefined_share_se"] = mean_and_error(np.isnan(errors))
        row["not_converged"] = not_converged if name == "right_ml" else 0
        rows.append(row)
    return pd.DataFrame(rows).assign(truth=truth)


def _estimate_all(
    question: Question, data_sets: Sequence[Tables], prior: fitting.Prior, rng: np.random.Generator
) -> tuple[Floats, int]:
    """Return a row for each estimate with a column for each data set, and on how many EM did not converge."""
    layout, ancestry = question.layout, question.evidence_layout
    cell, row = fitting.cell_counts(layout, data_sets)
    wrong = fitting.relative_frequencies(cell, row, layout.width)
    added = prior.cells(layout)
    bayes = (cell + added) / (row + added * layout.width)
    right, not_converged = wrong.copy(), 0
    if question.evidence:
        tables, runs = fitting.right_ml(ancestry, data_sets, rng, STARTS)
        best = fitting.best_runs(runs, len(data_sets))
        right[: ancestry.size] = tables[:, best]
        not_converged = int((~runs.converged[best]).sum())
    estimates = [question.plan.posterior(layout.split(fit))[question.asked] for fit in (wrong, right, bayes)]
    return np.array(estimates), not_converged
