"""A covering learner of conjunctive rules. Sets of examples are bits, so a step is a few array operations."""

import numpy as np

from cpest.common.arrays import Bools, Ints, ratio

MOST_RULES = 2_000
Rule = tuple[int, ...]
"""The features that must all hold."""


def pack(rows: Bools) -> Ints:
    """The last axis as 64-bit words."""
    padded = np.zeros((*rows.shape[:-1], -(-rows.shape[-1] // 64) * 64), bool)
    padded[..., : rows.shape[-1]] = rows
    return np.packbits(padded, axis=-1).view(np.uint64)


def size(bits: Ints) -> Ints:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)


def learn(features: Bools, positive: Bools, min_cover: int, max_length: int) -> list[Rule]:
    """Grow a rule, set aside the positive examples that it covers, and repeat. Nothing is pruned."""
    bits, negative, left = pack(features), pack(~positive), pack(positive)
    rules: list[Rule] = []
    while size(left) and len(rules) < MOST_RULES:
        rule = _grow(bits, left, negative, min_cover, max_length)
        cover = np.bitwise_and.reduce(bits[list(rule)])
        if not rule or size(cover & left) <= positive.mean() * size(cover & (left | negative)):
            break  # On what is left, the best rule is no better than P(C).
        rules.append(rule)
        left = left & ~cover
    return rules


def _grow(bits: Ints, positive: Ints, negative: Ints, min_cover: int, max_length: int) -> Rule:
    """Add the feature of highest FOIL gain until no negative example is covered, or nothing gains."""
    rule: Rule = ()
    while len(rule) < max_length and size(negative):
        right, wrong = size(bits & positive), size(bits & negative)
        before = size(positive) / (size(positive) + size(negative))
        gain = right * np.log(np.maximum(ratio(right, right + wrong), 1e-300) / before) * (right + wrong >= min_cover)
        best = int(gain.round(9).argmax())
        if gain[best] <= 1e-9:
            break
        rule, positive, negative = (*rule, best), positive & bits[best], negative & bits[best]
    return rule


def counts(rules: list[Rule], features: Bools, positive: Bools) -> tuple[Ints, Ints]:
    """Each rule's own r and n, whatever the other rules cover."""
    bits, right = pack(features), pack(positive)
    covers = (np.bitwise_and.reduce(bits[list(rule)]) for rule in rules)
    r, n = np.array([(size(cover & right), size(cover)) for cover in covers], dtype=int).reshape(-1, 2).T
    return r, n
