"""The columns of a data table as a matrix that classifiers can learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # It loads scipy.stats on first use, which spares `import cpest` the wait.

from cpest.common.arrays import Bools, Floats, Ints
from cpest.tables.attribute import Attribute

MOST_WORDS = 30  # Only a column's commonest words get a feature each.


@dataclass(frozen=True, eq=False)
class Features:
    """A matrix of rows × features, each of mean 0 and variance 1, and the column that each feature comes from."""

    values: Floats
    column: Ints

    def __len__(self) -> int:
        return len(self.values)

    @property
    def column_count(self) -> int:
        return int(self.column.max(initial=-1)) + 1


def from_attributes(attributes: Sequence[Attribute], rows: Ints) -> Features:
    """Encode some rows of a table. Numbers become ranks, and words and missing values become indicators."""
    features, columns = [], []
    for column, attribute in enumerate(attributes):
        for feature in _encode(attribute, rows):
            features.append(_standardise(feature))
            columns.append(column)
    return Features(np.column_stack(features), np.array(columns))


def feature_count(attribute: Attribute) -> int:
    """The most features that a column can give."""
    if attribute.numeric:
        return 1 + int(attribute.missing.any())
    return min(len(attribute.values), MOST_WORDS)


def _encode(attribute: Attribute, rows: Ints) -> Iterator[Floats | Bools]:
    codes = attribute.codes[rows]
    if attribute.numeric:
        missing = attribute.missing[codes]
        ranks = np.full(len(rows), (np.count_nonzero(~missing) + 1) / 2)
        ranks[~missing] = scipy.stats.rankdata(attribute.numbers[codes[~missing]])
        yield ranks
        if missing.any():
            yield missing
        return
    words, counts = np.unique(codes, return_counts=True)
    commonest = words[np.argsort(-counts, kind="stable")]
    needed = 1 if len(words) == 2 else MOST_WORDS  # Of two words, one tells the other.
    for word in commonest[:needed]:
        yield codes == word


def _standardise(feature: Floats | Bools) -> Floats:
    spread = feature.std() or 1.0
    return np.asarray((feature - feature.mean()) / spread, dtype=np.float32)
