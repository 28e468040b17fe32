"""Gather the evidence on rules that were read or counted. This is the slow step of an assessment."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cpest.common.arrays import Floats, Ints, Progress, no_progress, part_of
from cpest.common.errors import counted as how_many
from cpest.common.errors import listed
from cpest.model.dependence import effective_rows, example_groups, grouping_note
from cpest.rules.assessment.ceiling import NoiseCeiling, class_bounds
from cpest.rules.assessment.classifiers import LEAST_ROWS, MOST_CLASSES, Predictions, predict
from cpest.rules.assessment.features import example_rows, from_attributes, usable_columns
from cpest.rules.assessment.neighbours import Recombination
from cpest.rules.assessment.rates import data_rates, data_worth, most_luck, tree_rates, unexplained_share
from cpest.rules.counting.counted import Counted, Coverage
from cpest.rules.priors import classes_of
from cpest.rules.readers.files import RuleSet
from cpest.tables.attribute import Attribute
from cpest.tables.data import DataTable
from cpest.tables.groups import dependence_notes

CLASSIFIERS_SHARE = 0.9  # Of the time, for progress.


class Evidence:
    """What is known about some rules beyond their counts: at first nothing. It depends on neither η nor P(C).

    Attributes
    ----------
    data_rates, data_worth, tree_rates
        The rates of recorded labels that the data and a tree predict, or NaN; see `cpest.rules.assessment.rates`.
    independent_share
        The share of its n that a rule's rows are worth as independent ones. It is under 1 where they come in groups.
    weighted
        Whether r and n are sums of weights, and so no sample sizes.
    ceiling
        The most that η can be, if there is data and the rules' classes are the values of one column.
    notes
        What was done to the data.
    """

    def __init__(self, rules: int, weighted: bool = False) -> None:
        self.data_rates, self.data_worth = np.full(rules, np.nan), np.full(rules, np.nan)
        self.tree_rates: Floats = np.full(rules, np.nan)
        self.independent_share, self.weighted = np.ones(rules), weighted
        self.ceiling: NoiseCeiling | None = None
        self.notes: list[str] = []


def gather(
    rules: RuleSet, counted: Counted | None = None, *, seed: int = 0, progress: Progress = no_progress
) -> Evidence:
    """Find what the data on which the rules were counted says about each, or else a tree's structure."""
    evidence = Evidence(len(rules.table), rules.weighted)
    if counted is not None:
        tasks, notes = _tasks(counted.coverage)
        evidence.notes += [*dependence_notes(counted.data), *notes]
        for done, task in enumerate(tasks):
            task_progress = part_of(progress, done / len(tasks), (done + 1) / len(tasks))
            evidence.notes += _add_task(evidence, counted, task, len(tasks), seed, task_progress)
    if np.isnan(evidence.data_rates).any() and (tree := rules.tree) is not None:
        classes = classes_of(rules.table).map(tree.classes.index).to_numpy(int)
        evidence.tree_rates = tree_rates(tree.parents, tree.n, tree.counts, tree.leaves, classes)
    progress(1.0)
    return evidence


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


