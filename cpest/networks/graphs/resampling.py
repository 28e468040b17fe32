"""Learning a graph again on other rows: in folds, to score it, and on resamples, to see which edges stay."""

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats, Ints, Progress
from cpest.common.errors import InputError, quoted
from cpest.common.statistics import mean_and_error
from cpest.networks.graphs.structure import LEARNERS, OUTCOME, Columns, Kind
from cpest.networks.learning.classification import SWEEPS, NewRows, accuracy
from cpest.networks.learning.fitting import Prior
from cpest.networks.learning.missing import Training
from cpest.networks.learning.sampler import mean_tables
from cpest.networks.model import Network
from cpest.networks.samples import MISSING
from cpest.tables.folds import assign_folds

CHAINS = 2  # Of data augmentation in each fold. Its error is small beside that of the held-out rows.


def cross_validate(columns: Columns, folds: int, groups: Ints | None, seed: int, progress: Progress) -> pd.DataFrame:
    """Score each kind of graph at predicting the outcome, with the graph and its Bayes tables relearnt in each fold.

    The folds are stratified, and keep a group together. Rows without an outcome are only ever trained on. Returns a
    row for each kind: its mean `accuracy` and `log_loss`, and `excess_loss` over the best kind on the same rows.
    """
    outcome, classes = next(iter(columns.states)), columns.codes[OUTCOME]
    labelled = classes != MISSING
    units, unit = (labelled.sum(), "rows") if groups is None else (len(np.unique(groups[labelled])), "groups")
    if units < folds:
        raise InputError(f"{folds} folds need at least {folds} {unit} with a {quoted(outcome)}, not {units}.")
    rng = np.random.default_rng(seed)
    fold_of = assign_folds(len(classes), folds, rng, groups=groups, strata=classes)

    chances = np.zeros((len(LEARNERS), columns.sizes[OUTCOME], len(classes)))
    for fold in np.unique(fold_of[labelled]).tolist():
        held_out = labelled & (fold_of == fold)
        train, test = columns.take(fold_of != fold), columns.take(held_out)
        for place, kind in enumerate(LEARNERS.values()):
            chances[place][:, held_out] = _classify(kind, train, test, outcome, rng)
            progress((fold + (place + 1) / len(LEARNERS)) / folds)

    chances, classes = chances[..., labelled], classes[labelled]
    losses = -np.log(np.maximum(chances[:, classes, np.arange(len(classes))], 1e-300))
    best = losses[losses.mean(axis=1).argmin()]
    lines = []
    for (name, kind), own_chances, own_losses in zip(LEARNERS.items(), chances, losses, strict=True):
        line: dict[str, object] = {"kind": name, "graph": kind.label}
        scores = {"accuracy": accuracy(own_chances, classes), "log_loss": own_losses, "excess_loss": own_losses - best}
        for score, values in scores.items():
            line[score], line[f"{score}_se"] = _mean_and_error(values, None if groups is None else groups[labelled])
        lines.append(line)
    return pd.DataFrame(lines)


def _classify(kind: Kind, train: Columns, test: Columns, outcome: str, rng: np.random.Generator) -> Floats:
    net = Network(train.states, train.parents(kind.learn(train)))
    tables, _ = mean_tables(Training(net, net.order, train.named_codes()), Prior(1), rng, SWEEPS, most_chains=CHAINS)
    return NewRows(net, test.named_codes(), outcome).condition(tables)


def _mean_and_error(values: Floats, groups: Ints | None) -> tuple[float, float]:
    """A mean, with a standard error that takes only the groups as independent."""
    if groups is None:
        return mean_and_error(values)
    deviations = np.bincount(pd.factorize(groups)[0], values - values.mean())
    return float(values.mean()), mean_and_error(deviations)[1] * len(deviations) / len(values)


def edge_shares(
    columns: Columns, kind: Kind, resamples: int, groups: Ints | None, seed: int, progress: Progress
) -> Floats:
    """Return the share of bootstrap resamples whose graph has each edge. Whole groups are drawn, or else rows."""
    rng, rows = np.random.default_rng(seed), np.arange(columns.codes.shape[1])
    members = rows if groups is None else pd.factorize(groups)[0]
    units = int(members.max()) + 1
    found = np.zeros(columns.required.shape)
    for done in range(1, resamples + 1):
        times_drawn = np.bincount(rng.integers(units, size=units), minlength=units)
        found += kind.learn(columns.take(np.repeat(rows, times_drawn[members])))
        progress(done / resamples)
    return found / resamples
