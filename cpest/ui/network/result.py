"""The answer under the graph, with all that the page shows beside it."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from cpest import networks
from cpest.common.arrays import Floats, Progress
from cpest.common.errors import InputError
from cpest.common.notes import of_kind
from cpest.networks.inference.question import Question
from cpest.networks.learning.posterior import PosteriorDraws
from cpest.networks.model import Network
from cpest.ui.network.question import Asked


@dataclass(eq=False)
class Result:
    """The three estimates, with their posterior or a note on why there is none."""

    answer: networks.Answer
    truths: Floats | None = None  # For each state of the query, where the data is sampled.
    truth: float | None = None  # For the state that was asked.
    posterior: PosteriorDraws | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def bayes(self) -> float | None:
        """The Bayes estimate. With missing values there is none without the posterior."""
        return self.answer.bayes if self.answer.closed_form or self.posterior else None

    @property
    def wrong_is_nearer(self) -> bool:
        """Whether wrong ML is visibly nearer the truth than right ML."""
        wrong, right, truth = self.answer.wrong_ml, self.answer.right_ml, self.truth
        return wrong is not None and truth is not None and round(abs(right - truth) - abs(wrong - truth), 3) > 0

    def states(self) -> pd.DataFrame:
        """The estimates for every state of the query's variables."""
        table = self.answer.ml_table if self.bayes is None else self.answer.table
        return table if self.truths is None else table.assign(truth=self.truths)


def estimate(
    net: Network, data: pd.DataFrame, asked: Asked, options: dict[str, Any], with_truth: bool, progress: Progress
) -> Result:
    """Answer the question and draw its posterior."""
    result = Result(networks.estimate(net, data, asked.query, asked.evidence, **options))
    try:
        result.posterior = result.answer.posterior(progress)
    except InputError as error:
        result.notes.append(f"There is no interval. {error}")
    if with_truth:
        try:
            question = Question(net, asked.query, asked.evidence)
            result.truths = question.truth()
            result.truth = float(result.truths[question.asked])
        except InputError as error:
            result.notes.append(f"There is no truth to compare with. {error}")
    by_chance = of_kind(result.answer.notes, "contradicted") if with_truth else []  # The graph is known to be right.
    result.notes[:0] = [note for note in result.answer.notes if note not in by_chance]
    return result
