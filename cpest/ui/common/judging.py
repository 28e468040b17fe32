"""A table of rules against its test counts: which estimator errs least, and whether significance can be believed."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from cpest.common import limits
from cpest.common import parameters as p
from cpest.common.arrays import Floats, ratio
from cpest.common.errors import InputError, counted
from cpest.common.wording import number, percent
from cpest.estimation.methods import METHODS, bayesian
from cpest.plot import evaluation as charts
from cpest.plot.theme import MOST_POINTS
from cpest.rules.analysis import Analysis
from cpest.rules.evaluation import calibration
from cpest.rules.evaluation import errors as evaluation
from cpest.rules.evaluation.tuning import FINITE_DOMAIN, M_ESTIMATE, M_GRID, MOST_RULES, OVERCONFIDENT, Tuning
from cpest.rules.table import sample_rows
from cpest.ui.shell.blocks import Beside, Blocks, Chart, Heading, Notice, Table, Text, small

BASELINE = "frequency"
ERROR = "Mean squared error"
CHOOSING = "Choosing m and D, with hindsight (Table 4) and without"
FLATTERED = (
    "A figure tuned in hindsight, as in the paper, is scored on the test counts that chose it, which flatters it."
)
UNTESTED = (
    "This table has no test counts. With the columns test_r and test_n, or truth, this tab would show each "
    "estimator's error, whether significant rules err less, and whether significance keeps its promise. If you have "
    "the data, upload it with your rules, and choose “Test counts” in the rules' panel “How to read …”."
)

Validated = Mapping[str, tuple[str, float]]
"""Choices that were made without the test counts, by name: a method and its m."""


class Choice(NamedTuple):
    """One way to choose m or D, and its error."""

    name: str
    sees_test_counts: Literal["Yes", "Only other rules'", "No"]
    value: str
    error: float


def sampling_note(shown: int, total: int) -> Blocks:
    if shown == total:
        return []
    return [small(f"The dots are a random sample of {shown:,} of the {total:,} rules.")]


def _judged_on(rules: Analysis) -> str:
    with_truth = int((~np.isnan(rules.table.column("truth"))).sum())
    if with_truth == len(rules.judged):
        target = "the truth"
    elif with_truth:
        target = "the truth, or else test accuracy"
    else:
        target = "test accuracy"
    sentence = f"Judged on {counted(len(rules.judged), 'rule')} against {target}."
    if left_out := len(rules) - len(rules.judged):
        sentence += f" Left out, with no test examples: {left_out:,}."
    return sentence


def error_report(
    rules: Analysis, tuned: Tuning, validated: Validated | None = None, others: Mapping[str, float] | None = None
) -> Blocks:
    """Figure 1 and Tables 3 and 4. `others` are the errors of further estimates, by name."""
    return [*errors(rules, others), Heading(CHOOSING), *choosing_m(rules, tuned, validated, others)]


def errors(rules: Analysis, others: Mapping[str, float] | None = None) -> Blocks:
    """Figure 1 and Table 3."""
    if not len(rules.judged):
        return [Notice(UNTESTED)]
    names, mse = _table_3(rules, others or {})
    best = min(mse, key=mse.__getitem__)
    table: dict[str, list[Any]] = {"Estimator": list(names.values()), ERROR: list(mse.values())}
    if mse[BASELINE] > 0:
        table["As a share of Frequency's"] = [percent(error / mse[BASELINE]) for error in mse.values()]
    lead = f"Of these estimators, {names[best]} has the least error, {number(mse[best], 3)}. {_judged_on(rules)}"
    return [
        Text(lead, "lead"),
        *_figure_1(rules, mse[BASELINE]),
        Heading("Mean squared error of every estimator (Table 3)"),
        Table(pd.DataFrame(table, list(mse), dtype=object)),
    ]


def choosing_m(
    rules: Analysis, tuned: Tuning, validated: Validated | None = None, others: Mapping[str, float] | None = None
) -> Blocks:
    """Table 4, and the error at each m."""
    if not len(rules.judged):
        advice = f"From the training counts alone, marginal likelihood chooses m = {number(tuned.marginal_m, 3)}."
        return [Text(advice), Notice(OVERCONFIDENT, "warning"), *_sampled(rules)]
    choices = _choices(rules, tuned, validated or {})
    return [_headline(rules, tuned, others or {}, choices), *_table_4(rules, tuned, choices)]


def _headline(rules: Analysis, tuned: Tuning, others: Mapping[str, float], choices: list[Choice]) -> Text:
    """Name the least error of both tables; and if that was tuned in hindsight, also the least that was not."""
    names, mse = _table_3(rules, others)
    fair = {names[key]: error for key, error in mse.items()}
    flattered: dict[str, float] = {}
    if np.isclose(p.M.number(rules.assumptions.m), tuned.hindsight_m, rtol=0.01):  # The tuned m has been applied.
        flattered[names[M_ESTIMATE]] = fair.pop(names[M_ESTIMATE])
    for choice in choices:
        group = flattered if choice.sees_test_counts == "Yes" else fair
        group[f"{choice.name} ({choice.value})"] = choice.error
    best_fair, best_flattered = min(fair, key=fair.__getitem__), min(flattered, key=flattered.__getitem__)
    of_fair = f"{number(fair[best_fair], 3)}, for {best_fair}"
    if flattered[best_flattered] < fair[best_fair]:
        sentence = (
            f"The least mean squared error here is {number(flattered[best_flattered], 3)}, for {best_flattered}. "
            f"Without hindsight it is {of_fair}."
        )
    else:
        sentence = f"The least mean squared error here is {of_fair}."
    return Text(sentence)


def _figure_1(rules: Analysis, baseline: float) -> Blocks:
    curves = {method: evaluation.retained(evaluation.judged_rules(rules, method)) for method in bayesian()}
    figure = charts.retained({method: curve for method, curve in curves.items() if len(curve)}, level=baseline)
    name = "Mean squared error against rules retained"
    return [Chart(figure, name), small(f"{name} (Figure 1). A rising curve means that significant rules err less.")]


def _table_3(rules: Analysis, others: Mapping[str, float]) -> tuple[dict[str, str], dict[str, float]]:
    """Each estimator's title, and its error."""
    titles = {name: method.title(rules.assumptions) for name, method in METHODS.items() if rules.supports(method)}
    mse = {name: evaluation.error_of(rules, name) for name in titles}
    return titles | {name: name for name in others}, {**mse, **others}


