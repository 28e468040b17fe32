"""A fitted scikit-learn tree or ensemble, read from its arrays. scikit-learn itself is never imported here."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from cpest.common import limits
from cpest.common.arrays import Bools, Floats, Ints
from cpest.common.errors import InputError, counted
from cpest.rules.readers import trees
from cpest.rules.readers.counts import mark_weighted
from cpest.rules.readers.pipelines import Feature, after
from cpest.rules.readers.reading import Format, Reading, ReadOptions, Record
from cpest.rules.readers.structure import FLOAT32, WEIGHTED
from cpest.tables.faults import Faults
from cpest.tables.frames import as_text

BOOSTED = "A boosted tree's leaves hold corrections to a score, and no counts. Count them on data."
CLIPPED = "With monotonic_cst the leaves' values are clipped, so they hold no counts. Count them on data."
GUESSED = "The pipeline fills in missing values from other columns, which no rule can state: they satisfy no condition."

Sides = dict[tuple[int, float], tuple[str, str]]  # The conditions left and right of a feature's threshold.


@runtime_checkable
class Model(Protocol):
    """A scikit-learn estimator."""

    def get_params(self, deep: bool = True) -> dict[str, Any]: ...


class _Tree(NamedTuple):
    """One tree, as arrays with an entry for each node."""

    left: Ints  # At most 0 for a leaf.
    right: Ints
    feature: Ints
    threshold: Floats
    missing_goes_left: Bools
    size: Ints  # How many rows reach the node.
    weights: Floats  # For each class. The node predicts the heaviest.


def read_model(model: Any, options: ReadOptions) -> Reading:
    """Read the leaves of a fitted tree or ensemble of trees, which may stand in a search or end a pipeline."""
    steps = _steps(model)
    classifier = steps[-1]
    forest = _forest(classifier)
    limits.check(sum(int((tree.left <= 0).sum()) for tree in forest), limits.ROWS, "The model has", "leaves")
    names, features = _features(steps, options.feature_names)
    is_scaled = any(feature.scalings for feature in features)
    precision = np.float64 if hasattr(classifier, "_predictors") else np.float32
    is_single = precision is np.float32 and not is_scaled

    labels = [as_text(label) for label in classifier.classes_.tolist()]
    sides = _sides(forest, features, None if is_single else precision)
    leaves = [_leaves(tree, features, sides, labels, precision) for tree in forest]
    nodes = [[leaf["row"] for leaf in own] for own in leaves]
    reading = trees.of_leaves(leaves, Faults())
    reading.rows, reading.features = np.arange(len(reading.table)) + 1, names
    reading.sizes = np.concatenate([tree.size[own] for tree, own in zip(forest, nodes, strict=True)]).tolist()
    reading.format = Format(f"a fitted scikit-learn {'tree' if hasattr(classifier, 'tree_') else 'forest'}")
    if is_single:
        reading.table[FLOAT32] = "yes"
    if is_scaled:
        reading.source_notes.append("The pipeline's scaling is turned back, so thresholds are in the data's units.")
    if any(feature.fill is None for feature in features):
        reading.source_notes.append(GUESSED)

    weights = np.concatenate([tree.weights[own] for tree, own in zip(forest, nodes, strict=True)])
    if _is_boosted(classifier) or np.any(getattr(classifier, "monotonic_cst", None)):
        reading.why_no_counts = InputError(BOOSTED if _is_boosted(classifier) else CLIPPED, "data")
        return reading
    members = [member.tree_ for member in getattr(classifier, "estimators_", [classifier])]
    is_weighted = any((tree.weighted_n_node_samples != tree.n_node_samples).any() for tree in members)
    is_weighted |= bool(np.abs(weights - weights.round()).max() > 1e-6)
    places = {label: place for place, label in enumerate(labels)}
    table = trees.with_distributions(reading.table, weights.round(12 if is_weighted else 0), places)
    reading.table = table.drop(columns=WEIGHTED, errors="ignore")
    reading.notes = ["n and r are a leaf's training rows; summed over a tree's leaves they give N and P(C)."]
    if is_weighted:
        reading.notes = []
        mark_weighted(reading, "r and n are weights, from class_weight, sample_weight or a bootstrap.")
    return reading


def _steps(model: Any) -> list[Any]:
    """List the steps of a pipeline, inside any search. The last is the classifier."""
    model = getattr(model, "best_estimator_", model)
    if not hasattr(model, "steps"):
        return [model]
    *earlier, last = (step for _, step in model.steps)
    return [*earlier, *_steps(last)]


def _features(steps: list[Any], given: Sequence[str] | None) -> tuple[list[str], list[Feature]]:
    """Give the names of the raw columns, and what the classifier sees of them."""
    first, width = next(step for step in steps if hasattr(step, "n_features_in_")), steps[-1].n_features_in_
    unnamed = [f"feature_{place}" for place in range(first.n_features_in_)]
    names = [str(name) for name in (getattr(first, "feature_names_in_", unnamed) if given is None else given)]
    if len(names) not in (len(unnamed), width):
        message = f"The model has {counted(len(unnamed), 'feature')}, but feature_names has {len(names):,}."
        raise InputError(message, "feature_names")
    features = [Feature(name) for name in names]
    if len(names) == len(unnamed):  # Otherwise they are the names of the transformed columns.
        for step in steps[:-1]:
            features = after(step, features)
    if len(features) != width:
        raise InputError("The pipeline's columns cannot be followed. Pass the tree alone, with the transformed data.")
    return names, features


def _is_boosted(classifier: Any) -> bool:
    return hasattr(classifier, "n_trees_per_iteration_")


def _forest(classifier: Any) -> list[_Tree]:
    kind = type(classifier).__name__
    if not hasattr(classifier, "n_features_in_"):
        raise InputError(f"The {kind} is not fitted yet.")
    if not hasattr(classifier, "classes_"):
        raise InputError(f"A {kind} predicts no classes. cpest reads classification trees.")
    if isinstance(classifier.classes_, list):
        raise InputError(f"The {kind} predicts several columns at once; fit a tree on one.")
    if _is_boosted(classifier):
        return _boosted_forest(classifier)
    members = getattr(classifier, "estimators_", [classifier])
    subsets = getattr(classifier, "estimators_features_", [None] * len(members))  # Bagging draws features too.
    forest = []
    for member, subset in zip(members, subsets, strict=True):
        if not hasattr(member, "tree_") or len(getattr(member, "classes_", ())) != len(classifier.classes_):
            raise InputError(
                f"A {kind} is not made of scikit-learn's classification trees. Pass a decision tree, a random forest, "
                "extra trees or scikit-learn's gradient boosting."
            )
        tree = _arrays(member.tree_)
        weights = tree.weights / tree.weights.sum(axis=1, keepdims=True) * member.tree_.weighted_n_node_samples[:, None]
        feature = tree.feature if subset is None else subset[tree.feature.clip(0)]
        forest.append(tree._replace(feature=feature, weights=weights))
    return forest


def _arrays(tree: Any) -> _Tree:
    splits = tree.children_left, tree.children_right, tree.feature, tree.threshold, tree.missing_go_to_left
    return _Tree(*splits, tree.n_node_samples, tree.value[:, 0])


def _boosted_forest(classifier: Any) -> list[_Tree]:
    """Of two classes, a leaf predicts the one that it moves the score towards. Of more, each has its own trees."""
    if getattr(classifier, "is_categorical_", None) is not None:
        raise InputError("Splits on the booster's own categories are not read. Encode them in a pipeline.")
    forest = []
    for stage in classifier._predictors if hasattr(classifier, "_predictors") else classifier.estimators_:
        for place, member in enumerate(stage):
            if hasattr(member, "tree_"):
                tree = _arrays(member.tree_)
            else:
                fields = ("left", "right", "feature_idx", "num_threshold", "missing_go_to_left", "count", "value")
                tree = _Tree(*(member.nodes[field] for field in fields))
            score = tree.weights.ravel()
            classes = (score > 0).astype(int) if len(stage) == 1 else np.full(len(score), place)
            forest.append(tree._replace(weights=np.eye(len(classifier.classes_))[classes]))
    return forest


def _sides(forest: list[_Tree], features: list[Feature], precision: type[np.floating] | None) -> Sides:
    """Word every split on a raw column of numbers. Without a `precision`, the rules compare in single precision."""
    used = np.concatenate([tree.feature[tree.left > 0] for tree in forest])
    cuts = np.concatenate([tree.threshold[tree.left > 0] for tree in forest])
    sides: Sides = {}
    for place in np.unique(used).tolist():
        feature, name = features[place], features[place].name
        thresholds = np.unique(cuts[(used == place) & np.isfinite(cuts)])
        sides[place, np.inf] = trees.around(name, "inf")
        if feature.codes is not None:
            continue
        if precision is None or not len(thresholds) or (precision is np.float32 and not feature.scalings):
            texts = [trees.around(name, _single_precision(cut, precision is not None)) for cut in thresholds]
        else:
            raw = feature.raw_thresholds(thresholds, precision)
            texts = [trees.around(name, repr(number).removesuffix(".0"), goes_left) for number, goes_left in raw]
        sides.update(zip(((place, threshold) for threshold in thresholds.tolist()), texts, strict=True))
    return sides


def _category_sides(feature: Feature, threshold: float, nan_goes_left: bool) -> tuple[str, str]:
    """Name the categories on one side. The other side takes the rest, and so those that the encoder never saw."""

    def goes_left(code: float) -> bool:
        return nan_goes_left if np.isnan(code) else bool(np.float32(code) <= threshold)

    rest_goes_left = goes_left(feature.unseen)
    named = [category for category, code in (feature.codes or {}).items() if goes_left(code) != rest_goes_left]
    sides = trees.around(feature.name, "inf")
    if named:
        sides = trees.membership(feature.name, named, negated=True), trees.membership(feature.name, named)
    return sides if rest_goes_left else (sides[1], sides[0])


def _leaves(
    tree: _Tree, features: list[Feature], sides: Sides, labels: list[str], precision: type[np.floating]
) -> list[Record]:
    columns = tree.left, tree.right, tree.feature, tree.threshold, tree.weights.argmax(axis=1)
    nodes = list(zip(*(column.tolist() for column in columns), strict=True))
    category_sides = cache(lambda place, *split: _category_sides(features[place], *split))

    def look(node: int) -> Record | list[trees.Branch[int]]:
        left, right, place, threshold, heaviest = nodes[node]
        if left <= 0:
            return {"row": node, "class": labels[heaviest]}
        fill = features[place].fill
        if features[place].codes is None:
            below, above = sides[place, threshold]
        else:
            below, above = category_sides(place, threshold, bool(tree.missing_goes_left[node]))
        goes_left = tree.missing_goes_left[node] if pd.isna(fill) else float(precision(fill)) <= threshold
        flags = "nn" if fill is None else "yn" if goes_left else "ny"
        return [(left, below, flags[0]), (right, above, flags[1])]

    return trees.descend(0, look)


def _single_precision(threshold: float, for_doubles: bool) -> str:
    """Write the greatest float32 that is at most the threshold, which parts float32 values exactly as it does."""
    single = np.float32(threshold)
    if float(single) > threshold:
        single = np.nextafter(single, np.float32(-np.inf))
    if for_doubles and len(str(single)) > 6:  # They are rounded to it from up to half way to the next.
        return repr(float(single) + abs(float(np.spacing(single))) / 2)
    return str(single).removesuffix(".0")
