"""The speed of network answers. Times are CPU seconds on one thread, without reading the files.

python -m benchmarks.networks complete FILE.bif ...   all three estimates, against one EM run of pyAgrum
python -m benchmarks.networks missing FILE.bif ...    both ML estimates with 10% missing, against the same
python -m benchmarks.networks leaves FILE.bif ...     every leaf as evidence, against one exact inference
python -m benchmarks.networks cases FILE.bif ...      `predict` on 1,000 cases, against pyAgrum's loop over them
python -m benchmarks.networks search 100 199          the graphs of so many columns, against scikit-learn's forest
python -m benchmarks.networks parents 20 23           time and memory for a variable with so many parents
"""

import statistics
import sys
import tempfile
import time
import timeit
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum
from sklearn.ensemble import RandomForestClassifier

from benchmarks.timing import report
from cpest import InputError, networks

QUESTIONS = 5
PYAGRUM_TOLERANCE = 1e-4  # On the log-likelihood's relative change, which is far looser than cpest's tolerance.


def cpu_seconds(job: Callable[[], object], repeats: int = 1) -> float:
    """Return a job's median CPU time."""
    return statistics.median(timeit.repeat(job, timer=time.process_time, number=1, repeat=repeats))


def random_question(net: networks.Network, seed: int) -> tuple[dict[str, str], dict[str, str]]:
    """Ask about one variable of a fresh instance, given five others."""
    instance = networks.sample(net, 1, seed=100 + seed).iloc[0]
    asked, *observed = map(str, np.random.default_rng(seed).choice(list(net.states), 6, replace=False))
    return {asked: instance[asked]}, {name: instance[name] for name in observed}


def training_rows(net: networks.Network, size: int, share_missing: float, seed: int) -> pd.DataFrame:
    data = networks.sample(net, size, seed=seed)
    return data.mask(np.random.default_rng(seed).random(data.shape) < share_missing)


def against_pyagrum(path: str, size: int, share_missing: float, seed: int) -> list[float]:
    """Time one question. pyAgrum gets the data plus one row that holds only the evidence."""
    net, theirs = networks.read_network(path), pyagrum.loadBN(path)
    data = training_rows(net, size, share_missing, seed)
    query, evidence = random_question(net, seed)
    repeats = 3 if size < 10_000 and not share_missing else 1
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "data.csv"
        pd.concat([data, pd.DataFrame([evidence])]).to_csv(file, index=False, na_rep="?")
        learners = [pyagrum.BNLearner(str(file), theirs, ["?"]) for _ in range(repeats)]

    def em() -> None:
        learner = learners.pop()
        learner.setNumberOfThreads(1)
        learner.useEM(PYAGRUM_TOLERANCE)
        learner.useSmoothingPrior(1e-6)
        learner.learnParameters(theirs.dag())

    return [cpu_seconds(partial(networks.estimate, net, data, query, evidence), repeats), cpu_seconds(em, repeats)]


def compare(path: str, size: int, share_missing: float) -> None:
    times = np.array([against_pyagrum(path, size, share_missing, seed) for seed in range(QUESTIONS)])
    ours, theirs = times.mean(axis=0)
    report(f"{Path(path).stem}, {size:,} rows, {share_missing:.0%} missing, mean of {QUESTIONS} queries", ours, theirs)
    print(f"  the worst query's ratio: {(times[:, 0] / times[:, 1]).max():.3g}")


def complete(path: str) -> None:
    for size in (1_000, 100_000):
        compare(path, size, 0)


def missing(path: str) -> None:
    compare(path, 1_000, 0.1)
    net = networks.read_network(path)
    for share in (0.1, 0.3):
        start = time.process_time()
        answer = networks.estimate(net, training_rows(net, 1_000, share, 0), *random_question(net, 0))
        fitted = time.process_time()
        answer.interval()
        sampling = time.process_time() - fitted
        print(f"  the first query, {share:.0%} missing: ML {fitted - start:.2f} s, interval {sampling:.2f} s")


def leaves(path: str) -> None:
    net = networks.read_network(path)
    instance = networks.sample(net, 1, seed=7).iloc[0]
    evidence = {name: instance[name] for name in net.states if not net.children[name]}
    query = {net.order[0]: instance[net.order[0]]}
    for size in (100, 1_000):
        ours = cpu_seconds(partial(networks.estimate, net, networks.sample(net, size), query, evidence))
        baseline = cpu_seconds(partial(networks.probability, net, query, evidence))
        report(f"{Path(path).stem}, {len(evidence)} evidence variables, {size:,} rows", ours, baseline)


def cases(path: str) -> None:
    """Ask about the variable with the most children, whose answer takes the most tables."""
    net, theirs = networks.read_network(path), pyagrum.loadBN(path)
    target = max(net.states, key=lambda name: len(net.children[name]))
    data, query = networks.sample(net, 1_000), {target: net.states[target][0]}
    files = {f"{share:.0%} missing": training_rows(net, 1_000, share, 1) for share in (0, 0.1, 0.3)}
    files["only the leaves"] = files["0% missing"][[name for name in net.states if not net.children[name]]]

    def loop(evidence: list[dict[str, str]]) -> None:
        inference = pyagrum.LazyPropagation(theirs)
        inference.setNumberOfThreads(1)
        inference.addTarget(target)
        for known in evidence:
            inference.setEvidence(known)
            inference.posterior(target)

    for name, rows in files.items():
        evidence = [row.dropna().to_dict() for _, row in rows.drop(columns=target, errors="ignore").iterrows()]
        baseline = cpu_seconds(partial(loop, evidence), 3)
        for methods in (["bayes"], ["wrong_ml", "right_ml", "bayes"]):
            ours = cpu_seconds(partial(networks.predict, net, data, query, rows, methods=methods), 3)
            report(f"{Path(path).stem}, {target}, {name}, {' '.join(methods)}", ours, baseline)


def search(count: str) -> None:
    """Each column of 1,000 rows copies an earlier one half of the time, and is otherwise one of three values."""
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=(1_000, int(count)))
    for column in range(1, int(count)):
        codes[:, column] = np.where(rng.random(1_000) < 0.5, codes[:, rng.integers(column)], codes[:, column])
    table = pd.DataFrame(np.array(list("abc"))[codes]).add_prefix("c")
    gappy = table.mask(rng.random(table.shape) < 0.02)
    baseline = cpu_seconds(partial(RandomForestClassifier(random_state=0).fit, codes[:, 1:], codes[:, 0]), 3)
    jobs = {
        "hill climbing": partial(networks.suggest_edges, table, "c0", "bic"),
        "the comparison": partial(networks.compare_graphs, table, "c0"),
        "the comparison with 2% missing": partial(networks.compare_graphs, gappy, "c0"),
    }
    for name, job in jobs.items():
        report(f"{count} columns, {name}", cpu_seconds(job), baseline)


def parents(count: str) -> None:
    names = [f"p{place}" for place in range(int(count))]
    net = networks.Network(dict.fromkeys([*names, "child"], ("y", "n")), {"child": names})
    data = pd.DataFrame(np.random.default_rng(0).choice(["y", "n"], (200, len(net.states))), columns=list(net.states))
    for asked, observed in (("child", []), ("child", ["p0"]), ("p0", ["child"])):
        tracemalloc.start()
        start, outcome = time.process_time(), "answered"
        try:
            networks.estimate(net, data, {asked: "y"}, dict.fromkeys(observed, "y"))
        except InputError:
            outcome = "refused"
        spent, megabytes = time.process_time() - start, tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        print(f"{count} parents, {asked} given {observed}: {outcome} in {spent:.1f} s, with {megabytes:.0f} MB")


def main() -> None:
    benchmarks = {run.__name__: run for run in (complete, missing, leaves, cases, search, parents)}
    if len(sys.argv) < 3 or sys.argv[1] not in benchmarks:
        sys.exit(__doc__)
    for argument in sys.argv[2:]:
        benchmarks[sys.argv[1]](argument)


if __name__ == "__main__":
    main()