def _choices(rules: Analysis, tuned: Tuning, validated: Validated) -> list[Choice]:
    def error_at(m: float | np.ndarray) -> float:
        return evaluation.error_of(rules, M_ESTIMATE, m)

    choices = [Choice("m in hindsight", "Yes", f"m = {number(tuned.hindsight_m, 3)}", error_at(tuned.hindsight_m))]
    if rules.table.column("total").max() < limits.COUNT:  # N is known, and leaves room for a D above it.
        size = tuned.hindsight_domain_size
        error = evaluation.error_of(rules.assuming(domain_size=size), FINITE_DOMAIN)
        choices.append(Choice("Finite domain, D in hindsight", "Yes", f"D = {number(size)}", error))
    if len(rules.judged) > 1:
        m = tuned.cross_fitted_m
        ends = dict.fromkeys([number(m.min(), 3), number(m.max(), 3)])
        choices.append(Choice("m cross-fitted", "Only other rules'", f"m = {' to '.join(ends)}", error_at(m)))
    for name, (method, own_m) in validated.items():
        value = METHODS[method].title(rules.assuming(m=float(f"{own_m:.3g}")).assumptions)
        choices.append(Choice(name, "No", value, evaluation.error_of(rules, method, own_m)))
    likely = tuned.marginal_m
    choices.append(Choice("m by marginal likelihood", "No", f"m = {number(likely, 3)}", error_at(likely)))
    return choices


def _table_4(rules: Analysis, tuned: Tuning, choices: list[Choice]) -> Blocks:
    marks = {
        "Your m": (p.M.number(rules.assumptions.m), evaluation.error_of(rules, M_ESTIMATE)),
        "Best in hindsight": (tuned.hindsight_m, choices[0].error),
        "Marginal likelihood": (tuned.marginal_m, choices[-1].error),
    }
    remark = f"{FLATTERED} {OVERCONFIDENT}"
    if not rules.table.has_total:
        remark += " The finite domain needs N, which this table lacks."
    return [
        Table(pd.DataFrame(choices, columns=["Choice", "Sees test counts", "Value", ERROR])),
        small(remark),
        Chart(charts.error_by_m(M_GRID, tuned.curve, marks), "Mean squared error against m"),
        *_sampled(rules),
    ]


