"""An answer with all that the page shows beside it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from cpest import networks
from cpest.common.arrays import Floats
from cpest.common.errors import InputError
from cpest.networks.inference.question import Question
from cpest.networks.learning.posterior import PosteriorDraws
from cpest.networks.model import describe
from cpest.ui.network.loaded import Loaded
from cpest.ui.network.question import Asked
from cpest.ui.shell.blocks import call


@dataclass(eq=False)
class Result:
    """The two ML estimates are there from the start. The posterior follows, or the reason why there is none."""

    loaded: Loaded
    asked: Asked
    options: dict[str, Any]
    answer: networks.Answer
    truths: Floats | None = None  # For each state of the query, where the data is sampled.
    notes: list[str] = field(default_factory=list)
    posterior: PosteriorDraws | None = None
    refusal: str = ""

    @property
    def pending(self) -> bool:
        return self.posterior is None and not self.refusal

    @property
    def bayes(self) -> float | None:
        """The Bayes estimate. With missing values there is none without the posterior."""
        if self.answer.closed_form:
            return self.answer.bayes
        return None if self.posterior is None else self.posterior.mean

    @property
    def truth(self) -> float | None:
        if self.truths is None:
            return None
        return float(self.truths[self.answer.ml_table["query"] == describe(self.asked.query)][0])

    def all_notes(self) -> list[str]:
        """The answer's notes and the posterior's, each once."""
        notes = [*self.answer.notes, *self.notes]
        if self.posterior is not None:
            notes += self.posterior.notes
        return list(dict.fromkeys(notes))

    def take_posterior(self, draw: Callable[[], PosteriorDraws]) -> None:
        """Keep the posterior that `draw` gives, or its reason for giving none."""
        try:
            self.posterior = draw()
        except InputError as error:
            self.refusal = str(error)

    def states(self) -> pd.DataFrame:
        """The estimates for every state of the query's variables."""
        if self.answer.closed_form:
            table = self.answer.table
        elif self.posterior is None:
            table = self.answer.ml_table
        else:
            table = self.answer.table_with(self.posterior)
        return table if self.truths is None else table.assign(truth=self.truths)

    def export(self, t: float) -> pd.DataFrame:
        """The estimates with what was asked. The interval and the significance are those of the asked state."""
        table = self.states().assign(evidence=describe(self.asked.evidence), matching_rows=self.answer.matching_rows)
        table["asked"] = table["query"] == describe(self.asked.query)
        notes = self.all_notes()
        if self.posterior is None:
            notes.append(self.refusal or "The posterior was still being computed.")
        else:
            lower, upper = self.posterior.interval(0.95)
            figures = {"lower": lower, "upper": upper, "significance": self.posterior.significance(t), "t": t}
            for column, value in figures.items():
                table.loc[table["asked"], column] = value
        table["note"] = "The interval is computed for the asked state only."
        table.loc[table["asked"], "note"] = " ".join(notes)
        return table

    def code(self) -> list[str]:
        query, evidence = repr(self.asked.query), repr(self.asked.evidence)
        estimating = call("networks.estimate", "net", "data", query, evidence, **self.options)
        if self.refusal and not self.answer.closed_form:
            return [f"a = {estimating}", "print(a.wrong_ml, a.right_ml)"]
        return [f"a = {estimating}", "print(a.wrong_ml, a.right_ml, a.bayes)"]


def estimate(loaded: Loaded, asked: Asked, options: dict[str, Any]) -> Result:
    """Answer the question, with the truth if the data is sampled, but not yet with the posterior."""
    asked.require_query()
    answer = networks.estimate(loaded.net, loaded.data, asked.query, asked.evidence, **options)
    result = Result(loaded, asked, options, answer)
    if loaded.sampled:
        try:
            result.truths = Question(loaded.net, asked.query, asked.evidence).truth()
        except InputError as error:
            result.notes.append(f"There is no truth to compare with. {error}")
    return result
