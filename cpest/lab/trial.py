"""A run with its cross-validation and assessment, as one job whose result is small enough to hand between processes."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from cpest.common.arrays import Floats, Progress, no_progress, part_of
from cpest.common.errors import InputError
from cpest.lab.runs import run
from cpest.rules.assessment.assess import assess_rules
from cpest.tables.data import DataSource

LEARNT, VALIDATED = 0.1, 0.3  # About how much of the work is done after these steps.


@dataclass(frozen=True, eq=False)
class Trial:
    """What the Lab shows of one run."""

    table: pd.DataFrame
    training: pd.DataFrame
    groups: str | None  # The column of `training` that says whose row each is.
    notes: list[str]
    validated: dict[str, tuple[str, float]]  # What cross-validation chose: a method and its m.
    assessed: Floats | None  # Each rule's assessed estimate, from the training data alone, if it was asked for.


def trial(
    domain: DataSource,
    *,
    noise_model: str,
    assess: bool,
    noise: float,
    progress: Progress = no_progress,
    **options: Any,
) -> Trial:
    """Learn rules, with the options of `run`, then choose an estimator and assess them without the test set."""
    learnt = run(domain, noise=noise, **options)
    notes, validated, assessed = learnt.notes, {}, None
    progress(LEARNT)
    try:
        method, m = learnt.cross_validate(noise_model=noise_model)
        validated = {"m by cross-validation": ("m", m), "Estimator by cross-validation": (method, m)}
    except InputError as error:
        notes.append(str(error))
    if assess:
        assessed = assess_rules(
            learnt.table[["rule", "class"]],
            learnt.training,
            target=learnt.training.columns[-1],
            groups=learnt.groups,
            noise=noise,
            progress=part_of(progress, VALIDATED, 1),
        )["estimate"].to_numpy()
    return Trial(learnt.table, learnt.training, learnt.groups, notes, validated, assessed)
