"""The three estimates as classifiers: the query is one variable, and the evidence is all the others."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import logsumexp, softmax

from cpest.common import limits
from cpest.common import parameters as p
from cpest.common.arrays import Floats, Ints, Progress, no_progress, ratio
from cpest.common.errors import InputError
from cpest.common.statistics import mean_and_error
from cpest.networks import samples
from cpest.networks.acceleration import climb
from cpest.networks.answers import ESTIMATES
from cpest.networks.fitting import gain, prior_count
from cpest.networks.model import Network

TEST_ROWS = 500
SIZES = (10, 20, 50, 100, 200, 500)
FIGURES = ["accuracy", "brier", "undefined_share"]


def classify(
    net: Network, counts: Mapping[str, Floats], rows: samples.Codes, target: str, alpha: float, bdeu: bool
) -> dict[str, Floats]:
    """P(class | the rest) by each estimate, with a row for each class and a column for each test row."""
    classes, size = len(net.states[target]), len(rows[target])
    asked = {**rows, target: np.arange(classes)[:, None]}
    touched = sorted((name for name in net.states if target in net.family(name)), key=lambda name: name != target)
    limits.check(len(touched) * classes * (classes + 1) * size, limits.CELLS, "Classifying would need", "cells")

    def look_up(name: str) -> tuple[Floats, Floats]:
        cell, width = samples.cell_of(net, net.family(name), asked), len(net.states[name])
        found = counts[name].ravel()[cell], counts[name].sum(axis=-1).ravel()[cell // width]
        return np.broadcast_to(found[0], (classes, size)), np.broadcast_to(found[1], (classes, size))

    cell, row = np.stack([look_up(name) for name in touched], axis=1)
    width = np.array([len(net.states[name]) for name in touched])[:, None, None]
    added = prior_count(np.array([counts[name].size for name in touched], float)[:, None, None], alpha, bdeu)
    with np.errstate(divide="ignore", invalid="ignore"):
        wrong = softmax(np.log(ratio(cell, row, 1 / width)).sum(axis=0), axis=0)
    for other_cell, other_row in (look_up(name) for name in net.states if name not in touched):
        wrong[(other_cell == 0) & (other_row > 0)] = np.nan  # A zero anywhere makes the evidence impossible.
    bayes = softmax(np.log((cell + added) / (row + added * width)).sum(axis=0), axis=0)
    return {"wrong_ml": wrong, "right_ml": _right_ml(cell, row), "bayes": bayes}


def _right_ml(cell: Floats, row: Floats) -> Floats:
    """With only the class hidden, all expected counts are its weights. The class's own table comes first."""
    _, classes, size = cell.shape
    starts = np.hstack([np.full((classes, 1), 1 / classes), 0.999 * np.eye(classes) + 0.001 / classes])

    def step(weights: Floats, runs: Ints) -> tuple[Floats, Floats]:
        n, n_row, weights = cell[:, :, runs % size], row[:, :, runs % size], np.maximum(weights, 1e-200)
        joint = np.log(n + weights).sum(axis=0) - np.log(n_row[1:] + weights).sum(axis=0)
        total, added = logsumexp(joint, axis=0), weights.sum(axis=0)
        data = gain(n, weights).sum(axis=(0, 1)) - gain(n_row[1:], weights).sum(axis=(0, 1)) - gain(n_row[0, 0], added)
        return np.exp(joint - total), data + total - np.log(n_row[0, 0] + added)

    runs = climb(step, np.repeat(starts, size, axis=1))
    best = runs.likelihood.reshape(-1, size).round(9).argmax(axis=0) * size + np.arange(size)
    return runs.counts[:, best] / runs.counts[:, best].sum(axis=0)


def _scores(chances: Floats, actual: Ints) -> list[float]:
    """Accuracy, the Brier score and the share undefined. An undefined answer is scored as a blind guess."""
    undefined = np.isnan(chances[0])
    chances = np.where(undefined, 1 / len(chances), chances)
    truth, top = np.arange(len(chances))[:, None] == actual, chances >= chances.max(axis=0) - 1e-7
    return [
        ((top & truth).sum(axis=0) / top.sum(axis=0)).mean(),
        ((chances - truth) ** 2).sum(0).mean(),
        undefined.mean(),
    ]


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
    """Accuracy, Brier score and share undefined on held-out rows, against training size, with standard errors.

    Each repeat holds out a third of `data` (500 rows at most), or draws fresh rows from the network if there is none.
    An undefined answer is scored as a blind guess.
    """
    target, rng = net.variable(target), np.random.default_rng(p.SEED.integer(seed))
    sizes, repeats, alpha = [p.SIZE.integer(size) for size in sizes], p.REPEATS.integer(repeats), p.ALPHA.number(alpha)
    held = TEST_ROWS
    if data is not None:
        codes, held = samples.encode(net, data, net.states), min(len(data) // 3, TEST_ROWS)
        if not held:
            raise InputError(f"Holding rows out needs at least 3 of them, not {len(data)}.")
        sizes = sorted({min(size, len(data) - held) for size in sizes})
    scores = np.zeros((len(sizes), len(ESTIMATES), len(FIGURES), repeats))
    for repeat in range(repeats):
        if data is None:
            rows = samples.draw(net, net.order, held + max(sizes), rng)
        else:
            chosen = rng.choice(len(data), held + max(sizes), replace=False)
            rows = {name: column[chosen] for name, column in codes.items()}
        test = {name: column[:held] for name, column in rows.items()}
        for place, size in enumerate(sizes):
            counts = samples.count(net, {name: column[held : held + size] for name, column in rows.items()}, net.states)
            chances = classify(net, counts, test, target, alpha, bdeu)
            scores[place, :, :, repeat] = [_scores(chances[name], test[target]) for name in ESTIMATES]
        progress((repeat + 1) / repeats)
    found = [
        [size, name, *(x for values in scores[i, j] for x in mean_and_error(values))]
        for i, size in enumerate(sizes)
        for j, name in enumerate(ESTIMATES)
    ]
    return pd.DataFrame(found, columns=["size", "estimate", *(name + end for name in FIGURES for end in ("", "_se"))])
