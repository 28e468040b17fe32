"""What a scikit-learn pipeline does to each column, so that a tree's splits can be stated on the raw data."""

import itertools
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats
from cpest.common.errors import InputError
from cpest.tables.frames import as_text

Increasing = Callable[[Floats], Floats]

SCALERS = {"StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler", "PowerTransformer", "QuantileTransformer"}
ENCODERS = {"OneHotEncoder", "OrdinalEncoder", "TargetEncoder"}
INVERSES: dict[object, Increasing] = {np.log: np.exp, np.log1p: np.expm1, np.sqrt: np.square}


@dataclass(frozen=True)
class Feature:
    """A column as the tree sees it."""

    name: str  # Of the raw column that it was made from.
    scalings: tuple[tuple[Increasing, Increasing], ...] = ()  # The functions that were applied, and their inverses.
    codes: dict[str, float] | None = None  # If the column was encoded, the number of each category.
    unseen: float = -np.inf  # The number of a category that the encoder never saw. It is low if that is refused.
    fill: Any = np.nan  # What a missing value has become, or None if that depends on the row.

    def scaled(self, forward: Increasing, back: Increasing) -> "Feature":
        fill = self.fill if pd.isna(self.fill) else forward(np.array([self.fill], float))[0]
        if self.codes is None:
            return replace(self, scalings=(*self.scalings, (forward, back)), fill=fill)
        *numbers, unseen = forward(np.array([*self.codes.values(), np.nan if np.isinf(self.unseen) else self.unseen]))
        unseen = self.unseen if np.isinf(self.unseen) else unseen
        return replace(self, codes=dict(zip(self.codes, numbers, strict=True)), unseen=unseen, fill=fill)

    def raw_thresholds(self, thresholds: Floats, precision: type[np.floating]) -> list[tuple[float, bool]]:
        """Turn thresholds back into the shortest raw numbers, and say whether the tree sends each of those left.

        A threshold lies half way between two values, so it is often a value itself, and rounding decides its side.
        """
        error = max(float(np.finfo(precision).eps), 1e-13) * np.maximum(np.abs(thresholds), 1)
        exact, nearby = thresholds, (thresholds + error).astype(float)
        for _, back in reversed(self.scalings):
            exact, nearby = back(exact), back(nearby)
        raw = list(map(_shortest, exact.tolist(), np.abs(nearby - exact).tolist()))
        seen = np.array(raw)
        for forward, _ in self.scalings:
            seen = forward(seen)
        return list(zip(raw, (seen.astype(precision) <= thresholds).tolist(), strict=True))


def _shortest(number: float, slack: float) -> float:
    roundings = (round(number, decimals) + 0.0 for decimals in itertools.count())
    return next(rounded for rounded in roundings if not abs(rounded - number) > slack)


def after(step: Any, features: list[Feature]) -> list[Feature]:
    """Follow the columns through one step. A step whose effect no rule on one column can state is refused."""
    kind = type(step).__name__
    if step is None or isinstance(step, str):
        return [] if step == "drop" else features
    if hasattr(step, "steps"):
        for _, part in step.steps:
            features = after(part, features)
        return features
    if hasattr(step, "transformers_") and not step.transformer_weights:
        return _side_by_side(step, features)
    if hasattr(step, "get_support"):
        return list(itertools.compress(features, step.get_support()))
    if hasattr(step, "fit_resample") or (kind == "FunctionTransformer" and step.func is None):
        return features
    if kind == "FunctionTransformer" and step.func in INVERSES:
        return [feature.scaled(step.func, INVERSES[step.func]) for feature in features]
    if kind in SCALERS:
        methods = step.transform, step.inverse_transform
        return [
            feature.scaled(*(partial(_on_column, method, place, len(features)) for method in methods))
            for place, feature in enumerate(features)
        ]
    if kind in ENCODERS and not any(feature.scalings or feature.codes for feature in features):
        return _encoded(step, features)
    if kind in ("SimpleImputer", "KNNImputer", "IterativeImputer") and pd.isna(step.missing_values):
        return _imputed(step, features)
    raise InputError(
        f"The pipeline's {kind} changes the values in a way that cannot be turned back, so the tree's thresholds do "
        "not apply to the raw data. Pass the tree alone, with its feature_names and the transformed data."
    )


