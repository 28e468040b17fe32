"""Made-up rule tables of any size."""

import numpy as np
import pandas as pd


def rule_table(size: int, seed: int = 0, mark: str = "rule") -> pd.DataFrame:
    """n is log-normal with median 33 and σ = 1, and the rules' true probabilities are Beta(4, 1.5)."""
    rng = np.random.default_rng(seed)
    n, truth = np.maximum(rng.lognormal(np.log(33), 1, size).round(), 1).astype(int), rng.beta(4, 1.5, size)
    test_n = rng.poisson(n)
    counts = {
        "r": rng.binomial(n, truth),
        "n": n,
        "prior": 0.3,
        "test_r": rng.binomial(test_n, truth),
        "test_n": test_n,
    }
    return pd.DataFrame({"rule": [f"{mark} {place}" for place in range(size)], **counts})