def _add_task(
    evidence: Evidence, counted: Counted, rules: list[int], tasks: int, seed: int, progress: Progress
) -> list[str]:
    """Fill in what the data says about some rules whose classes are about the same columns, and return notes."""
    data, parsed = counted.data, counted.parsed
    example_of = {parsed[rule].outcome: rule for rule in sorted(rules, key=lambda rule: parsed[rule].label)}
    class_of = {outcome: place for place, outcome in enumerate(example_of)}
    labels = np.array([class_of[parsed[rule].outcome] for rule in rules])
    rows = example_rows(data, counted.coverage.rows & counted.coverage.class_rows(rules[0])[0], seed)
    classes = np.array([counted.coverage.class_rows(rule)[1][rows] for rule in example_of.values()])
    if len(rows) < LEAST_ROWS:
        return [f"With {how_many(len(rows), 'row')}, the data is too small to learn from; it takes {LEAST_ROWS}."]

    outcome = sorted({condition.column for condition in parsed[rules[0]].outcome})
    in_rules = {condition.column for rule in rules for condition in parsed[rule].conditions}
    attributes, notes = usable_columns(data, rows, classes, outcome, in_rules)
    if not attributes:
        return [*notes, f"The data has no column from which to predict {listed(outcome)}."]
    features, groups = from_attributes(attributes, rows), example_groups(data, rows)
    predictions = predict(features, classes, groups, seed, part_of(progress, 0, CLASSIFIERS_SHARE), tasks)
    covers = _covers(counted.coverage, rules, _Versions(data, rows, attributes, predictions.recombination))
    r, n = counted.rules.table[["r", "n"]].to_numpy()[rules].T
    means, shares = _means_and_shares(predictions, groups, labels, n, covers, part_of(progress, CLASSIFIERS_SHARE, 1))
    means[n == 0] = classes.mean(axis=1)[labels[n == 0]]

    lengths = np.array([len(parsed[rule].conditions) for rule in rules])
    if counted.coverage.order is not None:  # What is left for a rule of a list was chosen by the others too.
        lengths[:] = lengths.max()
    unexplained = unexplained_share(predictions.chances[:, 0])[labels]
    luck = most_luck(lengths, len(features.column), unexplained)
    evidence.data_rates[rules] = data_rates(r, n, shares, means, luck)
    evidence.data_worth[rules] = data_worth(n * shares, predictions.sizes[labels], unexplained)
    evidence.independent_share[rules] = shares
    correlation = predictions.correlations.max()
    if data.groups is not None:
        # One ρ does not tell all: groups also differ in how well a rule suits them.
        evidence.data_worth[rules] *= np.sqrt(shares)
        notes.append(grouping_note(data, groups, correlation))
    if tasks == 1 and classes.sum(axis=0).max() == 1:
        names = [parsed[rule].label for rule in example_of.values()]
        evidence.ceiling = NoiseCeiling.of(class_bounds(predictions.scores, classes, names, groups, correlation))
    return notes


def _means_and_shares(
    predictions: Predictions, groups: Ints, labels: Ints, n: Floats, covers: Iterator[Ints], progress: Progress
) -> tuple[Floats, Floats]:
    """Each rule's mean chance over the recombined rows, and the share of its n that is worth independent rows.

    Its own rows count as one more recombined row. A rule that covers none of them has no mean.
    """
    means, shares = np.full(len(n), np.nan), np.ones(len(n))
    chances = predictions.chances.reshape(len(predictions.chances), -1)
    for place, (label, cover) in enumerate(zip(labels.tolist(), covers, strict=True)):
        if own := int(cover.searchsorted(len(groups))):
            covered = chances[label][cover]
            means[place] = (covered[:own].sum() / own + covered[own:].sum()) / (len(cover) - own + 1)
            if correlation := predictions.correlations[label]:
                excess = own / effective_rows(groups[cover[:own]], correlation) - 1
                shares[place] = 1 / (1 + excess * n[place] / own)  # Beyond a sample, the rest are in the same groups.
        if place % 1000 == 0:
            progress(place / len(n))
    return means, shares


def _covers(coverage: Coverage, rules: list[int], data: DataTable) -> Iterator[Ints]:
    """Yield the rows of a table that each of some rules covers. In an ordered list, all the rules take their rows."""
    rows = np.ones(data.size, dtype=bool)
    if coverage.order is None:
        return Coverage([coverage.parsed[rule] for rule in rules], data, rows, None).covered_rows()
    wanted = set(rules)
    covers = Coverage(coverage.parsed, data, rows, coverage.order).covered_rows()
    return (cover for rule, cover in enumerate(covers) if rule in wanted)


class _Versions(DataTable):
    """Some rows and then their recombined copies, as a table on which rules can be counted."""

    def __init__(self, data: DataTable, rows: Ints, attributes: list[Attribute], recombination: Recombination) -> None:
        super().__init__(data.cells, replace(data.options, counts=False, groups=False), data.name)
        self.size = (1 + recombination.copies) * len(rows)
        self._data, self._rows, self._recombination = data, rows, recombination
        self._places = {attribute.name: place for place, attribute in enumerate(attributes)}
        self._versions: dict[str, Attribute] = {}

    def __getitem__(self, name: str) -> Attribute:
        if name not in self._versions:
            attribute = self._data[name]
            sources = np.tile(self._rows, 1 + self._recombination.copies)
            if attribute.name in self._places:
                sources[len(self._rows) :] = self._rows[self._recombination.sources(self._places[attribute.name])].flat
            self._versions[name] = replace(attribute, codes=attribute.codes[sources])
        return self._versions[name]
