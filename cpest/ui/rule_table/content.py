"""A table of rules, before any test counts come into it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cpest.common.arrays import Ints, ratio
from cpest.common.errors import counted
from cpest.rules.analysis import Analysis
from cpest.rules.cases import NOTES, Case
from cpest.rules.estimators import fit_of
from cpest.rules.formula import worked_formula
from cpest.rules.methods import METHODS
from cpest.rules.scenario import Scenario
from cpest.rules.table import sample_rows
from cpest.ui.explorer import content as one_rule
from cpest.ui.rule_table import charts
from cpest.ui.shell.blocks import Beside, Blocks, Chart, Heading, Note, Table, Text, call, small
from cpest.ui.shell.theme import MOST_POINTS

EXPORT = "cpest-rules"
MOST_ROWS = 2_000
HANDOUT_ROWS = 200
ORDERS = {"file": "File order", "significance": "Significance", "estimate": "Estimate", "n": "n"}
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


def sampled(shown: int, total: int) -> Blocks:
    return [small(f"The dots are a random sample of {shown:,} of the {total:,} rules.")] if shown < total else []


def overview(rules: Analysis, method: str) -> Blocks:
    found, rows = rules.estimate(method), sample_rows(len(rules), MOST_POINTS)
    shown = rules.table.frame.iloc[rows].set_axis(rows)
    estimate, frequency = ("Estimate", found.value[rows]), ratio(shown["r"], shown["n"], np.nan)
    pictures = [
        Chart(charts.scatter(shown, method, ("r/n", frequency), estimate, "Estimate = r/n"), "Estimate against r/n")
    ]
    if METHODS[method].n0:
        figure = charts.scatter(shown, method, ("Significance", found.significance[rows]), estimate)
        pictures.append(Chart(figure, "Estimate against significance"))
    return [Beside(pictures), *sampled(len(rows), len(rules)), *_cases(rules, method)]


def _cases(rules: Analysis, method: str) -> Blocks:
    """How many rules are each kind of edge case."""
    fit, place = fit_of(rules.estimate(method))
    sizes = np.bincount(fit.case[place], minlength=len(Case))
    found = [f"{counted(int(sizes[case]), 'rule')}: {NOTES[case]}" for case in Case if sizes[case] and NOTES[case]]
    return [Note("\n".join(found), "warning")] if found else []


def chosen(rules: Analysis, method: str, least_estimate: float, least_significance: float, order: str) -> Ints:
    """The rules that pass the filters, in the order asked for."""
    found = rules.estimate(method)
    keys = {"significance": np.nan_to_num(found.significance), "estimate": found.value, "n": rules.table.column("n")}
    rows = np.flatnonzero((keys["estimate"] >= least_estimate) & (keys["significance"] >= least_significance))
    return rows if order == "file" else rows[np.argsort(-keys[order][rows], kind="stable")]


def listing(rules: Analysis, method: str, rows: Ints) -> pd.DataFrame:
    results = rules.take(rows).results(method)
    table = results[[name for name in COLUMNS if name in results]].rename(columns=COLUMNS).reset_index(drop=True)
    table.insert(0, "No.", rows + 1)
    return table


def printed(rules: Analysis, method: str, rows: Ints) -> Blocks:
    said = f"{min(len(rows), HANDOUT_ROWS):,} of the {len(rules):,} rules. Where there is a dash, the note says why."
    return [Heading("Rules"), small(said), Table(listing(rules, method, rows[:HANDOUT_ROWS]), wordy=["Rule", "Note"])]


def export(rules: Analysis, method: str) -> pd.DataFrame:
    """The results, with the noise that they assume."""
    results, noise = rules.results(method), rules.rates[0]
    return results.assign(noise=noise) if noise.any() or "noise" in results else results


def scenario(rules: Analysis, method: str, row: int) -> Scenario:
    columns = (rules.table.column("r"), rules.table.column("n"), rules.prior, *rules.rates)
    r, n, prior, phi, psi = (float(column[row]) for column in columns)
    return Scenario(
        r,
        n,
        prior,
        phi,
        psi,
        rules.assumptions.t,
        method if METHODS[method].n0 else "unit",
        rules.assumptions.noise_model,
        rules.assumptions.m,
    )


def one(rules: Analysis, method: str, row: int) -> Blocks:
    s, text = scenario(rules, method, row), rules.table.frame["rule"].iloc[row] if "rule" in rules.table.frame else ""
    instead = [small(f"{METHODS[method].label} has no posterior, so this is Unit's.")] if s.method != method else []
    title = Heading(f"Rule {row + 1}{f': {text[:500]}' if text else ''}")
    chart = one_rule.chart(s, zoom=one_rule.is_needle(s), height=340)
    return [
        title,
        *instead,
        one_rule.sentence(s),
        chart,
        *one_rule.notes(s),
        Text("\n".join(worked_formula(s.estimate())), "formula"),
    ]


def code(rules: Analysis, method: str) -> str:
    options: Mapping[str, object] = {
        "noise_model": rules.assumptions.noise_model,
        "m": rules.assumptions.m,
        "domain_size": rules.assumptions.domain_size,
    }
    lines = [
        "import cpest",
        "",
        f'table = cpest.read_rules("{EXPORT}.csv")  # The CSV download, which holds each P(C) and η.',
        f"results = {call('cpest.estimate_rules', 'table', method=method, t=rules.assumptions.t, **options)}",
        'print(results[["r", "n", "estimate", "significance"]])',
    ]
    if len(rules.judged):
        lines.append(
            f"print({call('cpest.evaluate_rules', 'table', **options, noisy_test=rules.assumptions.noisy_test or None)})"
        )
    return "\n".join(lines)
