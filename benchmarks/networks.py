"""Right ML with all its starts, against one EM run of pyAgrum: python -m benchmarks.networks FILE.bif ..."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pyagrum

from benchmarks.timing import report, seconds
from cpest import networks

TARGETS = {1_000: 1.0, 100_000: 0.1}
QUESTIONS = 5


def compare(path: str, size: int, seed: int, folder: Path) -> list[float]:
    """pyAgrum gets the data plus one row that holds only the evidence. Reading the file is not timed for either."""
    net, theirs = networks.read_network(path), pyagrum.loadBN(path)
    data, instance = networks.sample(net, size, seed=seed), networks.sample(net, 1, seed=100 + seed).iloc[0]
    asked, *observed = map(str, np.random.default_rng(seed).choice(list(net.states), 6, replace=False))
    evidence = {name: instance[name] for name in observed}
    data.to_csv(file := folder / "data.csv", index=False)
    with file.open("a") as rows:
        print(*(evidence.get(name, "?") for name in data), sep=",", file=rows)
    repeats = 3 if size < 10_000 else 1
    learners = [pyagrum.BNLearner(str(file), theirs, ["?"]) for _ in range(repeats)]

    def em() -> None:
        learner = learners.pop()
        learner.useEM(1e-4)
        learner.useSmoothingPrior(1e-6)
        learner.learnParameters(theirs.dag())

    return seconds(partial(networks.estimate, net, data, {asked: instance[asked]}, evidence), em, repeats=repeats)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for path in sys.argv[1:] or sys.exit(__doc__):
            for size, target in TARGETS.items():
                times = np.array([compare(path, size, seed, Path(folder)) for seed in range(QUESTIONS)])
                report(f"{Path(path).stem}, {size:,} rows, mean of {QUESTIONS} queries", *times.mean(axis=0), target)  # type: ignore[call-arg]
                print(f"  the worst query's ratio: {(times[:, 0] / times[:, 1]).max():.3g}")


if __name__ == "__main__":
    main()
