"""Each row's chance of the outcome: a stack of an additive model, gradient boosting and a forest."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from cpest.common.arrays import Bools, Floats, Ints, Progress
from cpest.model import constants
from cpest.model.additive import Additive
from cpest.model.link import fit_link
from cpest.model.training import Training
from cpest.tables.folds import assign_folds

TREES = 60  # In the forests of all folds together.
MOST_ROUNDS = 100  # Of boosting.
BATCH_CELLS = 1_000_000


class Trees:
    """Boosting and a forest on the same rows. More rows get deeper boosting and larger leaves.

    References
    ----------
    J. Friedman, "Greedy function approximation: a gradient boosting machine", Annals of Statistics 29, 2001.
    L. Breiman, "Random forests", Machine Learning 45, 2001.
    """

    def __init__(
        self, splits: Floats, y: Bools, trees: int, rounds: int | tuple[Floats, Bools], rng: np.random.Generator
    ) -> None:
        """`rounds` is the number of boosting's rounds, or held-out rows on which to stop it early."""
        from sklearn import config_context
        from sklearn.ensemble import HistGradientBoostingClassifier
        from sklearn.tree import DecisionTreeRegressor

        self.base_rate = (y.sum() + 0.5) / (len(y) + 1)
        self.forest: list[DecisionTreeRegressor] = []
        self.rounds = rounds if isinstance(rounds, int) else MOST_ROUNDS // 4
        if y.all() or not y.any() or not splits.size:
            return
        thousands = max(len(y) / 1000, 1)
        self.boosting = HistGradientBoostingClassifier(
            max_iter=rounds if isinstance(rounds, int) else MOST_ROUNDS,
            max_bins=min(round(32 * thousands**0.5), 255),
            early_stopping=not isinstance(rounds, int),
            random_state=rng.integers(2**31),
            **constants.BOOSTING | {"max_depth": constants.BOOSTING["max_depth"] + round(np.log10(thousands))},
        )
        if isinstance(rounds, int):
            self.boosting.fit(splits, y)
        else:
            self.rounds = self.boosting.fit(splits, y, X_val=rounds[0], y_val=rounds[1]).n_iter_

        features = min(round(2 * splits.shape[1] ** 0.5), splits.shape[1])
        leaf, random = round(constants.FOREST_LEAF * thousands**0.4), np.random.RandomState(rng.integers(2**31))
        with config_context(skip_parameter_validation=True):  # Its checks take longer than a small tree.
            for _ in range(trees):
                drawn = np.bincount(rng.integers(len(y), size=min(len(y), 10_000)), minlength=len(y))
                tree = DecisionTreeRegressor(min_samples_leaf=leaf, max_features=features, random_state=random)
                self.forest.append(tree.fit(splits, y.astype(float), drawn.astype(float), check_input=False))

    def log_odds(self, splits: Floats) -> Floats:
        """Two rows of log odds: boosting's and the forest's, whose votes are kept off 0 and 1."""
        if not self.forest:
            return np.full((2, len(splits)), logit(self.base_rate))
        votes = np.mean([tree.tree_.predict(splits)[:, 0] for tree in self.forest], axis=0)
        return np.array([self.boosting.decision_function(splits), logit(0.96 * votes + 0.04 * self.base_rate)])


class Stack:
    """Three members, fitted in folds and weighed by how they predict the examples that they did not see.

    Attributes
    ----------
    held_out
        The log odds of each example of the sample, from members that saw neither it nor its group.
    weights, intercept
        How the members' log odds add up.
    interaction
        The variance of the log odds that the trees explain and the additive member does not.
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
        saved = _log_loss(members[0], y) - _log_loss(stacked, y)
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

        The first fold chooses how long boosting goes on. Each fold's trees are kept, and their mean is used.
        """
        y, owners = training.is_rare, self.encoding.basis_owners
        basis, splits = self.encoding.basis(training.levels), self.encoding.splits(training.levels)
        self.additive, self.trees = Additive(basis, owners, y), list[Trees]()
        members = np.zeros((3, len(y)))
        if not len(self.encoding):
            return members
        folds = assign_folds(len(y), 5 if len(y) < 10_000 else 3, rng, groups=training.sample_groups, strata=y)
        count = folds.max() + 1
        for fold in range(count):
            held = folds == fold
            rounds = self.trees[0].rounds if self.trees else (splits[held], y[held])
            self.trees.append(Trees(splits[~held], y[~held], TREES // count, rounds, rng))
            members[0, held] = Additive(basis[~held], owners, y[~held]).log_odds(basis[held])
            members[1:, held] = self.trees[-1].log_odds(splits[held])
            progress((fold + 1) / count)
        return members

    def _importances(self) -> Floats:
        """Each column's share of the forests' gain."""
        gains = np.full(len(self.encoding.split_owners), 1e-9)
        for tree in (tree for trees in self.trees for tree in trees.forest):
            gains += tree.tree_.compute_feature_importances(normalize=False)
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

        `in_turn` asks only one fold's trees about each row, which is enough for rows that are averaged.
        """
        members, folds = np.zeros((3, len(levels))), len(self.trees)
        size = BATCH_CELLS // (len(self.encoding.split_owners) + 1) * folds
        for start in range(0, len(levels), size) if folds else ():
            rows = slice(start, start + size)
            splits = self.encoding.splits(levels[rows])
            members[0, rows] = self.additive.intercept + self._own_effects(levels[rows]).sum(axis=1)
            for fold, trees in enumerate(self.trees):
                if not in_turn:
                    members[1:, rows] += trees.log_odds(splits) / folds
                elif fold < len(splits):
                    members[1:, rows][:, fold::folds] = trees.log_odds(np.ascontiguousarray(splits[fold::folds]))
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
