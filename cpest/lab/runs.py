"""One experiment: split, add noise, learn rules, count them, and choose an estimator without the test set."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Ints
from cpest.common.errors import InputError, listed, quoted
from cpest.lab import learner
from cpest.lab.domain import Domain, domain_of
from cpest.lab.domains import DOMAINS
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


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """The rules learnt from one training set, as `run` returns them. Only the training labels are noisy.

    Attributes
    ----------
    table : DataFrame
        A rule table with test counts and, in KRK, each rule's `truth`.
    training : DataFrame
        The training examples with their noisy labels, whose column comes last.
    groups : str or None
        The column of `training` that says whose row each is, for `assess_rules`.
    notes : list of str
        The data's credit, and anything that was left out.

    Examples
    --------
    >>> learnt = run("krk", size=200)
    >>> learnt
    <Run for the class 'illegal': 200 training and 10,000 test examples, noise 0, seed 0>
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

    def __repr__(self) -> str:
        """Name the run in one line."""
        examples = f"{len(self._train):,} training and {len(self._test):,} test examples"
        return f"<Run for the class {quoted(self._domain.label)}: {examples}, noise {self._noise:g}, seed {self._seed}>"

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
        if domain.group_column is not None and domain.groups is not None:
            columns[domain.group_column] = domain.groups[self._train]
        columns[domain.target] = np.where(self._labels, domain.label, f"not {domain.label}")
        return pd.DataFrame(columns)

    @property
    def groups(self) -> str | None:
        """The column of `training` that numbers the groups, if there is one."""
        return self._domain.group_column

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
            if len(groups) > 1:
                group = codes
        tables = []
        for _ in range(ROUNDS):
            fold_of = assign_folds(len(group), FOLDS, rng, groups=group)
            for fold in np.unique(fold_of):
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
    target: str | tuple[str, str] | None = None,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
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
    counts: str | Literal[False] | None = None,
    groups: str | Literal[False] | None = None,
    day_first: bool | None = None,
    kinds: Mapping[str, str | Sequence[str]] | None = None,
) -> Run:
    """Learn rules from raw data, and count them on a training set and a test set.

    Parameters
    ----------
    domain : {"krk", "proteins", "drugs"}, or a path, an open file, bytes or a DataFrame
        A built-in domain, or a table with a row for each example.
    target : str or (str, str), optional
        For a table, the class to learn: "potent = yes", a condition such as "wage > 20", or a column and its value.
    ignore, keep : sequence of str, optional
        Columns of the table that are no features, and columns that are although they give the class away.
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
    groups : str, optional
        The column that says whose row it is. A group's rows stay on one side of the split, and in one fold.
    sheet, decimal, encoding, header, names, missing, skip_bad_rows, counts, day_first, kinds : optional
        How to read the table, as for every data table.

    Returns
    -------
    Run

    Examples
    --------
    >>> rows = pd.DataFrame({"x": range(100), "y": ["low"] * 50 + ["high"] * 50})
    >>> run(rows, target="y = high").table["rule"].tolist()
    ['x > 49']
    """
    options = TableOptions(
        sheet, decimal, encoding, header, names, missing, skip_bad_rows, counts, groups, day_first, kinds
    )
    examples = _domain(domain, target, ignore, keep, options)
    limits = p.MIN_COVER.integer(min_cover), p.MAX_LENGTH.integer(max_length)
    seed, noise = p.SEED.integer(seed), p.NOISE.number(noise)
    rng = np.random.default_rng(seed)
    train, test = examples.split(examples.usual_size if size is None else TRAINING_SIZE.integer(size), rng)
    labels = examples.positive[train] ^ (rng.random(len(train)) < noise)
    return Run(examples, train, labels, test, noise, limits, seed)


def _domain(
    source: DataSource,
    target: str | tuple[str, str] | None,
    ignore: Sequence[str],
    keep: Sequence[str],
    options: TableOptions,
) -> Domain:
    if isinstance(source, str) and source in DOMAINS and (target is None or not Path(source).exists()):
        if target is not None or options.groups is not None or options.counts is not None:
            raise InputError(f"{quoted(source)} is built in: target, groups and counts are for a table of your own.")
        return DOMAINS[source]()
    if target is None:
        raise InputError(
            f"The domain must be one of {listed(DOMAINS)}, or a table with a target such as 'potent = yes'.", "target"
        )
    if not isinstance(target, str) and np.shape(target) != (2,):
        raise InputError(f"target = {quoted(target)} must be a text such as 'potent = yes', or a column and its value.")
    column = re.split("[=<>!]", target)[0].strip() if isinstance(target, str) else str(target[0])
    return domain_of(read_data_table(source, options, [column]), target, ignore, keep)
