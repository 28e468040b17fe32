"""How assessed rules fare on fresh rows, on each basis: in the Lab's three domains, and in a simulated churn table.

Estimates without test counts are judged on all the rows outside the training set. For those with test counts, these
rows are parted into a test set, no larger than the training set, and further rows that judge.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import betabinom
from sklearn.tree import DecisionTreeClassifier

from cpest import noise_ceiling
from cpest.common.arrays import Bools, Ints
from cpest.lab import learner
from cpest.lab.domain import Domain, domain_of
from cpest.lab.domains import DOMAINS
from cpest.rules.analysis import analyse
from cpest.rules.assessment.combine import Assessment, assess
from cpest.rules.assessment.gathering import Gathered, gather
from cpest.rules.assessment.shortlist import shortlist
from cpest.rules.counting.count import CountOptions, count_on_data
from cpest.tables.data import read_data_table

CASES = [("proteins", 0.0), ("drugs", 0.0), ("churn", 0.0), ("krk", 0.05), ("krk", 0.1), ("krk", 0.2)]
CUSTOMERS = 100_000
THRESHOLDS = (0.5, 0.7, 0.9)


@dataclass(frozen=True)
class Learnt:
    """Rules, and which of them cover each example of the domain and are right on it, as rules × examples."""

    source: Any
    covers: Bools
    hits: Bools

    def counts(self, rows: Ints) -> tuple[Ints, Ints]:
        return self.hits[:, rows].sum(axis=1), self.covers[:, rows].sum(axis=1)


def churn() -> Domain:
    """Customers whose leaving is mostly chance, so many that a rule's accuracy on them is nearly its truth."""
    rng = np.random.default_rng(0)
    columns: dict[str, np.ndarray] = {
        name: rng.normal(size=CUSTOMERS).round(2) for name in ("tenure", "fee", "calls", "age", "usage", "debt")
    }
    columns |= {name: rng.integers(2, size=CUSTOMERS) for name in ("monthly", "paperless", "partner")}
    logit = -1.5 + 1.4 * columns["monthly"] - 0.8 * columns["tenure"] + 0.6 * columns["fee"] * columns["monthly"]
    leaves = rng.random(CUSTOMERS) < expit(logit + (columns["calls"] > 1))
    table = read_data_table(pd.DataFrame(columns).assign(churn=np.where(leaves, "yes", "no")))
    return replace(domain_of(table, "churn = yes"), columns=columns, usual_size=1000)


def covering(domain: Domain, train: Ints, labels: Bools) -> Learnt:
    rules = learner.learn(domain.features[:, train], labels, min_cover=3, max_length=5)
    texts = [" and ".join(domain.names[feature] for feature in rule) + " => class = yes" for rule in rules]
    covers = np.array([domain.features[list(rule)].all(axis=0) for rule in rules])
    return Learnt(texts, covers, covers & domain.positive)


def tree(domain: Domain, train: Ints, labels: Bools) -> Learnt:
    table = pd.DataFrame(domain.columns).select_dtypes(["number", "bool"])
    model = DecisionTreeClassifier(max_depth=8, min_samples_leaf=5, random_state=0)
    model.fit(table.iloc[train], pd.Series(np.where(labels, "yes", "no"), name="class"))
    leaves = np.flatnonzero(model.tree_.children_left < 0)
    covers = model.apply(table) == leaves[:, None]
    predicts_yes = model.tree_.value[leaves, 0].argmax(axis=1) == 1
    return Learnt(model, covers, covers & (domain.positive == predicts_yes[:, None]))


def judged(result: Assessment, r: Ints, n: Ints) -> dict[str, Any]:
    """An assessment beside the counts of the fresh rows."""
    lower, upper = result.interval()
    columns: dict[str, Any] = {"r": r, "n": n, "estimate": result.estimate, "lower": lower, "upper": upper}
    posterior = result.posterior
    for threshold in THRESHOLDS:
        columns[f"listed {threshold}"] = shortlist(result.probability_above(threshold))
        chance_of_miss = betabinom.cdf(np.floor(threshold * n), n, posterior.a, posterior.b)
        columns[f"miss {threshold}"] = np.where(posterior.closed_form, chance_of_miss, np.nan)
    return columns


