"""`Classifier`: the model of `Questions`, as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from cpest.common.arrays import Floats
from cpest.common.errors import InputError
from cpest.model.classes import MOST_CLASSES
from cpest.model.posterior import noise_rates
from cpest.questions.questions import Questions
from cpest.tables.data import read_data_table
from cpest.tables.frames import as_pandas
from cpest.tables.options import TableOptions


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The model behind `ask`, for `cross_val_score`, pipelines and the rest of scikit-learn.

    It takes words, dates and gaps as they are. Every column of X counts as named, so none is left out for giving the
    class away. Each class gets a model against the rest, and their probabilities are scaled to sum to one.

    Parameters
    ----------
    noise : float, optional
        η: how often a recorded class is wrong. It is then any of the other classes alike.
    seed : int
        The same seed gives the same result.
    groups : str or False, optional
        The column of X that says whose row it is. By default cpest decides.
    kinds : mapping, optional
        How to read some columns, as for `ask`.

    Attributes
    ----------
    classes_ : array
    questions_ : list of Questions
        The fitted object for each class, or for the second of two. It has each row's interval too.

    Examples
    --------
    >>> from cpest.data import STAFF
    >>> X = pd.read_csv(STAFF)
    >>> y = X.pop("left")
    >>> model = Classifier().fit(X, y)
    >>> model.classes_.tolist(), model.predict_proba(X.head(3)).sum(axis=1).round(9).tolist()
    (['no', 'yes'], [1.0, 1.0, 1.0])
    """

    def __init__(
        self, *, noise: float | None = None, seed: int = 0, groups: str | bool | None = None, kinds: Any = None
    ) -> None:
        self.noise = noise
        self.seed = seed
        self.groups = groups
        self.kinds = kinds

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a table or an array of rows, and their classes."""
        frame, labels = self._frame(X, reset=True), column_or_1d(y, warn=True)
        check_consistent_length(frame, labels)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if not 2 <= len(self.classes_) <= MOST_CLASSES:
            raise InputError(f"y has {len(self.classes_):,} class(es); it takes from 2 to {MOST_CLASSES}.")
        target = "class"
        while target in frame.columns.str.lower():
            target += "x"
        options = TableOptions.of(counts=False, groups=self.groups, kinds={target: "words", **(self.kinds or {})})
        data = read_data_table(frame.assign(**{target: np.char.add("c", codes.astype(str))}), options)
        keep = [name for name in data.names if not data[name].is_identifier]
        phi, psi = noise_rates(self.noise)
        noise = phi, psi / (len(self.classes_) - 1)
        self.questions_ = [
            Questions(data, f"{target} = c{code}", noise=noise, keep=keep, seed=self.seed)
            for code in range(len(self.classes_) == 2, len(self.classes_))
        ]
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Rows × classes: each row's probability of each of `classes_`."""
        check_is_fitted(self)
        rows = self.questions_[0].read_rows(self._frame(X, reset=False))
        chances = np.column_stack([questions.posterior(rows).mean for questions in self.questions_])
        if len(self.classes_) == 2:
            return np.column_stack([1 - chances, chances])
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> np.ndarray:
        """Each row's most probable class."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[most_probable])

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        """X as a frame, with the columns' names that were fitted, or x0, x1 and so on."""
        X = as_pandas(X)
        is_frame = isinstance(X, pd.DataFrame)
        X = validate_data(self, X, reset=reset, skip_check_array=is_frame, dtype=None, ensure_all_finite="allow-nan")
        names = getattr(self, "feature_names_in_", [f"x{place}" for place in range(self.n_features_in_)])
        return pd.DataFrame(X).set_axis(list(names), axis=1).reset_index(drop=True)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags
