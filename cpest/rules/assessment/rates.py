"""How often a selected rule will be right on fresh rows, by their recorded labels: from the data, or from a tree."""

import numpy as np

from cpest.common.arrays import Floats, Ints, ratio

CLASSIFIERS_WEIGHT = 500  # The m of the m-estimate whose prior mean is the classifiers' chance.
SPLIT_DOUBT = 12.0  # The χ² at which a large split of a tree that explains nothing is believed by half.
SMALL_SIDE = 8.0  # A split with this few examples on one side needs twice the χ².
FIRST_DOUBT = 15.0  # For all splits, in the first pass that finds how much the tree explains.


def belief(chi_squared: Floats, doubt: Floats | float) -> Floats:
    """How much of an effect to keep, given its χ² statistic: χ⁴/(χ⁴ + doubt²)."""
    return ratio(chi_squared**2, chi_squared**2 + doubt**2)


def unexplained_share(chances: Floats) -> Floats:
    """1 − R²: the share of the labels' variance that calibrated chances, as classes × rows, leave unexplained."""
    mean = chances.mean(axis=-1)
    return ratio(np.mean(chances * (1 - chances), axis=-1), mean * (1 - mean))


def most_luck(length: Floats, features: int, unexplained: Floats) -> Floats:
    """The most standard errors by which selection is taken to have flattered r/n.

        z = (min(0.25, 2.5 (1 − R²)) + 0.4 (1 − R²)²) · √(2 L ln K)

    The root is about the highest of Kᴸ standard normal scores: one for each rule of L conditions, if there are ten
    conditions to a feature and at least 100 in all. Those rules overlap, so the real luck is less; and the less the
    outcome is left to chance, the less a learner has to gain from luck. Where nothing is, r/n stands.
    """
    highest = np.sqrt(2 * np.maximum(length, 1) * np.log(max(10 * features, 100)))
    return (np.minimum(0.25, 2.5 * unexplained) + 0.4 * unexplained**2) * highest


def data_rates(r: Floats, n: Floats, share: Floats, mean: Floats, luck: Floats) -> Floats:
    """Each rule's rate, given the mean chance μ of the recombined rows that it covers.

        rate = (r + 500 μ)/(n + 500)

    It stays within `luck` standard errors of r/n, so a rule that the classifiers missed keeps what luck cannot explain.
    The standard error is that of `share`·n independent rows.
    """
    frequency, size = ratio(r, n), share * n
    pooled = (size * (frequency + mean) + 1) / (2 * size + 2)
    reach = luck * np.sqrt(ratio(pooled * (1 - pooled), size, np.inf))
    return np.clip((r + CLASSIFIERS_WEIGHT * mean) / (n + CLASSIFIERS_WEIGHT), frequency - reach, frequency + reach)


def data_worth(n: Floats, size: Floats, unexplained: Floats) -> Floats:
    """The number of fresh examples that a rate from data is worth, if the rule has n of `size` independent rows.

        worth = 0.75 · (n + 3 + 22 (1 − R²)² √(size/1000))

    A rule borrows from the table's other rows, up to 1,000, and the more so the less rates can differ between rules.
    """
    return np.asarray(0.75 * (n + 3 + 22 * unexplained**2 * np.sqrt(np.minimum(size / 1000, 1))))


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
