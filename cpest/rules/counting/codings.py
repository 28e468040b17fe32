"""Trees that were learnt on label-encoded words, such as `line <= 0.5` on a column of "east" and "west"."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, permutations

import numpy as np

from cpest.common.arrays import Bools, Floats, Ints
from cpest.common.errors import InputError, listed, quoted
from cpest.common.notes import Note
from cpest.conditions.condition import Condition
from cpest.conditions.parser import THRESHOLD, Piece
from cpest.conditions.ranges import require_numbers, words_of
from cpest.conditions.values import count_examples
from cpest.rules.readers import structure
from cpest.rules.readers.reading import Reading
from cpest.rules.readers.trees import membership
from cpest.tables.attribute import Attribute
from cpest.tables.data import DataTable

MOST_PERMUTED = 6  # Up to so many words, every order is tried.
MOST_LEAVES = 1000  # Of a forest, only the trees that have the first so many leaves are held against the data.
MOST_TRIES = 12  # How often the search starts again, where different words have the same number of rows.
MOST_MISFIT = 0.01  # The share of the nodes' rows that may be off, by rounded thresholds, if yes is to be taken for 0.
ADVICE = "If its words were numbered for the tree, count on the numbered table, or pass the fitted pipeline."

Sizes = Counter[tuple[str, ...]]  # For a tree's name and the conditions above a node, how many rows the file has there.
Codings = dict[str, Floats]  # For each column, the ways to number its cells that are still possible, likeliest first.


def decode(
    rules: list[list[Piece]],
    data: DataTable,
    columns: Iterable[str],
    reading: Reading | None = None,
    classes: Sequence[Piece] = (),
) -> tuple[dict[str, Piece], list[Note]]:
    """State thresholds on columns of words as sets of words. The counts of the reading's leaves choose the coding."""
    with_words = {name for name in columns if words_of(data[name]).any()}
    pieces = {piece.text: piece for rule in [*rules, classes] if with_words for piece in rule}
    on_words = [piece for piece in pieces.values() if piece.condition.column in with_words]
    coded = [piece for piece in on_words if piece.condition.is_range]
    flags = list(filter(_is_on_yes_or_no, on_words))
    sizes = _node_sizes(rules, reading, classes) if reading and (coded or flags) else Counter()
    is_own_data = {size for path, size in sizes.items() if len(path) == 1} == {count_examples(data)}
    codings = {}
    for name in dict.fromkeys(piece.condition.column for piece in coded):
        conditions = [piece.condition for piece in coded if piece.condition.column == name]
        codings[name] = _possible(data[name], conditions, is_own_data, is_fitted=bool(reading and reading.sizes))
        if not len(codings[name]):
            require_numbers(data, name, ADVICE)
    yes_is_one = {}
    for text, flag in flags if is_own_data else []:
        column = data[flag.column]
        yes_is_one[flag.column] = codes = np.where(column.missing, np.nan, np.isin(column.values, flag.words))
        codings[flag.column] = np.array([codes, 1 - codes])
        low, high = (-np.inf, 0.5) if flag.negated else (0.5, np.inf)
        pieces[text] = Piece(text, Condition(flag.column, low=low, high=high, missing=flag.missing))
    if not codings:
        return {}, []
    misfit, codings = _search(codings, sizes, pieces, data, is_own_data, lenient=set(yes_is_one))
    for name, codes in yes_is_one.items():
        if misfit > MOST_MISFIT * sizes.total() or np.array_equal(codings[name][0], codes, equal_nan=True):
            del codings[name]

    decoded = {
        text: _in_words(data[condition.column], _passing(condition, codings[condition.column][0]))
        for text, condition in pieces.values()
        if condition.is_range and condition.column in codings
    }
    notes = []
    for name, (codes, *_) in codings.items():
        order = [data[name].values[code] for code in np.argsort(codes) if not data[name].missing[code]]
        proof = "which fits the file's counts" if is_own_data else f"which no counts in the file confirm. {ADVICE[:-1]}"
        text = f"{quoted(name)} is taken to be numbered in the order {listed(order)}, {proof}."
        notes.append(Note(text, "coding", warns=not is_own_data))
    return decoded, notes


def _is_on_yes_or_no(piece: Piece) -> bool:
    """Recognise a threshold on yes and no, for which the parser has taken yes to be 1."""
    says_yes = any(word.lower() in ("yes", "y") for word in piece.condition.words)
    return says_yes and not piece.condition.encoded and THRESHOLD.match(piece.text) is not None


def _passing(condition: Condition, codes: Floats) -> Bools:
    return np.where(np.isnan(codes), condition.missing, condition.within(codes))


def _in_words(column: Attribute, inside: Bools) -> Piece:
    words, missing = sorted(column.values[inside & ~column.missing]), bool(inside[column.missing].any())
    text = membership(column.name, words) if words else f"{column.name} is missing"
    condition = Condition(column.name, tuple(words), missing=missing)
    return Piece(f"({text} or missing)" if missing and words else text, condition)


