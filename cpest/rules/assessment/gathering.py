"""Gather the evidence on rules that were read or counted. This is the slow step of an assessment."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from cpest.common.arrays import Floats, Ints, Progress, no_progress, part_of, ratio
from cpest.common.notes import Note
from cpest.model.ceiling import NoiseCeiling, ceiling_of
from cpest.model.classes import MOST_CLASSES, ClassModel, ClassModels
from cpest.model.emulation import emulate
from cpest.model.matching import tally_each
from cpest.model.model import Model
from cpest.model.outcome import Outcome
from cpest.model.posterior import Evidence
from cpest.rules.assessment.trees import tree_rates
from cpest.rules.counting.counted import Counted, Coverage
from cpest.rules.priors import classes_of
from cpest.rules.readers.files import RuleSet

MOST_EXACT = 4000  # Of more rules of one class, a sample gets the full method, and the others an approximation.
SAMPLED_RULES = 800


@dataclass(eq=False)
class Gathered:
    """What is known about some rules beyond their counts. It depends on neither η nor P(C).

    Attributes
    ----------
    data
        The model's evidence on each rule's class, or NaN.
    tree_rates
        The rates of recorded labels that a tree's structure predicts, or NaN.
    weighted
        Whether r and n are sums of weights, and so no sample sizes.
    ceiling
        The most that η can be, if there is data and the rules' classes exclude each other.
    notes
        What was done to the data.
    """

    data: Evidence
    tree_rates: Floats
    weighted: bool = False
    ceiling: NoiseCeiling | None = None
    notes: list[str] = field(default_factory=list)

    @classmethod
    def nothing(cls, rules: int, weighted: bool = False) -> "Gathered":
        return cls(Evidence(*np.full((len(Evidence._fields), rules), np.nan)), np.full(rules, np.nan), weighted)

    @property
    def independent_share(self) -> Floats:
        """The share of its n that a rule's rows are worth as independent ones, which is under 1 in groups."""
        return ratio(self.data.size, self.data.n, 1.0)


def gather(
    rules: RuleSet,
    counted: Counted | None = None,
    *,
    seed: int = 0,
    leave_out: Collection[str] = (),
    keep: Collection[str] = (),
    fitted: Sequence[Model] = (),
    progress: Progress = no_progress,
) -> Gathered:
    """Ask the data on which the rules were counted about each, or else a tree's structure.

    A model that is `fitted` already is used for the class that it is of, and for that class's opposite.
    """
    gathered = Gathered.nothing(len(rules.table), rules.weighted)
    if counted is not None:
        _ask_data(gathered, counted.coverage, ClassModels(counted.data, leave_out, keep, seed, list(fitted)), progress)
    if np.isnan(gathered.data.n).any() and (tree := rules.tree) is not None:
        classes = classes_of(rules.table).map(tree.classes.index).to_numpy(int)
        gathered.tree_rates = tree_rates(tree.parents, tree.n, tree.counts, tree.leaves, classes)
    progress(1.0)
    return gathered


def _ask_data(gathered: Gathered, coverage: Coverage, models: ClassModels, progress: Progress) -> None:
    by_class = defaultdict(list)
    for place, rule in enumerate(coverage.parsed):
        by_class[rule.outcome, rule.itemset].append(place)
    classes = sorted(by_class.values(), key=len, reverse=True)
    if len(classes) > MOST_CLASSES:
        gathered.notes.append(
            f"The rules have {len(classes):,} classes. The data is used for the {MOST_CLASSES} that have most rules."
        )
    classes, used = classes[:MOST_CLASSES], list[ClassModel]()
    named = {condition.column for condition in coverage.conditions}
    for done, rules in enumerate(classes):
        outcome, step = _outcome(coverage, rules[0]), part_of(progress, done / len(classes), (done + 1) / len(classes))
        if not outcome.total:
            continue
        used.append(fit := models.of(outcome, part_of(step, 0, 0.7)))
        evidence = _evidence(fit.model, coverage, np.array(rules), gathered.notes, part_of(step, 0.7, 1))
        for column, values in zip(gathered.data, evidence.complement() if fit.is_opposite else evidence, strict=True):
            column[rules] = values
        gathered.notes += fit.model.learning_notes(named)
    if (
        used
        and len({fit.outcome.columns for fit in used}) == 1
        and np.sum([fit.outcome.y for fit in used], 0).max() <= 1
    ):
        gathered.ceiling = ceiling_of([fit._replace(model=fit.model.naming(named)) for fit in used])


def _outcome(coverage: Coverage, rule: int) -> Outcome:
    """A rule's class, on the rows that it was counted on."""
    parsed, (known, right), weights = coverage.parsed[rule], coverage.class_rows(rule), coverage.data.weights
    columns = tuple(condition.column for condition in parsed.outcome)
    examples = (known & coverage.rows) * (1.0 if weights is None else weights)
    return Outcome(parsed.label, columns, right.astype(float), known, examples)


def _evidence(model: Model, coverage: Coverage, rules: Ints, notes: list[str], progress: Progress) -> Evidence:
    """The model's evidence on some of the rules."""
    sample = np.arange(len(rules))
    if len(rules) > MOST_EXACT:
        sample = np.sort(np.random.default_rng(model.seed).choice(sample, SAMPLED_RULES, replace=False))
    conjunctions = [coverage.parsed[rule].conditions for rule in rules[sample]]
    if coverage.order is None:
        exact = model.evidence(conjunctions, progress=progress)
    else:
        ordered, positions = [coverage.parsed[rule].conditions for rule in coverage.order], np.argsort(coverage.order)
        exact = model.evidence(conjunctions, ordered=ordered, positions=positions[rules[sample]], progress=progress)
    if len(sample) == len(rules):
        return exact

    notes.append(Note("With so many rules, each one's prior is approximated, so `ask` may differ by a few points."))
    model = model.naming(condition.column for condition in coverage.conditions)
    if coverage.order is None:
        members = Coverage([coverage.parsed[rule] for rule in rules], coverage.data, coverage.rows, None).covered_rows()
    else:
        wanted = set(rules.tolist())
        members = (rows for rule, rows in enumerate(coverage.covered_rows()) if rule in wanted)
    return emulate(model, tally_each(model.training, model.chances, members), sample, exact)
