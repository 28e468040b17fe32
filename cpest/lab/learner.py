"""A covering learner of conjunctive rules. Sets of examples are bits, so a step is a few array operations."""

import numpy as np

from cpest.common.arrays import Bools, Ints, ratio

MOST_RULES = 2_000
WORD_BITS = 64
Rule = tuple[int, ...]
"""The features that must all hold."""


def pack(rows: Bools) -> Ints:
    """The last axis as 64-bit words."""
    length = rows.shape[-1]
    padded = np.zeros((*rows.shape[:-1], length + -length % WORD_BITS), bool)
    padded[..., :length] = rows
    return np.packbits(padded, axis=-1).view(np.uint64)


def size(bits: Ints) -> Ints:
    """The number of examples in each packed set."""
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)


def learn(features: Bools, positive: Bools, min_cover: int, max_length: int) -> list[Rule]:
    """Grow a rule, set aside the positive examples that it covers, and repeat. Nothing is pruned."""
    bits, negative, uncovered = pack(features), pack(~positive), pack(positive)
    class_rate = positive.mean()
    rules: list[Rule] = []
    while size(uncovered) and len(rules) < MOST_RULES:
        rule = _grow(bits, uncovered, negative, min_cover, max_length)
        cover = _cover(bits, rule)
        if not rule or size(cover & uncovered) <= class_rate * size(cover & (uncovered | negative)):
            break  # On what is left, the best rule is no better than P(C).
        rules.append(rule)
        uncovered = uncovered & ~cover
    return rules


def _cover(bits: Ints, rule: Rule) -> Ints:
    return np.bitwise_and.reduce(bits[list(rule)])


def _grow(bits: Ints, positive: Ints, negative: Ints, min_cover: int, max_length: int) -> Rule:
    """Add the feature of highest FOIL gain until no negative example is covered, or nothing gains.

    The gain is r·log(accuracy after / accuracy before), where r positive examples are still covered after.
    """
    rule: Rule = ()
    while len(rule) < max_length and size(negative):
        right, wrong = size(bits & positive), size(bits & negative)
        before = size(positive) / (size(positive) + size(negative))
        after = np.maximum(ratio(right, right + wrong), 1e-300)
        gain = np.where(right + wrong >= min_cover, right * np.log(after / before), 0)
        best = int(gain.round(9).argmax())
        if gain[best] <= 1e-9:
            break
        rule = (*rule, best)
        positive, negative = positive & bits[best], negative & bits[best]
    return rule


def counts(rules: list[Rule], features: Bools, positive: Bools) -> tuple[Ints, Ints]:
    """Each rule's own r and n, whatever the other rules cover."""
    bits, positive_bits = pack(features), pack(positive)
    r, n = np.zeros((2, len(rules)), dtype=int)
    for place, rule in enumerate(rules):
        cover = _cover(bits, rule)
        r[place], n[place] = size(cover & positive_bits), size(cover)
    return r, n
