"""Gather the evidence on rules that were read or counted. This is the slow step of an assessment."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from cpest.common.arrays import Bools, Floats, Ints, Progress, no_progress
from cpest.common.errors import counted as how_many
from cpest.common.errors import listed
from cpest.rules.assessment import classifiers
from cpest.rules.assessment.ceiling import NoiseCeiling, ceiling
from cpest.rules.assessment.columns import usable_columns
from cpest.rules.assessment.evidence import Evidence
from cpest.rules.assessment.features import from_attributes
from cpest.rules.assessment.neighbours import Recombination
from cpest.rules.assessment.rates import classifier_weight, data_rate, tree_rates
from cpest.rules.counting.counted import Counted, Coverage
from cpest.rules.priors import classes_of
from cpest.rules.readers.ruleset import RuleSet
from cpest.tables.attribute import Attribute
from cpest.tables.data import DataTable

MOST_CLASSES = 50  # Each needs its own classifiers. Association rules can have thousands.
CLASSIFIERS_SHARE = 0.9  # Of the time, for progress.


def gather(
    rules: RuleSet, counted: Counted | None = None, *, seed: int = 0, progress: Progress = no_progress
) -> Evidence:
    """Find what a tree's structure, and the data on which the rules were counted, say about each rule."""
    evidence = replace(Evidence.none(len(rules.table)), weighted=rules.weighted)
    if rules.tree is not None:
        tree = rules.tree
        classes = classes_of(rules.table).map(tree.classes.index).to_numpy(int)
        evidence = replace(evidence, tree_rates=tree_rates(tree.parents, tree.n, tree.counts, tree.leaves, classes))
    if counted is not None:
        evidence = _with_data(evidence, counted.coverage, seed, progress)
    progress(1.0)
    return evidence


def _with_data(evidence: Evidence, coverage: Coverage, seed: int, progress: Progress) -> Evidence:
    rates = np.full(len(coverage.parsed), np.nan)
    tasks, notes = _tasks(coverage)
    noise_ceiling = None
    for done, rules in enumerate(tasks):
        task_progress = partial(_report, progress, done / len(tasks), 1 / len(tasks))
        rates[rules], noise_ceiling, task_notes = _rate(coverage, rules, seed, task_progress)
        notes += task_notes
    if len(tasks) > 1:
        noise_ceiling = None
    return replace(evidence, data_rates=rates, ceiling=noise_ceiling, notes=tuple(dict.fromkeys(notes)))


def _report(progress: Progress, start: float, length: float, share: float) -> None:
    progress(start + length * share)


def _tasks(coverage: Coverage) -> tuple[list[list[int]], list[str]]:
    """Group the rules whose classes are about the same columns. Only association rules make several groups."""
    outcomes = Counter(rule.outcome for rule in coverage.parsed)
    commonest = dict(outcomes.most_common(MOST_CLASSES))
    tasks = defaultdict(list)
    for place, rule in enumerate(coverage.parsed):
        if rule.outcome in commonest:
            counts_missing = rule.itemset or any(condition.missing for condition in rule.outcome)
            tasks[frozenset(condition.column for condition in rule.outcome), counts_missing].append(place)
    notes = []
    if len(outcomes) > MOST_CLASSES:
        notes.append(
            f"The rules have {len(outcomes):,} classes. The data is used for the {MOST_CLASSES} that have most rules."
        )
    return list(tasks.values()), notes


def _rate(
    coverage: Coverage, rules: list[int], seed: int, progress: Progress
) -> tuple[Floats, NoiseCeiling | None, list[str]]:
    """The rates of one group of rules, the ceiling on the noise in their classes, and notes."""
    parsed = coverage.parsed
    example_of = {parsed[rule].outcome: rule for rule in sorted(rules, key=lambda rule: parsed[rule].label)}
    class_of = {outcome: place for place, outcome in enumerate(example_of)}
    rows = np.flatnonzero(coverage.rows & coverage.class_rows(rules[0])[0])
    classes = np.array([coverage.class_rows(rule)[1][rows] for rule in example_of.values()])
    rates = np.full(len(rules), np.nan)
    if len(rows) < classifiers.LEAST_ROWS:
        few = how_many(len(rows), "row")
        return rates, None, [f"With {few}, the data is too small to learn from; it takes {classifiers.LEAST_ROWS}."]

    outcome = sorted({condition.column for condition in parsed[rules[0]].outcome})
    in_rules = {condition.column for rule in rules for condition in parsed[rule].conditions}
    attributes, notes = usable_columns(coverage.data, rows, classes, outcome, in_rules)
    if not attributes:
        return rates, None, [*notes, f"The data has no column from which to predict {listed(outcome)}."]
    fit_progress = partial(_report, progress, 0, CLASSIFIERS_SHARE)
    predictions = classifiers.predict(from_attributes(attributes, rows), classes, seed, fit_progress)

    weights = [classifier_weight(chances) for chances in predictions.chances]
    recombined = _RecombinedTable(coverage.data, rows, attributes, predictions.recombination)
    own_covers = _covers(coverage, rules, coverage.data, coverage.rows)
    recombined_covers = _covers(coverage, rules, recombined, np.ones(recombined.size, dtype=bool))
    for place, (rule, own, copies) in enumerate(zip(rules, own_covers, recombined_covers, strict=True)):
        label, covered = class_of[parsed[rule].outcome], np.searchsorted(rows, own)
        if len(covered):
            chances = predictions.chances[label, covered], predictions.recombined_chances[label, copies]
            rates[place] = data_rate(classes[label, covered].sum(), *chances, weights[label])
        else:
            rates[place] = classes[label].mean()
        if place % 1000 == 0:
            _report(progress, CLASSIFIERS_SHARE, 1 - CLASSIFIERS_SHARE, place / len(rules))

    exclusive = classes.sum(axis=0).max() <= 1
    return rates, ceiling(predictions.scores, classes) if exclusive else None, notes


def _covers(coverage: Coverage, rules: list[int], data: DataTable, rows: Bools) -> Iterator[Ints]:
    """Yield the rows of a table that each of some rules covers. In an ordered list, all the rules take their rows."""
    if coverage.order is None:
        return Coverage([coverage.parsed[rule] for rule in rules], data, rows, None).covered_rows()
    wanted = set(rules)
    covers = Coverage(coverage.parsed, data, rows, coverage.order).covered_rows()
    return (cover for rule, cover in enumerate(covers) if rule in wanted)


class _RecombinedTable(DataTable):
    """The recombined copies of some rows, as a table on which rules can be counted."""

    def __init__(self, data: DataTable, rows: Ints, attributes: list[Attribute], recombination: Recombination) -> None:
        super().__init__(data.cells, replace(data.options, counts=None, groups=None), data.name)
        self.size = recombination.copies * len(rows)
        self._data, self._rows, self._recombination = data, rows, recombination
        self._places = {attribute.name: place for place, attribute in enumerate(attributes)}
        self._recombined: dict[str, Attribute] = {}

    def __getitem__(self, name: str) -> Attribute:
        if name not in self._recombined:
            attribute = self._data[name]
            if attribute.name in self._places:
                sources = self._rows[self._recombination.sources(self._places[attribute.name]).ravel()]
            else:
                sources = np.tile(self._rows, self._recombination.copies)
            self._recombined[name] = replace(attribute, codes=attribute.codes[sources])
        return self._recombined[name]
