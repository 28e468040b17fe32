import io

import pandas as pd
import pytest
from click.testing import CliRunner

import cpest
from cpest import lab
from cpest.cli import commands
from cpest.data import PROTEIN_RULES
from tests.conftest import SAMPLES

NETWORK = ["network", SAMPLES / "networks/lawn.net", SAMPLES / "lawn.csv"]


def run(*arguments, given=None):
    return CliRunner().invoke(commands, list(map(str, arguments)), input=given, catch_exceptions=False)


def table(*arguments, given=None):
    result = run(*arguments, given=given)
    assert result.exit_code == 0, result.stderr
    return pd.read_csv(io.StringIO(result.stdout))


def test_estimate_writes_full_precision():
    row = table("estimate", "-", "--prior", 0.3, "--noise", 0.1, "--method", "m", "--m", 5, given="r;n\n17;20").iloc[0]
    wanted = cpest.estimate(17, 20, 0.3, noise=0.1, method="m", m=5)
    assert (row.estimate, row.significance, row.lower, row.upper) == (
        wanted.value,
        wanted.significance,
        *wanted.interval(),
    )


def test_a_class_may_hold_an_equals_sign():
    assert table("estimate", SAMPLES / "rules/arules-write.csv", "--prior", "survived=no=0.2").prior.tolist() == [
        0.2,
        0.4,
    ]


def test_columns_are_mapped():
    assert table("estimate", "-", "--prior", 0.3, "--column", "r=a", "--column", "wrong=b", given="a,b\n3,1").n[0] == 4


def test_evaluate_has_a_row_for_each_method_and_notes_apart():
    assert table("evaluate", PROTEIN_RULES, "--domain-size", 10_000).method.nunique() == 8
    assert "Read 90 rules" in run("evaluate", PROTEIN_RULES).stderr


def test_network():
    row = table(*NETWORK, "--query", "wet=True", "--evidence", "rain=None", "--evidence", "sprinkler=NA").iloc[0]
    assert (row.wrong_ml, row.right_ml, row.bayes) == (0, 0, pytest.approx(0.25))


def test_count():
    assert table("count", "-", SAMPLES / "passengers.csv", given="sex = female => survived = yes").n[0] == 4


def test_lab_writes_a_rule_table():
    read = cpest.read_rules(run("lab", "krk", "--noise", 0.1, "--seed", 3).stdout_bytes)
    pd.testing.assert_frame_equal(read, lab.run("krk", noise=0.1, seed=3).table, check_dtype=False, check_like=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["estimate", "no-such-file.csv"], "Cannot open"),
        (["estimate", SAMPLES / "rules/anyburl.txt"], "--prior"),
        (["estimate", PROTEIN_RULES, "--noise", 0.7], "0.7"),
        (["estimate", PROTEIN_RULES, "--prior", "sheet=0.2"], "no class 'sheet'"),
        (["estimate", SAMPLES / "passengers.csv"], "--column"),
        (["evaluate", SAMPLES / "rules/spmf.txt"], "test_r"),
        ([*NETWORK, "--query", "rain"], "'rain' needs a value"),
        (["estimate", PROTEIN_RULES, "--column", "r"], "NAME=VALUE"),
        (["lab", "chess"], "'krk'"),
    ],
)
def test_bad_input_exits_with_2_and_no_partial_result(arguments, message):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_the_order_of_unnamed_classes_can_be_given():
    rules = table("estimate", SAMPLES / "rules/wild/orange-order.txt", "--class-order", "small,medium,large")
    assert rules[["r", "n"]].to_numpy().tolist()[:3] == [[18, 18], [28, 28], [2, 2]]


def test_data_is_read_with_the_given_names_marks_and_encoding(tmp_path):
    (tmp_path / "data").write_bytes("ж,да\nж,нет\nж,NA\nм,нет\n".encode("cp1251"))
    flags = "--names", "sex,saved", "--missing", "NA", "--encoding", "cp1251"
    rules = table("count", "-", tmp_path / "data", *flags, given="sex = ж => saved = да".encode("cp1251"))
    assert rules[["r", "n"]].to_numpy().tolist() == [[1, 2]]