def _side_by_side(step: Any, features: list[Feature]) -> list[Feature]:
    """Follow the parts of a ColumnTransformer, each of which takes columns by name, by number or by a mask."""
    places = pd.Series(range(len(features)), getattr(step, "feature_names_in_", None))
    outputs = []
    for _, part, chosen in step.transformers_:
        keys = [chosen.start, chosen.stop] if isinstance(chosen, slice) else np.atleast_1d(chosen).tolist()
        by_name = any(isinstance(key, str) for key in keys)
        taken = (places.loc if by_name else places.iloc)[chosen if isinstance(chosen, slice) else keys]
        if len(taken):
            outputs += after(part, [features[place] for place in taken])
    return outputs


def _transform(method: Callable[[Any], Any], rows: Any) -> Floats:
    with warnings.catch_warnings(action="ignore"):  # The rows are made up, and have no column names.
        result = method(rows)
    return np.asarray(result.toarray() if hasattr(result, "toarray") else result, float)


def _on_column(method: Callable[[Any], Any], place: int, width: int, values: Floats) -> Floats:
    return _transform(method, np.tile(values[:, None], width))[:, place]


def _encoded(step: Any, features: list[Feature]) -> list[Feature]:
    """Encode each column's categories while the others stand still: the outputs that vary are that column's."""
    first_row = [categories[0] for categories in step.categories_]
    outputs: dict[int, Feature] = {}
    for place, (feature, categories) in enumerate(zip(features, step.categories_, strict=True)):
        encode = partial(_on_categories, step, first_row, place)
        encoded = encode(categories)
        try:
            unseen = encode([_new_category(categories)])[0]
        except ValueError:  # The encoder refuses one, so the model has no leaf for it.
            unseen = np.full(encoded.shape[1], -np.inf)
        for output, numbers in enumerate(encoded.T):
            if len(set(numbers)) > 1 or output not in outputs:
                codes = dict(zip(map(as_text, categories.tolist()), numbers, strict=True))
                otherwise = numbers.min() if np.isinf(unseen[output]) else unseen[output]
                fill = None if feature.fill is None else codes.get(as_text(feature.fill), otherwise)
                codes.pop("", None)
                outputs[output] = replace(feature, codes=codes, unseen=unseen[output], fill=fill)
    return list(outputs.values())


def _on_categories(step: Any, first_row: list[Any], place: int, categories: Any) -> Floats:
    columns = {other: [value] * len(categories) for other, value in enumerate(first_row)} | {place: categories}
    return _transform(step.transform, pd.DataFrame(columns))


def _new_category(categories: np.ndarray) -> Any:
    """A value of the categories' type that is none of them."""
    known = [value for value in categories.tolist() if not pd.isna(value)]
    if all(isinstance(value, int | float) for value in known):
        return max(known, default=0) + 1
    return max(map(str, known)) + "?"


def _imputed(step: Any, features: list[Feature]) -> list[Feature]:
    outputs = []
    for feature, fill in zip(features, getattr(step, "statistics_", [None] * len(features)), strict=True):
        if fill is None or not pd.isna(fill):  # A column without values is dropped.
            if fill is not None and np.isnan(feature.unseen):
                feature = replace(feature, unseen=fill)
            outputs.append(replace(feature, fill=fill) if pd.isna(feature.fill) else feature)
    if step.add_indicator:
        outputs += [Feature(features[place].name, codes={}, fill=1.0) for place in step.indicator_.features_]
    return outputs