def _sampled(rules: Analysis) -> Blocks:
    if len(rules) <= MOST_RULES:
        return []
    return [small(f"m and D are chosen on a random sample of {MOST_RULES:,} rules.")]


def table_5(table: pd.DataFrame) -> pd.DataFrame:
    """`evaluation.reliability`, with headings for the screen and without its empty bins."""
    headings = {
        "rules": "Rules",
        "above": "Error above t²",
        "within": "At most t²",
        "expected_within": "Expected (the paper's)",
        "predicted_within": "Predicted for the test set",
    }
    filled = table["rules"].to_numpy() > 0
    bins = [f"{low:.1f} to {low + 0.1:.1f}" for low in table["bin_from"].to_numpy()[filled]]
    counts = {heading: table[name].to_numpy()[filled].round(1) for name, heading in headings.items()}
    return pd.DataFrame({"Significance": bins, **counts})


def promise(table: pd.DataFrame, t: float, sampled: bool) -> Text:
    """What significance promised, and what happened. `sampled` says that the targets are test accuracies."""
    total = {name: number(count) for name, count in zip(table, table.to_numpy().sum(axis=0).round(1), strict=True)}
    sentences = [
        f"Significance promised that {total['expected_within']} of {total['rules']} estimates would be within "
        f"{number(t)} of their target."
    ]
    if sampled:
        sentences.append(f"Allowing for the test set's own sampling error, that is {total['predicted_within']}.")
    sentences.append(f"The number that were: {total['within']}.")
    return Text(" ".join(sentences), "lead")


def significance(rules: Analysis, method: str) -> Blocks:
    """Figures 2 and 3, Table 5, and recalibration."""
    if not len(rules.judged):
        return [Notice(UNTESTED)]
    judged = evaluation.judged_rules(rules, method)
    if judged.empty:
        return [Notice(f"{METHODS[method].label} has no posterior here, so no significance. Choose another estimator.")]

    t, table = rules.assumptions.t, evaluation.reliability(rules, method)
    shown = judged.iloc[sample_rows(len(judged), MOST_POINTS)]
    bins, recalibration = _recalibration(rules, method)
    scatter = Chart(charts.error_by_significance(shown, method, t), "Squared error against significance")
    blocks: Blocks = [
        promise(table, t, bool(np.isnan(rules.table.column("truth")[rules.judged]).any())),
        Beside([scatter, Chart(charts.reliability(table, method, bins), "Reliability diagram")]),
        small(
            "Squared error against significance (Figures 2 and 3), with errors of 0 drawn at the bottom; and the "
            f"reliability diagram. What is observed short of the prediction is real overconfidence. {_judged_on(rules)}"
        ),
        *sampling_note(len(shown), len(judged)),
        Heading("Rules within t, by significance (Table 5)"),
        Table(table_5(table)),
    ]
    if table["rules"].max() > evaluation.PREDICTED_PER_BIN:
        blocks.append(small(f"A bin's prediction is estimated from {evaluation.PREDICTED_PER_BIN:,} of its rules."))
    return [*blocks, Heading("Significance recalibrated on held-out rules"), *recalibration]


def _recalibration(rules: Analysis, method: str) -> tuple[Floats | None, Blocks]:
    """Each bin's mean recalibrated chance and hit rate, and the table of scores."""
    try:
        chance, constant = calibration.recalibrated(rules, method)
    except InputError as error:
        return None, [Notice(str(error))]
    hit = evaluation.hits(rules, method)
    promises = {
        "Significance (the paper's)": rules.estimate(method).significance,
        "Recalibrated": chance,
        "A constant": constant,
    }
    rows = [(name, *np.round(calibration.scores(promised, hit), 4)) for name, promised in promises.items()]
    known = ~np.isnan(chance + hit)
    size, *sums = (
        np.bincount(evaluation.bin_of(chance[known]), weights) for weights in (None, chance[known], hit[known])
    )
    return ratio(np.array(sums), size)[:, size > 0], [
        Table(pd.DataFrame(rows, columns=["Chance of being within t", "Gap to the hit rate", "Brier score"])),
        small(
            "Lower is better. Each rule's recalibrated chance is learnt from the significance, n and hits of other "
            "rules. It holds for rules and test sets like these, and stands beside the paper's significance, not in "
            "its place."
        ),
    ]
