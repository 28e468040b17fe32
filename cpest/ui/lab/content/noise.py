"""The tab "Error against noise"."""

import pandas as pd

from cpest.common.wording import number, percent
from cpest.ui.lab import charts
from cpest.ui.shell.blocks import Beside, Blocks, Chart, Heading, Text, call, small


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
                Chart(charts.error_by_noise(right, "η, rightly assumed"), "Error against noise"),
                Chart(charts.discarded(right), "Rules that Winkler's model discards"),
            ]
        ),
        small("Errors are against each rule's truth. Bars are one standard error over the seeds."),
        Heading("When the assumed η is wrong"),
        Chart(charts.error_by_noise(wrong, "Assumed η", actual), "Error against the assumed noise"),
    ]


def code(**options: object) -> str:
    """The same study in Python."""
    return f"""from cpest import lab

right, wrong = {call("lab.noise_study", **options)}
print(right.groupby("noise").mean())"""
