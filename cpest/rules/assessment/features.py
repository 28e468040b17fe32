"""The rows and columns of a data table that the classifiers learn from, as a matrix."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # It loads scipy.stats on first use, which spares `import cpest` the wait.

from cpest.common import limits
from cpest.common.arrays import Bools, Floats, Ints
from cpest.common.errors import InputError, listed
from cpest.common.notes import Note
from cpest.tables.attribute import Attribute
from cpest.tables.data import DataTable

MOST_WORDS = 30  # Only a column's commonest words get a feature each.
LEAST_PER_VALUE = 10  # With fewer rows on a side or to a word, a column can part the classes by chance.
MOST_EXAMPLES = 20_000  # A table of counts that stands for more, and for more than it has rows, is sampled.
REASONS = {
    "unreadable": "for being unreadable",
    "identifier": "for only telling rows apart",
    "giveaway": "for giving the class away while in no rule",
    "size": f"to stay within the limit of {limits.CELLS:,} cells",
}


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


def example_rows(data: DataTable, marked: Bools, seed: int) -> Ints:
    """List the marked rows in order, each as often as its count says. Of very many examples, take a sample."""
    rows = np.flatnonzero(marked)
    if data.weights is None:
        return rows
    ends, most = np.cumsum(data.weights[rows]), max(MOST_EXAMPLES, len(rows))
    total = int(data.weights[rows].sum())
    examples = np.sort(np.random.default_rng(seed).choice(total, min(total, most), replace=False))
    return rows[np.searchsorted(ends, examples, side="right")]


def usable_columns(
    data: DataTable, rows: Ints, classes: Bools, outcome: Collection[str], in_rules: Collection[str] | None
) -> tuple[list[Attribute], list[str]]:
    """Choose the columns, those that the rules mention first, and say which were left out and why.

    `in_rules` is None where there are no rules. A column that gives the class away is then evidence like any other.
    """
    mentioned = in_rules or ()
    attributes = []
    left_out: dict[str, list[str]] = {reason: [] for reason in REASONS}
    room = limits.CELLS // len(rows)
    for name in sorted(data.names, key=lambda name: name not in mentioned):
        if name in outcome:
            continue
        try:
            attribute = data[name]
        except InputError:
            left_out["unreadable"].append(name)
            continue
        if np.ptp(attribute.codes[rows]) == 0:
            continue
        is_spare = in_rules is not None and name not in in_rules
        if name not in mentioned and attribute.is_too_varied:
            left_out["identifier"].append(name)
        elif is_spare and any(_gives_away(attribute, rows, right) for right in classes):
            left_out["giveaway"].append(name)
        elif _feature_count(attribute) > room:
            left_out["size"].append(name)
        else:
            attributes.append(attribute)
            room -= _feature_count(attribute)
    attributes.sort(key=lambda attribute: data.names.index(attribute.name))
    return attributes, [
        Note(f"Left out of the assessment {REASONS[reason]}: {listed(names)}.", reason)
        for reason, names in left_out.items()
        if names
    ]


def _gives_away(attribute: Attribute, rows: Ints, right: Bools) -> bool:
    """Whether the column alone parts a class from the rest, as the number from which the class was cut does."""
    inside, outside = attribute.codes[rows[right]], attribute.codes[rows[~right]]
    if min(len(inside), len(outside)) < LEAST_PER_VALUE:
        return False
    if attribute.numeric:
        numbers = np.where(attribute.missing, -np.inf, attribute.numbers)
        return bool(numbers[inside].min() > numbers[outside].max() or numbers[inside].max() < numbers[outside].min())
    return len(attribute.values) * LEAST_PER_VALUE <= len(rows) and not np.isin(inside, outside).any()


def from_attributes(attributes: Sequence[Attribute], rows: Ints) -> Features:
    """Encode some rows of a table. Numbers become ranks, and words and missing values become indicators."""
    features, columns = [], []
    for column, attribute in enumerate(attributes):
        for feature in _encode(attribute, rows):
            features.append(_standardise(feature))
            columns.append(column)
    return Features(np.column_stack(features), np.array(columns))


def _feature_count(attribute: Attribute) -> int:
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
