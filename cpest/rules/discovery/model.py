"""Each row's chance of the outcome: a stack of an additive model, gradient boosting and a forest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from cpest.common.arrays import Bools, Floats, Ints, Progress, no_progress
from cpest.rules.discovery.additive import Additive, fit_additive
from cpest.rules.discovery.encoding import Encoding
from cpest.tables.folds import assign_folds

FOLDS = 5
MANY_ROWS = 10_000  # From here on, three folds do.
TREES = 20  # In each fold's forest.
USUAL_WEIGHTS = np.array([0.55, 0.2, 0.3])  # Of the additive model, boosting and the forest, on the log odds.
WEIGHT_DOUBT = 0.2  # The prior standard deviation of each weight.
BATCH_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class Trees:
    """Boosting and a forest on the same rows. Both are None where those rows are all of one class."""

    boosting: Any
    forest: Any
    base_rate: float

    def log_odds(self, splits: Floats) -> Floats:
        """Two rows of log odds: boosting's and the forest's."""
        if self.forest is None:
            return np.full((2, len(splits)), logit(self.base_rate))
        # The trees are asked one by one, since the forest's own checks take longer than a single question.
        votes = np.mean([tree.predict(splits, check_input=False) for tree in self.forest.estimators_], axis=0)
        return np.array([self.boosting.decision_function(splits), logit(0.96 * votes + 0.04 * self.base_rate)])


def fit_trees(splits: Floats, right: Bools, seed: int) -> Trees:
    """Fit both. More rows get deeper boosting and larger leaves."""
    from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestRegressor

    base_rate = (right.sum() + 0.5) / (len(right) + 1)
    if right.all() or not right.any() or not splits.size:
        return Trees(None, None, base_rate)
    thousands = max(len(right) / 1000, 1)
    boosting = HistGradientBoostingClassifier(
        max_iter=round(30 * thousands**0.25),
        learning_rate=0.15,
        max_depth=3 + round(np.log10(thousands) * 1.5),
        min_samples_leaf=10,
        max_features=0.5,
        l2_regularization=3.0,
        early_stopping=False,
        random_state=seed,
    )
    forest = RandomForestRegressor(
        TREES,
        min_samples_leaf=round(4 * thousands**0.4),
        max_features=min(round(1.3 * splits.shape[1] ** 0.5), splits.shape[1]),
        max_samples=min(len(right), 10_000),
        random_state=seed,
    )
    return Trees(boosting.fit(splits, right), forest.fit(splits, right), base_rate)


@dataclass(frozen=True, eq=False)
class Model:
    """The stack.

    Attributes
    ----------
    encoding
    additive
        Fitted on all the rows.
    trees
        One pair for each fold, fitted on the other folds. Their mean is used.
    weights, intercept
        How the three members' log odds add up.
    held_out
        The log odds of each row that it was fitted on, from members that did not see that row or its group.
    interaction
        The variance of the log odds that the trees explain and the additive model does not.
    """

    encoding: Encoding
    additive: Additive
    trees: Sequence[Trees]
    weights: Floats
    intercept: float
    held_out: Floats
    interaction: float

    def log_odds(self, levels: Ints) -> Floats:
        members = np.empty((3, len(levels)))
        size = BATCH_CELLS // (len(self.encoding.basis_owners) + 1)
        for start in range(0, len(levels), size):
            rows = slice(start, start + size)
            splits = self.encoding.splits(levels[rows])
            members[0, rows] = self.additive.log_odds(self.encoding.basis(levels[rows]))
            members[1:, rows] = np.mean([trees.log_odds(splits) for trees in self.trees], axis=0)
        return np.asarray(self.intercept + self.weights @ members)


def fit_model(
    encoding: Encoding,
    levels: Ints,
    right: Bools,
    groups: Ints | None,
    offset: float,
    seed: int,
    progress: Progress = no_progress,
) -> Model:
    """Fit the members in folds, and weigh them by how they predict the rows that they did not see.

    `offset` is added to all log odds. It undoes a sample that holds more than its share of one class.
    """
    basis, splits = encoding.basis(levels), encoding.splits(levels)
    folds = assign_folds(len(right), FOLDS if len(right) < MANY_ROWS else 3, seed, groups=groups, strata=right)
    seeds = np.random.default_rng(seed).integers(2**31, size=FOLDS).tolist()
    members, trees = np.empty((3, len(right))), []
    for fold in np.unique(folds):
        held = folds == fold
        trees.append(fit_trees(splits[~held], right[~held], seeds[fold]))
        members[0, held] = fit_additive(basis[~held], encoding.basis_owners, right[~held]).log_odds(basis[held])
        members[1:, held] = trees[-1].log_odds(splits[held])
        progress((fold + 1) / (FOLDS + 1))
    additive = fit_additive(basis, encoding.basis_owners, right)
    weights, intercept = _stack(members, right)
    stacked = intercept + weights @ members
    # An error of variance v in the log odds adds v·p(1 − p)/2 to the log loss.
    saved = _log_loss(members[0], right) - _log_loss(stacked, right)
    interaction = max(2 * saved / (expit(stacked) @ expit(-stacked)), 0)
    return Model(encoding, additive, trees, weights, intercept + offset, stacked + offset, interaction)


def _log_loss(log_odds: Floats, right: Bools) -> float:
    return float((np.logaddexp(0, log_odds) - right * log_odds).sum())


def _stack(members: Floats, right: Bools) -> tuple[Floats, float]:
    """Logistic regression on the members, with weights that are not negative and are drawn to the usual ones."""
    means = members.mean(axis=1)
    design = np.vstack([members - means[:, None], np.ones(len(right))])
    usual = np.append(USUAL_WEIGHTS, means[0])
    precision = np.array([*[WEIGHT_DOUBT**-2] * 3, 1.0])

    def loss(weights: Floats) -> tuple[float, Floats]:
        log_odds, pull = weights @ design, precision * (weights - usual)
        value = _log_loss(log_odds, right) + pull @ (weights - usual) / 2
        return value, design @ (expit(log_odds) - right) + pull

    best = minimize(loss, usual, jac=True, method="L-BFGS-B", bounds=[*[(0, None)] * 3, (None, None)]).x
    return best[:3], best[3] - best[:3] @ means
