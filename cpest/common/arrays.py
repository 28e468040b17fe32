"""Array types, and two helpers for arrays of counts."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

Progress = Callable[[float], object]
"""A callback that a long job calls, now and then, with the share of its work that is done."""


def no_progress(_: float) -> None:
    """The default `Progress`, which does nothing."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """The `Progress` of a step that takes the whole job from the share `start` to the share `end`."""
    return lambda share: progress(start + share * (end - start))


def distinct(columns: Sequence[NDArray[Any]], shape: tuple[int, ...]) -> tuple[list[NDArray[Any]], Ints]:
    """The distinct rows of columns that broadcast to `shape`, and each original row's place among them.

    Many rules of a large table share their counts, so computing each distinct row once is what makes it quick.

    >>> rows, place = distinct([np.array([3, 5, 3]), np.array(10)], (3,))
    >>> rows[0].tolist(), rows[1].tolist(), place.tolist()
    ([3, 5], [10, 10], [0, 1, 0])
    """
    size = int(np.prod(shape))
    place = np.zeros(size, dtype=np.int64)
    distinct_rows = min(size, 1)
    for column in columns:
        if column.size > 1 and (column != column.flat[0]).any():
            codes, values = pd.factorize(np.broadcast_to(column, shape).ravel(), use_na_sentinel=False)
            place, seen = pd.factorize(place * len(values) + codes)
            distinct_rows = len(seen)
    representative = np.zeros(distinct_rows, dtype=np.int64)
    representative[place] = np.arange(size)
    return [np.broadcast_to(column, shape).flat[representative] for column in columns], place.reshape(shape)


def ratio(top: Any, bottom: Any, otherwise: Any = 0.0) -> Floats:
    """top/bottom where the bottom is positive, and `otherwise` elsewhere."""
    positive = np.asarray(bottom) > 0
    return np.where(positive, top / np.where(positive, bottom, 1.0), otherwise)
