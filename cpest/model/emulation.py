"""A quick stand-in for the model's prior, for very many rules: a regression on a sample that gets the full method."""

import numpy as np
from scipy.special import expit, logit

from cpest.common.arrays import Floats, Ints, ratio
from cpest.model.constants import EDITED_ROWS
from cpest.model.matching import Matches
from cpest.model.model import Model
from cpest.model.posterior import Evidence


def emulate(model: Model, matches: Matches, sample: Ints, exact: Evidence) -> Evidence:
    """Predict each rule's evidence from its matching rows alone, given the `exact` evidence on a `sample` of them.

    The prior's log odds are linear in those of the rows' held-out chances and in their residual, as far as the edited
    rows have a say. What that misses is added to the prior's variance.
    """
    base_rate, size = model.training.base_rate, model.size_of(matches)
    chance = np.where(matches.n > 0, matches.chance, base_rate).clip(1e-6, 1 - 1e-6)
    say = EDITED_ROWS / (size + EDITED_ROWS)
    residual = ratio(matches.r, matches.n, chance) - chance
    design = say[:, None] * np.column_stack([np.ones(len(say)), logit(chance) - logit(base_rate), residual])
    slopes = np.linalg.lstsq(design[sample], logit(exact.prior) - logit(chance[sample]))[0]
    prior = expit(logit(chance) + design @ slopes)
    binomial = prior * (1 - prior)
    missed = np.square(prior[sample] - exact.prior).sum() / np.square(say * binomial)[sample].sum()

    design = np.column_stack([np.ones(len(say)), np.log1p(size), np.log(binomial)])

    def predicted(values: Floats) -> Floats:
        return np.asarray(np.exp(design @ np.linalg.lstsq(design[sample], np.log(values + 1e-12))[0]))

    evidence = Evidence(
        r=matches.r,
        n=matches.n,
        size=size,
        prior=prior,
        prior_variance=predicted(exact.prior_variance) + missed * np.square(say * binomial),
        misfit=predicted(exact.misfit),
        siblings=np.full(len(say), exact.siblings.mean()),
        groups=model.suitability(matches),
        base_rate=np.full(len(say), base_rate),
        explained=np.full(len(say), exact.explained.max()),
    )
    for column, own in zip(evidence, exact, strict=True):
        column[sample] = own
    return evidence
