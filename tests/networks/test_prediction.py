import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from pytest import approx

from cpest import CpestWarning, networks
from tests.conftest import refusal
from tests.networks.oracles import random_network, seeds, with_gaps

ASIA = networks.asia()
ROWS = networks.sample(ASIA, 400)
BRONCHITIS = {"bronc": "yes"}


def assert_equal_to_estimate(net, data, query, cases, tolerance):
    predicted = networks.predict(net, data, query, cases)
    for label, row in cases.iterrows():
        answer, own = networks.estimate(net, data, query, row), predicted.loc[label]
        assert own.wrong_ml == approx(np.nan if answer.wrong_ml is None else answer.wrong_ml, abs=1e-6, nan_ok=True)
        assert own.right_ml == approx(answer.right_ml, abs=1e-4)
        assert own.bayes == approx(answer.bayes, abs=tolerance)


@pytest.mark.parametrize("query", [{"v1": "s0"}, {"v4": "s1"}, {"v0": "s1", "v3": "s0"}], ids=str)
@settings(max_examples=8)
@given(seed=seeds)
def test_each_row_has_the_answer_of_estimate_even_from_few_rows(query, seed):
    rng = np.random.default_rng(seed)
    net = random_network(rng, 5)
    cases = with_gaps(rng, networks.sample(net, 6, seed=seed + 1), 0.4)
    assert_equal_to_estimate(net, networks.sample(net, 12, seed=seed), query, cases, 1e-9)


def test_each_row_has_the_answer_of_estimate_where_the_data_has_gaps():
    rng = np.random.default_rng(0)
    cases = with_gaps(rng, networks.sample(ASIA, 3, seed=1), 0.3)
    assert_equal_to_estimate(ASIA, with_gaps(rng, ROWS[:60], 0.3), BRONCHITIS, cases, 0.01)


def test_rows_keep_their_order_labels_and_other_columns_even_if_nothing_is_known():
    cases = pd.DataFrame({"Smoke": ["yes", None, "?", "YES"], "ward": [7, None, 8, 9]}, index=list("dcba"))
    predicted = networks.predict(ASIA, ROWS, BRONCHITIS, cases, methods=["bayes"])
    smoker, anyone = (networks.estimate(ASIA, ROWS, BRONCHITIS, known).bayes for known in ({"smoke": "yes"}, {}))
    assert predicted.drop(columns="bayes").equals(cases)
    assert list(predicted.bayes) == approx([smoker, anyone, anyone, smoker])
    assert "2 of 4 rows have missing values: 2 in 'smoke'. No case has a value for 'asia'" in " ".join(
        predicted.attrs["notes"]
    )
    assert list(networks.predict(ASIA, ROWS, BRONCHITIS, [{"smoke": "yes"}, {}]).bayes) == approx([smoker, anyone])
    assert "scores" not in predicted.attrs


def test_cases_with_their_outcome_are_scored_and_calibrated():
    cases = networks.sample(ASIA, 3000, seed=1)
    predicted = networks.predict(ASIA, networks.sample(ASIA, 5000), BRONCHITIS, cases, methods=["bayes"])
    [score], true = predicted.attrs["scores"], cases.bronc == "yes"
    assert score["accuracy"] == approx(((predicted.bayes > 0.5) == true).mean())
    assert score["brier"] == approx(2 * ((predicted.bayes - true) ** 2).mean())
    bands = pd.DataFrame(predicted.attrs["calibration"])
    assert bands.cases.sum() == 3000
    assert bands.cases @ bands.observed == approx(true.sum())
    assert (abs(bands.promised - bands.observed) < 2 / np.sqrt(bands.cases)).all()


def test_a_value_that_is_no_state_is_unknown_with_a_note_or_skipped():
    text = "smoke,dysp\nyes,no\nsometimes,no\n"
    with pytest.warns(CpestWarning, match="no state 'sometimes'.*row 3"):
        predicted = networks.predict(ASIA, ROWS, BRONCHITIS, text)
    assert predicted.bayes[1] == approx(networks.estimate(ASIA, ROWS, BRONCHITIS, "dysp = no").bayes)
    assert list(networks.predict(ASIA, ROWS, BRONCHITIS, text, skip_bad_rows=True).smoke) == ["yes"]
    assert "but none of 'asia'" in refusal(networks.predict, ASIA, ROWS, BRONCHITIS, "a,b\nx,y\n")
    assert "but none of 'asia'" in refusal(networks.predict, ASIA, ROWS, BRONCHITIS, [{"a": "x"}])
    assert "no cases" in refusal(networks.predict, ASIA, ROWS, BRONCHITIS, [])


