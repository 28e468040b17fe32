"""Each row's chance of the outcome: a stack of an additive model, gradient boosting and a forest."""

from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from cpest.common.arrays import Bools, Floats, Ints, Progress
from cpest.common.errors import quoted
from cpest.common.notes import Note
from cpest.common.wording import percent
from cpest.model.additive import Additive
from cpest.model.dependence import correlation_within, effective_size, grouping_note
from cpest.model.training import FOLDS, Training
from cpest.tables.folds import assign_folds

MANY_ROWS = 10_000  # From here on, three folds do.
TREES = 20  # In each fold's forest.
USUAL_WEIGHTS = np.array([0.55, 0.2, 0.3])  # Of the additive model, boosting and the forest, on the log odds.
WEIGHT_DOUBT = 0.2  # The prior standard deviation of each weight.
BATCH_CELLS = 4_000_000


class Trees:
    """Boosting and a forest on the same rows. More rows get deeper boosting and larger leaves."""

    def __init__(self, splits: Floats, right: Bools, seed: int) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestRegressor

        self.base_rate = (right.sum() + 0.5) / (len(right) + 1)
        self.is_constant = right.all() or not right.any() or not splits.size
        if self.is_constant:
            return
        thousands = max(len(right) / 1000, 1)
        self.boosting = HistGradientBoostingClassifier(
            max_iter=round(30 * thousands**0.25),
            learning_rate=0.15,
            max_depth=3 + round(np.log10(thousands) * 1.5),
            min_samples_leaf=10,
            max_features=0.5,
            l2_regularization=3.0,
            early_stopping=False,
            random_state=seed,
        ).fit(splits, right)
        self.forest = RandomForestRegressor(
            TREES,
            min_samples_leaf=round(4 * thousands**0.4),
            max_features=min(round(1.3 * splits.shape[1] ** 0.5), splits.shape[1]),
            max_samples=min(len(right), 10_000),
            random_state=seed,
        ).fit(splits, right)

    def log_odds(self, splits: Floats) -> Floats:
        """Two rows of log odds: boosting's and the forest's."""
        if self.is_constant:
            return np.full((2, len(splits)), logit(self.base_rate))
        # The trees are asked one by one, since the forest's own checks take longer than a single question.
        votes = np.mean([tree.predict(splits, check_input=False) for tree in self.forest.estimators_], axis=0)
        return np.array([self.boosting.decision_function(splits), logit(0.96 * votes + 0.04 * self.base_rate)])


class Model:
    """The stack. Its members are fitted in folds, and weighed by how they predict the rows that they did not see.

    Attributes
    ----------
    training, encoding
    additive
        Fitted on the whole sample.
    trees
        One pair for each fold, fitted on the other folds. Their mean is used.
    weights, intercept
        How the three members' log odds add up.
    held_out
        The log odds of each row of the sample, from members that did not see that row or its group.
    chances
        For each row of the table, the chance of the outcome from members that did not see the row's own.
    interaction
        The variance of the log odds that the trees explain and the additive model does not.
    correlation
        ρ: how alike the surprises of two rows of one group are.
    """

    def __init__(self, training: Training, seed: int, progress: Progress) -> None:
        self.training, self.encoding = training, training.encoding
        outcome, groups = training.outcome, training.sample_groups
        right = outcome.y[training.sample] > 0
        members = self._fit_members(right, seed, progress)
        self.weights, intercept = _stack(members, right)
        stacked = intercept + self.weights @ members
        # An error of variance v in the log odds adds v·p(1 − p)/2 to the log loss.
        saved = _log_loss(members[0], right) - _log_loss(stacked, right)
        self.interaction = max(2 * saved / (expit(stacked) @ expit(-stacked)), 0)

        # The offset undoes a sample that holds more than its share of one class.
        offset = np.log(outcome.class_total / right.sum() * (~right).sum() / (outcome.total - outcome.class_total))
        self.intercept, self.held_out = intercept + offset, stacked + offset
        self.correlation = 0.0 if groups is None else correlation_within(right - expit(stacked), groups)

        log_odds = np.zeros(training.data.size)
        log_odds[training.sample] = self.held_out
        others = np.setdiff1d(np.flatnonzero(outcome.weights), training.sample)
        log_odds[others] = self.log_odds(self.encoding.levels(others))
        self.chances = expit(log_odds)

    def _fit_members(self, right: Bools, seed: int, progress: Progress) -> Floats:
        """Fit the three members, and return their held-out log odds as members × rows."""
        training, owners = self.training, self.encoding.basis_owners
        basis, splits = self.encoding.basis(training.levels), self.encoding.splits(training.levels)
        count = FOLDS if len(right) < MANY_ROWS else 3
        folds = assign_folds(len(right), count, seed, groups=training.sample_groups, strata=right)
        seeds = np.random.default_rng(seed).integers(2**31, size=FOLDS).tolist()
        members, self.trees = np.empty((3, len(right))), list[Trees]()
        for fold in np.unique(folds):
            held = folds == fold
            self.trees.append(Trees(splits[~held], right[~held], seeds[fold]))
            members[0, held] = Additive(basis[~held], owners, right[~held]).log_odds(basis[held])
            members[1:, held] = self.trees[-1].log_odds(splits[held])
            progress((fold + 1) / (FOLDS + 1))
        self.additive = Additive(basis, owners, right)
        return members

    def log_odds(self, levels: Ints) -> Floats:
        members = np.empty((3, len(levels)))
        size = BATCH_CELLS // (len(self.encoding.basis_owners) + 1)
        for start in range(0, len(levels), size):
            rows = slice(start, start + size)
            splits = self.encoding.splits(levels[rows])
            members[0, rows] = self.additive.log_odds(self.encoding.basis(levels[rows]))
            members[1:, rows] = np.mean([trees.log_odds(splits) for trees in self.trees], axis=0)
        return np.asarray(self.intercept + self.weights @ members)

    @cached_property
    def examples(self) -> float:
        """How many independent examples the table is worth."""
        return self.worth(np.flatnonzero(self.training.outcome.weights))

    def notes(self, phi: float, psi: float) -> list[str]:
        """The notes on the table, on what its groups are worth, and on noise that the table refutes."""
        training = self.training
        notes, rate = list(training.notes), training.base_rate
        if (groups := training.data.groups) is not None:
            notes.append(grouping_note(training.data, groups[training.outcome.known], self.correlation))
        if not psi < rate < 1 - phi:
            text = (
                f"{percent(rate)} of the rows have {quoted(training.outcome.text)}, but so much noise alone would give "
                f"{percent(psi)} to {percent(1 - phi)}. The noise is probably less, and these estimates mean little."
            )
            notes.append(Note(text, "noise"))
        return notes

    def worth(self, rows: Ints) -> float:
        """How many independent examples some rows are worth."""
        return effective_size(rows, self.training.outcome.weights, self.training.groups, self.correlation)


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
