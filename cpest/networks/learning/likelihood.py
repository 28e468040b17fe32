"""The two maximum-likelihood answers to a question, and what has to be said about them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cpest.common.arrays import Bools, Floats
from cpest.common.notes import Note
from cpest.networks.inference.layout import Factors, Tables
from cpest.networks.inference.question import Question
from cpest.networks.learning import diagnosis, fitting, missing
from cpest.networks.learning.acceleration import Runs
from cpest.networks.learning.missing import IncompleteData, Training

NOTABLE = 0.01  # Local maxima are reported if their answers differ by more than this.


@dataclass(frozen=True, eq=False)
class LikeliestTables:
    """The most likely tables that were found."""

    counts: Tables  # Expected counts, where values are hidden.
    factors: Factors
    rivals: list[Factors]  # Equally likely fits that differ from it.
    converged: bool = True
    local_maxima: Sequence[Factors] = ()  # Less likely fits, if most of EM's starts ended in one.


@dataclass(frozen=True, eq=False)
class Maximum:
    """One maximum-likelihood answer, for every state of the query."""

    values: Floats  # NaN where the answer is undefined.
    unique: Bools
    converged: bool
    notes: list[str]


def maximise(question: Question, training: Training, rng: np.random.Generator) -> tuple[Maximum, Maximum]:
    """Return wrong ML's answer and right ML's."""
    if training.incomplete is None:
        wrong, right = _fit_complete(question, training.counts, rng)
    else:
        wrong, right = _fit_incomplete(question, training.incomplete, rng)
    wrong_answer = _answer(question, wrong, right=False)
    right_answer = _answer(question, right, right=True)
    starts = fitting.affordable_starts(question.evidence_layout)
    if starts < fitting.STARTS:
        right_answer.notes.append(
            f"The tables are large, so EM had {starts} of its usual {fitting.STARTS} starts, and right ML may be only "
            "a local maximum."
        )
    return wrong_answer, right_answer


def _fit_complete(
    question: Question, counts: Tables, rng: np.random.Generator
) -> tuple[LikeliestTables, LikeliestTables]:
    ancestry = question.evidence_layout
    if not question.evidence:
        fit = LikeliestTables(counts, fitting.wrong_ml(question.layout, counts), [])
        return fit, fit
    tables, runs = fitting.right_ml(ancestry, [counts], rng)
    plain = fitting.wrong_ml(question.layout, counts)
    shared = plain[len(ancestry.variables) :]  # Outside the evidence's ancestry the two fits are the same.
    best, *tied = fitting.distinct_best_runs(runs)
    rivals: list[Factors] = []
    if tied:
        rivals.append(ancestry.split(tables[:, tied]) + shared)
    right = LikeliestTables(counts, ancestry.split(tables[:, [best]]) + shared, rivals, bool(runs.converged[best]))
    return LikeliestTables(counts, plain, []), right


def _fit_incomplete(
    question: Question, data: IncompleteData, rng: np.random.Generator
) -> tuple[LikeliestTables, LikeliestTables]:
    def factors(runs: Runs, run: int) -> Factors:
        return fitting.wrong_ml(question.layout, data.layout.tables(runs.counts[:, run]))

    def best_fit(runs: Runs) -> LikeliestTables:
        best, *tied = fitting.distinct_best_runs(runs, missing.TIE)
        rivals = [factors(runs, run) for run in tied]
        return LikeliestTables(
            data.layout.tables(runs.counts[:, best]), factors(runs, best), rivals, bool(runs.converged[best])
        )

    wrong, right = missing.both_ml(data, question.evidence, rng)
    lower = np.flatnonzero(wrong.likelihood < wrong.likelihood.max() - missing.TIE).tolist()
    local_maxima = []
    if len(lower) > len(wrong.likelihood) / 2:
        local_maxima = [factors(wrong, run) for run in lower]
    return replace(best_fit(wrong), local_maxima=local_maxima), best_fit(right)


def _answer(question: Question, fit: LikeliestTables, right: bool) -> Maximum:
    """Condition a fit on the evidence, and find whether other fits that are as likely answer otherwise."""
    label = "Right ML" if right else "Wrong ML"
    values = question.plan.posterior(fit.factors)[:, 0]
    notes: list[str] = []
    if np.isnan(values[0]):
        unique = np.zeros(len(values), bool)
        zeros = "; ".join(diagnosis.zero_counts(question, fit.factors))
        notes.append(f"{label} is undefined: its tables make the evidence impossible, because the data has {zeros}.")
    else:
        rivals = np.hstack([values[:, None], *map(question.plan.posterior, fit.rivals)])
        if others := diagnosis.other_answers(rivals[question.asked], values[question.asked]):
            notes.append(f"{label} is not unique: equally likely fits give {', '.join(f'{x:g}' for x in others)}.")
        filled_by_evidence = question.evidence_layout.variables if right else ()
        rests_on_empty, rows = diagnosis.unfilled_rows(question, fit.counts, fit.factors, values, filled_by_evidence)
        if rests_on_empty[question.asked]:
            cause = "neither data nor evidence fills" if right else "the data does not fill"
            notes.append(f"{label} is not unique: {cause} {'; '.join(rows)}, taken as uniform.")
        disagree = (np.abs(rivals - values[:, None]) > diagnosis.DIFFERENT).any(axis=1)
        unique = ~rests_on_empty & ~disagree
        notes += _local_maximum_notes(question, fit, values[question.asked])
    if not fit.converged:
        text = f"EM has not converged, so {label[0].lower()}{label[1:]} is only its last step."
        notes.append(Note(text, "convergence", warns=True))
    return Maximum(values, unique, fit.converged, notes)


def _local_maximum_notes(question: Question, fit: LikeliestTables, value: float) -> list[str]:
    answers = [value, *(question.plan.posterior(factors)[question.asked, 0] for factors in fit.local_maxima)]
    lowest, highest = np.nanmin(answers), np.nanmax(answers)
    if highest - lowest <= NOTABLE:
        return []
    text = (
        f"The missing values give the likelihood several local maxima, whose answers range from {lowest:.3g} to "
        f"{highest:.3g}. Both ML estimates are from the likeliest that EM found, and a likelier one may exist."
    )
    return [Note(text, "convergence", warns=True)]
