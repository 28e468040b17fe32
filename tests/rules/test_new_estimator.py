"""An estimator is one entry: the functions, the command and the page need no other change."""

import io
import runpy

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx

import cpest
from cpest.cli import rules as cli
from cpest.common import parameters as p
from cpest.data import PROTEIN_RULES
from cpest.estimation.formula import worked_formula
from cpest.estimation.methods import METHODS, Method
from cpest.rules.analysis import analyse
from tests.pages import said
from tests.release import record

JEFFREYS = Method(
    label="Jeffreys",
    summary="Half an example for, and half against.",
    reference="Jeffreys' prior, Beta(½, ½)",
    formula="n₀ = 1",
    n0=lambda evidence: np.ones_like(evidence.n),
    prior_mean=0.5,
)


@pytest.fixture
def wanted(monkeypatch, proteins):
    monkeypatch.setitem(METHODS, "jeffreys", JEFFREYS)
    return ((proteins.r + 0.5) / (proteins.n + 1)).tolist()


def test_jeffreys_is_right_in_the_command(wanted):
    command = runpy.run_path(cli.__file__)["estimate"]  # Defined anew, now that METHODS has the entry.
    result = CliRunner().invoke(command, [str(PROTEIN_RULES), "--method", "jeffreys"])
    assert pd.read_csv(io.BytesIO(result.stdout_bytes)).estimate.tolist() == approx(wanted)
    assert "jeffreys" in CliRunner().invoke(command, ["--help"]).output


def test_jeffreys_is_right_on_the_page_and_in_the_snippet(wanted):
    app, downloads = record.visit("/rules?method=jeffreys&rule=1")
    files = record.exported(downloads)
    table = pd.read_csv(io.BytesIO(files["cpest-rules.csv"]))
    assert table.estimate.tolist() == approx(wanted)
    assert record.run_snippet(app, files)["results"].estimate.tolist() == approx(wanted)
    assert f"({table.r[0]:g} + 1 × 0.5)/({table.n[0]:g} + 1) = {wanted[0]:.6g}" in said(app)
    assert "Jeffreys" in downloads["cpest-rules.html"]().decode().partition("(Table 3)")[2].partition("</table>")[0]


def test_an_entry_that_uses_m_follows_it(monkeypatch, proteins):
    doubled = Method("2m", "", "", "n₀ = 2 × {m} = {n0}", n0=lambda evidence: 2 * evidence.m, parameters=(p.M,))
    monkeypatch.setitem(METHODS, "doubled", doubled)
    rules = analyse(proteins, m=1)
    assert rules.estimate("doubled").value == approx(rules.assuming(m=2).estimate("m").value)
    assert rules.assuming(m=5).estimate("doubled").value == approx(rules.assuming(m=10).estimate("m").value)
    assert worked_formula(cpest.estimate(1, 2, 0.3, method="doubled", m=5))[0] == "n₀ = 2 × 5 = 10"
