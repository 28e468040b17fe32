"""The three estimates as classifiers, scored on held-out rows against the size of the training set."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Ints, Progress, no_progress
from cpest.common.errors import InputError, quoted
from cpest.common.statistics import mean_and_error
from cpest.networks import samples
from cpest.networks.answers import ESTIMATES
from cpest.networks.learning.classification import NewRows, scores
from cpest.networks.learning.fitting import Prior
from cpest.networks.model import Network

TEST_ROWS = 500
SIZES = (10, 20, 50, 100, 200, 500)
FIGURES = ["accuracy", "brier", "undefined_share"]


def classifier_study(
    net: Network,
    target: str,
    data: pd.DataFrame | None = None,
    *,
    sizes: Sequence[int] = SIZES,
    repeats: int = 20,
    alpha: float = p.ALPHA.default,
    bdeu: bool = False,
    seed: int = 0,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Predict one variable from all the others by each estimate, and score that on held-out rows.

    Incomplete rows are used for training and, if their class is known, for testing. To keep that quick, right ML holds
    the training rows' expected counts at wrong ML's, and Bayes conditions the tables' posterior mean. Both are exact
    when the training rows are complete.

    Parameters
    ----------
    net : Network
    target : str
        The class variable.
    data : DataFrame, optional
        Each repeat holds out a third of the rows that have a class, 500 at most, and trains on other groups' rows.
        Without data, rows are drawn from the network's own tables.
    sizes : sequence of int
        The sizes of the training sets, cut down to the rows that there are.
    repeats : int, default 20
    alpha, bdeu, seed
        As in `estimate`.
    progress : callable, optional
        Called now and then with the share of the work that is done.

    Returns
    -------
    DataFrame
        A row for each `size` and `estimate`, with `accuracy`, `brier` and `undefined_share`, each with a standard
        error in `*_se`. An undefined answer is scored as a blind guess.

    Examples
    --------
    >>> from cpest import networks
    >>> study = networks.classifier_study(networks.naive_bayes(), "spam", sizes=[200], repeats=2)
    >>> list(study.estimate), bool((study.accuracy > 0.8).all())
    (['wrong_ml', 'right_ml', 'bayes'], True)
    """
    target, rng = net.variable(target), np.random.default_rng(p.SEED.integer(seed))
    sizes, repeats = [p.SIZE.integer(size) for size in sizes], p.REPEATS.integer(repeats)
    prior = Prior(p.ALPHA.number(alpha), bdeu)
    if not sizes:
        raise InputError("sizes is empty: give at least one size of training set.")
    held = TEST_ROWS
    if data is not None:
        data = samples.as_data(net, data)
        codes, groups = samples.encode(net, data, net.states), samples.groups_in(data)
        labelled = int((codes[target] != samples.MISSING).sum())
        held = min(labelled // 3, TEST_ROWS)
        if not held:
            raise InputError(f"Holding rows out needs at least 3 of them with a {quoted(target)}, not {labelled}.")
        spare = 0 if groups is None else int(np.bincount(groups).max()) - 1  # The rest of the last group held out.
        sizes = sorted({min(size, max(len(data) - held - spare, 1)) for size in sizes})

    results = np.zeros((len(sizes), len(ESTIMATES), len(FIGURES), repeats))
    for repeat in range(repeats):
        if data is None:
            rows = samples.draw(net, net.order, held + max(sizes), rng)
        else:
            rows = samples.select(codes, _choose_rows(codes[target], groups, held, max(sizes), rng))
        test = NewRows(net, samples.select(rows, slice(held)), target)
        for place, size in enumerate(sizes):
            chances = test.classify(samples.select(rows, slice(held, held + size)), prior, rng)
            results[place, :, :, repeat] = [scores(chances[name], rows[target][:held]) for name in ESTIMATES]
            progress((repeat + (place + 1) / len(sizes)) / repeats)

    lines = []
    for size, scores_of_size in zip(sizes, results, strict=True):
        for name, figures in zip(ESTIMATES, scores_of_size, strict=True):
            line: dict[str, object] = {"size": size, "estimate": name}
            for figure, values in zip(FIGURES, figures, strict=True):
                line[figure], line[f"{figure}_se"] = mean_and_error(values)
            lines.append(line)
    return pd.DataFrame(lines)


def _choose_rows(classes: Ints, groups: Ints | None, held: int, training: int, rng: np.random.Generator) -> Ints:
    """Choose `held` rows that have a class, followed by up to `training` rows of other groups."""
    labelled = np.flatnonzero(classes != samples.MISSING)
    if groups is not None:
        turn = rng.permutation(groups.max() + 1)[groups]
        test = labelled[np.argsort(turn[labelled], kind="stable")[:held]]
        others = np.flatnonzero(~np.isin(groups, groups[test]))
        if not len(others):
            raise InputError("There are too few groups to hold some out and to train on the others.")
        return np.concatenate([test, rng.permutation(others)[:training]])
    if len(labelled) == len(classes):
        return rng.choice(len(classes), held + training, replace=False)
    test = rng.choice(labelled, held, replace=False)
    return np.concatenate([test, rng.choice(np.setdiff1d(np.arange(len(classes)), test), training, replace=False)])
