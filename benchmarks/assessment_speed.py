"""assess_rules on a tree and its training table, against one fit of a default random forest, in processor time."""

import resource
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median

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


def main() -> None:
    for columns in (8, 60):
        table, labels = customers(1000, columns)
        tree = DecisionTreeClassifier(min_samples_leaf=5, random_state=0).fit(table, labels)
        jobs = partial(assess_rules, tree, table.join(labels)), partial(RandomForestClassifier().fit, table, labels)
        ours, forest = zip(*(map(processor_seconds, jobs) for _ in range(5)), strict=True)
        report(f"1,000 rows, {columns} columns", median(ours), median(forest))

    table, labels = customers(100_000, 30)
    tree = DecisionTreeClassifier(max_depth=10, min_samples_leaf=20, random_state=0).fit(table, labels)
    shares: list[float] = []
    seconds = processor_seconds(partial(assess_rules, tree, table.join(labels), progress=shares.append))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"100,000 rows, 30 columns, {tree.get_n_leaves()} rules: {seconds:.1f} s, {len(shares)} reports of progress, "
        f"peak memory of the whole process {peak:.0f} MB"
    )


if __name__ == "__main__":
    main()
