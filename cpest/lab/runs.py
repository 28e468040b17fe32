"""One experiment: split, add noise, learn rules, count them, and choose an estimator without the test set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Ints
from cpest.common.errors import InputError
from cpest.lab import learner
from cpest.lab.domain import Domain, from_examples
from cpest.lab.domains import DOMAINS
from cpest.rules import evaluation, priors
from cpest.rules.table import Rules
from cpest.rules.tuning import Tuning
from cpest.tables.data import read_examples
from cpest.tables.table import TableSource

FOLDS, ROUNDS = 5, 3
TRAINING_SIZE = p.SIZE.but(low=10, label="Training examples", default=1000)


@dataclass(frozen=True, eq=False)
class Run:
    """The rules learnt from one training set. Only the training labels are noisy."""

    _domain: Domain
    _train: Ints
    _labels: Bools
    _test: Ints
    _noise: float
    _limits: tuple[int, int]
    _seed: int

    @cached_property
    def table(self) -> pd.DataFrame:
        """A rule table with test counts and, in KRK, each rule's `truth`."""
        domain = self._domain
        rules, table = self._learn(np.ones(len(self._train), bool), self._test, domain.positive[self._test])
        if not rules:
            raise InputError("No rule was learnt. Try more training examples, a lower least cover, or longer rules.")
        if domain.complete:
            table["truth"] = np.divide(*learner.counts(rules, domain.features, domain.positive))
        table.insert(0, "rule", [" and ".join(domain.names[each] for each in rule) for rule in rules])
        table.insert(1, "class", domain.label)
        return table

    @property
    def notes(self) -> list[str]:
        """The data's credit, and anything that was left out."""
        stopped = len(self.table) == learner.MOST_RULES
        return [*self._domain.notes, *[f"The learner stopped at its limit of {learner.MOST_RULES:,} rules."] * stopped]

    @cached_property
    def _held_out(self) -> pd.DataFrame:
        """Rules relearnt in each fold of the training set, with that fold's noisy labels as their test counts."""
        rng, groups, tables = np.random.default_rng([self._seed, 1]), self._domain.groups, []
        group = np.arange(len(self._train)) if groups is None else pd.factorize(groups[self._train])[0]
        group = group if group.max() >= FOLDS else np.arange(len(group))
        for _ in range(ROUNDS):
            fold = rng.permutation(group.max() + 1)[group] % FOLDS
            tables += [self._learn(fold != i, self._train[fold == i], self._labels[fold == i])[1] for i in range(FOLDS)]
        return pd.concat(tables, ignore_index=True)

    def cross_validate(self, *, noise_model: str = "exact") -> tuple[str, float]:
        """The best method, and the best m, by cross-validation inside the training set."""
        rules = Rules(self._held_out, noise_model=noise_model, noisy_test=True)
        if not len(rules.judged):
            raise InputError("Cross-validation needs more training examples: no relearnt rule covers a held-out one.")
        m = Tuning(rules).hindsight_m
        errors = evaluation.errors(replace(rules, m=m))
        return errors["method"][errors["mse"].round(12).idxmin()], m

    def _learn(self, kept: Bools, test: Ints, test_labels: Bools) -> tuple[list[learner.Rule], pd.DataFrame]:
        features, labels = self._domain.features[:, self._train[kept]], self._labels[kept]
        rules = learner.learn(features, labels, *self._limits)
        r, n = learner.counts(rules, features, labels)
        test_r, test_n = learner.counts(rules, self._domain.features[:, test], test_labels)
        total, class_total = len(labels), int(labels.sum())
        columns = {"r": r, "n": n, "prior": priors.from_counts(class_total, total), "prior_source": "data"}
        columns |= {"total": total, "class_total": class_total, "test_r": test_r, "test_n": test_n}
        return rules, pd.DataFrame(columns | {"noise": self._noise})


def run(
    domain: TableSource = "krk",
    *,
    target: tuple[str, str] | None = None,
    ignore: Sequence[str] = (),
    noise: float = 0.0,
    size: int | None = None,
    min_cover: int = int(p.MIN_COVER.default),
    max_length: int = int(p.MAX_LENGTH.default),
    seed: int = 0,
) -> Run:
    """Learn rules on "krk", "proteins" or "drugs", or on a table with `target` = (class column, class).

    `ignore` names columns that are no features.
    `noise` is the chance that each training label is flipped. `size` is 1,000 in KRK, and half the data elsewhere.
    """
    if target is None:
        p.one_of("domain", domain, DOMAINS)
        chosen = DOMAINS[str(domain)]()
    else:
        chosen = from_examples(read_examples(domain, target[:1]), *target, tuple(ignore))
    seed, noise = p.SEED.integer(seed), p.NOISE.number(noise)
    rng = np.random.default_rng(seed)
    train, test = chosen.split(chosen.usual_size if size is None else TRAINING_SIZE.integer(size), rng)
    labels = chosen.positive[train] ^ (rng.random(len(train)) < noise)
    limits = p.MIN_COVER.integer(min_cover), p.MAX_LENGTH.integer(max_length)
    return Run(chosen, train, labels, test, noise, limits, seed)
