"""How often a tree's leaf will be right on fresh rows, from the counts of its leaves alone."""

import numpy as np

from cpest.common.arrays import Floats, Ints, ratio

# Chosen on the tuning tables of `benchmarks/public_tables.py`.
SPLIT_MIDPOINT = 12.0  # The χ² at which a large split of a tree that explains nothing is believed by half.
SMALL_SIDE = 8.0  # A split with this few examples on one side needs twice the χ².
FIRST_MIDPOINT = 15.0  # For all splits, in the first pass that finds how much the tree explains.


def shrinkage(chi_squared: Floats, midpoint: Floats | float) -> Floats:
    """How much of an effect to keep, given its χ² statistic: χ⁴/(χ⁴ + midpoint²)."""
    return ratio(chi_squared**2, chi_squared**2 + midpoint**2)


def tree_rates(parents: Ints, n: Floats, counts: Floats, leaves: Ints, classes: Ints) -> Floats:
    """The rate of each leaf: the root's frequency, plus as much of each step down as its split deserves.

        rate = q_root + Σ (q_child − q_parent) · shrinkage(χ², midpoint),   midpoint = 12 · (1 + 8/k) · (1 − R²)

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

    References
    ----------
    A. Agarwal and others, "Hierarchical shrinkage", ICML, 2022, damp each step by its parent's size alone. That also
    damps the clear splits of an exact tree.
    """
    roots = parents < 0
    above = np.where(roots, np.arange(len(parents)), parents)
    frequency = ratio(counts, n[:, None])
    step, variance = frequency - frequency[above], frequency[above] * (1 - frequency[above])
    others = n[above] - n
    chi_squared = ratio(step**2 * (n * n[above])[:, None], others[:, None] * variance)

    explained = (n[:, None] * step**2 * shrinkage(chi_squared, FIRST_MIDPOINT)).sum()
    unexplained = 1 - ratio(explained, (n[roots, None] * variance[roots]).sum())
    midpoint = SPLIT_MIDPOINT * (1 + ratio(SMALL_SIDE, np.minimum(n, others))) * unexplained
    believed = step * shrinkage(chi_squared, midpoint[:, None])

    nodes, rates = leaves, np.zeros(len(leaves))
    while not roots[nodes].all():
        rates += believed[nodes, classes]  # A root's step is 0.
        nodes = above[nodes]
    return rates + frequency[nodes, classes]
