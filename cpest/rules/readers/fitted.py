"""A fitted scikit-learn tree or forest, read from its arrays. scikit-learn itself is never imported here."""

from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from cpest.common import limits
from cpest.common.errors import InputError, counted
from cpest.rules.readers import trees
from cpest.rules.readers.counts import RECOUNT, as_weighted
from cpest.rules.readers.reading import Reading, ReadOptions
from cpest.rules.readers.scikit_learn import condition
from cpest.rules.readers.structure import FLOAT32, TAKES_MISSING, WEIGHTED
from cpest.rules.readers.trees import Node
from cpest.tables.faults import Faults
from cpest.tables.frames import as_text

NO_CHILD = -1


@runtime_checkable
class Model(Protocol):
    """A scikit-learn estimator."""

    def get_params(self, deep: bool = True) -> dict[str, Any]: ...


def read_model(model: Any, options: ReadOptions) -> Reading:
    """Read the leaves of a fitted tree or ensemble of trees, which may stand in a search or end a pipeline."""
    model, names = _classifier(model)
    if options.feature_names is not None:
        names = options.feature_names
    elif names is None:
        names = getattr(model, "feature_names_in_", [f"feature_{place}" for place in range(model.n_features_in_)])
    if len(names) != model.n_features_in_:
        message = f"The model has {counted(model.n_features_in_, 'feature')}, but feature_names has {len(names):,}."
        raise InputError(message, "feature_names")

    members = [member.tree_ for member in getattr(model, "estimators_", [model])]
    limits.check(sum(int(tree.n_leaves) for tree in members), limits.ROWS, "The model has", "leaves")
    labels = [as_text(label) for label in model.classes_.tolist()]
    subsets = getattr(model, "estimators_features_", [slice(None)] * len(members))  # Bagging draws features too.
    forest = [
        _nodes(tree, np.array(list(map(str, names)))[subset].tolist(), labels)
        for tree, subset in zip(members, subsets, strict=True)
    ]
    reading = trees.walk_forest(forest, Faults())
    reading.rows = np.arange(len(reading.table)) + 1
    reading.features = [str(name) for name in names]
    reading.format = "a fitted scikit-learn tree" if hasattr(model, "tree_") else "a fitted scikit-learn forest"

    weights = np.array(reading.table.pop("distribution").tolist())
    is_weighted = any((tree.weighted_n_node_samples != tree.n_node_samples).any() for tree in members)
    is_weighted |= bool(np.abs(weights - weights.round()).max() > 1e-6)
    places = {label: place for place, label in enumerate(labels)}
    table = trees.with_distributions(reading.table, weights.round(12 if is_weighted else 0), places)
    reading.table = table.drop(columns=WEIGHTED, errors="ignore").assign(**{FLOAT32: "yes"})
    reading.notes = ["n and r are a leaf's training rows; summed over a tree's leaves they give N and P(C)."]
    if is_weighted:
        reading.table = as_weighted(reading.table)
        reading.notes = [f"r and n are weights, from class_weight, sample_weight or a bootstrap. {RECOUNT}"]
    return reading


def _classifier(model: Any) -> tuple[Any, Sequence[str] | None]:
    """Find the classifier inside a search or a pipeline, and the names of the columns that a pipeline gives it."""
    model = getattr(model, "best_estimator_", model)
    steps = [step for _, step in model.steps] if hasattr(model, "steps") else [model]
    classifier = getattr(steps[-1], "best_estimator_", steps[-1])
    kind = type(classifier).__name__
    if not hasattr(classifier, "n_features_in_"):
        raise InputError(f"The {kind} is not fitted yet.")
    if not hasattr(classifier, "classes_"):
        raise InputError(f"A {kind} predicts no classes. cpest reads classification trees.")
    if getattr(classifier, "n_outputs_", 1) > 1:
        raise InputError(f"The {kind} predicts {classifier.n_outputs_} columns at once; fit it on one.")
    for member in getattr(classifier, "estimators_", [classifier]):
        if not hasattr(member, "tree_") or len(getattr(member, "classes_", ())) != len(classifier.classes_):
            raise InputError(
                f"A {kind} is not made of classification trees. Pass a DecisionTreeClassifier, a "
                "RandomForestClassifier or an ExtraTreesClassifier."
            )
    if len(steps) == 1:
        return classifier, None
    for step in steps[:-1]:
        _refuse_changed_values(step)
    names = model[:-1].get_feature_names_out()
    return classifier, [name.rpartition("__")[2] for name in names]  # A ColumnTransformer prefixes its step's name.


def _refuse_changed_values(step: Any) -> None:
    """Let through the steps that select or one-hot encode. After any other, thresholds are not in the data's units."""
    kind = type(step).__name__
    if hasattr(step, "transformers_"):
        for _, part, _ in step.transformers_:
            _refuse_changed_values(part)
    elif hasattr(step, "steps"):
        for _, part in step.steps:
            _refuse_changed_values(part)
    elif kind == "FunctionTransformer" and step.func is None:
        return
    elif kind not in ("str", "NoneType", "OneHotEncoder") and not hasattr(step, "get_support"):
        raise InputError(
            f"The pipeline's {kind} changes the values, so the tree's thresholds do not apply to the raw data. "
            "Pass the tree alone, with its feature_names and the transformed data."
        )


def _nodes(tree: Any, names: list[str], labels: list[str]) -> list[Node]:
    values = tree.value[:, 0]
    weights = values / values.sum(axis=1, keepdims=True) * tree.weighted_n_node_samples[:, None]
    left, right, features, thresholds = tree.children_left, tree.children_right, tree.feature, tree.threshold
    missing_goes_left = tree.missing_go_to_left

    nodes = []
    waiting = [
        (0, "", "")
    ]  # A node, the condition that leads to it, and which conditions above it take missing values.
    while waiting:
        node, side, takes_missing = waiting.pop()
        depth = max(len(takes_missing) - 1, 0)
        if left[node] == NO_CHILD:
            leaf = {"class": labels[values[node].argmax()], "distribution": weights[node], TAKES_MISSING: takes_missing}
            nodes.append(Node(node, depth, side, leaf))
            continue
        if side:
            nodes.append(Node(node, depth, side))
        name, threshold = names[features[node]], _single_precision(thresholds[node])
        on_left, on_right = "yn" if missing_goes_left[node] else "ny"
        waiting.append((right[node], condition(name, ">", threshold, None), takes_missing + on_right))
        waiting.append((left[node], condition(name, "<=", threshold, None), takes_missing + on_left))
    return nodes


def _single_precision(threshold: float) -> str:
    """Write the greatest float32 that is at most the threshold, which parts float32 values exactly as it does."""
    single = np.float32(threshold)
    if float(single) > threshold:
        single = np.nextafter(single, np.float32(-np.inf))
    return str(single).removesuffix(".0")
