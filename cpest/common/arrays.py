"""Array types, and the one trick that makes large tables quick: computing each distinct row once."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

Progress = Callable[[float], object]
"""Told, now and then, the share of a long job that is done."""


def no_progress(_: float) -> None:
    """The `Progress` of a job that nobody watches."""


def distinct(columns: Sequence[NDArray[Any]], shape: tuple[int, ...]) -> tuple[list[NDArray[Any]], Ints]:
    """The distinct rows of columns that broadcast to `shape`, and each original row's place among them."""
    size = int(np.prod(shape))
    place = np.zeros(size, dtype=np.int64)
    kinds = min(size, 1)
    for column in columns:
        if column.size > 1 and (column != column.flat[0]).any():
            codes, values = pd.factorize(np.broadcast_to(column, shape).ravel(), use_na_sentinel=False)
            place, seen = pd.factorize(place * len(values) + codes)
            kinds = len(seen)
    example = np.zeros(kinds, dtype=np.int64)
    example[place] = np.arange(size)
    return [np.broadcast_to(column, shape).flat[example] for column in columns], place.reshape(shape)


def ratio(top: Any, bottom: Any, otherwise: Any = 0.0) -> Floats:
    """top/bottom where the bottom is positive, and `otherwise` elsewhere."""
    positive = np.asarray(bottom) > 0
    return np.where(positive, top / np.where(positive, bottom, 1.0), otherwise)
