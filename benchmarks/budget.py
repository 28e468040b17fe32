"""How often the range that `score_rows` gives for a budget holds the number who then have the outcome.

python -m benchmarks.budget [TABLES]
"""

import sys
import warnings

import numpy as np
import pandas as pd
from scipy.special import expit

import cpest

SIZES = (300, 1000, 3000)
BUDGETS = {20: 400, 50: 500, 500: 3000}  # Each of so many new rows.
MONTHS = 200


def table(seed: int, size: int, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """Rows and their true chances. The seed draws the effects: smooth ones, a word's, and an interaction."""
    world = np.random.default_rng(seed)
    slopes, words = world.normal(0, world.uniform(0.15, 0.7), 6), world.normal(0, 0.5, 8)
    x, word = rng.normal(size=(size, 8)).round(2), rng.integers(0, 8, size)
    joint = world.choice([0, 2]) * ((x[:, 0] > 0.5) & (x[:, 6] < 0))
    chances = expit(world.uniform(-3, -0.5) + x[:, :6] @ slopes + words[word] + joint)
    return pd.DataFrame(x).add_prefix("x").assign(word=np.array(list("abcdefgh"))[word]), chances


def main(tables: int = 30) -> None:
    """Print the coverage, the mean width and the mean error, with the model and with a list alone."""
    warnings.simplefilter("ignore", cpest.CpestWarning)
    results = []
    for seed in range(tables):
        rng, size = np.random.default_rng([1, seed]), SIZES[seed % len(SIZES)]
        rows, chances = table(seed, size, rng)
        questions = cpest.Questions(rows.assign(y=np.where(rng.random(size) < chances, "yes", "no")), "y = yes")
        rules = questions.find_rules()
        for budget, count in BUDGETS.items():
            new, chances = table(seed, count, rng)
            for name, model in {"model": questions, "list alone": None}.items():
                chosen = cpest.score_rows(rules, new, questions=model, budget=budget)
                said, counts = chosen.attrs["contact"], (rng.random((MONTHS, budget)) < chances[chosen.index]).sum(1)
                covered = np.mean((said["lower"] <= counts) & (counts <= said["upper"]))
                width, error = said["upper"] - said["lower"], said["expected"] - counts.mean()
                results.append((name, budget, covered, width, error, counts.mean()))
    columns = ["ranked by", "budget", "coverage", "width", "error", "had the outcome"]
    print(pd.DataFrame(results, columns=columns).groupby(columns[:2]).mean().round(3))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
