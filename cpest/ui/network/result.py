"""The answer under the graph, with all that the page shows beside it."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from cpest import networks
from cpest.common.arrays import Floats, Progress
from cpest.common.errors import InputError
from cpest.networks.inference.question import Question
from cpest.networks.learning.posterior import PosteriorDraws
from cpest.networks.model import Network, describe
from cpest.ui.network.question import Asked
from cpest.ui.shell.blocks import call


@dataclass(eq=False)
class Result:
    """The three estimates, with their posterior or a note on why there is none."""

    asked: Asked
    options: dict[str, Any]
    answer: networks.Answer
    truths: Floats | None = None  # For each state of the query, where the data is sampled.
    posterior: PosteriorDraws | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def bayes(self) -> float | None:
        """The Bayes estimate. With missing values there is none without the posterior."""
        return self.answer.bayes if self.answer.closed_form or self.posterior else None

    @property
    def truth(self) -> float | None:
        if self.truths is None:
            return None
        return float(self.truths[self.answer.ml_table["query"] == describe(self.asked.query)][0])

    def states(self) -> pd.DataFrame:
        """The estimates for every state of the query's variables."""
        table = self.answer.ml_table if self.bayes is None else self.answer.table
        return table if self.truths is None else table.assign(truth=self.truths)

    def export(self, t: float, **beside: object) -> pd.DataFrame:
        """The estimates with what was asked. The interval, and any figures `beside` it, are of the asked state."""
        table = self.states().assign(evidence=describe(self.asked.evidence), matching_rows=self.answer.matching_rows)
        table["asked"] = table["query"] == describe(self.asked.query)
        figures: dict[str, object] = {}
        if self.posterior is not None:
            lower, upper = self.posterior.interval(0.95)
            figures = {"lower": lower, "upper": upper, "significance": self.posterior.significance(t), "t": t}
        for column, value in (figures | beside).items():
            table.loc[table["asked"], column] = value
        table["note"] = "The interval is computed for the asked state only."
        table.loc[table["asked"], "note"] = " ".join(self.notes)
        return table

    def code(self) -> list[str]:
        query, evidence = repr(self.asked.query), repr(self.asked.evidence)
        estimating = call("networks.estimate", "net", "data", query, evidence, **self.options)
        return [f"a = {estimating}", f"print(a.wrong_ml, a.right_ml{'' if self.bayes is None else ', a.bayes'})"]


def estimate(
    net: Network, data: pd.DataFrame, asked: Asked, options: dict[str, Any], with_truth: bool, progress: Progress
) -> Result:
    """Answer the question and draw its posterior."""
    result = Result(asked, options, networks.estimate(net, data, asked.query, asked.evidence, **options))
    try:
        result.posterior = result.answer.posterior(progress)
    except InputError as error:
        result.notes.append(f"There is no interval. {error}")
    if with_truth:
        try:
            result.truths = Question(net, asked.query, asked.evidence).truth()
        except InputError as error:
            result.notes.append(f"There is no truth to compare with. {error}")
    result.notes[:0] = result.answer.notes
    return result
