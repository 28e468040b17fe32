"""The stack's two members that are made of trees. More examples get deeper boosting and larger leaves."""

import numpy as np
from scipy.special import logit

from cpest.common.arrays import Bools, Floats
from cpest.model.constants import BOOSTING, FOREST_LEAF

MOST_ROUNDS = 100


class Boosting:
    """Gradient boosting, for so many `rounds`, or for as long as it gains on some `held_out` rows.

    References
    ----------
    J. Friedman, "Greedy function approximation: a gradient boosting machine", Annals of Statistics 29, 2001.
    """

    def __init__(
        self,
        splits: Floats,
        y: Bools,
        rng: np.random.Generator,
        rounds: int = MOST_ROUNDS,
        held_out: tuple[Floats, Bools] | None = None,
    ) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier

        self.base_rate, self.rounds, self.model = (y.sum() + 0.5) / (len(y) + 1), rounds, None
        if y.all() or not y.any():
            return
        thousands = max(len(y) / 1000, 1)
        self.model = HistGradientBoostingClassifier(
            max_iter=rounds,
            max_bins=min(round(32 * thousands**0.5), 255),
            early_stopping=held_out is not None,
            random_state=rng.integers(2**31),
            **BOOSTING | {"max_depth": BOOSTING["max_depth"] + round(np.log10(thousands))},
        )
        validation = {} if held_out is None else {"X_val": held_out[0], "y_val": held_out[1]}
        self.rounds = self.model.fit(splits, y, **validation).n_iter_

    def log_odds(self, splits: Floats) -> Floats:
        if self.model is None:
            return np.full(len(splits), logit(self.base_rate))
        return np.asarray(self.model.decision_function(splits))


class Forest:
    """A random forest, each of whose trees sees at most 10,000 examples.

    References
    ----------
    L. Breiman, "Random forests", Machine Learning 45, 2001.
    """

    def __init__(self, splits: Floats, y: Bools, rng: np.random.Generator, size: int) -> None:
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor

        self.base_rate, self.trees = (y.sum() + 0.5) / (len(y) + 1), []
        features = min(round(2 * splits.shape[1] ** 0.5), splits.shape[1])
        leaf, random = round(FOREST_LEAF * max(len(y) / 1000, 1) ** 0.4), np.random.RandomState(rng.integers(2**31))
        with config_context(skip_parameter_validation=True):  # scikit-learn's checks take longer than a small tree.
            for _ in range(size):
                drawn = np.bincount(rng.integers(len(y), size=min(len(y), 10_000)), minlength=len(y))
                tree = DecisionTreeRegressor(min_samples_leaf=leaf, max_features=features, random_state=random)
                self.trees.append(tree.fit(splits, y.astype(float), drawn.astype(float), check_input=False).tree_)

    def log_odds(self, splits: Floats) -> Floats:
        """The log odds of the mean vote, which is kept off 0 and 1."""
        splits = np.ascontiguousarray(splits)
        votes = sum(tree.value.ravel()[tree.apply(splits)] for tree in self.trees) / len(self.trees)
        return np.asarray(logit(0.96 * votes + 0.04 * self.base_rate))

    def gains(self) -> Floats:
        """How much the splits on each feature lessen the squared error."""
        return np.asarray(sum(tree.compute_feature_importances(normalize=False) for tree in self.trees))
