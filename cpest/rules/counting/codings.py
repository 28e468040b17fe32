"""Trees that were learnt on label-encoded words, such as `line <= 0.5` on a column of "east" and "west"."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import permutations

import numpy as np

from cpest.common.arrays import Floats, Ints
from cpest.common.errors import InputError, listed, quoted
from cpest.common.notes import Note
from cpest.rules.counting.conditions import Condition
from cpest.rules.counting.parser import Piece
from cpest.rules.counting.terms import require_numbers, words_of
from cpest.rules.counting.values import count_examples
from cpest.rules.readers.trees import membership
from cpest.tables.attribute import Attribute
from cpest.tables.data import DataTable

MOST_PERMUTED = 6  # Up to so many words, every order is tried.
ADVICE = "If its words were numbered for the tree, count on the numbered table, or pass the fitted pipeline."


def decode(
    rules: list[list[Piece]], data: DataTable, columns: Iterable[str], sizes: Sequence[float] = ()
) -> tuple[dict[str, Piece], list[Note]]:
    """State thresholds on columns of words as sets of words. `sizes` are the leaves' n, if they count rows."""
    with_words = {name for name in columns if words_of(data[name]).any()}
    pieces = (piece for rule in rules if with_words for piece in rule if piece.condition.column in with_words)
    coded = list({piece.text: piece for piece in pieces if piece.condition.is_range}.values())
    codings, is_own_data = {}, sum(sizes) == count_examples(data)
    for name in dict.fromkeys(piece.condition.column for piece in coded):
        conditions = [piece.condition for piece in coded if piece.condition.column == name]
        codings[name] = _possible(data[name], conditions, any_order=is_own_data)
        if not len(codings[name]):
            require_numbers(data, name, ADVICE)
    if codings and len(sizes):
        _narrow(codings, rules, data, sizes, is_own_data)

    decoded, notes = {}, []
    for piece in coded:
        column = data[piece.condition.column]
        codes = codings[column.name][0]
        inside = piece.condition.within(codes)
        words, missing = sorted(column.values[inside & ~column.missing]), bool(inside[column.missing].any())
        text = membership(column.name, words) if words else f"{column.name} is missing"
        condition = Condition(column.name, tuple(words), missing=missing, encoded=not np.isnan(codes).any())
        decoded[piece.text] = Piece(f"({text} or missing)" if missing and words else text, condition)
    for name, (codes, *_) in codings.items():
        order = [data[name].values[code] for code in np.argsort(codes) if not data[name].missing[code]]
        proof = "which fits the file's counts" if is_own_data else f"which no counts in the file confirm. {ADVICE[:-1]}"
        notes.append(Note(f"{quoted(name)} is taken to be numbered in the order {listed(order)}, {proof}.", "coding"))
    return decoded, notes


def _possible(column: Attribute, conditions: list[Condition], any_order: bool) -> Floats:
    """List the ways to number a column's cells under which each threshold parts them, the likeliest first."""
    present = np.flatnonzero(~column.missing).tolist()
    alphabetical = sorted(present, key=lambda code: column.values[code])
    orders: list[Sequence[int]] = [alphabetical]
    variants = [(0, np.nan), (1, np.nan)]  # The first number, and that of a missing value.
    if any_order:
        orders.append(sorted(present, key=lambda code: column.values[code].casefold()))
        orders.append([code for code in dict.fromkeys(column.codes.tolist()) if not column.missing[code]])
        orders += permutations(alphabetical) if len(present) <= MOST_PERMUTED else []
        variants = [(0, len(present)), (0, -1), *variants]
    codings: Floats = np.empty((len(orders), len(variants), len(column.missing)))
    for variant, (first, gap) in enumerate(variants):
        codings[:, variant] = gap
        np.put_along_axis(codings[:, variant], np.array(orders), np.arange(len(present)) + first, axis=1)
    codings = codings.reshape(-1, len(column.missing))
    for condition in conditions:
        inside, threshold = condition.within(codings), min(abs(condition.low), abs(condition.high))
        is_between_codes = threshold % 0.5 == 0 and (any_order or np.isnan(column.numbers).all())
        codings = codings[inside.any(axis=1) & ~inside.all(axis=1) & is_between_codes]
    return codings


def _narrow(
    codings: dict[str, Floats], rules: list[list[Piece]], data: DataTable, sizes: Sequence[float], exact: bool
) -> None:
    """Go down the tree, and keep the codings under which each node gets as many rows as the file says."""
    in_file: Counter[tuple[Piece, ...]] = Counter()
    for rule, size in zip(rules, sizes, strict=True):
        in_file.update({tuple(rule[:depth]): size for depth in range(len(rule) + 1)})
    weights = np.ones(data.size) if data.weights is None else data.weights
    rows: dict[tuple[Piece, ...], Ints] = {(): np.arange(data.size)}
    for path in sorted(in_file, key=len)[1:]:
        condition, above = path[-1].condition, rows[path[:-1]]
        column = data[condition.column]
        if not condition.is_range or column.name not in codings:
            rows[path] = condition.select(column, above)
            continue
        candidates = codings[column.name]
        by_value = np.bincount(column.codes[above], weights[above], len(column.missing))
        here, there = by_value.sum(), in_file[path[:-1]]
        wanted, slack = in_file[path], abs(here - there)  # Rounded thresholds above may have moved some rows.
        if not exact:  # On other rows the shares should agree, within four standard errors.
            wanted, slack = here * wanted / max(there, 1), 2 * (here + here**2 / max(there, 1)) ** 0.5
        misfit = np.abs(condition.within(candidates) @ by_value - wanted)
        codings[column.name] = candidates[misfit <= slack + np.isnan(candidates) @ by_value]  # NaN may go either way.
        if not len(codings[column.name]):
            raise InputError(f"No numbering of {quoted(column.name)} was found that gives the file's counts. {ADVICE}")
        rows[path] = above[condition.within(codings[column.name][0])[column.codes[above]]]
