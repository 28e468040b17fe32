"""How often an interval holds the rate in fresh rows of real tables: python -m benchmarks.network_coverage

Each graph is suggested from the training rows. A question is one to six values of a fresh row, and at least 60 fresh
rows match it. Their rate has a standard error of its own, which widens the interval that is held against it.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import cpest
from benchmarks.public_tables import TUNING, UNTOUCHED, Task
from cpest import networks
from cpest.networks.model import intervals

TABLES = [source for source in UNTOUCHED + TUNING if source.groups is None][:12]
SIZES = (150, 1_000)
QUESTIONS = 12
FEWEST_FRESH = 60
QUERY = {"outcome": "yes"}


def questions(fresh: pd.DataFrame, rng: np.random.Generator) -> Iterator[tuple[dict[str, str], pd.Series]]:
    """Yield evidence, with whether each fresh row that matches it has the outcome."""
    features, asked = fresh.columns.drop("outcome"), 0
    for _ in range(200 * QUESTIONS):
        known = fresh.iloc[rng.integers(len(fresh))][rng.permutation(features)[: 1 + asked % 6]]
        outcomes = fresh["outcome"][(fresh[known.index] == known).all(axis=1)] == "yes"
        if len(outcomes) >= FEWEST_FRESH:
            asked += 1
            yield known.to_dict(), outcomes
        if asked == QUESTIONS:
            return


def as_text(net: networks.Network, evidence: dict[str, str]) -> str:
    conditions = []
    for name, place in net.places(evidence).items():
        if bins := intervals(net, name):
            ends = {">": bins[place].low, "<=": bins[place].high}
            conditions += [f"{name} {sign} {end!r}" for sign, end in ends.items() if np.isfinite(end)]
        else:
            conditions.append(f"{name} = {evidence[name]}")
    return " and ".join(conditions)


def judge(task: Task, size: int) -> Iterator[dict[str, object]]:
    rows, others = task.split(0, size)
    training, fresh = (task.training(part, task.positive[part]) for part in (rows, others[:6_000]))
    graphs = {kind: networks.suggest_edges(training, "outcome", kind) for kind in ("bic", "naive", "tree")}
    built = {kind: networks.network_from_edges(edges, training) for kind, edges in graphs.items()}
    net, without_graph = built["naive"][0], cpest.Questions(training, "outcome = yes")
    binned = networks.read_data(fresh, net, skip_bad_rows=True)
    for evidence, outcomes in questions(binned, np.random.default_rng(size)):
        answers = {"ask": without_graph.ask(as_text(net, evidence)).iloc[0][["estimate", "lower", "upper"]]}
        for kind, (graph, data) in built.items():
            answer = networks.estimate(graph, data, QUERY, evidence)
            answers[kind] = answer.bayes, *answer.interval()
        rate, smoothed = outcomes.mean(), (outcomes.sum() + 0.5) / (len(outcomes) + 1)
        slack = 1.96 * np.sqrt(smoothed * (1 - smoothed) / len(outcomes))
        for method, (estimate, lower, upper) in answers.items():
            holds = abs(rate - estimate) <= np.hypot(upper - estimate if rate > estimate else estimate - lower, slack)
            yield {"method": method, "holds": holds, "width": upper - lower, "squared error": (estimate - rate) ** 2}


def main() -> None:
    lines = []
    for source in TABLES:
        task = Task.load(source)
        lines += [line | {"table": source.name, "rows": size} for size in SIZES for line in judge(task, size)]
    results = pd.DataFrame(lines)
    for by in ("table", "rows"):
        print(results.pivot_table("holds", by, "method").round(2).to_string())
    print(results.groupby("method")[["holds", "width", "squared error"]].mean().round(4).to_string())
    print(f"{len(results) // 4} questions")


if __name__ == "__main__":
    main()
