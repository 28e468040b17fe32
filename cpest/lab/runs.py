"""One experiment: split, add noise, learn rules, count them, and choose an estimator without the test set."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Ints
from cpest.common.errors import InputError
from cpest.lab import learner
from cpest.lab.domain import Domain
from cpest.lab.domains import DOMAINS
from cpest.lab.features import domain_of
from cpest.rules import priors
from cpest.rules.analysis import analyse
from cpest.rules.evaluation import errors as evaluation
from cpest.rules.evaluation.tuning import Tuning
from cpest.tables.data import DataSource, read_data_table
from cpest.tables.folds import assign_folds
from cpest.tables.options import TableOptions

FOLDS = 5
ROUNDS = 3  # Of cross-validation, each with other folds.
TRAINING_SIZE = p.SIZE.but(low=10, label="Training examples", default=1000)


@dataclass(frozen=True, eq=False)
class Run:
    """The rules learnt from one training set, as `run` returns them. Only the training labels are noisy.

    Attributes
    ----------
    table : DataFrame
        A rule table with test counts and, in KRK, each rule's `truth`.
    training : DataFrame
        The training examples with their noisy labels, whose column comes last.
    notes : list of str
        The data's credit, and anything that was left out.

    Examples
    --------
    >>> learnt = run("krk", size=200)
    >>> len(learnt.training), learnt.training.columns[-1]
    (200, 'class')
    >>> list(learnt.table.columns[:4])
    ['rule', 'class', 'r', 'n']
    """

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
            right, covered = learner.counts(rules, domain.features, domain.positive)
            table["truth"] = right / covered
        table.insert(0, "rule", [" and ".join(domain.names[feature] for feature in rule) for rule in rules])
        table.insert(1, "class", domain.label)
        return table

    @cached_property
    def training(self) -> pd.DataFrame:
        """The training examples, on which the rules' texts can be counted. The last column has the noisy labels."""
        domain = self._domain
        columns = {name: values[self._train] for name, values in domain.columns.items()}
        columns[domain.target] = np.where(self._labels, domain.label, f"not {domain.label}")
        return pd.DataFrame(columns)

    @property
    def notes(self) -> list[str]:
        """The data's credit, and anything that was left out."""
        notes = list(self._domain.notes)
        if len(self.table) == learner.MOST_RULES:
            notes.append(f"The learner stopped at its limit of {learner.MOST_RULES:,} rules.")
        return notes

    def cross_validate(self, *, noise_model: str = "exact") -> tuple[str, float]:
        """Choose an estimator by cross-validation inside the training set, relearning the rules in each fold.

        Parameters
        ----------
        noise_model : {"exact", "winkler"}

        Returns
        -------
        method : str
            The estimator with the least held-out error.
        m : float
            The best m of the m-estimate.

        Examples
        --------
        >>> method, m = run("drugs", size=100).cross_validate()
        >>> m > 0
        True
        """
        rules = analyse(self._held_out, noise_model=noise_model, noisy_test=True)
        if not len(rules.judged):
            raise InputError("Cross-validation needs more training examples: no relearnt rule covers a held-out one.")
        m = Tuning(rules).hindsight_m
        errors = evaluation.errors(rules.assuming(m=m))
        return errors["method"][errors["mse"].round(12).idxmin()], m

    @cached_property
    def _held_out(self) -> pd.DataFrame:
        """Rules relearnt in each fold of the training set, with that fold's noisy labels as their test counts."""
        rng = np.random.default_rng([self._seed, 1])
        group = np.arange(len(self._train))
        if self._domain.groups is not None:
            codes, groups = pd.factorize(self._domain.groups[self._train])
            if len(groups) > FOLDS:
                group = codes
        tables = []
        for _ in range(ROUNDS):
            fold_of = assign_folds(len(group), FOLDS, rng, groups=group)
            for fold in range(FOLDS):
                held = fold_of == fold
                _, table = self._learn(~held, self._train[held], self._labels[held])
                tables.append(table)
        return pd.concat(tables, ignore_index=True)

    def _learn(self, kept: Bools, test: Ints, test_labels: Bools) -> tuple[list[learner.Rule], pd.DataFrame]:
        """Learn rules on the kept training examples, and count them there and on the test examples."""
        features, labels = self._domain.features[:, self._train[kept]], self._labels[kept]
        rules = learner.learn(features, labels, *self._limits)
        r, n = learner.counts(rules, features, labels)
        test_r, test_n = learner.counts(rules, self._domain.features[:, test], test_labels)
        total, class_total = len(labels), int(labels.sum())
        columns = {
            "r": r,
            "n": n,
            "prior": priors.from_counts(class_total, total),
            "prior_source": "data",
            "total": total,
            "class_total": class_total,
            "test_r": test_r,
            "test_n": test_n,
            "noise": self._noise,
        }
        return rules, pd.DataFrame(columns)


def run(
    domain: DataSource = "krk",
    *,
    target: tuple[str, str] | None = None,
    ignore: Sequence[str] = (),
    noise: float = 0.0,
    size: int | None = None,
    min_cover: int = int(p.MIN_COVER.default),
    max_length: int = int(p.MAX_LENGTH.default),
    seed: int = 0,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    names: Sequence[str] = (),
    missing: Sequence[str] = (),
    skip_bad_rows: bool = False,
    counts: str | None = None,
    groups: str | None = None,
    day_first: bool | None = None,
) -> Run:
    """Learn rules from raw data, and count them on a training set and a test set.

    Parameters
    ----------
    domain : {"krk", "proteins", "drugs"}, or a path, an open file, bytes or a DataFrame
        A built-in domain, or a table with a row for each example.
    target : (str, str), optional
        For a table: the class column, and the class to learn.
    ignore : sequence of str, optional
        Columns of the table that are no features.
    noise : float
        η, the chance that each training label is flipped.
    size : int, optional
        The number of training examples. By default 1,000 in KRK, and half the data elsewhere.
    min_cover : int
        A rule must cover this many examples that no earlier rule got right.
    max_length : int
        The most conditions in one rule.
    seed : int
        For the split and the noise.
    sheet, decimal, encoding, header, names, missing, skip_bad_rows, counts, groups, day_first : optional
        How to read the table, as for every data table.

    Returns
    -------
    Run

    Examples
    --------
    >>> rows = pd.DataFrame({"x": range(100), "y": ["low"] * 50 + ["high"] * 50})
    >>> run(rows, target=("y", "high")).table["rule"].tolist()
    ['x > 49']
    """
    if target is None:
        p.one_of("domain", domain, DOMAINS)
        examples = DOMAINS[str(domain)]()
    else:
        options = TableOptions(
            sheet, decimal, encoding, header, names, missing, skip_bad_rows, counts, groups, day_first
        )
        examples = domain_of(read_data_table(domain, options, target[:1]).expanded(), *target, ignore)
    limits = p.MIN_COVER.integer(min_cover), p.MAX_LENGTH.integer(max_length)
    return run_on(examples, noise, size, limits, seed)


def run_on(domain: Domain, noise: float, size: int | None, limits: tuple[int, int], seed: int) -> Run:
    """Split a domain and flip training labels. `limits` are the learner's least cover and longest rule."""
    seed, noise = p.SEED.integer(seed), p.NOISE.number(noise)
    rng = np.random.default_rng(seed)
    train, test = domain.split(domain.usual_size if size is None else TRAINING_SIZE.integer(size), rng)
    labels = domain.positive[train] ^ (rng.random(len(train)) < noise)
    return Run(domain, train, labels, test, noise, limits, seed)