def _node_sizes(rules: list[list[Piece]], reading: Reading, classes: Sequence[Piece]) -> Sizes:
    """Add up the leaves of the first trees, if the source says how many rows they hold. r is a node below its leaf."""
    table = reading.table
    is_counted = reading.has_counts and not structure.is_marked(table, structure.WEIGHTED)
    sizes = table["n"].tolist() if is_counted else reading.sizes
    nodes: Sizes = Counter()
    if not sizes or structure.LEAF not in table or reading.faults.rows:
        return nodes
    trees = [address.partition(".")[0] for address in table[structure.LEAF]]
    for leaf in np.flatnonzero(np.isin(trees, list(set(trees[:MOST_LEAVES])))).tolist():
        path = (trees[leaf], *(piece.text for piece in rules[leaf]))
        nodes.update({path[: depth + 1]: sizes[leaf] for depth in range(len(path))})
        if is_counted:
            nodes[*path, classes[leaf].text] = table["r"].iloc[leaf]
    return nodes


def _possible(column: Attribute, conditions: list[Condition], any_order: bool, is_fitted: bool) -> Floats:
    """List the ways to number a column's cells under which each threshold parts them, the likeliest first."""
    present = np.flatnonzero(~column.missing).tolist()
    alphabetical, size = sorted(present, key=lambda code: column.values[code]), len(present)
    orders: list[Sequence[int]] = [alphabetical]
    numbers = np.arange(size)
    variants = [(numbers, np.nan), (numbers + 1, np.nan)]  # The words' numbers, and that of a missing value.
    if any_order:
        orders.append(sorted(present, key=lambda code: column.values[code].casefold()))
        orders.append([code for code in dict.fromkeys(column.codes.tolist()) if not column.missing[code]])
        orders += permutations(alphabetical) if size <= MOST_PERMUTED else []
    if any_order and column.missing.any():  # A missing value was a word of its own, or was filled in with one.
        gaps = range(size + 1) if size <= 100 else [size]
        variants[:0] = [
            *((numbers + (numbers >= gap), gap) for gap in gaps[::-1]),
            *((numbers, gap - 1) for gap in gaps),
        ]
    codings: Floats = np.empty((len(orders), len(variants), len(column.missing)))
    for variant, (codes, gap) in enumerate(variants):
        codings[:, variant] = gap
        np.put_along_axis(codings[:, variant], np.array(orders), codes, axis=1)
    codings = codings.reshape(-1, len(column.missing))
    codings = codings[np.argsort(np.isnan(codings).any(axis=1), kind="stable")]  # These fit too easily.
    if not any_order:  # Numbers with a stray word are no codes, unless they stay what they are, as in 0, 1, 2, 3+.
        codings = codings[((codings == column.numbers) | np.isnan(column.numbers)).all(axis=1)]
    for condition in conditions:
        inside, threshold = condition.within(codings), min(abs(condition.low), abs(condition.high))
        is_between_codes = threshold % 0.5 == 0 or is_fitted  # Extra trees draw their thresholds at random.
        codings = codings[inside.any(axis=1) & ~inside.all(axis=1) & is_between_codes]
    return codings


def _search(
    codings: Codings, sizes: Sizes, pieces: dict[str, Piece], data: DataTable, exact: bool, lenient: set[str]
) -> tuple[float, Codings]:
    """Find the codings under which each node gets as many rows as the file says. Also say how many rows are off.

    A column that no coding fits is refused, unless it is `lenient`.
    """
    weights = np.ones(data.size) if data.weights is None else data.weights
    starts, failed = [codings], []

    def descend(codings: Codings) -> float:
        rows: dict[tuple[str, ...], Ints] = {}
        off = 0.0
        for path in sorted(sizes, key=len):
            if len(path) == 1:
                rows[path] = np.arange(data.size)
                continue
            condition, above = pieces[path[-1]].condition, rows[path[:-1]]
            name, column = condition.column, data[condition.column]
            if condition.is_range and name in codings:
                by_value = np.bincount(column.codes[above], weights[above], len(column.missing)).astype(float)
                fitting = _fitting(codings[name], condition, by_value, sizes[path], sizes[path[:-1]], exact)
                if not len(fitting) and name not in lenient:
                    failed.append(name)
                    return np.inf
                fitting = fitting if len(fitting) else codings[name]
                passing = _passing(condition, fitting)
                is_alike = (passing == passing[0])[:, by_value > 0].all(axis=1)
                if not is_alike.all():  # Only the nodes below can tell these apart.
                    starts.append(codings | {name: fitting[~is_alike]})
                codings[name], rows[path] = fitting[is_alike], above[passing[0][column.codes[above]]]
            else:
                rows[path] = condition.select(column, above)
            off += abs(weights[rows[path]].sum() - sizes[path])
        return off

    best = np.inf, codings
    for start in islice(starts, MOST_TRIES):
        if (off := descend(start)) < best[0]:
            best = off, start
        if off == 0 or (not exact and off < np.inf):
            break
    if best[0] == np.inf:
        raise InputError(f"No numbering of {quoted(failed[0])} was found that gives the file's counts. {ADVICE}")
    return best


def _fitting(codings: Floats, condition: Condition, by_value: Floats, size: float, above: float, exact: bool) -> Floats:
    """Keep the codings that give a node its `size`. Its parent has `above` rows in the file, and `by_value` here."""
    here = by_value.sum()
    slack = abs(here - above)  # Rounded thresholds may have moved some rows.
    if not exact:  # On other rows the shares should agree, within four standard errors.
        size, slack = here * size / max(above, 1), 2 * (here + here**2 / max(above, 1)) ** 0.5
    return codings[np.abs(condition.within(codings) @ by_value - size) <= slack + np.isnan(codings) @ by_value]
