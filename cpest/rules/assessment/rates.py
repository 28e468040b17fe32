"""How often a selected rule will be right on fresh rows, by their recorded labels: from the data, or from a tree."""

import numpy as np

from cpest.common.arrays import Floats, Ints, ratio

MOST_LUCK = 3.5  # The most standard errors by which selection is taken to have flattered r/n.
RECOMBINED_WEIGHT = 10  # A rule of this cover listens as much to recombined rows as to its own.
SPLIT_DOUBT = 12.0  # The χ² at which a large split of a tree that explains nothing is believed by half.
SMALL_SIDE = 8.0  # A split with this few examples on one side needs twice the χ².
FIRST_DOUBT = 15.0  # For all splits, in the first pass that finds how much the tree explains.


def belief(chi_squared: Floats, doubt: Floats | float) -> Floats:
    """How much of an effect to keep, given its χ² statistic: χ⁴/(χ⁴ + doubt²)."""
    return ratio(chi_squared**2, chi_squared**2 + doubt**2)


def classifier_weight(chances: Floats) -> Floats:
    """The m of the m-estimate whose prior mean is the classifiers' chance, given the chances as classes × rows.

        m = 3000 · (1 − R²)², kept within [10, 300]

    R² is the share of the labels' variance that the chances explain. The less the outcome is left to chance, the less
    of a rule's count can be luck.
    """
    share = chances.mean(axis=-1)
    unexplained = ratio(np.mean(chances * (1 - chances), axis=-1), share * (1 - share))
    return np.clip(3000 * unexplained**2, 10, 300)


def data_rates(r: Floats, n: Floats, sums: Floats, m: Floats) -> Floats:
    """The rates."""
    own_sum, own, recombined_sum, recombined = sums.T
    mean = ratio(own_sum, own, np.nan)
    pooled, frequency = (r + n * mean + 1) / (2 * n + 2), ratio(r, n)
    luck = MOST_LUCK * np.sqrt(ratio(pooled * (1 - pooled), n))
    shrunk = np.clip((r + m * mean) / (n + m), frequency - luck, frequency + luck)
    recombined_mean = (recombined_sum + mean) / (recombined + 1)
    return shrunk + (recombined_mean - mean) * RECOMBINED_WEIGHT / (n + RECOMBINED_WEIGHT)


def tree_rates(parents: Ints, n: Floats, counts: Floats, leaves: Ints, classes: Ints) -> Floats:
    """The rate of each leaf: the root's frequency, plus as much of each step down as its split deserves.

        rate = q_root + Σ (q_child − q_parent) · belief(χ², doubt),   doubt = 12 · (1 + 8/k) · (1 − R²)

    χ² is Pearson's statistic for the child against the rest of its parent, and the class against the others, and k
    counts the smaller of the two sides. R² is the share of the labels' variance that the believable splits explain:
    the less the outcome is left to chance, the fewer splits are luck.

    Parameters
    ----------
    parents, n
        For each node, its parent (−1 for a root) and its number of examples.
    counts
        The examples of each class, as nodes × classes.
    leaves, classes
        For each rule, its node and its class.
    """
    roots = parents < 0
    above = np.where(roots, np.arange(len(parents)), parents)
    frequency = ratio(counts, n[:, None])
    step, variance = frequency - frequency[above], frequency[above] * (1 - frequency[above])
    others = n[above] - n
    chi_squared = ratio(step**2 * (n * n[above])[:, None], others[:, None] * variance)

    explained = (n[:, None] * step**2 * belief(chi_squared, FIRST_DOUBT)).sum()
    unexplained = 1 - ratio(explained, (n[roots, None] * variance[roots]).sum())
    doubt = SPLIT_DOUBT * (1 + ratio(SMALL_SIDE, np.minimum(n, others))) * unexplained
    believed = step * belief(chi_squared, doubt[:, None])

    nodes, rates = leaves, np.zeros(len(leaves))
    while not roots[nodes].all():
        rates += believed[nodes, classes]  # A root's step is 0.
        nodes = above[nodes]
    return rates + frequency[nodes, classes]
