"""A run with its cross-validation, as one job whose result is small enough to hand between processes."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from cpest.common.arrays import Progress, no_progress
from cpest.common.errors import InputError
from cpest.lab.runs import run
from cpest.tables.data import DataSource


@dataclass(frozen=True, eq=False)
class Trial:
    """What the Lab shows of one run."""

    table: pd.DataFrame
    training: pd.DataFrame
    notes: list[str]
    validated: dict[str, tuple[str, float]]  # What cross-validation chose: a method and its m.


def trial(domain: DataSource, *, noise_model: str, progress: Progress = no_progress, **options: Any) -> Trial:
    """Learn rules, with the options of `run`, and choose an estimator for them without the test set."""
    learnt = run(domain, **options)
    notes, validated = learnt.notes, {}
    progress(0.1)
    try:
        method, m = learnt.cross_validate(noise_model=noise_model)
        validated = {"m by cross-validation": ("m", m), "Estimator by cross-validation": (method, m)}
    except InputError as error:
        notes.append(str(error))
    return Trial(learnt.table, learnt.training, notes, validated)
