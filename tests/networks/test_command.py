import io

import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx
from scipy import stats

from cpest import networks
from cpest.cli import commands
from cpest.networks.learning import sampler

ROWS = "bili;ill\n0,5;no\n7;yes\n9;yes\n3;no\n4;-\n"


@pytest.fixture
def run(tmp_path):
    graph = networks.Network({"bili": ["≤ 2.5", "> 2.5"], "ill": ["yes", "no"]}, {"ill": ["bili"]})
    networks.write_network(networks.fit(graph, pd.DataFrame({"bili": [1], "ill": ["no"]})), tmp_path / "liver.bif")

    def invoke(*flags, rows=ROWS):
        question = ["--query", "ill=yes", "--evidence", "bili=5.0", "--missing", "-"]
        return CliRunner().invoke(commands, ["network", str(tmp_path / "liver.bif"), "-", *question, *flags], rows)

    return invoke


def only_row(result):
    assert result.exit_code == 0, result.output
    return pd.read_csv(io.BytesIO(result.stdout_bytes)).iloc[0]


def test_the_result_has_its_interval_and_says_what_was_asked(run):
    row, beta = only_row(run("--keep-incomplete", "--level", "0.8", "--t", "0.1")), stats.beta(3, 2)
    assert (row.wrong_ml, row.bayes) == approx((2 / 3, 3 / 5))
    assert (row.lower, row.upper) == approx(beta.interval(0.8), abs=0.01)
    assert row.significance == approx(beta.cdf(0.7) - beta.cdf(0.5), abs=0.015)
    assert (row.rows, row.matching_rows, row["query"], row.evidence) == (5, 4, "ill = yes", "bili > 2.5")
    assert "missing at random" in row.note


def test_the_question_is_in_the_language_of_rules(run):
    row = only_row(run("--keep-incomplete", "--query", "ill != no", "--evidence", "not bili <= 2.5"))
    assert (row["query"], row.evidence, row.bayes) == ("ill = yes", "bili > 2.5", approx(3 / 5))


def test_hidden_values_are_sampled(run):
    row = only_row(run("--keep-incomplete", rows=ROWS + ";yes\n"))
    assert row.wrong_ml == approx(3 / 4, abs=1e-4)
    assert row.converged
    assert row.lower < 3 / 5 < row.bayes < row.upper


def test_incomplete_rows_are_refused_or_left_out_without_the_flag(run):
    refused = run()
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "--keep-incomplete" in refused.stderr
    assert only_row(run("--skip-bad-rows")).rows == 4


def test_the_estimates_stand_where_the_interval_is_too_large_to_draw(run, monkeypatch):
    monkeypatch.setattr(sampler, "MOST_CELLS_TO_DRAW", 1)
    row = only_row(run("--keep-incomplete"))
    assert (row.bayes, pd.isna(row.lower)) == (approx(3 / 5), True)
    assert "too large to draw an interval" in row.note


def test_each_row_of_a_file_gets_its_estimates_and_the_file_its_scores(run, tmp_path):
    (tmp_path / "new.csv").write_text("name;bili;ill\nA;8,5;yes\nB;1;yes\nC;-;\n")
    assert "not both" in run("--rows", str(tmp_path / "new.csv")).stderr
    flags = ["--query", "ill=yes", "--missing", "-", "--keep-incomplete", "--rows", str(tmp_path / "new.csv")]
    result = CliRunner().invoke(commands, ["network", str(tmp_path / "liver.bif"), "-", *flags], ROWS)
    table = pd.read_csv(io.BytesIO(result.stdout_bytes), sep=";", decimal=",")
    assert list(table.name) == ["A", "B", "C"]
    assert list(table.bayes) == approx([3 / 5, 1 / 3, 5 / 7 * 3 / 5 + 2 / 7 / 3])
    assert "Bayes on 2 cases: accuracy 0.500" in result.stderr
    assert "From 0.5 to 0.7: 0.60 promised, 1.00 observed, in 1 case." in result.stderr
