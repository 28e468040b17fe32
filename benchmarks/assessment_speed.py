"""assess_rules on a model and its training table, against one fit of a default random forest, in processor time."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from benchmarks.timing import report
from cpest import assess_rules


def customers(size: int, columns: int) -> tuple[pd.DataFrame, pd.Series]:
    """Half of the columns are measurements, and half are yes or no. Four of them matter."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(size, columns)).round(3)
    values[:, ::2] = values[:, ::2] > 0
    leaves = values[:, 0] + values[:, 1] * values[:, 2] + values[:, 3] + rng.logistic(size=size) > 1
    return pd.DataFrame(values).add_prefix("x"), pd.Series(np.where(leaves, "yes", "no"), name="churn")


def processor_seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def answers(size: int, columns: int) -> tuple[pd.DataFrame, pd.Series]:
    """Every column has ten words. Three of the columns matter."""
    rng = np.random.default_rng(0)
    codes = rng.integers(10, size=(size, columns))
    leaves = 2.0 * (codes[:, 0] < 3) + 2.0 * (codes[:, 1] == 4) + (codes[:, 2] > 5) + rng.logistic(size=size) > 1
    words = pd.DataFrame(np.array(list("abcdefghij"))[codes]).add_prefix("x")
    return words, pd.Series(np.where(leaves, "yes", "no"), name="churn")


def compare(work: str, model: Any, table: pd.DataFrame, labels: pd.Series, repeats: int = 1) -> None:
    """Time the assessment of a model, beside the fit of a default forest on the same one-hot columns."""
    features = pd.get_dummies(table)
    model.fit(features, labels)
    jobs = partial(assess_rules, model, table.join(labels)), partial(RandomForestClassifier().fit, features, labels)
    ours, forest = zip(*(map(processor_seconds, jobs) for _ in range(repeats)), strict=True)
    report(work, median(ours), median(forest))


def main() -> None:
    tree = DecisionTreeClassifier(min_samples_leaf=5, random_state=0)
    for columns in (8, 60):
        compare(f"A tree on 1,000 rows of {columns} columns", tree, *customers(1000, columns), repeats=3)
    compare("A tree on 2,000 rows of 200 columns of words", tree, *answers(2000, 200))
    for columns in (10, 30):
        forest = RandomForestClassifier(random_state=0)
        compare(f"A default forest on 10,000 rows of {columns} columns", forest, *customers(10_000, columns))

    table, labels = customers(100_000, 30)
    tree = DecisionTreeClassifier(max_depth=10, min_samples_leaf=20, random_state=0).fit(table, labels)
    seconds = processor_seconds(partial(assess_rules, tree, table.join(labels)))
    print(f"A tree of {tree.get_n_leaves()} leaves on 100,000 rows of 30 columns: {seconds:.1f} s")


if __name__ == "__main__":
    main()
