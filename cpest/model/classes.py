"""The models of several classes of one table, each against the rest. Two opposite classes share one."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cpest.common.arrays import Progress, no_progress
from cpest.model.model import Model
from cpest.model.outcome import Outcome
from cpest.model.training import Training
from cpest.tables.data import DataTable

MOST_CLASSES = 50  # Each needs its own model. Association rules can have thousands.


class ClassModel(NamedTuple):
    """A class, and a model of it or of its opposite."""

    outcome: Outcome
    model: Model
    is_opposite: bool


@dataclass(eq=False)
class ClassModels:
    """Fits a model for each class that it is asked about, unless one that is `fitted` serves."""

    data: DataTable
    leave_out: Collection[str] = ()
    keep: Collection[str] = ()
    seed: int = 0
    fitted: list[Model] = field(default_factory=list)

    def of(self, outcome: Outcome, progress: Progress = no_progress) -> ClassModel:
        for model in self.fitted:
            own = model.training.outcome
            if set(own.columns) == set(outcome.columns) and np.array_equal(own.weights, outcome.weights):
                if np.array_equal(own.successes, outcome.successes):
                    return ClassModel(outcome, model, False)
                if np.array_equal(own.weights - own.successes, outcome.successes):
                    return ClassModel(outcome, model, True)
        self.fitted.append(Model(Training(self.data, outcome, self.leave_out, self.keep), self.seed, progress))
        return ClassModel(outcome, self.fitted[-1], False)
