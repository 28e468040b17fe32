"""What the ML gap page says about the three estimates over many training sets."""

import numpy as np
import pandas as pd

from cpest.common.errors import counted
from cpest.common.wording import number, percent
from cpest.networks.studies.three_variable_studies import Experiment, three_variable_study
from cpest.ui.ml_gap import charts
from cpest.ui.shell.blocks import Beside, Blocks, Chart, Heading, Text, call, small

P_Y = np.arange(1, 100) / 100
SIZES = [10, 20, 50, 100, 200, 500, 1000]
VISIBLE = 5e-4  # Errors that are closer than this look the same in the chart's hover box.


def curves(experiment: Experiment) -> Blocks:
    """Draw each estimate's error against P(y), and say which estimate is closer to the truth."""
    study = three_variable_study(P_Y, **vars(experiment))
    largest_error = round(study.filter(regex="_se$").max().max(), 9)
    notes = [f"From seeded samples for each n(y); no standard error exceeds {number(largest_error, 2)}."]
    notes.append("Tied maxima count as their midpoint.")
    if study.isna().to_numpy().any():
        notes.append("Curves are missing where wrong ML was never defined.")
    return [
        Text(
            f"Many clinics each keep records of {counted(experiment.size, 'patient')}, and each sees a new patient who "
            f"is positive on both tests. {_undefined(study)} {contest(study)}",
            "lead",
        ),
        Chart(charts.curves(study), "Root mean squared error against P(y)"),
        small(" ".join(notes)),
    ]


def _undefined(study: pd.DataFrame) -> str:
    share = study["wrong_ml_undefined_share"].max()
    if share < 0.001:
        return "Wrong ML is practically always defined."
    return f"At worst, wrong ML is undefined in {percent(round(share, 9))} of them."


def contest(study: pd.DataFrame) -> str:
    """Say where right ML beats Bayes, and the reverse. A lead within two standard errors is a tie."""
    lead = study["bayes_rmse"] - study["right_ml_rmse"]
    margin = np.maximum(2 * np.hypot(study["bayes_rmse_se"], study["right_ml_rmse_se"]), VISIBLE)
    wins = {"right ML": int((lead > margin).sum()), "Bayes": int((lead < -margin).sum())}
    ties = len(study) - sum(wins.values())
    if ties == len(study):
        return "Right ML and Bayes are too close to tell apart at every value of P(y)."
    parts = [f"{name} is closer to the truth at {count}" for name, count in wins.items() if count]
    if ties:
        parts.append(f"the two tie at {ties}")
    return f"Of {len(study)} values of P(y), {'; '.join(parts)}."


def at_one_point(experiment: Experiment, p_y: float) -> Blocks:
    """Draw the spread of the estimates at one P(y), and the gap between the ML estimates against the training size."""
    estimates = experiment.sample_estimates(p_y)
    truth = float(experiment.truth(p_y))
    spread = Chart(charts.spread(estimates, truth), "The spread of the estimates")
    gap = Chart(charts.gap_by_size(experiment.gap_by_size(p_y, SIZES)), "The gap against training size")
    return [
        Heading(f"At P(y) = {number(p_y)}, where the truth is {number(truth, 3)}"),
        Beside([spread, gap]),
        small(
            f"The estimates on {estimates.shape[1]:,} training sets, of which wrong ML is undefined on "
            f"{percent(np.isnan(estimates[0]).mean())}; and the gap, where both ML estimates exist, against the "
            "training size."
        ),
    ]


def code(experiment: Experiment, p_y: float) -> str:
    """Write the Python that gives the study's row at one P(y)."""
    study = call("networks.three_variable_study", f"[{p_y!r}]", **vars(experiment))
    return f"from cpest import networks\n\nstudy = {study}\nprint(study.T)"
