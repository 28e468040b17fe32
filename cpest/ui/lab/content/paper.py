"""The tab "The paper": its experiments rerun, beside its published figures."""

import numpy as np
import pandas as pd

from cpest import data
from cpest.common.errors import counted
from cpest.common.parameters import T
from cpest.common.statistics import mean_and_error
from cpest.common.wording import number, percent, with_error
from cpest.lab import published, verdicts
from cpest.lab.paper import KRK, RANKED, UNTUNED, Paper, retained
from cpest.plot import evaluation as charts
from cpest.plot.theme import MOST_POINTS, name_of
from cpest.ui.common import judging
from cpest.ui.shell.blocks import Beside, Blocks, Chart, Heading, Notice, Table, Text, call, small

DIFFERENT = (
    "These are not the paper's rules, which Golem learnt, and Proteins and Drugs are other data sets than the paper's. "
    "Nothing here is tuned to agree with it."
)
TUNED = {
    "m": "m-estimate, in hindsight",
    "best m": "its m",
    "domain": "Finite domain, in hindsight",
    "best D": "its D",
    "m by validation": "m by cross-validation",
    "validated m": "its m",
    "method by validation": "Estimator by cross-validation",
}
CHOSEN_VALUES = ("best m", "best D", "validated m")  # These rows are no errors.
TABLE_5_COLUMNS = ("above", "within", "expected_within", "predicted_within")


def claims(paper: Paper) -> Blocks:
    """A verdict on each of the paper's claims."""
    seeds = paper.errors["seed"].nunique()
    if seeds > 1:
        basis = "A difference counts when its mean over the seeds exceeds two standard errors."
    else:
        basis = "One seed gives no standard errors, so these verdicts rest on signs alone."
    table = verdicts.verdicts(paper).rename(columns=str.capitalize)
    return [
        Notice(DIFFERENT),
        Heading(f"The paper's claims, on {counted(seeds, 'seed')}"),
        Table(table, [(row, "Verdict") for row in table.index], ["Verdict", "Evidence"]),
        small(f"{basis}\nProteins. {data.PROTEIN_CREDIT}\nDrugs. {data.DRUG_CREDIT}"),
    ]


def errors(paper: Paper) -> Blocks:
    """Tables 3 and 4."""
    blocks: Blocks = [
        Heading("Mean squared error of the untuned estimators (Table 3)"),
        _beside_published(paper, {method: name_of(method) for method in UNTUNED}),
        small("Means over the seeds ± one standard error. The least in each column is marked."),
    ]
    if paper.noise_model == "winkler":
        share = percent(paper.errors["discarded"][paper.errors["data"].isin(KRK)].mean())
        blocks.append(
            Notice(
                f"In KRK, Winkler's model discards the evidence of {share} of these rules, and falls back on the prior."
            )
        )
    return [
        *blocks,
        Heading("Tuned estimators (Table 4), and tuning without the test set"),
        _beside_published(paper, TUNED),
        small(f"{judging.FLATTERED} Cross-validation relearns the rules inside the training set. m and D are medians."),
    ]


def _beside_published(paper: Paper, labels: dict[str, str]) -> Table:
    """Our figures for each data set, each with the published one below it."""
    by_data = paper.errors.groupby("data")
    rows = {}
    for key, label in labels.items():
        if key in CHOSEN_VALUES:
            cells = by_data[key].median().map(lambda median: number(median, 3))
        else:
            cells = by_data[key].agg(lambda by_seed: with_error(*mean_and_error(by_seed)))
        rows[key] = {"Estimator": label, **cells[published.DOMAINS]}
        if key in published.ERRORS:
            rows[f"published {key}"] = {"Estimator": "\u2003 published", **published.ERRORS[key].map(number)}
    least = by_data[[key for key in labels if key not in CHOSEN_VALUES]].mean().idxmin(axis=1)
    return Table(pd.DataFrame.from_dict(rows, "index"), [(key, column) for column, key in least.items()])


def rank_test(paper: Paper) -> Blocks:
    """Friedman's test of the untuned estimators, and a sign test of each pair."""
    ranks, friedman, pairs = verdicts.rank_test(paper.errors)
    pairs = pairs.assign(better=pairs["better"].map(name_of), worse=pairs["worse"].map(name_of))
    pairs.columns = pd.Index(["Better", "Worse", "Wins", "Losses", "Corrected p-value"])
    significant = pairs.index[pairs["Corrected p-value"] < 0.05]
    ranking = ", ".join(f"{name_of(method)} {rank:.2f}" for method, rank in ranks.items())
    return [
        Heading("Rank test"),
        Text(f"Friedman's test gives p = {number(friedman, 2)}. Mean ranks, 1 being best: {ranking}."),
        Table(pairs, [(row, "Corrected p-value") for row in significant], ["Worse"]),
        small(
            "A sign test of each pair, with Holm's correction; p < 0.05 is marked. A block is one data set with one "
            "seed. Seeds resplit the same Proteins and Drugs data, so the p-values speak of these data sets alone."
        ),
    ]


def figures(paper: Paper) -> Blocks:
    """Figures 1 to 3."""
    curves = {method: retained(paper, method) for method in RANKED}
    means = {method: curve["mse"].to_numpy() for method, curve in curves.items()}
    standard_errors = {method: curve["se"].to_numpy() for method, curve in curves.items()}
    first_seed = paper.rules[paper.rules["seed"] == paper.rules["seed"].min()]
    first_seed = first_seed.assign(rule=first_seed["data"] + ": " + first_seed["rule"])
    scatters = []
    for method in ("pseudo-bayes", "m"):
        rules = first_seed[first_seed["method"] == method][:MOST_POINTS]
        figure = charts.error_by_significance(rules, method, T.default)
        scatters.append(Chart(figure, f"Squared error against significance, {name_of(method)}"))
    return [
        Heading("Mean squared error against rules retained (Figure 1)"),
        Chart(charts.retained(means, standard_errors), "Mean squared error against rules retained"),
        small("The three KRK sets together, each with its best m. Bands are one standard error over the seeds."),
        Heading("Squared error against significance (Figures 2 and 3)"),
        Beside(scatters),
        small("The three KRK sets of the first seed together."),
    ]


def reliability(paper: Paper, method: str) -> Blocks:
    """Table 5 for one estimator, and its reliability diagram."""
    counts = paper.reliability[paper.reliability["method"] == method].drop(columns=["data", "method"])
    by_bin = counts.groupby(["bin_from", "seed"]).sum().groupby("bin_from")
    mean, standard_error = by_bin.mean().reset_index(), by_bin.sem().reset_index()
    table = judging.table_5(mean.assign(rules=1)).drop(columns="Rules")  # Keeps the empty bins, as the paper does.
    for title, column in zip(table.columns[1:], TABLE_5_COLUMNS, strict=True):
        table[title] = list(map(with_error, mean[column], standard_error[column]))
    table["Published: above"] = np.pad(published.ABOVE[method], (0, 2))
    table["Published: at most"] = np.pad(published.WITHIN[method], (0, 2))
    return [
        Heading(f"Rules within t, by significance (Table 5): {name_of(method)}"),
        judging.promise(mean, T.default, paper.target == "test"),
        Table(table),
        Chart(charts.reliability(mean, method), "Reliability diagram"),
    ]


def code(**options: object) -> str:
    """The same errors in Python."""
    return f"""from cpest import lab

errors = {call("lab.paper_errors", **options)}
print(errors.groupby("data").mean().T)"""
