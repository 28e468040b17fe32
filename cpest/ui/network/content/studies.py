"""The two studies: the three estimates over many training sets, and as classifiers."""

import pandas as pd

from cpest.common.errors import counted
from cpest.common.wording import number, percent, with_error
from cpest.networks.answers import ESTIMATES
from cpest.ui.network import charts
from cpest.ui.network.question import Asked
from cpest.ui.shell.blocks import Beside, Blocks, Chart, Notice, Table, Text, small

ERRORS = {
    "rmse_where_defined": "√MSE where wrong ML is defined",
    "rmse": "√MSE on all sets",
    "undefined_share": "Share undefined",
}
SCORES = {"accuracy": "Accuracy", "brier": "Brier score (lower is better)", "undefined_share": "Share undefined"}
TIE = 5e-5  # Figures this close look the same on the screen.


def with_errors(table: pd.DataFrame, column: str) -> list[str]:
    """A column's means, each with its standard error."""
    return [
        "undefined" if pd.isna(mean) else with_error(mean, error)
        for mean, error in zip(table[column], table[f"{column}_se"], strict=True)
    ]


def joined(names: list[str]) -> str:
    """Names as in "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def _least(losses: pd.Series) -> str:
    """The estimate with the least loss, or all that tie for it."""
    names = [ESTIMATES[key] for key in ESTIMATES if losses[key] <= losses.min() + TIE]
    return names[0] if len(names) == 1 else f"a tie of {joined(names)}"


def sampling(table: pd.DataFrame, asked: Asked, size: int, repeats: int) -> Blocks:
    """How far each estimate is from the truth, from the result of `sampling_study`."""
    by_estimate = table.set_index("estimate")
    shown = pd.DataFrame({"Estimate": list(ESTIMATES.values())}, index=list(ESTIMATES))
    for column, title in ERRORS.items():
        shown[title] = with_errors(table, column)
    blocks: Blocks = [
        Text(
            f"{asked} is truly {number(table['truth'].iloc[0])}. On {counted(repeats, 'training set')} of "
            f"{counted(size, 'row')}, wrong ML was undefined {percent(by_estimate['undefined_share']['wrong_ml'])} "
            f"of the time. Least error on all sets: {_least(by_estimate['rmse'])}.",
            "lead",
        ),
        Chart(charts.study(table), "Root mean squared error of each estimate"),
        Table(shown),
        small("± one standard error. Wrong ML has no √MSE on all sets if it is undefined on any."),
    ]
    not_converged = int(table["not_converged"].sum())
    if not_converged:
        blocks.append(Notice(f"EM had not converged on {counted(not_converged, 'training set')}.", "warning"))
    return blocks


def classifiers(table: pd.DataFrame, target: str, repeats: int) -> Blocks:
    """How well each estimate predicts one variable, from the result of `classifier_study`."""
    accuracy, brier, undefined = (
        Chart(charts.by_size(table, column, title), f"{title} against training size")
        for column, title in SCORES.items()
    )
    means = table.groupby("estimate")[["accuracy", "brier"]].mean()
    shown = pd.DataFrame({"Estimate": table["estimate"].map(ESTIMATES), "Training rows": table["size"]})
    for column, title in SCORES.items():
        shown[title] = with_errors(table, column)
    return [
        Text(
            f"Predicting {target} from all other variables, averaged over the training sizes. "
            f"Most accurate: {_least(-means['accuracy'])}. Best Brier score: {_least(means['brier'])}.",
            "lead",
        ),
        Beside([accuracy, brier]),
        undefined,
        small(
            f"On held-out rows, over {counted(repeats, 'repeat')}, ± one standard error. An undefined answer is "
            "scored as a blind guess."
        ),
        Table(shown.set_axis(table["estimate"].to_numpy())),
    ]
