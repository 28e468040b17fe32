"""Tables for comparisons."""

import numpy as np
import pandas as pd

PAGES = pd.DataFrame({"page": ["A", "B"], "clicks": [18, 31], "views": [120, 140]})
# Berkeley's six largest departments in 1973 (Bickel, Hammel and O'Connell, Science 187, 1975).
BERKELEY = pd.DataFrame(
    {
        "dept": list("ABCDEF") * 2,
        "gender": ["male"] * 6 + ["female"] * 6,
        "admitted": [512, 353, 120, 138, 53, 22, 89, 17, 202, 131, 94, 24],
        "applied": [825, 560, 325, 417, 191, 373, 108, 25, 593, 375, 393, 341],
    }
)


def berkeley_counts():
    sides = {"yes": BERKELEY["admitted"], "no": BERKELEY["applied"] - BERKELEY["admitted"]}
    parts = [BERKELEY[["dept", "gender"]].assign(admitted=word, Freq=counts) for word, counts in sides.items()]
    return pd.concat(parts, ignore_index=True)


def batters(size=200, seed=0):
    """Made-up batters, after a lucky one, a great one and a poor one."""
    rng = np.random.default_rng(seed)
    at_bats = np.ceil(rng.lognormal(5, 1.3, size - 3)).astype(int)
    hits = rng.binomial(at_bats, rng.beta(130, 370, size - 3))
    names = ["Lucky", "Great", "Poor", *(f"batter {number}" for number in range(size - 3))]
    return pd.DataFrame({"batter": names, "hits": [6, 1787, 700, *hits], "at_bats": [15, 5210, 4000, *at_bats]})


def offers(size=1000, effect=0.0, steepness=1.0, seed=0):
    """Those who are likely to buy get the new offer more often."""
    rng = np.random.default_rng(seed)
    interest = rng.normal(size=size)
    is_new = steepness * interest + rng.logistic(size=size) > 0
    bought = rng.random(size) < (1 - effect) / (1 + np.exp(-1.5 * interest)) + effect * is_new
    table = pd.DataFrame({"interest": interest, "age": rng.integers(18, 80, size)})
    return table.assign(offer=np.where(is_new, "new", "old"), bought=np.where(bought, "yes", "no"))