@pytest.mark.parametrize(
    "values",
    [pd.to_datetime(["2024-01-01", "2024-06-01"]), pd.date_range("2024-01-01", periods=40), pd.Index(["a ", "b"])],
    ids=["two dates", "many dates", "padded"],
)
def test_a_frame_its_file_and_its_rows_get_the_same_answers(values):
    table = pd.DataFrame({"x": values.repeat(40 // len(values)), "y": ["a"] * 15 + ["b"] * 25})
    net, data = networks.network_from_edges("x -> y", table)
    cases = table.iloc[[0, -1]]
    wanted = [networks.estimate(net, data, {"y": "a"}, row).bayes for _, row in cases.iterrows()]
    assert wanted[0] > 0.7 > 0.1 > wanted[1]
    for rows in (cases, cases.to_csv(index=False)):
        assert list(networks.predict(net, data, {"y": "a"}, rows).bayes) == approx(wanted)


def test_a_number_falls_into_no_bin_of_dates():
    table = pd.DataFrame({"seen": pd.date_range("2024-01-01", periods=40), "y": ["a", "b"] * 20})
    net, data = networks.network_from_edges("seen -> y", table)
    assert "has no state" in refusal(networks.estimate, net, data, {"y": "a"}, {"seen": 2024})
    assert "'seen'; the cases have '45300'" in refusal(networks.predict, net, data, {"y": "a"}, "seen,y\n45300,a\n")


def test_findings_are_the_answers_without_each_and_with_each_further_one():
    known = {"smoke": "yes", "xray": "yes", "asia": "no"}
    why = networks.explain(ASIA, ROWS, {"lung": "yes"}, known)

    def bayes(query, evidence):
        return networks.estimate(ASIA, ROWS, query, evidence).bayes

    assert why.estimate == approx(bayes({"lung": "yes"}, known))
    for name, estimate in zip(known, why.without.estimate, strict=True):
        assert estimate == approx(bayes({"lung": "yes"}, {other: known[other] for other in known if other != name}))
    answers = np.array([bayes({"lung": "yes"}, known | {"dysp": state}) for state in ("yes", "no")])
    chance = bayes({"dysp": "yes"}, known)
    dysp = why.unknown.set_index("column").loc["dysp"]
    assert (dysp.lowest, dysp.highest) == approx(sorted(answers))
    assert dysp.expected_change == approx(abs(answers - why.estimate) @ [chance, 1 - chance])
    assert why.unknown.expected_change.is_monotonic_decreasing
    assert "bronc" not in set(why.unknown.column)


@settings(max_examples=15)
@given(seeds)
def test_a_finding_is_cut_off_exactly_when_it_cannot_move_the_answer(seed):
    rng = np.random.default_rng(seed)
    net = random_network(rng, 6)
    asked, *observed = map(str, rng.permutation(list(net.states))[:4])
    why = networks.explain(net, networks.sample(net, 997, seed=seed), {asked: "s0"}, dict.fromkeys(observed, "s0"))
    assert list(why.without.cut_off) == list(abs(why.without.estimate - why.estimate) < 1e-13)


def test_the_scores_are_those_of_the_answers_that_are_shown():
    net, data = networks.network_from_edges("grade", "grade\n" + "a\n" * 4 + "b\n" * 3 + "c\n" * 3)
    cases = networks.predict(net, data, "grade = c", data, methods=["wrong_ml"])
    [score] = cases.attrs["scores"]  # Each is told 0.3, so "not c", which is right for seven.
    assert (score["accuracy"], score["brier"]) == pytest.approx((0.7, 2 * 0.3 * 0.7))


def test_new_cases_are_read_as_the_data_was_and_keep_their_places():
    ages = [*range(20, 60), *[-99] * 10]
    rows = [f"{age};{1000 + 40 * place},5;{13 + place % 9}/01/2024;{place % 3 == 0}" for place, age in enumerate(ages)]
    text = "\n".join(["age;pay;seen;ill", *rows])
    cuts = {"age": [40], "pay": [1200], "seen": ["2024-01-15"]}
    net, data = networks.network_from_edges("ill -> *", text, cuts=cuts, keep_incomplete=True)
    predicted = networks.predict(net, data, "ill = True", "age;pay;seen\n-99;1.500;02/01/2024\n;;\n30;;\n")
    cases = ["pay > 1200 and seen = 2024-01-02", "", "age = 30"]
    assert list(predicted.bayes) == approx([networks.estimate(net, data, "ill = True", case).bayes for case in cases])


def test_a_part_of_a_column_is_a_variable_in_new_cases_too():
    table = pd.DataFrame({"seen": pd.date_range("2024-01-01", periods=70)})
    table["y"] = np.where(table.seen.dt.day_of_week == 0, "a", "b")
    net, data = networks.network_from_edges("weekday of seen -> y", table)
    assert list(networks.predict(net, data, "y = a", table[["seen"]].head(2)).bayes) == approx([11 / 12, 1 / 12])
