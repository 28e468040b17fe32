"""What a list promises as a whole: the share of the outcome that its groups catch."""

import numpy as np
import pandas as pd

from cpest.common.arrays import Floats, ratio
from cpest.common.wording import between, percent_beside, rough_percent
from cpest.estimation.posterior import Posterior
from cpest.rules.scoring.words import Words

DRAWS = 4000
NUMBER_WORDS = {2: "two", 3: "three", 4: "four", 5: "five"}


def catch(n: Floats, rates: Posterior, examples: float) -> dict[str, float]:
    """The share of the outcome to expect in all the groups but the last, with its 95% range and its variance.

    The groups' sizes `n` are known from so many independent `examples`, and their `rates` are beta distributions.
    """
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(n / n.sum() * examples, DRAWS)
    hits = shares * rng.beta(rates.a, rates.b, shares.shape)
    caught = ratio(hits[:, :-1].sum(axis=1), hits.sum(axis=1))
    lower, upper = np.quantile(caught, [0.025, 0.975])
    expected = n[:-1] @ rates.mean[:-1] / (n @ rates.mean)
    return {"expected": float(expected), "lower": float(lower), "upper": float(upper), "variance": float(caught.var())}


def headline(rules: pd.DataFrame, words: Words) -> str:
    """A found list in a sentence or two."""
    first, count, together = rules.iloc[0], len(rules) - 1, rules.attrs["together"]
    recorded = ", as recorded" if {"noise", "phi"} & set(rules) else ""
    rate = rough_percent(first["class_total"] / first["total"])
    base = f"Of {words.counted(first['total'])}, {rate} {words.had}{recorded}."
    if not count:
        return f"{base} No group stands out by more than chance explains."
    these = "This group holds" if count == 1 else f"These {NUMBER_WORDS.get(count, count)} groups hold"
    share, caught = rough_percent(together["share"]), rough_percent(together["caught"])
    link = "but only" if together["caught"] < together["share"] else "and"
    return f"{base} {these} {share} of the {words.many} {link} {caught} of those {words.who_had}."


def promise(rules: pd.DataFrame, words: Words) -> str:
    """What a found list's groups should catch among new rows."""
    together, groups = rules.attrs["together"], "the group" if len(rules) == 2 else "the groups"
    expected = percent_beside(together["upper"] - together["lower"])(together["expected"])
    return (
        f"Among new {words.many}, expect {groups} to hold {expected} of those "
        f"{words.who_had}, and probably {between(together['lower'], together['upper'])}."
    )
