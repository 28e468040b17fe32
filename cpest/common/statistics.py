"""Means over repeated experiments, with their standard errors."""

import numpy as np
from numpy.typing import ArrayLike


def mean_and_error(values: ArrayLike) -> tuple[float, float]:
    """A sample's mean and its standard error. The mean is NaN for no values, and the error for fewer than two."""
    sample = np.asarray(values, dtype=float)
    if len(sample) == 0:
        return np.nan, np.nan
    if len(sample) == 1:
        return float(sample[0]), np.nan
    return float(sample.mean()), float(sample.std(ddof=1) / np.sqrt(len(sample)))


def root_mean(mean: float, error: float) -> tuple[float, float]:
    """From a mean square to its root; the standard error follows by the delta method."""
    root = float(np.sqrt(mean))
    if root == 0:
        return root, error
    return root, error / (2 * root)
