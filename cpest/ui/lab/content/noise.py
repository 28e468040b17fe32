"""The tab "Error against noise"."""

import pandas as pd

from cpest.common.wording import number, percent
from cpest.plot.evaluation import FLOOR
from cpest.plot.theme import Figure, axis, figure, guide, measured
from cpest.ui.shell.blocks import Beside, Blocks, Chart, Heading, Text, call, small

HEIGHT = 340


def study(right: pd.DataFrame, wrong: pd.DataFrame, actual: float) -> Blocks:
    """The two tables of `noise_study`, where η is rightly and wrongly assumed."""
    mean = right[right["noise"] == actual].mean()
    return [
        Text(
            f"In KRK at η = {number(actual)}, the mean squared error is {number(mean['frequency'], 3)} for "
            f"Frequency, {number(mean['exact'], 3)} under the exact model, and {number(mean['winkler'], 3)} under "
            f"Winkler's, which discards {percent(mean['discarded'])} of the rules.",
            "lead",
        ),
        Beside(
            [
                Chart(_error_by_noise(right, "η, rightly assumed"), "Error against noise"),
                Chart(_discarded(right), "Rules that Winkler's model discards"),
            ]
        ),
        small("Errors are against each rule's truth. Bars are one standard error over the seeds."),
        Heading("When the assumed η is wrong"),
        Chart(_error_by_noise(wrong, "Assumed η", actual), "Error against the assumed noise"),
    ]


def _error_by_noise(study: pd.DataFrame, title: str, actual: float | None = None) -> Figure:
    """Each noise model's error against η, with the true η marked if it is given."""
    errors = study.drop(columns="discarded").groupby("noise")
    mean, standard_error = errors.mean().clip(lower=FLOOR), errors.sem()
    traces = [measured(key, mean.index, mean[key], standard_error[key]) for key in ("frequency", "winkler", "exact")]
    if actual is not None:
        traces.append(guide([actual, actual], [mean.min(axis=None) / 1.5, mean.max(axis=None) * 1.5], "True η"))
    return figure(traces, axis(title), axis("Mean squared error", type="log"), HEIGHT)


def _discarded(study: pd.DataFrame) -> Figure:
    """The share of rules whose evidence Winkler's model discards, against η."""
    shares = study.groupby("noise")["discarded"]
    trace = measured("winkler", shares.mean().index, shares.mean(), shares.sem())
    return figure([trace], axis("η"), axis("Rules discarded", -0.03, 1.03, tickformat=".0%"), HEIGHT, showlegend=True)


def code(**options: object) -> str:
    """The same study in Python."""
    return f"""from cpest import lab

right, wrong = {call("lab.noise_study", **options)}
print(right.groupby("noise").mean())"""
