"""Assessed rules as one result: their lift, their shortlist across η, and which of them say the same."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Bools, Floats, Ints
from cpest.common.notes import Note
from cpest.rules.analysis import Analysis
from cpest.rules.assessment.combine import Assessment, assess
from cpest.rules.assessment.gathering import Gathered
from cpest.rules.assessment.saved import PREFIX, Saved, checksum, has_noisy_test
from cpest.rules.assessment.shortlist import fold, shortlist
from cpest.rules.counting.counted import Counted
from cpest.rules.priors import classes_of
from cpest.rules.readers.files import RuleSet
from cpest.rules.readers.structure import LIST_POSITION
from cpest.rules.scoring.saving import Carried, saved_columns
from cpest.rules.table import RESULTS, RuleTable

NOISE_STEPS = 5
MOST_NOISE = 0.49  # At η = ½ the labels say nothing.
MOST_COVERED = 50_000_000  # Past this many pairs of a rule and a row, no rules are folded.
MOST_OVERLAPS = 500_000_000  # Folding compares the best rules until it has about this many shared rows to count.
ROUND_THRESHOLDS = [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.25, 0.2, 0.15, 0.1, 0.07, 0.05, 0.03, 0.02, 0.01, 0.005, 0.001]
MOST_TRIED = 2_000  # A threshold that suits the table is sought on this many of its rules, those of highest estimate.
ORDERED = Note("The rules are an ordered list: each applies only where no earlier one does.", "ordered")
KEPT = Note("These are the figures that the table was saved with. Its training data would renew them.", "basis")
OUTDATED = Note(
    "The counts, P(C) or noise are not those that the table was saved with, so its saved figures are not used.",
    "outdated",
)


@dataclass(frozen=True, eq=False)
class AssessedRules:
    """A table's rules, assessed under one set of assumptions.

    Attributes
    ----------
    rules, counted
        The rules as they were read, and the rows behind their counts if they were counted on data.
    analysis
        Their table without earlier results, under the assumptions.
    saved
        The assessment that the table came with.
    """

    rules: RuleSet
    counted: Counted | None
    evidence: Gathered
    analysis: Analysis
    saved: Saved | None = None

    def __len__(self) -> int:
        return len(self.analysis)

    @cached_property
    def kept(self) -> Saved | None:
        """The saved assessment, if it still stands. It may rest on data, leaves or test counts that are not here."""
        if self.saved is None or self.counted:
            return None
        return self.saved if self.saved.informed and self.saved.holds_for(self.analysis) else None

    @cached_property
    def assessment(self) -> Assessment:
        if self.kept is None:
            return assess(self.evidence, self.analysis)
        estimate, basis = self.kept.results["estimate"].to_numpy(), self.kept.results["basis"].to_numpy(object)
        return Assessment(self.kept.posterior, estimate, basis, (KEPT,))

    def interval(self, rules: Ints) -> tuple[Floats, Floats]:
        """Some rules' 95% intervals."""
        if self.kept is None:
            return self.assessment.take(rules).interval()
        return self.kept.results["lower"].to_numpy()[rules], self.kept.results["upper"].to_numpy()[rules]

    @cached_property
    def lift(self) -> Floats:
        """The assessed estimate over P(C)."""
        return self.assessment.estimate / self.analysis.prior

    @cached_property
    def classes(self) -> np.ndarray:
        return classes_of(self.rules.table).to_numpy()

    @property
    def most_noise(self) -> float | None:
        """The upper limit of the noise ceiling, if the data gives one."""
        ceiling = self.evidence.ceiling
        return None if ceiling is None else min(ceiling.shared.upper, MOST_NOISE)

    @cached_property
    def under_other_noise(self) -> list[Assessment]:
        """The assessments at several η, from 0 to the ceiling."""
        if self.most_noise is None:
            return []
        rates = np.linspace(0, self.most_noise, NOISE_STEPS)
        return [assess(self.evidence, self.analysis.assuming(noise=float(rate))) for rate in rates]

    @cached_property
    def notes(self) -> list[str]:
        """How the rules were read, counted and assessed."""
        notes = [*self.rules.notes, *self.analysis.notes(), *self.evidence.notes, *self.assessment.notes]
        if self.rules.ordered:
            notes.append(ORDERED)
        if self.saved and not self.counted:
            notes += self.saved.carried.notes
        if self.saved and self.saved.informed and not self.counted and not self.saved.holds_for(self.analysis):
            notes.append(OUTDATED)
        if self.saved and "threshold" in self.saved.results and self.saved.threshold is None:
            notes.append("The table's column 'threshold' is not one probability for all its rules, so it is not used.")
        return list(dict.fromkeys(notes))

    @cached_property
    def carried(self) -> Carried:
        """What the rules take along when they are saved: from their data, or else what they came with."""
        if self.counted is None:
            return self.saved.carried if self.saved else Carried()
        classes = {condition for rule in self.counted.parsed for condition in rule.outcome}
        conditions = [*self.counted.coverage.conditions, *classes]
        return Carried.of(self.counted.data, conditions, notes=self.notes, typed=self.counted.typed)

    def results(self, rules: Ints) -> dict[str, np.ndarray]:
        """Some rules' assessment, as columns."""
        assessment, (lower, upper) = self.assessment.take(rules), self.interval(rules)
        t = self.analysis.assumptions.t
        saved = self.kept.significance(t) if self.kept else None
        results = {
            "estimate": assessment.estimate,
            "lower": lower,
            "upper": upper,
            "significance": assessment.significance(t) if saved is None else saved[rules],
            "basis": assessment.basis,
            "lift": self.lift[rules],
            **saved_columns(assessment.posterior, self.carried),
            "checksum": checksum(self.analysis)[rules],
        }
        if t != p.T.default:
            results["tolerance"] = np.full(len(rules), t)
        if has_noisy_test(self.analysis):
            results["noisy_test"] = np.full(len(rules), True)
        return results


