"""`estimate`: wrong ML, right ML and Bayes for one query, with what has to be said about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Floats
from cpest.networks import diagnosis, fitting, samples
from cpest.networks.inference import Question
from cpest.networks.model import Network, describe

ESTIMATES = {"wrong_ml": "Wrong ML", "right_ml": "Right ML", "bayes": "Bayes"}


@dataclass(frozen=True, eq=False)
class Answer:
    """Three estimates of P(query | evidence)."""

    wrong_ml: float | None  # None where the plain fit gives the evidence probability 0.
    right_ml: float
    bayes: float
    unique: bool  # Whether every best fit gives this right_ml.
    converged: bool
    notes: list[str]  # Why an estimate is undefined, not unique or not converged.
    table: pd.DataFrame = field(repr=False)  # The same for every state of the query's variables.


def estimate(
    net: Network,
    data: pd.DataFrame,
    query: Mapping[str, object],
    evidence: Mapping[str, object] | None = None,
    *,
    alpha: float = p.ALPHA.default,
    bdeu: bool = False,
    seed: int = 0,
) -> Answer:
    """Estimate P(query | evidence) from complete data, using the network's graph but not its tables.

    Wrong ML maximises P(data) and then conditions. Right ML maximises P(data)·P(evidence), by EM from starts that
    `seed` fixes. Bayes adds `alpha` to every cell, or with `bdeu` spreads it over each table.
    """
    question, alpha = Question(net, query, evidence), p.ALPHA.number(alpha)
    layout, plan, asked = question.layout, question.plan, question.asked
    codes = samples.encode(net, data, layout.variables)
    counts = fitting.Counts.of(layout, [samples.count(net, codes, layout.variables)])
    runs = fitting.right_ml(question, counts, fitting.STARTS, np.random.default_rng(p.SEED.integer(seed)))
    best = fitting.best_of(runs, 1)
    plain, tied = fitting.normalised(layout, *counts), runs.likelihood >= runs.likelihood[best] - fitting.TIE
    fits = [plain, fitting.bayes(layout, counts, alpha, bdeu), runs.counts[:, best], runs.counts[:, tied]]
    answers = plan.posterior(np.hstack(fits))
    wrong, bayes, right = answers[:, :3].T

    first_unobserved = layout.spans[question.observed[-1]].stop if question.observed else 0
    unfilled, rows = diagnosis.unfilled_rows(question, counts, runs.counts[:, best], first_unobserved)
    unique = ~unfilled & (np.abs(answers[:, 2:] - right[:, None]).max(axis=1) <= diagnosis.DIFFERENT)
    notes = _wrong_ml_notes(question, counts, plain, wrong)
    if others := diagnosis.other_answers(answers[asked, 2:], right[asked]):
        notes.append(f"Right ML is not unique: equally likely fits give {', '.join(f'{x:g}' for x in others)}.")
    if unfilled[asked]:
        notes.append(f"Right ML is not unique: neither data nor evidence fills {'; '.join(rows)}, taken as uniform.")
    if not (converged := bool(runs.converged[best[0]])):
        notes.append("EM has not converged, so right ML is only its last step.")

    table = pd.DataFrame({"query": _states(question), "wrong_ml": wrong, "right_ml": right, "bayes": bayes})
    defined = None if np.isnan(wrong[asked]) else float(wrong[asked])
    values = float(right[asked]), float(bayes[asked]), bool(unique[asked])
    return Answer(defined, *values, converged, notes, table.assign(unique=unique))


def _wrong_ml_notes(question: Question, counts: fitting.Counts, plain: Floats, wrong: Floats) -> list[str]:
    if np.isnan(wrong[0]):
        zeros = "; ".join(diagnosis.zero_counts(question, plain))
        return [f"Wrong ML is undefined: its tables make the evidence impossible, because the data has {zeros}."]
    varies, rows = diagnosis.unfilled_rows(question, counts, plain, 0)
    said = f"Wrong ML is not unique: the data does not fill {'; '.join(rows)}, taken as uniform."
    return [said] if varies[question.asked] else []


def _states(question: Question) -> list[str]:
    states = [question.net.states[name] for name in question.query]
    return [describe(dict(zip(question.query, each, strict=True))) for each in pd.MultiIndex.from_product(states)]
