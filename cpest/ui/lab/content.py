"""The lab's experiments."""

import numpy as np
import pandas as pd

from cpest import data
from cpest.common.errors import counted
from cpest.common.parameters import T
from cpest.common.statistics import mean_and_error
from cpest.common.wording import number, percent, with_error
from cpest.lab import paper as experiments
from cpest.lab import published, verdicts
from cpest.lab.paper import RANKED, UNTUNED, Paper
from cpest.rules.methods import LABELS
from cpest.rules.table import Rules
from cpest.ui.rule_table import charts as figures
from cpest.ui.rule_table import judging
from cpest.ui.shell.blocks import Beside, Blocks, Chart, Heading, Note, Table, Text, small
from cpest.ui.shell.theme import MOST_POINTS

DIFFERENT = (
    "These are not the paper's rules, which Golem learnt, and Proteins and Drugs are other data sets than the paper's. "
    "Nothing here is tuned to agree with it."
)


def shrinkage(rules: Rules, height: int = 340) -> Chart:
    shown = rules.table.iloc[rules.judged]
    trained, tested = (
        ("Training accuracy r/n", shown["r"] / shown["n"]),
        ("Accuracy on new examples", rules.target[rules.judged]),
    )
    figure = figures.scatter(shown, "rule", trained, tested, "As good as in training", height)
    return Chart(figure, "New accuracy against training accuracy")


def _by_data(paper: Paper, rows: dict[str, str]) -> Table:
    """Our figures, each with the published one below it."""
    found = {}
    for key, label in rows.items():
        ours = paper.errors.groupby("data")[key]
        cells = (
            ours.median().map(lambda x: number(x, 3))
            if key in ("best m", "best D", "validated m")
            else ours.agg(lambda x: with_error(*mean_and_error(x)))
        )
        found[key] = {"Estimator": label, **cells[published.DOMAINS]}
        if key in published.ERRORS:
            found[f"published {key}"] = {"Estimator": "\u2003 published", **published.ERRORS[key].map(number)}
    errors = [key for key in rows if key not in ("best m", "best D", "validated m")]
    best = paper.errors.groupby("data")[errors].mean().idxmin(axis=1)
    return Table(pd.DataFrame.from_dict(found, "index"), [(key, name) for name, key in best.items()])


def claims(paper: Paper) -> Blocks:
    seeds = paper.errors["seed"].nunique()
    rule = (
        "A difference counts when its mean over the seeds exceeds two standard errors."
        if seeds > 1
        else "One seed gives no standard errors, so these verdicts rest on signs alone."
    )
    table = verdicts.verdicts(paper).rename(columns=str.capitalize)
    return [
        Note(DIFFERENT),
        Heading(f"The paper's claims, on {counted(seeds, 'seed')}"),
        Table(table, [(row, "Verdict") for row in table.index], ["Verdict", "Evidence"]),
        small(f"{rule}\nProteins. {data.PROTEIN_CREDIT}\nDrugs. {data.DRUG_CREDIT}"),
    ]


def tables(paper: Paper) -> Blocks:
    share = paper.errors["discarded"][paper.errors["data"].isin(experiments.KRK)].mean()
    discarded = (
        f"In KRK, Winkler's model discards the evidence of {percent(share)} of these rules, and falls back on the "
        "prior."
    )
    ranks, friedman, pairs = verdicts.rank_test(paper.errors)
    pairs = pairs.assign(better=pairs["better"].map(LABELS), worse=pairs["worse"].map(LABELS))
    pairs.columns = pd.Index(["Better", "Worse", "Wins", "Losses", "Corrected p-value"])
    tuned = {
        "m": "m-estimate, in hindsight",
        "best m": "its m",
        "domain": "Finite domain, in hindsight",
        "best D": "its D",
    }
    honest = {
        "m by validation": "m by cross-validation",
        "validated m": "its m",
        "method by validation": "Estimator by cross-validation",
    }
    return [
        Heading("Mean squared error of the untuned estimators (Table 3)"),
        _by_data(paper, {method: LABELS[method] for method in UNTUNED}),
        small("Means over the seeds ± one standard error. The least in each column is marked."),
        *[Note(discarded)] * (paper.noise_model == "winkler"),
        Heading("Tuned estimators (Table 4), and tuning without the test set"),
        _by_data(paper, tuned | honest),
        small(f"{judging.FLATTERED} Cross-validation relearns the rules inside the training set. m and D are medians."),
        Heading("Rank test"),
        Text(
            f"Friedman's test gives p = {number(friedman, 2)}. Mean ranks, 1 being best: "
            + ", ".join(f"{LABELS[method]} {rank:.2f}" for method, rank in ranks.items())
            + "."
        ),
        Table(
            pairs,
            [(row, "Corrected p-value") for row in pairs.index[pairs["Corrected p-value"] < 0.05]],
            ["Worse"],
        ),
        small(
            "A sign test of each pair, with Holm's correction; p < 0.05 is marked. A block is one data set with one "
            "seed. Seeds resplit the same Proteins and Drugs data, so the p-values speak of these data sets alone."
        ),
    ]


def charts(paper: Paper, method: str) -> Blocks:
    curves = {each: experiments.retained(paper, each) for each in RANKED}
    means, errors = ({each: curve[part].to_numpy() for each, curve in curves.items()} for part in ("mse", "se"))
    first = paper.rules[paper.rules["seed"] == paper.rules["seed"].min()]
    first = first.assign(rule=first["data"] + ": " + first["rule"])
    scatters = [
        Chart(
            figures.error_by_significance(first[first["method"] == each][:MOST_POINTS], each, T.default),
            f"Squared error against significance, {LABELS[each]}",
        )
        for each in ("pseudo-bayes", "m")
    ]
    by_seed = (
        paper.reliability[paper.reliability["method"] == method]
        .drop(columns=["data", "method"])
        .groupby(["bin_from", "seed"])
        .sum()
    )
    mean, error = by_seed.groupby("bin_from").mean().reset_index(), by_seed.groupby("bin_from").sem().reset_index()
    shown = judging.table_5(mean.assign(rules=1)).drop(columns="Rules")
    for name, column in zip(shown.columns[1:], ("above", "within", "expected_within", "predicted_within"), strict=True):
        shown[name] = list(map(with_error, mean[column], error[column]))
    for name, counts in (("Published: above", published.ABOVE), ("Published: at most", published.WITHIN)):
        shown[name] = np.pad(counts[method], (0, 2))
    return [
        Heading("Mean squared error against rules retained (Figure 1)"),
        Chart(figures.retained(means, errors), "Mean squared error against rules retained"),
        small("The three KRK sets together, each with its best m. Bands are one standard error over the seeds."),
        Heading("Squared error against significance (Figures 2 and 3)"),
        Beside(scatters),
        small("The three KRK sets of the first seed together."),
        Heading(f"Rules within t, by significance (Table 5): {LABELS[method]}"),
        judging.promise(mean, T.default, paper.target == "test"),
        Table(shown),
        Chart(figures.reliability(mean, method), "Reliability diagram"),
    ]


def noise(right: pd.DataFrame, wrong: pd.DataFrame, actual: float) -> Blocks:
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
                Chart(figures.error_by_noise(right, "η, rightly assumed"), "Error against noise"),
                Chart(figures.discarded(right), "Rules that Winkler's model discards"),
            ]
        ),
        small("Errors are against each rule's truth. Bars are one standard error over the seeds."),
        Heading("When the assumed η is wrong"),
        Chart(figures.error_by_noise(wrong, "Assumed η", actual), "Error against the assumed noise"),
    ]
