"""New rows are read through their table's schema, also by a list that was saved."""

import json

import numpy as np
import pandas as pd
import pytest

import cpest
from cpest.tables.data import read_data_table
from tests.conftest import STORED, refusal


def assessed(rule, cells, **options):
    """One rule on the column x, saved as CSV. Its rows' outcomes alternate."""
    rows = pd.DataFrame({"x": cells, "y": np.resize(["yes", "no"], len(cells))})
    return cpest.assess_rules([f"{rule} => y = yes"], rows, **options).to_csv(index=False)


def fires(saved, cells):
    rows = pd.DataFrame({"other": range(len(cells)), "X": cells})
    results = [(cpest.apply_rules(saved, source).rule != "").tolist() for source in (rows, rows.to_csv(index=False))]
    assert results[0] == results[1]
    return results[0]


INSTANTS = pd.Series(pd.date_range("2024-03-01", periods=60, freq="7h", tz="Europe/Berlin"))
LATER = pd.Series(pd.to_datetime(["2024-07-01 19:00", "2024-07-01 10:00"])).dt.tz_localize("Europe/Berlin")


@pytest.mark.parametrize(
    ("rule", "learnt", "new", "expected"),
    [
        ("x < 25", [*range(18, 66), *[-99] * 12], [-99, 20], [False, True]),
        ("x = None", ["None", "1", "2", "3+"] * 15, ["None", "1", "2", "1"], [True, False, False, False]),
        ("x = day", ["day", "night"] * 30, ["DAY", "Night"], [True, False]),
        ("x = 00123", ["00123", "45678"] * 30, [123, 45678], [True, False]),
        ("x > 1.500", [f"{k}.511,92 €" for k in range(1, 61)], ["1.200", "1.600"], [False, True]),
        ("x >= 45", ["18-29", "30-44", "45-59", "60+"] * 15, ["60+", "30-44"], [True, False]),
        (
            "x = bike",
            ["bus", "bike", "car", "bus;bike", "car;bike", "car;bus"] * 10,
            ["tram;Bike", "bus"],
            [True, False],
        ),
        ("x < 2024-03-01", [f"{day}/02/2024" for day in range(1, 29)] * 2, ["03/02/2024", "02/03/2024"], [True, False]),
        ("hour of x >= 18", INSTANTS, LATER.dt.tz_convert("America/Los_Angeles"), [True, False]),
        ("hour of x >= 18", INSTANTS.astype(str), ["2024-03-01T17:30Z", "2024-03-01T16:30Z"], [True, False]),
    ],
)
def test_new_rows_mean_what_they_meant_in_the_table(rule, learnt, new, expected):
    assert fires(assessed(rule, learnt), new) == expected


def test_a_mark_that_the_user_named_is_saved():
    assert fires(assessed("x < 25", [*range(17, 77)], missing=["17"]), [17, 18]) == [False, True]


def test_new_rows_in_another_currency_are_refused():
    saved = assessed("x > 20", [f"${amount}" for amount in range(60)])
    assert "currencies '¥'" in refusal(fires, saved, ["¥900"])


def test_an_empty_row_keeps_its_place():
    table = read_data_table("x,y\n1,a\n2,b")
    rows = read_data_table("y,x\nA,1\n,\nb,3", like=table.schema)
    assert rows["y"].values[rows["y"].codes].tolist() == ["a", "", "b"]


@pytest.fixture(scope="module")
def patients():
    rng = np.random.default_rng(0)
    illness, pay = rng.choice(["flu", "gout"], 400).astype(object), rng.integers(30_000, 90_000, 400).astype(object)
    illness[7], pay[9], pay[11] = "leprosy", 1_234_567, "bankrupt"
    is_off = rng.random(400) < np.where((illness == "flu") & (pay.astype(str) < "6"), 0.8, 0.05)
    return pd.DataFrame({"illness": illness, "pay": pay, "off": np.where(is_off, "yes", "no")})


def test_a_saved_list_gives_nobody_away_but_keeps_its_warnings(patients):
    rules = ["illness = flu and pay < 60000 => off = yes"]
    for table in (cpest.find_rules(patients, "off = yes"), cpest.assess_rules(rules, patients)):
        saved = table.to_csv(index=False)
        assert not any(secret in saved for secret in ("leprosy", "1234567", "bankrupt"))
        with pytest.warns(cpest.CpestWarning, match="learnt on: Some cells of 'pay' were taken as missing"):
            cpest.apply_rules(saved, patients.head(3))


def test_a_saved_list_states_its_version_and_posteriors(patients):
    found = cpest.find_rules(patients, "off = yes")
    assert json.loads(found["schema"].iloc[-1])["version"] == 4
    assert (found.posterior_a / (found.posterior_a + found.posterior_b)).tolist() == pytest.approx(found.estimate)
    for cell, words in (('{"version": 5}', "needs a later cpest"), ('{"version": 4, "columns": 3}', "is damaged")):
        assert words in refusal(cpest.apply_rules, found.assign(schema=cell), patients)


def test_a_list_of_version_3_knows_its_words():
    rows = pd.read_csv(cpest.data.STAFF_NEW).head(3).assign(overtime=["YES", "no", "unpaid"])
    with pytest.warns(cpest.CpestWarning, match="In 1 row, 'overtime' is 'unpaid'"):
        cpest.apply_rules(STORED / "found-v3.csv", rows)


def test_a_check_allows_for_the_groups_and_counts_of_the_table():
    rows = pd.DataFrame({"x": list("aabb"), "y": ["yes", "no"] * 2, "Leute": [30, 10, 5, 55]})
    saved = cpest.assess_rules(["x = a => y = yes"], rows, counts="Leute").to_csv(index=False)
    assert cpest.check_rules(saved, rows).test_n.tolist() == [40]


def test_successes_out_of_trials_are_checked():
    saved = "rule,r,n,estimate,lower,upper\nx = a => clicks / views,50,500,0.1,0.08,0.13"
    checked = cpest.check_rules(saved, pd.DataFrame({"x": list("aab"), "clicks": [2, 3, 9], "views": [200, 300, 10]}))
    assert (checked.test_r[0], checked.test_n[0], checked.verdict[0]) == (5, 500, "worse")


def test_a_list_whose_groups_no_row_can_enter_says_so():
    saved = "rule,r,n,estimate,lower,upper,list_position\n"
    saved += "day < 2020-01-01 => y = 1,6,9,0.6,0.4,0.8,1\n(default) => y = 1,30,90,0.33,0.25,0.42,2"
    checked = cpest.check_rules(saved, pd.DataFrame({"day": "2024-05-06", "y": [1, 0, 0] * 50}))
    assert "None of the rows falls in any" in checked.attrs["summary"]


def test_a_typed_value_means_what_the_same_cell_does():
    cells = [*range(18, 60), *[-99] * 12, *[">60"] * 9, *[17] * 7]
    questions = cpest.Questions(pd.DataFrame({"x": cells, "y": np.resize([0, 1], 70)}), "y = 1", missing=["17"])
    assert questions.ask([{"x": -99}, "x = -99", {"x": 17}, {"x": ">60"}]).n.tolist() == [19, 19, 19, 9]
