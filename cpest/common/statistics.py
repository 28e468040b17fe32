"""Means over repeated experiments, with their standard errors."""

import numpy as np
from numpy.typing import ArrayLike


def mean_and_error(values: ArrayLike) -> tuple[float, float]:
    """The mean is NaN for no values, and its standard error for fewer than two."""
    found = np.asarray(values, dtype=float)
    mean = float(found.mean()) if len(found) else np.nan
    return mean, float(found.std(ddof=1) / np.sqrt(len(found))) if len(found) > 1 else np.nan


def root_mean(mean: float, error: float) -> tuple[float, float]:
    """From a mean square to its root; the standard error follows by the delta method."""
    root = float(np.sqrt(mean))
    return root, error / (2 * root) if root else error
