"""A query on any network, and the two studies."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cpest.common.errors import counted
from cpest.common.wording import number, percent, with_error
from cpest.networks.answers import ESTIMATES, Answer
from cpest.networks.model import Network, describe
from cpest.ui.network import charts
from cpest.ui.shell.blocks import Beside, Blocks, Chart, Headline, Note, Table, Text, small

MOST_STATES = 16
Assignment = Mapping[str, str]


def asked(query: Assignment, evidence: Assignment) -> str:
    return f"P({describe(query)}{' | ' + describe(evidence) if evidence else ''})"


def graph(net: Network, query: Assignment, evidence: Assignment) -> Chart:
    return Chart(charts.graph(net, query, evidence), "The graph, with query and evidence marked")


def answer(
    net: Network, query: Assignment, evidence: Assignment, found: Answer, table: pd.DataFrame, rows: int
) -> Blocks:
    """`table` is the answer's own, perhaps with the truth."""
    values = {"wrong_ml": "undefined" if found.wrong_ml is None else number(round(found.wrong_ml, 8))}
    values |= {"right_ml": number(round(found.right_ml, 8)), "bayes": number(found.bayes)}
    if "truth" in table:
        values["Truth"] = number(table["truth"][table["query"] == describe(query)].iloc[0])
    top = table.nlargest(MOST_STATES, "bayes").sort_index()
    shown = top.round(8).rename(
        columns=ESTIMATES | {"query": "Query", "truth": "Truth", "unique": "Right ML is unique"}
    )
    shown["Right ML is unique"] = np.where(top["unique"], "yes", "no")
    shown["Wrong ML"] = shown["Wrong ML"].astype(object).fillna("undefined")
    pictures = [
        graph(net, query, evidence),
        Chart(charts.estimates(top), "The three estimates over the query's states"),
    ]
    return [
        Text(f"{asked(query, evidence)}, from {counted(rows, 'row')}:", "lead"),
        Headline(values),
        *([Beside(pictures)] if len(net.states) < 15 else pictures),
        *(Note(note, "warning") for note in found.notes),
        Table(shown),
        *[small(f"The {MOST_STATES} likeliest of {len(table):,} states; the download has them all.")]
        * (len(top) < len(table)),
    ]


def study(table: pd.DataFrame, question: str, size: int, repeats: int) -> Blocks:
    def column(name: str) -> list[str]:
        return [
            with_error(mean, error).replace("–", "undefined")
            for mean, error in zip(table[name], table[f"{name}_se"], strict=True)
        ]

    shown = {"Estimate": list(ESTIMATES.values()), "√MSE where wrong ML is defined": column("rmse_where_defined")}
    shown |= {"√MSE on all sets": column("rmse"), "Share undefined": column("undefined_share")}
    crawled = int(table["not_converged"].sum())
    return [
        Text(
            f"{question} is truly {number(table['truth'][0])}. On {counted(repeats, 'training set')} of "
            f"{counted(size, 'row')}, wrong ML was undefined {percent(table['undefined_share'][0])} of the time, and "
            f"{ESTIMATES[table['estimate'][table['rmse'].idxmin()]]} erred least on all sets.",
            "lead",
        ),
        Chart(charts.study(table), "Root mean squared error of each estimate"),
        Table(pd.DataFrame(shown, index=list(ESTIMATES))),
        small("± one standard error. Wrong ML has no √MSE on all sets if it is undefined on any."),
        *[Note(f"EM had not converged on {counted(crawled, 'training set')}.", "warning")] * bool(crawled),
    ]


def classifiers(table: pd.DataFrame, target: str, repeats: int) -> Blocks:
    titles = {"accuracy": "Accuracy", "brier": "Brier score (lower is better)", "undefined_share": "Share undefined"}
    pictures = [
        Chart(charts.by_size(table, column, title), f"{title} against training size")
        for column, title in titles.items()
    ]
    means = table.groupby("estimate")[["accuracy", "brier"]].mean()
    shown = pd.DataFrame({"Estimate": table["estimate"].map(ESTIMATES), "Training rows": table["size"]})
    for column, title in titles.items():
        shown[title] = list(map(with_error, table[column], table[f"{column}_se"]))
    return [
        Text(
            f"Predicting {target} from all other variables, averaged over the training sizes, "
            f"{ESTIMATES[means['accuracy'].idxmax()]} is the most accurate and {ESTIMATES[means['brier'].idxmin()]} "
            "has the best Brier score.",
            "lead",
        ),
        Beside(pictures[:2]),
        pictures[2],
        small(
            f"On held-out rows, over {counted(repeats, 'repeat')}, ± one standard error. An undefined answer is "
            "scored as a blind guess."
        ),
        Table(shown.set_axis(table["estimate"].to_numpy())),
    ]
