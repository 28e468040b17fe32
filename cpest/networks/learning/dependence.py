"""Rows that share a person: what they are worth to each of a network's tables."""

import math

import numpy as np

from cpest.common.arrays import Floats, Ints
from cpest.model.dependence import correlation_within, names_the_group
from cpest.networks import samples
from cpest.networks.model import Network


def design_effects(net: Network, codes: samples.Codes, groups: Ints, name: str) -> Floats:
    """Return, for each row of a variable's table, how many of its examples are worth one independent example.

    That is 1 + ρ(Σ n_g²/n − 1), where group g has n_g of the row's n examples. ρ is the correlation within a group of
    the variable's residuals, each from the other groups' examples in the same row.

    References
    ----------
    Kish (1965), Survey Sampling, section 5.4.
    """
    *parents, _ = family = net.family(name)
    shape = (*net.shape(name)[:-1], 1)
    known = np.all([codes[member] != samples.MISSING for member in family], axis=0)
    codes, groups = {member: codes[member][known] for member in family}, groups[known]
    # Where a parent tells the group, the table has a row for each and needs no allowance.
    if not known.any() or any(names_the_group(codes[parent], groups) for parent in parents):
        return np.ones(shape)

    row = np.broadcast_to(samples.cell_of(net, parents, codes), groups.shape).astype(np.int64)
    _, own = np.unique(row * (groups.max() + 1) + groups, return_inverse=True)  # One group's examples in one row.
    in_row, in_own = np.bincount(row, minlength=math.prod(shape)), np.bincount(own)[own]
    correlations, variances = [], []
    for state in np.unique(codes[name]):
        y = (codes[name] == state).astype(float)
        others = np.bincount(row, y)[row] - np.bincount(own, y)[own]
        residuals = y - (others + y.mean()) / (in_row[row] - in_own + 1)
        correlations.append(correlation_within(residuals, groups))
        variances.append(residuals.var())
    correlation = np.average(correlations, weights=variances) if any(variances) else 0.0
    fellows = np.bincount(row, in_own - 1, len(in_row)) / np.maximum(in_row, 1)
    return np.asarray(1 + correlation * fellows).reshape(shape)
