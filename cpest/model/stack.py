"""Each row's chance of the outcome: a stack of an additive model, gradient boosting and a forest."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from cpest.common.arrays import Bools, Floats, Ints, Progress
from cpest.model import constants
from cpest.model.additive import Additive
from cpest.model.link import fit_link
from cpest.model.training import Training
from cpest.model.trees import Boosting, Forest
from cpest.tables.folds import assign_folds

TREES = 60  # In the forests of all folds together.
BATCH_CELLS = 1_000_000


class Stack:
    """Three members, fitted in folds and weighed by how they predict the examples that they did not see.

    Attributes
    ----------
    held_out
        The log odds of each example of the sample, from members that saw neither it nor its group.
    weights, intercept
        How the members' log odds add up.
    interaction
        The variance of the log odds that the trees explain and the additive member, recalibrated, does not.
    strengths
        For each column, the variance of the log odds that is due to it.

    References
    ----------
    D. Wolpert, "Stacked generalization", Neural Networks 5, 1992.
    """

    def __init__(self, training: Training, seed: int, progress: Progress) -> None:
        self.encoding, y, outcome = training.encoding, training.is_rare, training.outcome
        members = self._fit_members(training, np.random.default_rng(seed), progress)
        weights, intercept = _stack_weights(members, y) if len(self.encoding) else (np.zeros(3), _log_odds_of(y))
        stacked = intercept + weights @ members
        # An error of variance v in the log odds adds v·p(1 − p)/2 to the log loss.
        slopes, level = _stack_weights(members * [[1], [0], [0]], y)
        saved = _log_loss(level + slopes[0] * members[0], y) - _log_loss(stacked, y)
        self.interaction = max(2 * saved / (expit(stacked) @ expit(-stacked)), 0) if len(self.encoding) else 0.0

        # The members predict the rarer class, of which the sample may hold more than its share (King and Zeng, 2001).
        sign = -1 if training.is_flipped else 1
        offset = logit((outcome.class_total + 0.5) / (outcome.total + 1)) - sign * _log_odds_of(y)
        self.weights, self.intercept = sign * weights, sign * intercept + offset
        self.held_out = sign * stacked + offset
        self._link, self._sign, self._offset = fit_link(stacked, y, training.sample_groups), sign, offset

        coefficients = np.zeros(len(self.encoding.basis_owners))
        coefficients[self.additive.features] = self.additive.coefficients
        columns, owners = self.encoding.columns, self.encoding.basis_owners
        self._effects = [column.basis @ coefficients[owners == place] for place, column in enumerate(columns)]
        self._scale = self.weights.sum()
        variances = [column.shares @ effect**2 for column, effect in zip(columns, self._effects, strict=True)]
        self.strengths = self._scale**2 * np.array(variances) + (self.interaction + 0.01) * self._importances()

    def chance(self, log_odds: Floats) -> Floats:
        """The chance of the outcome at some of the stack's log odds."""
        return expit(self._sign * logit(self._in_sample(log_odds)) + self._offset)

    def derivative(self, log_odds: Floats) -> Floats:
        """Of that chance by the log odds."""
        sampled, chance = self._in_sample(log_odds), self.chance(log_odds)
        return self._link.derivative(sampled) * chance * (1 - chance) / (sampled * (1 - sampled))

    def _in_sample(self, log_odds: Floats) -> Floats:
        return self._link.chance(self._sign * (log_odds - self._offset)).clip(1e-9, 1 - 1e-9)

    def _fit_members(self, training: Training, rng: np.random.Generator, progress: Progress) -> Floats:
        """Fit the members, and return their held-out log odds as members × examples.

        The first fold chooses how long boosting goes on. The folds' forests are kept, and the other two members are
        fitted again on the whole sample.
        """
        y, owners = training.is_rare, self.encoding.basis_owners
        basis, splits = self.encoding.basis(training.levels), self.encoding.splits(training.levels)
        self.additive, self.forests = Additive(basis, owners, y), list[Forest]()
        members = np.zeros((3, len(y)))
        if not len(self.encoding):
            return members
        folds = assign_folds(len(y), 5 if len(y) < 10_000 else 3, rng, groups=training.sample_groups, strata=y)
        count, first = folds.max() + 1, folds == 0
        boosting = Boosting(splits[~first], y[~first], rng, held_out=(splits[first], y[first]))
        rounds = boosting.rounds
        for fold in range(count):
            held = folds == fold
            if fold:
                boosting = Boosting(splits[~held], y[~held], rng, rounds)
            self.forests.append(Forest(splits[~held], y[~held], rng, TREES // count))
            members[0, held] = Additive(basis[~held], owners, y[~held]).log_odds(basis[held])
            members[1:, held] = boosting.log_odds(splits[held]), self.forests[-1].log_odds(splits[held])
            progress((fold + 1) / (count + 1))
        self.boosting = Boosting(splits, y, rng, rounds)
        return members

    def _importances(self) -> Floats:
        """Each column's share of the forests' gain."""
        gains = sum((forest.gains() for forest in self.forests), np.full(len(self.encoding.split_owners), 1e-9))
        return np.bincount(self.encoding.split_owners, gains / gains.sum()).astype(float)

    def effects(self, levels: Ints) -> Floats:
        """Rows × columns: what each column adds to the log odds, by the additive member on the scale of the stack."""
        return self._scale * self._own_effects(levels)

    def _own_effects(self, levels: Ints) -> Floats:
        effects = np.empty(levels.shape, np.float32, order="F")
        for place, effect in enumerate(self._effects):
            effects[:, place] = effect[levels[:, place]]
        return effects

    def log_odds(self, levels: Ints, in_turn: bool = False) -> Floats:
        """The log odds of the outcome in some encoded rows.

        `in_turn` asks only one fold's forest about each row, which is enough for rows that are averaged.
        """
        members, folds = np.zeros((3, len(levels))), len(self.forests)
        size = BATCH_CELLS // (len(self.encoding.split_owners) + 1) * folds
        for start in range(0, len(levels), size) if folds else ():
            rows = slice(start, start + size)
            splits = self.encoding.splits(levels[rows])
            members[0, rows] = self.additive.intercept + self._own_effects(levels[rows]).sum(axis=1)
            members[1, rows] = self.boosting.log_odds(splits)
            for fold, forest in enumerate(self.forests):
                if in_turn:
                    members[2, rows][fold::folds] = forest.log_odds(splits[fold::folds])
                else:
                    members[2, rows] += forest.log_odds(splits) / folds
        return np.asarray(self.intercept + self.weights @ members)


def _log_odds_of(y: Bools) -> float:
    return float(logit((y.sum() + 0.5) / (len(y) + 1)))


def _log_loss(log_odds: Floats, y: Bools) -> float:
    return float((np.logaddexp(0, log_odds) - y * log_odds).sum())


def _stack_weights(members: Floats, y: Bools) -> tuple[Floats, float]:
    """Logistic regression on the members, with weights that are not negative and have Cauchy priors."""
    means = members.mean(axis=1)
    design = np.vstack([members - means[:, None], np.ones(len(y))])
    prior_mean = np.append(constants.STACK_WEIGHTS, means[0])
    scales = np.array([*[constants.STACK_SCALE] * 3, 1.0])

    def loss(weights: Floats) -> tuple[float, Floats]:
        log_odds, distances = weights @ design, (weights - prior_mean) / scales
        pull = 2 * distances / (1 + distances**2) / scales
        return _log_loss(log_odds, y) + np.log1p(distances**2).sum(), design @ (expit(log_odds) - y) + pull

    best = minimize(loss, prior_mean, jac=True, method="L-BFGS-B", bounds=[*[(0, None)] * 3, (None, None)]).x
    return best[:3], best[3] - best[:3] @ means
