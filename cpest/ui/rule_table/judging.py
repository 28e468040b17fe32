"""A table of rules against its test counts: which estimator errs least, and whether significance can be believed."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from cpest.common import limits
from cpest.common.errors import InputError, counted
from cpest.common.wording import number, percent
from cpest.rules import calibration, evaluation
from cpest.rules.analysis import Analysis
from cpest.rules.methods import METHODS, bayesian
from cpest.rules.tuning import M_GRID, MOST_RULES, OVERCONFIDENT, Tuning
from cpest.ui.rule_table import charts
from cpest.ui.rule_table.content import sampled
from cpest.ui.shell.blocks import Beside, Blocks, Chart, Heading, Note, Table, Text, small
from cpest.ui.shell.theme import MOST_POINTS

FLATTERED = (
    "A figure tuned in hindsight, as in the paper, is scored on the test counts that chose it, which flatters it."
)
UNTESTED = (
    "This table has no test counts. With the columns test_r and test_n, or truth, this page would show each "
    "estimator's error, whether significant rules err less, and whether significance keeps its promise. If you have "
    "the data, “Count on data” works them out."
)


def _basis(rules: Analysis) -> str:
    known = int((~np.isnan(rules.table.column("truth"))).sum())
    target = (
        "the truth" if known == len(rules.judged) else "the truth, or else test accuracy" if known else "test accuracy"
    )
    left = len(rules) - len(rules.judged)
    return (
        f"Judged on {counted(len(rules.judged), 'rule')} against {target}."
        + f" Left out, with no test examples: {left:,}." * bool(left)
    )


def errors(rules: Analysis) -> Blocks:
    """Figure 1 and Table 3."""
    if not len(rules.judged):
        return [Note(UNTESTED)]
    table = evaluation.errors(rules).set_index("method")["mse"]
    best = table.idxmin()
    curves = {method: evaluation.retained(evaluation.judged_rules(rules, method)) for method in list(bayesian())}
    figure = charts.retained(
        {method: curve for method, curve in curves.items() if len(curve)}, level=table["frequency"]
    )
    names = [METHODS[method].label + f", m = {number(rules.assumptions.m)}" * (method == "m") for method in table.index]
    relative = [percent(error / table["frequency"]) if table["frequency"] else "Frequency has none" for error in table]
    frame = pd.DataFrame({"Estimator": names, "Mean squared error": table, "As a share of Frequency's": relative})
    return [
        Text(
            f"{METHODS[best].label} has the least mean squared error here: {number(table[best], 3)}. {_basis(rules)}",
            "lead",
        ),
        Chart(figure, "Mean squared error against rules retained"),
        small(
            "Mean squared error against rules retained (Figure 1). A rising curve means that significant rules err "
            "less."
        ),
        Heading("Mean squared error of every estimator (Table 3)"),
        Table(frame, [(best, "Mean squared error")]),
    ]


def tuning(rules: Analysis, tuned: Tuning, validated: Mapping[str, tuple[str, float]] | None = None) -> Blocks:
    """Table 4, and m without peeking. `validated` adds rows of (method, m) that were chosen elsewhere."""
    likely = tuned.marginal_m
    size = [small(f"m and D are chosen on a random sample of {MOST_RULES:,} rules.")] if len(rules) > MOST_RULES else []
    if not len(rules.judged):
        said = f"From the training counts alone, marginal likelihood chooses m = {number(likely, 3)}."
        return [Heading("Choosing m"), Text(said), Note(OVERCONFIDENT, "warning"), *size]

    error = partial(evaluation.error_of, rules)
    best_error, likely_error = error("m", tuned.hindsight_m), error("m", likely)
    rows = [("m in hindsight (Table 4)", "Yes", f"m = {number(tuned.hindsight_m, 3)}", best_error)]
    if rules.table.column("total").max() < limits.COUNT:  # N is known, and leaves room for a D above it.
        domain = evaluation.mean_error(
            rules, rules.assuming(domain_size=tuned.hindsight_domain_size).estimate("domain").value
        )
        rows.append(
            ("Finite domain, D in hindsight (Table 4)", "Yes", f"D = {number(tuned.hindsight_domain_size)}", domain)
        )
    if len(rules.judged) > 1:
        ends = dict.fromkeys(number(m, 3) for m in np.quantile(tuned.cross_fitted_m, [0, 1]))
        fitted_error = error("m", tuned.cross_fitted_m)
        rows.append(("m cross-fitted", "Only other rules'", f"m = {' to '.join(ends)}", fitted_error))
    for name, (method, m) in (validated or {}).items():
        rows.append((name, "No", f"m = {number(m, 3)}" if method == "m" else METHODS[method].label, error(method, m)))
    rows.append(("m by marginal likelihood", "No", f"m = {number(likely, 3)}", likely_error))
    marks = {
        "Your m": (rules.assumptions.m, error("m")),
        "Best in hindsight": (tuned.hindsight_m, best_error),
        "Marginal likelihood": (likely, likely_error),
    }
    figure = charts.error_by_m(M_GRID, tuned.curve, marks)
    return [
        Heading("Choosing m and D, with and without peeking"),
        Table(pd.DataFrame(rows, columns=["Choice", "Sees test counts", "Value", "Mean squared error"])),
        small(
            f"{FLATTERED} {OVERCONFIDENT}"
            + " The finite domain needs N, which this table lacks." * (not rules.table.has_total)
        ),
        Chart(figure, "Mean squared error against m"),
        *size,
    ]


def table_5(table: pd.DataFrame) -> pd.DataFrame:
    names = {
        "rules": "Rules",
        "above": "Error above t²",
        "within": "At most t²",
        "expected_within": "Expected (the paper's)",
    }
    shown = table.round(1).rename(columns=names | {"predicted_within": "Predicted for the test set"})
    shown.insert(0, "Significance", [f"{low:.1f} to {low + 0.1:.1f}" for low in shown.pop("bin_from")])
    return shown[shown["Rules"] > 0]


def promise(table: pd.DataFrame, t: float, sampled: bool) -> Text:
    """`sampled` says that the targets are test accuracies, not truths."""
    total = table.sum().round(1).map(number)
    allowing = f" Allowing for the test set's own sampling error, that is {total['predicted_within']}."
    return Text(
        f"Significance promised that {total['expected_within']} of {total['rules']} estimates would be within "
        f"{number(t)} of their target.{allowing * sampled} The number that were: {total['within']}.",
        "lead",
    )


def significance(rules: Analysis, method: str) -> Blocks:
    """Figures 2 and 3, Table 5, and recalibration."""
    if not len(rules.judged):
        return [Note(UNTESTED)]
    judged = evaluation.judged_rules(rules, method)
    if judged.empty:
        return [Note(f"{METHODS[method].label} has no posterior here, so no significance. Choose another estimator.")]
    table, shown = evaluation.reliability(rules, method), judged.sample(min(len(judged), MOST_POINTS), random_state=0)
    bins, recalibration = _recalibration(rules, method)
    scatter = Chart(
        charts.error_by_significance(shown, method, rules.assumptions.t), "Squared error against significance"
    )
    estimated = table["rules"].max() > evaluation.PREDICTED_PER_BIN
    return [
        promise(table, rules.assumptions.t, bool(np.isnan(rules.table.column("truth")[rules.judged]).any())),
        Beside([scatter, Chart(charts.reliability(table, method, bins), "Reliability diagram")]),
        small(
            "Squared error against significance (Figures 2 and 3), with errors of 0 drawn at the bottom; and the "
            f"reliability diagram. What is observed short of the prediction is real overconfidence. {_basis(rules)}"
        ),
        *sampled(len(shown), len(judged)),
        Heading("Rules within t, by significance (Table 5)"),
        Table(table_5(table)),
        *[small(f"A bin's prediction is estimated from {evaluation.PREDICTED_PER_BIN:,} of its rules.")]
        * int(estimated),
        Heading("Significance recalibrated on held-out rules"),
        *recalibration,
    ]


def _recalibration(rules: Analysis, method: str) -> tuple[pd.DataFrame | None, Blocks]:
    try:
        chance, constant = calibration.recalibrated(rules, method)
    except InputError as error:
        return None, [Note(str(error))]
    hit = evaluation.hits(rules, method)
    chances = {
        "Significance (the paper's)": rules.estimate(method).significance,
        "Recalibrated": chance,
        "A constant": constant,
    }
    rows = [(name, *np.round(calibration.scores(each, hit), 4)) for name, each in chances.items()]
    known = pd.DataFrame({"chance": chance, "hit": hit}).dropna()
    return known.groupby(evaluation.bin_of(known["chance"].to_numpy())).mean(), [
        Table(pd.DataFrame(rows, columns=["Chance of being within t", "Gap to the hit rate", "Brier score"])),
        small(
            "Lower is better. Each rule's recalibrated chance is learnt from the significance, n and hits of other "
            "rules. It holds for rules and test sets like these, and stands beside the paper's significance, not in "
            "its place."
        ),
    ]
