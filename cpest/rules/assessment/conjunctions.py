"""Assess rules that are conjunctions of yes/no features, as the Lab's learner and simulations have them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cpest.common.arrays import Bools, Ints, Progress, no_progress
from cpest.rules.assessment import classifiers
from cpest.rules.assessment.ceiling import ceiling
from cpest.rules.assessment.evidence import Evidence
from cpest.rules.assessment.features import Features, from_matrix
from cpest.rules.assessment.rates import data_rate


def gather_conjunctions(
    features: Bools,
    positive: Bools,
    rules: Sequence[Sequence[int]],
    *,
    columns: Ints | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Evidence:
    """Gather the evidence for rules that all predict the positive class.

    Parameters
    ----------
    features
        Features × training rows.
    positive
        The recorded labels.
    rules
        For each rule, the features that must all hold.
    columns
        For each feature, a number that it shares with the other tests of the same column, such as x ≤ 1 and x ≤ 2.
        Those are never recombined with each other. A feature and its negation need not be declared.
    seed, progress
        For the classifiers.
    """
    if len(positive) < classifiers.LEAST_ROWS:
        return Evidence.none(len(rules))
    same_test, _ = pd.factorize(np.array([np.packbits(row ^ row[0]).tobytes() for row in features], dtype=object))
    _, distinct = np.unique(same_test, return_index=True)
    column, _ = pd.factorize(same_test if columns is None else np.asarray(columns)[distinct][same_test])
    encoded = Features(from_matrix(features[distinct].T.astype(np.float32)).values, column[distinct])
    predictions = classifiers.predict(encoded, positive[None], seed, progress)

    rates = np.full(len(rules), positive.mean())
    for place, rule in enumerate(rules):
        rows = features[list(rule)].all(axis=0)
        copies = np.ones(predictions.recombined_chances.shape[1], dtype=bool)
        for feature in rule:
            copies &= features[feature, predictions.recombination.sources(column[feature]).ravel()]
        if rows.any():
            chances, recombined = predictions.chances[0, rows], predictions.recombined_chances[0, copies]
            rates[place] = data_rate(positive[rows].sum(), chances, recombined)
    return Evidence(rates, np.full(len(rules), np.nan), ceiling=ceiling(predictions.scores, positive[None]))
