"""`compare`: how often it names a value when all true rates are equal, how its gaps cover, and how long it takes.

Run it with any of `false-alarms`, `like-for-like`, `two-cases` and `speed`.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

from benchmarks.model_speed import customers, processor_seconds
from benchmarks.public_tables import TUNING, Task
from benchmarks.timing import report
from cpest import CpestWarning, Questions, compare
from cpest.data import STAFF

Random = np.random.Generator
TRIALS, OUTCOME = "won / played", "outcome = yes"


def totals(rng: Random, values: int, typical: float, rate: float | np.ndarray, spread: float = 1.0) -> pd.DataFrame:
    played = np.ceil(typical * rng.lognormal(0, spread, values)).astype(int)
    return pd.DataFrame({"name": [f"v{value}" for value in range(values)], "won": rng.binomial(played, rate)}).assign(
        played=played
    )


def people(rng: Random, values: int, count: int, rows: int) -> pd.DataFrame:
    """People who differ much, each with one value and several rows."""
    person = np.repeat(np.arange(count), rows)
    outcome = rng.random(len(person)) < expit(rng.normal(-1, 1.2, count))[person]
    names = np.char.add("v", (person % values).astype(str))
    return pd.DataFrame({"name": names, "person": person, "outcome": np.where(outcome, "yes", "no")})


def confounded(rng: Random, values: int, size: int, measured: bool) -> pd.DataFrame:
    """Rows whose value and outcome both depend on a third column, and not on each other."""
    risk = rng.normal(size=size) if measured else rng.integers(-1, 2, size)
    chosen = (np.outer(risk, np.linspace(-0.7, 0.7, values)) + rng.gumbel(size=(size, values))).argmax(axis=1)
    outcome = np.where(rng.random(size) < expit(risk - 1.5), "yes", "no")
    return pd.DataFrame({"name": np.char.add("v", chosen.astype(str)), "risk": risk, "outcome": outcome})


def equal_rates() -> Iterator[tuple[str, int, Callable[[Random], pd.DataFrame], dict[str, Any]]]:
    for values, typical, rate in [(2, 8, 0.4), (2, 2000, 0.2), (10, 100, 0.3), (200, 10, 0.03), (200, 1000, 0.25)]:
        make = partial(totals, values=values, typical=typical, rate=rate)
        yield f"{values} values, about {typical} trials each, rate {rate}", 400, make, {"target": TRIALS}
    for values, count, rows in [(2, 12, 20), (5, 100, 5), (40, 120, 8)]:
        make = partial(people, values=values, count=count, rows=rows)
        yield f"{values} values, {count} people with {rows} rows", 300, make, {"target": OUTCOME, "groups": "person"}
    for values, measured in [(2, False), (2, True), (30, True)]:
        make, kind = (
            partial(confounded, values=values, size=600, measured=measured),
            "number" if measured else "category",
        )
        yield f"{values} values, like for like in a {kind}", 100, make, {"target": OUTCOME, "adjust": True}


def false_alarms() -> None:
    for name, tables, make, options in equal_rates():
        named = 0
        for seed in range(tables):
            table = make(np.random.default_rng(seed))
            if "won" not in table or 0 < table["won"].sum() < table["played"].sum():
                named += compare(table, by="name", **options)["verdict"].isin(["above", "below"]).any()
        print(f"{name}: a value is named in {named} of {tables} tables ({named / tables:.1%})", flush=True)


def like_for_like() -> None:
    """Plant an offer that likelier rows get more often, and that adds 0 or 10 points."""
    results = []
    for number, source in enumerate(source for source in TUNING if source.groups is None):
        task, rng = Task.load(source), np.random.default_rng(100 + number)
        rows, others = task.split(100)
        features = pd.get_dummies(task.table)
        box = HistGradientBoostingClassifier(max_iter=40, max_depth=3).fit(features.iloc[others], task.positive[others])
        risk = logit(box.predict_proba(features.iloc[rows])[:, 1])
        for truth in (0, 0, 0.1, 0.1):
            offered = rng.random(len(rows)) < expit((risk - risk.mean()) / risk.std())
            labels = np.where(rng.random(len(rows)) < truth, offered, task.positive[rows])
            table = task.training(rows, labels).assign(offer=np.where(offered, "new", "old"))
            gap = compare(table, OUTCOME, "offer", baseline="old", adjust=True).set_index("value").loc["new"]
            results.append([gap[name] - truth for name in ("gap", "raw_gap", "gap_lower", "gap_upper")])
    error, raw, lower, upper = np.array(results).T
    print(
        f"{len(error)} gaps: error over the raw gap's {np.sqrt(error @ error / (raw @ raw)):.2f}, bias "
        f"{error.mean():.3f}, covered {np.mean((lower <= 0) & (upper >= 0)):.2f}, width {np.mean(upper - lower):.3f}"
    )


def two_cases() -> None:
    """Hold the gaps between questions against a known truth, beside those of posteriors taken as independent."""
    whole = dict.fromkeys("abcdef", "no")
    pairs = {
        "one column": ({"a": "yes"}, {"a": "no"}),
        "one of three": ({"a": "yes", "b": "no", "c": "no"}, {"a": "no", "b": "no", "c": "no"}),
        "one of six": (whole | {"a": "yes"}, whole),
        "a further finding": ({"a": "yes", "b": "yes"}, {"a": "yes"}),
        "overlapping": ({"a": "yes"}, {"b": "yes"}),
    }
    results = []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        has = rng.random((50_000, 6)) < 0.5
        signs, effects = has - 0.5, rng.normal(0, 0.7, 8)
        chances = expit(np.column_stack([signs, signs[:, :1] * signs[:, 1:3]]) @ effects - 1)
        everyone = pd.DataFrame(np.where(has, "yes", "no"), columns=list(whole))
        questions = Questions(
            everyone[:500].assign(outcome=np.where(rng.random(500) < chances[:500], "yes", "no")), OUTCOME
        )
        for name, pair in pairs.items():
            first, second = (chances[(everyone[list(case)] == pd.Series(case)).all(axis=1)].mean() for case in pair)
            lower, upper = questions.difference(*pair).interval()
            independent = 2 * 1.96 * np.sqrt(questions.posterior(list(pair)).variance.sum())
            results.append((name, lower <= first - second <= upper, (upper - lower) / independent))
    table = pd.DataFrame(results, columns=["cases differ in", "covered", "width over the independent one"])
    print(table.groupby("cases differ in", sort=False).mean().round(2).to_string())


def speed() -> None:
    rng = np.random.default_rng(0)
    league, staff = totals(rng, 10_000, 50, rng.beta(80, 230, 10_000), 1.5), Questions(STAFF, "left = yes")
    jobs = {
        "forest": partial(RandomForestClassifier().fit, *customers(1000, 8)),
        "10,000 values from their totals": partial(compare, league, TRIALS, "name"),
        "the same, against a baseline": partial(compare, league, TRIALS, "name", baseline="v0"),
        "the same, with a column of teams": partial(compare, league.assign(team=league.index % 8), TRIALS, "name"),
        "another column of a fitted table": partial(staff.compare, "role"),
        "two values, like for like": partial(staff.compare, "overtime", adjust=True),
    }
    times = np.array([[processor_seconds(job) for job in jobs.values()] for _ in range(5)])
    for name, own in list(zip(jobs, times.T, strict=True))[1:]:
        report(name, median(own), median(times[:, 0]))


PARTS = {"false-alarms": false_alarms, "like-for-like": like_for_like, "two-cases": two_cases, "speed": speed}

if __name__ == "__main__":
    warnings.simplefilter("ignore", CpestWarning)
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
