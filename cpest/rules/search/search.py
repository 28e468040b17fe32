"""The search for an ordered list of rules whose first rows have the highest chances."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from cpest.common.arrays import Bools, Floats, Ints, Progress, ratio

Rule = tuple[int, ...]  # The numbers of its conditions, ascending.

BEAM = 8
PASSES = 3


def gain(budgets: Floats, sizes: Floats, sums: Floats) -> Floats:
    """The mean value of a list's first rows, averaged over the shares of the rows that a user might act on.

    `sizes` and `sums` have the list's groups on axis 0.
    """
    before, means = np.cumsum(sizes, axis=0) - sizes, sums / np.maximum(sizes, 1e-9)
    gains = [(np.clip(share - before, 0, sizes) * means).sum(axis=0) / share for share in budgets.tolist()]
    return np.asarray(np.mean(gains, axis=0))


@dataclass(eq=False)
class Search:
    """Finds a list by building it greedily in several ways, and then replacing one rule at a time.

    Attributes
    ----------
    holds
        Conditions × rows.
    values
        Each row's chance, less the mean of all.
    budgets
    max_length
    least
        The least share of the rows that a rule must add.
    costs
        What each condition must add to the gain to be worth reading.
    kinds
        A number for each condition. A rule has no two with the same, such as two lists of one column's words.
    """

    holds: Bools
    values: Floats
    budgets: Floats
    max_length: int
    least: float
    costs: Floats
    kinds: Ints

    def __post_init__(self) -> None:
        self.values, self._by_row = self.values.astype(np.float32), np.ascontiguousarray(self.holds.T)

    def best_list(self, most: int, progress: Progress) -> list[Rule]:
        """The best list of at most so many rules that was found."""
        small, large = self.budgets[[0, -1]]
        plans = [
            np.geomspace(large, small, most + 1)[:0:-1] * 1.2,
            np.geomspace(large, 2 * small, most)[::-1],
            np.linspace(0, large, most + 1)[1:] * 2 / 3,
        ]
        lists = []
        for done, plan in enumerate(plans, 1):
            rules: list[Rule] = []
            for share in plan:
                if rule := self._best_rule(rules, len(rules), np.array([share])):
                    rules.append(rule)
            lists.append(self._refine(rules, most))
            progress(done / len(plans))
        rules = max(lists, key=self.score)
        for place in range(len(rules) - 2, -1, -1):  # One rule may do the work of two.
            rules = max(rules, self._inserted(rules[:place] + rules[place + 2 :], place), key=self.score)
        return self._tidy(rules)

    def score(self, rules: Sequence[Rule]) -> float:
        """A list's gain, less what its conditions cost."""
        sizes, sums = self._totals(rules)
        if (sizes[:-1] < self.least).any():
            return -np.inf
        return float(gain(self.budgets, sizes, sums)) - sum(self.costs[list(rule)].sum() for rule in rules)

    def _refine(self, rules: list[Rule], most: int) -> list[Rule]:
        for _ in range(PASSES):
            before = rules = self._tidy(rules)
            for place in range(len(rules)):
                others = rules[:place] + rules[place + 1 :]
                rules = max(rules, self._inserted(others, place, rules[place]), key=self.score)
            if len(rules) < most:
                rules = max(rules, *(self._inserted(rules, place) for place in {0, len(rules)}), key=self.score)
            if rules == before:
                break
        return self._tidy(rules)

    def _inserted(self, rules: list[Rule], place: int, like: Rule = ()) -> list[Rule]:
        rule = self._best_rule(rules, place, self.budgets, like) or like
        return [*rules[:place], rule, *rules[place:]] if rule else rules

    def _tidy(self, rules: list[Rule]) -> list[Rule]:
        """Drop a rule, or swap two neighbours, for as long as that is better."""
        while True:
            dropped = [rules[:place] + rules[place + 1 :] for place in range(len(rules))]
            swapped = [[*rules[:at], rules[at + 1], rules[at], *rules[at + 2 :]] for at in range(len(rules) - 1)]
            best = max([rules, *dropped, *swapped], key=self.score)
            if best is rules:
                return rules
            rules = best

    def _best_rule(self, rules: list[Rule], place: int, budgets: Floats, like: Rule = ()) -> Rule:
        """The best rule to insert at a place, by beam search. The parts of the rule `like` are always in the beam."""
        groups = self._groups(rules)
        sizes, sums = self._totals(rules)
        parts = [np.flatnonzero(groups == group) for group in range(place, len(rules) + 1)]
        holds = [self._by_row[rows].astype(np.float32) for rows in parts]
        rest = ratio(sums[place:].sum(), sizes[place:].sum())

        best: Rule = ()
        best_score = -np.inf
        beam: list[Rule] = [()]
        for length in range(1, self.max_length + 1):
            covers = np.array([self._cover(rule) for rule in beam], np.float32) / len(self.values)
            both = np.vstack([covers, covers * self.values])
            taken = np.array([both[:, rows] @ part for rows, part in zip(parts, holds, strict=True)])
            n, total = taken[:, : len(beam)], taken[:, len(beam) :]
            gains = gain(budgets, _with_inserted(sizes, n, place), _with_inserted(sums, total, place))
            n, total = n.sum(axis=0), total.sum(axis=0)
            costs = np.array([self.costs[list(rule)].sum() for rule in beam])[:, None] + self.costs
            allowed = (n >= self.least) & [(self.kinds[list(rule), None] != self.kinds).all(axis=0) for rule in beam]
            scores = np.where(allowed, gains - costs, -np.inf)
            if scores.max() > best_score:
                best, best_score = _top_rules(beam, scores, 1)[0], scores.max()
            promise = np.where(allowed, (total - n * rest) / np.sqrt(np.maximum(n, self.least)), -np.inf)
            grown = [*_top_rules(beam, promise, BEAM // 2), *_top_rules(beam, scores, BEAM // 2)]
            beam = list(dict.fromkeys([*grown, *combinations(like, length)]))
            if not beam:
                break
        return best

    def _cover(self, rule: Rule) -> Bools:
        return np.asarray(self.holds[list(rule)].all(axis=0))

    def _groups(self, rules: Sequence[Rule]) -> Ints:
        """The first rule that each row meets, or one past the last."""
        return np.argmax([*map(self._cover, rules), self._cover(())], axis=0)

    def _totals(self, rules: Sequence[Rule]) -> tuple[Floats, Floats]:
        """Each group's share of the rows, and the sum of its values over the number of all rows."""
        groups, count = self._groups(rules), len(rules) + 1
        return np.bincount(groups, None, count) / len(groups), np.bincount(groups, self.values, count) / len(groups)


def _with_inserted(totals: Floats, taken: Floats, place: int) -> Floats:
    """The groups' totals after each candidate is put in at a place, where it takes rows from the later groups."""
    totals = totals.astype(np.float32)[:, None, None]
    earlier = np.broadcast_to(totals[:place], (place, *taken.shape[1:]))
    return np.concatenate([earlier, taken.sum(axis=0, keepdims=True), np.asarray(totals[place:] - taken)])


def _top_rules(beam: list[Rule], scores: Floats, count: int) -> list[Rule]:
    """The best different rules, where `scores` is of each rule of the beam with each further condition."""
    rules: dict[Rule, None] = {}
    flat = scores.ravel()
    top = np.argpartition(-flat, min(4 * count, len(flat) - 1))[: 4 * count]
    for place in top[np.lexsort((top, -flat[top]))].tolist():
        if len(rules) < count and np.isfinite(flat[place]):
            rules[tuple(sorted({*beam[place // scores.shape[1]], place % scores.shape[1]}))] = None
    return list(rules)