def estimates(
    learnt: Learnt, training: pd.DataFrame, others: Ints, noise: float
) -> Iterator[tuple[bool, str, dict[str, Any]]]:
    """Yield whether test counts were set aside, a way of estimating the rules, and its results."""
    counted = count_on_data(learnt.source, training, CountOptions.of(groups="chain" if "chain" in training else None))
    analysis = analyse(counted.rules.table, noise=noise)
    evidence = {"unit": Gathered.nothing(len(analysis)), "data": gather(counted.rules, counted)}
    if counted.rules.tree is not None:
        evidence["tree"] = gather(counted.rules)
    frequency = analysis.estimate("frequency").value

    r, n = learnt.counts(others)
    yield False, "frequency", {"r": r, "n": n, "estimate": frequency}
    for basis in evidence:
        yield False, basis, judged(assess(evidence[basis], analysis), r, n)

    test, further = np.split(others, [min(len(training), len(others) // 2)])
    (test_r, test_n), (r, n) = learnt.counts(test), learnt.counts(further)
    tested = analyse(counted.rules.table.assign(test_r=test_r, test_n=test_n), noise=noise)
    accuracy = np.where(test_n > 0, tested.table.test_accuracy, frequency)
    yield True, "unit", {"r": r, "n": n, "estimate": analysis.estimate("unit").value}
    yield True, "test accuracy", {"r": r, "n": n, "estimate": accuracy}
    for basis in evidence:
        yield True, "test" if basis == "unit" else f"{basis} and test", judged(assess(evidence[basis], tested), r, n)


def trials(seeds: range) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each rule and way of estimating it, and a row for each noise ceiling in KRK."""
    rules, ceilings = [], []
    for name, noise in CASES:
        domain = (DOMAINS | {"churn": churn})[name]()
        for seed in seeds:
            rng = np.random.default_rng(seed)
            train, others = domain.split(domain.usual_size, rng)
            labels = domain.positive[train] ^ (rng.random(len(train)) < noise)
            training = pd.DataFrame(domain.columns).iloc[train].assign(**{"class": np.where(labels, "yes", "no")})
            if domain.groups is not None:
                training["chain"] = domain.groups[train]
            if domain.complete:
                others = rng.permutation(len(domain.positive))
                ceiling = noise_ceiling(training, "class")
                for kind, bound in (("any class", ceiling), ("shared", ceiling.shared)):
                    ceilings.append({"noise": noise, "ceiling": kind, **bound._asdict()})
            for learn in (covering, tree):
                case = {"data": f"{name}, η = {noise}" if noise else name, "learner": learn.__name__}
                for has_test, basis, columns in estimates(learn(domain, train, labels), training, others, noise):
                    rules.append(pd.DataFrame({**case, "has_test": has_test, "basis": basis, **columns}))
    table = pd.concat(rules, ignore_index=True).query("n > 0")
    return table.assign(fresh=table["r"] / table["n"]), pd.DataFrame(ceilings)


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(3).to_string()}")


def by_case(rules: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    return rules.assign(value=values).pivot_table("value", ["data", "learner"], "basis", sort=False)


def report_errors(rules: pd.DataFrame) -> None:
    for has_test, part in rules.groupby("has_test"):
        errors = by_case(part, (part["estimate"] - part["fresh"]) ** 2)
        title = f"Mean squared error over unit's, {'with' if has_test else 'without'} test counts"
        show(title, errors.div(errors.pop("unit"), axis=0))


def report_coverage(rules: pd.DataFrame) -> None:
    rules = rules.dropna(subset="lower")
    smooth = (rules["r"] + 0.5) / (rules["n"] + 1)
    slack = 1.96 * np.sqrt(smooth * (1 - smooth) / rules["n"])
    error = rules["fresh"] - rules["estimate"]
    reach = np.where(error > 0, rules["upper"], rules["lower"]) - rules["estimate"]
    inside = error.abs() <= np.hypot(reach, slack)
    show("Coverage of the 95% interval, widened by the fresh rows' own standard error", by_case(rules, inside))


def report_shortlists(rules: pd.DataFrame) -> None:
    """On few fresh rows a good rule can miss by chance. The posterior says how often that should happen."""
    parts = []
    for threshold in THRESHOLDS:
        listed = rules[rules[f"listed {threshold}"].eq(True)]
        parts.append(listed.assign(missed=listed["fresh"] <= threshold, expected=listed[f"miss {threshold}"]))
    shortlists = pd.concat(parts, ignore_index=True)
    figures = {"listed": ("missed", "size"), "missed": ("missed", "mean"), "expected": ("expected", "mean")}
    title = f"Shortlists that accept 5% false rules, at the thresholds {THRESHOLDS}"
    show(title, shortlists.groupby(["data", "basis"], sort=False).agg(**figures))
    show("All data together", shortlists.groupby("basis").agg(**figures))


def report_ceilings(ceilings: pd.DataFrame) -> None:
    distance, holds = (ceilings["estimate"] - ceilings["noise"]).abs(), ceilings["upper"] >= ceilings["noise"]
    show(
        "The noise ceiling in KRK",
        ceilings.assign(distance=distance, upper_holds=holds).groupby(["ceiling", "noise"]).mean(),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    rules, ceilings = trials(range(parser.parse_args().repeats))
    report_errors(rules)
    report_coverage(rules)
    report_shortlists(rules)
    report_ceilings(ceilings)


if __name__ == "__main__":
    main()
