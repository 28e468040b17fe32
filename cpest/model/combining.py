"""A question's posterior: the model's answer as the prior, updated by the rows that match."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln, softmax

from cpest.common.arrays import Floats, Ints, ratio
from cpest.model.averaging import Averages
from cpest.model.belief import EDGE, Belief
from cpest.model.model import Model

EDITED_ROWS = 60.0  # What the edited rows count for, beside the matching ones, in saying who meets the conditions.
DOUBT = 0.85  # The share of the additive model's posterior variance that the stack still has.
# Now and then a model is far off. These multiples of its misfit have these prior chances.
SCALES = np.array([[0.6], [3.0], [30.0], [1000.0]])
SCALE_CHANCES = np.array([[0.85], [0.145], [0.0049], [0.0001]])


class Matches(NamedTuple):
    """The rows that match each question."""

    r: Floats
    n: Floats
    worth: Floats  # How many independent examples they are worth.
    chance: Floats  # The mean of their held-out chances.


def count_matches(model: Model, rows: Ints) -> tuple[float, float, float, float]:
    """The fields of `Matches` for one question."""
    outcome = model.training.outcome
    r, n = outcome.count(rows)
    return r, n, model.worth(rows), float(outcome.weights[rows] @ model.chances[rows]) / (n or 1)


def combine(averages: Averages, matches: Matches) -> Belief:
    """The posterior of the rate of recorded outcomes.

    The prior mean μ is the model's mean over the matching rows and the edited ones. The matching rows then correct it
    by their own surprise, as in Cussens' m-estimate: μ + n/(n + m)·(r/n − their mean chance). The weight m follows
    from how far the model can be off, and several values of it are averaged by how well they explain the counts.
    """
    n = matches.worth
    prior = np.clip((n * matches.chance + EDITED_ROWS * averages.mean) / (n + EDITED_ROWS), EDGE, 1 - EDGE)
    rate = np.clip(prior + ratio(matches.r, matches.n) - matches.chance, 0, 1)
    # Where the rows' chances differ, their outcomes vary less about them, and their mean moves less with the log odds.
    steadiness = np.clip(1 - averages.spread / np.maximum(averages.mean * (1 - averages.mean), EDGE), 0.05, 1)
    variance = prior * (1 - prior) * steadiness

    m = np.maximum(1 / (SCALES * averages.misfit * variance), 1)
    a, b = m * prior, m * (1 - prior)
    chances = softmax(np.log(SCALE_CHANCES) + betaln(a + n * rate, b + n * (1 - rate)) - betaln(a, b), axis=0)
    gain = n / (n + m)
    means = prior + gain * (rate - prior)
    mean = (chances * means).sum(axis=0)

    model_error = DOUBT * averages.doubt * variance**2
    own_error = means * (1 - means) * steadiness / (n + m + 1)
    errors = own_error + (1 - gain**2) * np.minimum(model_error, ratio(variance, n, np.inf)) + (means - mean) ** 2
    return Belief.of_moments(mean, (chances * errors).sum(axis=0) + averages.spread / (n + EDITED_ROWS))
