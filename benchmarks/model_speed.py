"""The model's jobs against a default random forest on the same table, in processor time."""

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
from cpest import Questions, assess_rules, find_rules

TARGET = "churn = yes"


def customers(size: int, columns: int, seed: int = 0) -> tuple[pd.DataFrame, pd.Series]:
    """Half of the columns are measurements, and half are yes or no. Four of them matter."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(size, columns)).round(3)
    values[:, ::2] = values[:, ::2] > 0
    leaves = values[:, 0] + values[:, 1] * values[:, 2] + values[:, 3] + rng.logistic(size=size) > 1
    return pd.DataFrame(values).add_prefix("x"), pd.Series(np.where(leaves, "yes", "no"), name="churn")


def processor_seconds(job: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return median(times)


def learning(size: int, columns: int, model: Any, work: str) -> None:
    """Assess a model's rules and find groups, against a forest's fit."""
    (table, labels), repeats = customers(size, columns), 3 if size <= 1000 else 1
    forest = processor_seconds(partial(RandomForestClassifier().fit, table, labels), repeats)
    jobs = {
        f"assessing {work}": partial(assess_rules, model.fit(table, labels), table.join(labels)),
        "find_rules": partial(find_rules, table.join(labels), TARGET),
    }
    for name, job in jobs.items():
        report(f"{size:,} rows, {columns} columns, {name}", processor_seconds(job, repeats), forest)


def scoring(columns: int) -> None:
    """Answer for 100,000 rows from a table of 1,000: against a forest's prediction, and then against itself."""
    (table, labels), (rows, _) = customers(1000, columns), customers(100_000, columns, seed=1)
    questions, forest = Questions(table.join(labels), TARGET), RandomForestClassifier().fit(table, labels)
    gappy, cases = rows.mask(np.random.default_rng(0).random(rows.shape) < 0.1), rows.head(1000)
    complete = processor_seconds(partial(questions.ask, rows), 3)
    report(f"{columns} columns, complete rows", complete, processor_seconds(partial(forest.predict_proba, rows), 3))
    report(f"{columns} columns, rows with 10% gaps", processor_seconds(partial(questions.ask, gappy)), complete)
    as_dicts, as_frame = (partial(questions.ask, given) for given in (cases.to_dict("records"), cases))
    report(f"{columns} columns, 1,000 dicts", processor_seconds(as_dicts, 5), processor_seconds(as_frame, 5))


def main() -> None:
    for columns in (8, 30, 60):
        learning(1000, columns, DecisionTreeClassifier(min_samples_leaf=5, random_state=0), "a tree")
    for columns in (10, 30):
        learning(10_000, columns, RandomForestClassifier(random_state=0), "a default forest")
    learning(100_000, 8, DecisionTreeClassifier(max_depth=10, min_samples_leaf=20, random_state=0), "a tree")
    for columns in (8, 30):
        scoring(columns)


if __name__ == "__main__":
    main()
