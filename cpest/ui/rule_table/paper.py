"""The paper's estimates of a table's rules: two scatter charts, and a table."""

import numpy as np
import pandas as pd

from cpest.common.arrays import Ints, ratio
from cpest.common.errors import counted
from cpest.estimation.cases import NOTES, Case
from cpest.estimation.estimators import fit_of
from cpest.estimation.methods import METHODS
from cpest.plot import evaluation as charts
from cpest.plot.theme import MOST_POINTS
from cpest.rules.analysis import Analysis
from cpest.rules.evaluation.tuning import Tuning
from cpest.rules.table import sample_rows
from cpest.ui.common.judging import choosing_m, sampling_note
from cpest.ui.shell.blocks import Beside, Blocks, Chart, Notice, small

COLUMNS = {
    "rule": "Rule",
    "class": "Class",
    "r": "r",
    "n": "n",
    "estimate": "Estimate",
    "lower": "95% from",
    "upper": "95% to",
    "significance": "Significance",
    "likelihood_ratio": "Likelihood ratio",
    "note": "Note",
}


def overview(rules: Analysis, method: str) -> Blocks:
    """Each rule's estimate against its frequency and its significance."""
    entry, result, rows = METHODS[method], rules.estimate(method), sample_rows(len(rules), MOST_POINTS)
    shown = rules.table.frame.iloc[rows].set_axis(rows)
    estimate, frequency = ("Estimate", result.value[rows]), ("r/n", ratio(shown["r"], shown["n"], np.nan))
    pictures = [Chart(charts.scatter(shown, method, frequency, estimate, "Estimate = r/n"), "Estimate against r/n")]
    if entry.has_posterior:
        figure = charts.scatter(shown, method, ("Significance", result.significance[rows]), estimate)
        pictures.append(Chart(figure, "Estimate against significance"))
    about = (
        f"{entry.title(rules.assumptions)} ({entry.reference}): {entry.summary} "
        "It takes the training counts for a fair sample, so it flatters rules that were learnt on them."
    )
    return [small(about), Beside(pictures), *sampling_note(len(rows), len(rules)), *_edge_cases(rules, method)]


def _edge_cases(rules: Analysis, method: str) -> Blocks:
    """How many rules are each kind of edge case."""
    fit, place = fit_of(rules.estimate(method))
    sizes = np.bincount(fit.case[place], minlength=len(Case))
    lines = [f"{counted(int(sizes[case]), 'rule')}: {NOTES[case]}" for case in Case if sizes[case] and NOTES[case]]
    return [Notice("\n".join(lines), "warning")] if lines else []


def table(rules: Analysis, method: str, rows: Ints, texts: list[str]) -> pd.DataFrame:
    """Some rules' results with these texts, under headings for the screen."""
    results = rules.take(rows).results(method).assign(rule=texts)
    shown = results[[name for name in COLUMNS if name in results]].rename(columns=COLUMNS).reset_index(drop=True)
    shown.insert(0, "No.", rows + 1)
    return shown


def tuned_m(rules: Analysis, tuning: Tuning) -> tuple[Blocks, float]:
    """The report on choosing m, and the m that errs least, or without test counts the likeliest."""
    m = tuning.hindsight_m if len(rules.judged) else tuning.marginal_m
    return choosing_m(rules, tuning), float(f"{m:.3g}")
