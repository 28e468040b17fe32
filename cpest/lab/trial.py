"""A run with its cross-validation, as one job whose result is small enough to hand between processes."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from cpest.common.arrays import Progress, no_progress
from cpest.common.errors import InputError
from cpest.lab.runs import run


@dataclass(frozen=True, eq=False)
class Trial:
    table: pd.DataFrame
    notes: list[str]
    validated: dict[str, tuple[str, float]]  # What cross-validation chose: a method and its m.


def trial(*domain: Any, noise_model: str, progress: Progress = no_progress, **options: Any) -> Trial:
    learnt = run(*domain, **options)
    table, notes = learnt.table, learnt.notes
    progress(0.1)
    try:
        method, m = learnt.cross_validate(noise_model=noise_model)
    except InputError as error:
        return Trial(table, [*notes, str(error)], {})
    return Trial(table, notes, {"m by cross-validation": ("m", m), "Estimator by cross-validation": (method, m)})
