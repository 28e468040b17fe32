"""How often `ask`'s 95% interval holds a whole row's true probability, in simulated tables."""

import sys
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit

from cpest import ask
from cpest.common.arrays import Floats

ASKED = 300
# The true log odds, from twelve columns: six measurements, three flags and three words coded 0 to 3.
TRUTHS: dict[str, Callable[[Floats], Floats]] = {
    "nothing matters": lambda x: 0 * x[0] - 1,
    "linear": lambda x: x[0] - 0.6 * x[1] + 0.3 * x[2] + x[6] + 0.8 * (x[9] == 2) - 1.5,
    "many weak columns": lambda x: 0.25 * x[:6].sum(axis=0) + 0.4 * x[6:9].sum(axis=0) - 1.5,
    "rare outcome": lambda x: 0.8 * x[0] + x[6] - 4,
    "curved": lambda x: 0.6 * x[0] ** 2 + np.sin(2 * x[1]) + 0.5 * x[6] - 1.8,
    "products": lambda x: 0.5 * x[0] + 0.8 * x[0] * x[1] + 1.2 * x[6] * x[2] - 1,
    "steps": lambda x: 2.5 * ((x[0] > 0.5) & (x[6] == 1)) + 1.5 * ((x[1] < -0.5) & (x[9] < 2)) - 2,
}


def columns(size: int, rng: np.random.Generator) -> Floats:
    """Twelve columns × rows, of which every two are somewhat correlated."""
    x = 0.9 * rng.normal(size=(12, size)) + 0.44 * rng.normal(size=size)
    return np.vstack([x[:6].round(2), x[6:9] > 0, np.searchsorted([-0.7, 0, 0.7], x[9:])])


def frame(x: Floats) -> pd.DataFrame:
    words = {f"x{place}": np.array(list("cadb"))[x[place].astype(int)] for place in range(9, 12)}
    return pd.DataFrame(x.T).add_prefix("x").assign(**words)


def tables(seeds: range) -> Iterator[tuple[str, int, pd.DataFrame, pd.DataFrame, Floats]]:
    """The truth's name, the size, a training table, further rows, and their true probabilities."""
    for (name, truth), size, seed in product(TRUTHS.items(), (150, 1000, 8000), seeds):
        rng = np.random.default_rng([seed, size])
        training, asked = columns(size, rng), columns(ASKED, rng)
        outcome = rng.random(size) < expit(truth(training))
        if outcome.any():
            yield name, size, frame(training).assign(outcome=outcome), frame(asked), expit(truth(asked))


def main(seeds: range) -> None:
    results = []
    for name, size, training, asked, truth in tables(seeds):
        answers = ask(training, "outcome", asked)
        covered = (answers["lower"] <= truth) & (truth <= answers["upper"])
        results.append((name, size, covered.mean(), (answers["upper"] - answers["lower"]).mean()))
    table = pd.DataFrame(results, columns=["truth", "rows", "coverage", "width"])
    print(table.pivot_table(index="truth", columns="rows", sort=False).round(2))
    print(f"Mean coverage: {table['coverage'].mean():.3f}")


if __name__ == "__main__":
    main(range(int(sys.argv[1]) if sys.argv[1:] else 4))