def with_assessment(rules: Analysis, results: dict[str, np.ndarray], frame: pd.DataFrame | None = None) -> pd.DataFrame:
    """The rules with their η and these columns. Beside the paper's results in `frame`, all of them get a prefix."""
    table = rules.table.frame if frame is None else frame
    phi, psi = rules.rates
    if (phi == psi).all() and (phi.any() or "noise" in table):
        table = table.assign(noise=phi)
    taken = set(results) if frame is not None else set(table) - {*RESULTS, "basis", "probability_above", "shortlist"}
    last = sorted(results, key=lambda name: name == "checksum")
    return RuleTable(table).with_results({PREFIX + name if name in taken else name: results[name] for name in last})


@dataclass(frozen=True, eq=False)
class Ranking:
    """Assessed rules against a threshold.

    The shortlist is drawn from the rules that `passes` marks, so that its share of false ones holds for those.
    """

    assessed: AssessedRules
    threshold: float
    false_share: float
    passes: Bools

    def _as_saved(self, column: str) -> np.ndarray | None:
        """A column of the saved assessment, if that stands and was made for this threshold."""
        kept = self.assessed.kept
        if kept is None or kept.threshold != self.threshold or column not in kept.results:
            return None
        return kept.results[column].to_numpy()

    @cached_property
    def chance(self) -> Floats:
        """Each rule's chance of being right more often than the threshold."""
        saved = self._as_saved("probability_above")
        return self.assessed.assessment.probability_above(self.threshold) if saved is None else saved

    @cached_property
    def shortlisted(self) -> Bools:
        saved, kept = self._as_saved("shortlist"), self.assessed.kept
        if saved is not None and kept and kept.false_share == self.false_share and self.passes.all():
            return saved
        return self._shortlist(self.chance)

    @cached_property
    def stays(self) -> Bools | None:
        """Which shortlisted rules are also listed at every η from 0 to the ceiling; None without a ceiling."""
        if self.assessed.most_noise is None:
            return self._as_saved("at_any_noise")
        stays = self.shortlisted.copy()
        for assessment in self.assessed.under_other_noise:
            stays &= self._shortlist(assessment.probability_above(self.threshold))
        return stays

    def _shortlist(self, chance: Floats) -> Bools:
        return shortlist(np.where(self.passes, chance, np.nan), self.false_share)

    @cached_property
    def best_first(self) -> Ints:
        """The rules that pass: the shortlist, and then by chance. Among equals, the higher estimate comes first."""
        rows = np.flatnonzero(self.passes)
        chance, estimate = np.nan_to_num(self.chance[rows]).round(6), self.assessed.assessment.estimate[rows]
        return rows[np.lexsort((-estimate, -chance, ~self.shortlisted[rows]))]

    @cached_property
    def compared(self) -> Ints:
        """The rules that were compared for folding: all that pass, or of a very large table the best."""
        counted, n = self.assessed.counted, self.assessed.analysis.table.n
        if counted is None or n.sum() > MOST_COVERED:
            return self.best_first[:0]
        overlaps = np.cumsum(n[self.best_first]) ** 2 / counted.data.size
        return self.best_first[overlaps <= MOST_OVERLAPS]

    @cached_property
    def representative(self) -> Ints:
        """For each rule, the best one that covers nearly the same rows, which may be itself."""
        if self.assessed.counted is None or len(self.compared) < 2:
            return np.arange(len(self.assessed))
        return fold(self.assessed.counted.cover, self.compared, self.assessed.classes)

    def folded_under(self, rule: int) -> Ints:
        """The other rules that this one stands for, the best first."""
        return self.compared[(self.representative[self.compared] == rule) & (self.compared != rule)]

    def with_earlier(self, rules: Ints) -> Ints:
        """Some rules of an ordered list, with all that come before any of them, in the list's order."""
        position = self.assessed.analysis.table.column(LIST_POSITION)
        needed = np.flatnonzero(position <= position[rules].max(initial=-np.inf))
        return needed[np.argsort(position[needed], kind="stable")]

    def fitting_threshold(self) -> float | None:
        """The highest round threshold under this one that shortlists a rule, and is above that rule's P(C)."""
        rules = self.best_first[np.argsort(-self.assessed.assessment.estimate[self.best_first])[:MOST_TRIED]]
        assessment, prior = self.assessed.assessment.take(rules), self.assessed.analysis.prior[rules]
        for threshold in ROUND_THRESHOLDS:
            if prior.min(initial=1) < threshold < self.threshold:
                listed = shortlist(assessment.probability_above(threshold), self.false_share)
                if (listed & (prior < threshold)).any():
                    return threshold
        return None

    def leaders(self, rules: Ints) -> Floats:
        """For some rules, the number, from 1, of the rule that each is folded under; NaN where it is not folded."""
        return np.where(self.representative[rules] == rules, np.nan, self.representative[rules] + 1)

    def folding_notes(self) -> list[str]:
        if self.assessed.counted and len(self.compared) < len(self.best_first):
            return [f"The table is large, so only its best {len(self.compared):,} rules were compared for folding."]
        return []

    def results(self, rules: Ints, any_noise: bool) -> dict[str, np.ndarray]:
        """Some rules' standing against the threshold, as columns."""
        results = {
            "threshold": np.full(len(rules), self.threshold),
            "false_share": np.full(len(rules), self.false_share),
            "probability_above": self.chance[rules],
            "shortlist": self.shortlisted[rules],
        }
        if (any_noise or self.assessed.kept) and self.stays is not None:
            results["at_any_noise"] = self.stays[rules]
        return results
