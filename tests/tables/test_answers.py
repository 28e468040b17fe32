"""Words such as "unknown" leave an outcome open, and are ordinary words in a condition."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, export_text

import cpest
from cpest import networks
from cpest.model.outcome import likely_outcomes
from cpest.networks.samples import rarest
from cpest.tables.data import read_data_table
from tests.tables.files import read


def shifts(*outcomes):
    """Each shift has 60, 30 and 10 rows of the three outcomes."""
    return pd.DataFrame({"shift": ["day", "night"] * 100, "y": np.repeat(outcomes, [120, 60, 20])})


@pytest.mark.parametrize(
    "outcomes",
    [("yes", "no", "Unknown"), ("yes", "no", "pending"), ("1", "0", "don't know"), ("left", "stayed", "not recorded")],
)
def test_an_outcome_that_is_not_known_is_not_counted(outcomes):
    rows, target = shifts(*outcomes), f"y = {outcomes[0]}"
    for count in (
        lambda: cpest.ask(rows, target, "shift = day"),
        lambda: cpest.count_rules([f"shift = day => {target}"], rows),
    ):
        with pytest.warns(cpest.CpestWarning, match="taken as missing where 'y' is .*: 20 rows"):
            assert count()[["r", "n"]].values.tolist() == [[60, 90]]
    assert cpest.count_rules([f"shift = day => {target}"], rows, kinds={"y": "words"}).n[0] == 100


def test_elsewhere_it_is_a_word():
    rows = shifts("yes", "no", "unknown")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        counted = cpest.count_rules(["y != yes => shift = day", "shift = day => y = unknown"], rows)
        assert counted[["r", "n"]].values.tolist() == [[40, 80], [10, 100]]
        assert cpest.count_rules(["shift = day => y = paid"], shifts("paid", "lost", "pending")).n[0] == 100


def test_another_tools_rules_count_it_as_a_class():
    rows = shifts("yes", "no", "unknown").assign(x=np.arange(200) % 2)
    tree = DecisionTreeClassifier(max_depth=1).fit(rows[["x"]], rows.y)
    assert cpest.count_rules(export_text(tree, feature_names=["x"]), rows, target="y").n.tolist() == [100, 100]


def test_a_network_says_that_it_is_a_state():
    net, data = networks.network_from_edges("shift -> y", shifts("yes", "no", "unknown"))
    with pytest.warns(cpest.CpestWarning, match="'unknown' is a state of 'y'"):
        networks.estimate(net, data, "y = yes")


def test_among_numbers_it_is_missing_however_common():
    assert read(pd.DataFrame({"age": [*map(str, range(20, 60)), *["unknown"] * 30]}))["age"].missing_count == 30


def test_the_ways_to_write_yes_are_one():
    table = read(pd.DataFrame({"y": ["yes", "yes", "Y", "1", "no", "no", "N", "FALSE", "unknown"]}))
    assert table["y"].values[table["y"].codes].tolist() == [*["yes"] * 4, *["no"] * 4, "unknown"]
    assert read_data_table("y\nTRUE\n0\nmaybe", like=table.schema)["y"].values.tolist() == ["yes", "no", "maybe"]
    assert read(pd.DataFrame({"y": ["1", "2", "Y", "N"] * 5}))["y"].value_count == 4


def test_it_is_not_offered_as_the_outcome():
    rows = shifts("yes", "no", "unknown")
    assert likely_outcomes(read(rows), ["y"]) == ["y = no", "y = yes"]
    assert rarest(rows.y) == "no"
