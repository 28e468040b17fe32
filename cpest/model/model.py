"""The one model of a table, and what it knows of any set of rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from scipy.special import expit, logit

from cpest.common import parameters as p
from cpest.common.arrays import Floats, Ints, Progress, no_progress, ratio
from cpest.common.errors import listed, quoted
from cpest.common.notes import Note
from cpest.common.wording import percent
from cpest.estimation.posterior import Posterior
from cpest.model import constants
from cpest.model.averaging import Averager
from cpest.model.cases import UNKNOWN, Cases, Conjunction
from cpest.model.columns import without_giveaways
from cpest.model.dependence import correlation_within, design_effect, effective_size, grouping_note
from cpest.model.matching import Matches, count_matches
from cpest.model.posterior import Evidence, posterior
from cpest.model.siblings import Siblings, value_effects
from cpest.model.stack import Stack
from cpest.model.training import Training, read_training
from cpest.tables.data import DataSource
from cpest.tables.groups import dependence_notes


class Model:
    """A table's stack, its held-out chances, and the effects of its columns with many values.

    Attributes
    ----------
    training, seed, stack
    chances
        For each row of the table, the chance of the outcome by a stack that saw neither the row nor its group.
    explained
        R²: the share of the outcome's variance that those chances explain.
    correlation
        ρ: how alike the residuals of two rows of one group are.
    """

    def __init__(self, training: Training, seed: int = 0, progress: Progress = no_progress) -> None:
        self.training, self.seed, self.stack = training, seed, Stack(training, seed, progress)
        outcome, sample, size = training.outcome, training.sample, training.data.size
        same = training.groups if training.groups is not None and training.has_copies else np.arange(size)
        times = np.bincount(same[sample], minlength=size)[same]
        log_odds = ratio(np.bincount(same[sample], self.stack.held_out, size)[same], times)
        unseen = np.flatnonzero((times == 0) & (outcome.weights > 0))
        log_odds[unseen] = self.stack.log_odds(training.encoding.levels(unseen))
        self.chances: Floats = self.stack.chance(log_odds)

        squares = outcome.successes * (1 - self.chances) ** 2 + (outcome.weights - outcome.successes) * self.chances**2
        self.explained = max(1 - float(ratio(squares.sum(), outcome.class_total * (1 - training.base_rate), 1)), 0)
        self.correlation = 0.0
        if training.groups is not None:
            rows = training.order
            residuals = outcome.y[rows] - self.chances[rows]
            noise = outcome.y[rows] * (1 - outcome.y[rows])
            self.correlation = correlation_within(residuals, training.groups[rows], outcome.weights[rows], noise)
        self._siblings: dict[tuple[str, ...], Siblings] = {}
        self._with_giveaways: dict[frozenset[str], Model] = {}

    @cached_property
    def averager(self) -> Averager:
        return Averager(self.training, self.stack, self.correlation)

    @cached_property
    def effective_size(self) -> float:
        """How many independent examples the table is worth."""
        training = self.training
        return effective_size(training.order, training.outcome.weights, training.groups, self.correlation)

    def siblings(self, names: tuple[str, ...]) -> Siblings:
        """The effect of the last of some columns outside the stack, beyond that of the stack and of the others."""
        if names not in self._siblings:
            chances = self.siblings(names[:-1]).chances if names[:-1] else self.chances
            self._siblings[names] = Siblings(self.training, names[-1], chances, self.correlation)
        return self._siblings[names]

    def all_siblings(self) -> list[Siblings]:
        """The effects of the usable columns with many values, each beyond those before it."""
        names = tuple(column.name for column in self.training.many_valued)
        return [self.siblings(names[: count + 1]) for count in range(len(names))]

    def naming(self, columns: Iterable[str]) -> "Model":
        """The model for a question that names some columns. It includes those of them that give the outcome away."""
        training = self.training
        if not training.usable.giveaways:
            return self
        named = frozenset(map(training.data.source_of, columns)) & frozenset(training.usable.giveaways)
        if named and named not in self._with_giveaways:
            including = Training(training.data, training.outcome, training.leave_out, {*training.keep, *named})
            self._with_giveaways[named] = Model(including, self.seed)
        return self._with_giveaways.get(named, self)

    def posterior(self, conjunctions: Sequence[Conjunction], phi: float = 0.0, psi: float = 0.0) -> Posterior:
        """The posterior of the outcome's probability, given each of some sets of conditions."""
        return posterior(self.evidence(conjunctions), phi, psi)

    def evidence(
        self,
        conjunctions: Sequence[Conjunction],
        notes: list[str] | None = None,
        *,
        ordered: Sequence[Conjunction] = (),
        positions: Ints | None = None,
        progress: Progress = no_progress,
    ) -> Evidence:
        """What the table says of some sets of conditions. What had to be taken as unknown is added to `notes`.

        With `ordered` and `positions`, they are rules of that list, and have only the rows that earlier ones left.
        """
        by_model: dict[Model, list[int]] = defaultdict(list)
        in_list = {part.column for conjunction in ordered for part in conjunction}
        for case, conjunction in enumerate(conjunctions):
            by_model[self.naming(chain(in_list, (part.column for part in conjunction)))].append(case)
        evidence = np.empty((len(Evidence._fields), len(conjunctions)))
        for model, members in by_model.items():
            own = [conjunctions[case] for case in members]
            if positions is None:
                cases = Cases.of_conditions(model.training, own)
            else:
                cases = Cases.in_list(model.training, own, ordered, positions[members])
            evidence[:, members] = model.evidence_on(cases, progress)
            if notes is not None:
                notes += cases.notes
        return Evidence(*evidence)

    def evidence_on(self, cases: Cases, progress: Progress = no_progress) -> Evidence:
        """Put together the matching rows, the stack's mean over plausible rows, and the values' own effects.

        The prior's mean is the stack's over the matching rows and the edited ones. Those count for fewer where the two
        disagree, or where a column's values have rows of their own kind. The misfit is a variance of the log odds, so
        it moves the rate the less, the nearer the rows' chances are to 0 and 1.
        """
        known = self.averager.known_share(cases)
        matches, averages = self._matches(cases), self.averager.average(cases, known, progress)
        effects = value_effects(cases, matches, self.siblings)
        size = np.where(effects.is_group, matches.n, self.size_of(matches))
        z_squared = size * (matches.chance - averages.mean) ** 2 / (averages.spread + 0.01)
        distrust = 1 + constants.IMPOSSIBLE_EDITS * self.explained**2 * z_squared
        edited = 1 / (distrust / (constants.EDITED_ROWS * np.maximum(averages.kept, 0.01)) + effects.precision)
        mean = np.clip((size * matches.chance + edited * averages.mean) / (size + edited), 1e-7, 1 - 1e-7)

        # Beyond the table's range, an effect may go on, or not. MacKay's (1992) probit factor averages over that.
        extrapolation = np.square(cases.beyond) @ (constants.EXTRAPOLATION + 12 * self.stack.strengths)
        prior = expit((logit(mean) + effects.shift) / np.sqrt(1 + np.pi * extrapolation / 8)).clip(1e-9, 1 - 1e-9)
        binomial = prior * (1 - prior)
        flatness = np.maximum(ratio(averages.derivative, averages.mean * (1 - averages.mean)), 0.1)

        unfound = constants.UNFOUND_INTERACTION * self.stack.interaction * min(1, np.sqrt(1000 / self.effective_size))
        named = (cases.choices != UNKNOWN).sum(axis=1) / max(len(self.training.encoding), 1)
        unfound *= known**2 + 3 * named**2
        misfit = constants.MISFIT * (known > 0) + unfound + constants.DISAGREEMENT * averages.disagreement
        # The prior errs by the stack's coefficients, by who is in the set, and by the height of the link's plateaus.
        prior_variance = averages.variance * (binomial * flatness) ** 2 + 2 * averages.spread / (size + edited + 1)
        prior_variance += 2 * (1 - flatness) * binomial / self.effective_size
        cap = constants.PRIOR_CAP + (1 - constants.PRIOR_CAP) * matches.n / self.training.outcome.total
        return Evidence(
            r=matches.r,
            n=matches.n,
            size=size,
            prior=prior,
            prior_variance=np.minimum(prior_variance, cap * binomial / np.maximum(size, 1)),
            misfit=(misfit * flatness**2 + extrapolation) * binomial,
            siblings=effects.dispersion,
            groups=np.where(effects.is_group, 0, self.suitability(matches)),
            base_rate=np.full(cases.size, self.training.base_rate),
            explained=np.full(cases.size, self.explained),
        )

    def _matches(self, cases: Cases) -> Matches:
        """Count each case's rows. Where earlier rules took rows by their values, the rest's chances have those too."""
        matches, places = count_matches(cases, self.chances), self.training.encoding.places
        taken = tuple(sorted({part.column for rule in cases.ordered for part in rule} - set(places)))
        if not taken:
            return matches
        is_rest = (cases.positions > 0) & ~np.any([cases.knows(name) for name in taken], axis=0)
        with_values = count_matches(cases, self.siblings(taken).chances)
        return matches._replace(chance=np.where(is_rest, with_values.chance, matches.chance))

    def size_of(self, matches: Matches) -> Floats:
        """How many independent examples each set's matching ones are worth."""
        return matches.n / design_effect(matches.group_size, self.correlation)

    def suitability(self, matches: Matches) -> Floats:
        """The dispersion that groups add to a part of the table, since some kinds suit it better than others."""
        if self.training.has_copies:
            return np.zeros(len(matches.n))
        share, groups = matches.n / self.training.outcome.total, matches.n / matches.group_size
        return constants.GROUP_KINDS * self.correlation * (1 - share) * (1 - 1 / matches.group_size) / (groups + 1)

    def learning_notes(self, named: Collection[str] = ()) -> list[str]:
        """What was left out, but for the `named` columns, and what the table's groups are worth."""
        training, data = self.training, self.training.data
        notes = [*without_giveaways(training.usable.notes, map(data.source_of, named)), *dependence_notes(data)]
        if training.leave_out:
            notes.insert(0, f"Left out as asked: {listed(training.leave_out)}.")
        if data.groups is not None:
            notes.append(grouping_note(data, data.groups[training.order], self.correlation))
        return notes

    def notes(self, phi: float = 0.0, psi: float = 0.0) -> list[str]:
        """The notes on how the table was read and learnt from, and on noise that it refutes."""
        training = self.training
        notes, rate = [*training.notes(), *self.learning_notes()], training.base_rate
        if phi + psi and not psi < rate < 1 - phi:
            text = (
                f"{percent(rate)} of the rows have {quoted(training.outcome.text)}, but so much noise alone would give "
                f"{percent(psi)} to {percent(1 - phi)}. The noise is probably less, and these estimates mean little."
            )
            notes.append(Note(text, "noise", warns=True))
        return notes


def fit_model(
    data: DataSource,
    target: str,
    *,
    leave_out: Iterable[str] = (),
    keep: Iterable[str] = (),
    seed: int = 0,
    progress: Progress = no_progress,
    **options: Any,
) -> Model:
    """Read a table, and fit the model of an outcome. The options say how to read it."""
    seed = p.SEED.integer(seed)
    return Model(read_training(data, target, leave_out, keep, **options), seed, progress)
