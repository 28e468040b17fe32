"""Can the paper's estimators be beaten without the test set? python -m benchmarks.lab [SEEDS]"""

import sys

import numpy as np
import pandas as pd

from benchmarks.timing import seconds
from cpest import lab
from cpest.common.arrays import Floats
from cpest.common.statistics import mean_and_error
from cpest.common.wording import with_error
from cpest.lab import paper, verdicts
from cpest.rules.analysis import analyse
from cpest.rules.evaluation import calibration
from cpest.rules.evaluation import errors as evaluation


def shown(values: pd.Series) -> str:
    """A mean over seeds with its standard error."""
    return with_error(*mean_and_error(values))


def lower(ours: pd.Series, theirs: pd.Series) -> str:
    """Two errors over the same seeds, and their paired difference."""
    gain, error = mean_and_error(theirs - ours)
    return f"{shown(ours)} against {shown(theirs)}, gain {with_error(gain, error)}"


def errors(seeds: int) -> None:
    """Print the paper's tables under both noise models, and what tuning without the test set gains."""
    runs = {model: paper.reproduce(seeds, 0, model, "test") for model in ("winkler", "exact")}
    winkler, exact = (dict(list(run.errors.groupby("data"))) for run in runs.values())
    for model, run in runs.items():
        print(f"\nMean squared error against test accuracy, under {model}")
        print(run.errors.drop(columns="seed").groupby("data").agg(shown).T.to_string())
        print(*(" ".join(row) for row in verdicts.verdicts(run).to_numpy()), sep="\n")
    print()
    for name in paper.KRK:
        print(f"{name}, Unit, exact against winkler: {lower(exact[name]['unit'], winkler[name]['unit'])}")
        print(
            f"{name}, cross-validated against frequency: "
            f"{lower(exact[name]['method by validation'], exact[name]['frequency'])}"
        )
        print(f"{name}, m in hindsight against frequency: {lower(exact[name]['m'], exact[name]['frequency'])}")
    for name in ("Proteins", "Drugs"):
        ours, best = exact[name]["m by validation"], exact[name][paper.UNTUNED].mean().idxmin()
        share = ours.mean() / exact[name][best].mean()
        error = mean_and_error(ours - share * exact[name][best])[1] / exact[name][best].mean()
        print(f"{name}, cross-validated m against {best}: {with_error(100 - 100 * share, 100 * error)}% less")


def judge(title: str, parts: list[Floats]) -> None:
    """Each seed's part has four rows: hits, and three chances of them. Errors are by leaving out a seed at a time."""

    def scores(without: int) -> Floats:
        hit, *chances = np.hstack([part for seed, part in enumerate(parts) if seed != without])
        (old_gap, old), (gap, new), (_, constant) = (calibration.scores(chance, hit) for chance in chances)
        return np.array([gap, old_gap, new, old - new, constant - new])

    jackknife_error = np.std([scores(seed) for seed in range(len(parts))], axis=0) * np.sqrt(len(parts) - 1)
    gap, old_gap, brier, over_paper, over_constant = map(with_error, scores(without=-1), jackknife_error)
    print(f"{title}: gap {gap}, the paper's {old_gap}; Brier score {brier},")
    print(f"  better than the paper's by {over_paper}, and than a constant by {over_constant}")


def recalibration(seeds: int) -> None:
    """Print how well significance is calibrated, before and after recalibration."""
    print("\nUnit's significance under exact, against test accuracy, on all seeds' rules together")
    for name, (domain, noise) in paper.EXPERIMENTS.items():
        tables = [paper.scored_on(lab.run(domain, noise=noise, seed=seed).table, "test") for seed in range(seeds)]
        within, across = [], []
        for seed, table in enumerate(tables):
            rules = analyse(table)
            known = [evaluation.hits(rules, "unit"), rules.estimate("unit").significance]
            within.append(np.array([*known, *calibration.recalibrated(rules, "unit")]))
            untested = analyse(
                pd.concat([table.drop(columns=["test_r", "test_n"]), *tables[:seed], *tables[seed + 1 :]])
            )
            across.append(
                np.array([*known, *(row[: len(table)] for row in calibration.recalibrated(untested, "unit"))])
            )
        judge(f"{name}, fitted on the run's other rules", within)
        judge(f"{name}, fitted on the other runs' rules", across)


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 30
    (learning,) = seconds(lambda: lab.run("krk", noise=0.1).table)
    print(f"Learning and counting on 1,000 KRK examples: {learning:.3f} s")
    errors(count)
    recalibration(count)
