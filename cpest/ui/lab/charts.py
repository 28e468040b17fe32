"""Charts of the Lab's noise study."""

import pandas as pd

from cpest.plot.evaluation import FLOOR
from cpest.plot.theme import Figure, axis, figure, guide, measured

HEIGHT = 340


def error_by_noise(study: pd.DataFrame, title: str, actual: float | None = None) -> Figure:
    """Each noise model's error against η, with the true η marked if it is given."""
    errors = study.drop(columns="discarded").groupby("noise")
    mean, standard_error = errors.mean().clip(lower=FLOOR), errors.sem()
    traces = [measured(key, mean.index, mean[key], standard_error[key]) for key in ("frequency", "winkler", "exact")]
    if actual is not None:
        traces.append(guide([actual, actual], [mean.min(axis=None) / 1.5, mean.max(axis=None) * 1.5], "True η"))
    return figure(traces, axis(title), axis("Mean squared error", type="log"), HEIGHT)


def discarded(study: pd.DataFrame) -> Figure:
    """The share of rules whose evidence Winkler's model discards, against η."""
    shares = study.groupby("noise")["discarded"]
    trace = measured("winkler", shares.mean().index, shares.mean(), shares.sem())
    return figure([trace], axis("η"), axis("Rules discarded", -0.03, 1.03, tickformat=".0%"), HEIGHT, showlegend=True)
