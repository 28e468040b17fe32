"""`compare`: a column's values, their gaps, and which really differ."""

import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from plotly.graph_objects import Figure
from scipy.stats import fisher_exact

import cpest
from cpest.cli import commands
from cpest.data import STAFF
from cpest.questions.comparing.verdicts import fisher
from tests.comparing.tables import BERKELEY, PAGES, batters, offers

ANSWER, GAP = ["estimate", "lower", "upper", "r", "n"], ["gap", "gap_lower", "gap_upper", "chance_higher"]


@pytest.fixture(scope="module")
def staff():
    return cpest.Questions(STAFF, "left = yes")


def named(table):
    return table[table["verdict"].isin(["above", "below"])].set_index("value")["verdict"].to_dict()


def test_two_values_come_close_to_two_separate_rates():
    table = cpest.compare(PAGES, "clicks / views", "page")
    separate = cpest.difference(cpest.estimate(31, 140, 0.2), cpest.estimate(18, 120, 0.2))
    b, a = table[GAP].to_numpy()
    assert b == pytest.approx([separate.value, *separate.interval(), separate.probability_above(0)], abs=0.015)
    assert a == pytest.approx([-b[0], -b[2], -b[1], 1 - b[3]], abs=1e-4)
    assert repr(table).startswith("The rate of clicks out of views is 7 points higher")
    assert "cannot yet be told apart" in table.attrs["summary"]


@pytest.mark.parametrize("views", [50, 1000, 10**6])
def test_one_click_against_none_settles_nothing(views):
    table = cpest.compare(PAGES.assign(clicks=[1, 0], views=views), "clicks / views", "page")
    assert table["chance_higher"][0] < 0.9
    assert table["upper"][1] > 1 / views


def test_a_lucky_batter_ranks_below_a_great_one():
    table = cpest.compare(batters(), "hits / at_bats", "batter")
    assert table["value"][0] == "Great"
    assert table["estimate"].is_monotonic_decreasing
    assert named(table).items() >= {"Great": "above", "Poor": "below"}.items()
    assert "Lucky" not in named(table)


@pytest.mark.parametrize(
    "derived", ["(hits / at_bats).round(3)", "(100 * hits / at_bats).round(0)", "1 - hits / at_bats", "at_bats - hits"]
)
def test_a_column_that_is_worked_out_from_the_counts_changes_nothing(derived):
    rows = batters(60)
    with pytest.warns(cpest.CpestWarning, match="giving 'hits / at_bats' away: 'other'"):
        table = cpest.compare(rows.assign(other=rows.eval(derived, engine="python")), "hits / at_bats", "batter")
    assert table.equals(cpest.compare(rows, "hits / at_bats", "batter"))


def test_a_dose_that_predicts_the_rate_well_is_not_taken_for_it():
    doses = pd.DataFrame({"dose": [10, 20, 30, 40, 50], "dead": [11, 21, 29, 42, 49], "tested": 100})
    assert cpest.Questions(doses, "dead / tested").columns == ["dose"]


def test_a_few_batters_keep_their_own_counts_beside_a_team():
    rows = batters(20).assign(team=list("abcd") * 5)
    great = cpest.compare(rows, "hits / at_bats", "batter").set_index("value").loc["Great"]
    assert 0.32 < great["lower"] < 1787 / 5210 < great["upper"] < 0.365


def test_the_estimates_are_those_of_ask(staff):
    table = staff.compare("role")
    asked = staff.ask([{"role": value} for value in table["value"]])
    assert table[ANSWER].to_numpy() == pytest.approx(asked[ANSWER].to_numpy())
    table = staff.compare("role", within="overtime")
    asked = staff.ask([{"role": row.value, "overtime": row.segment} for row in table.itertuples()])
    assert table[ANSWER].to_numpy() == pytest.approx(asked[ANSWER].to_numpy())


def test_many_words_get_the_answers_of_ask_too():
    rows = batters(60).assign(team=list("abc") * 20)
    rows.loc[5:7, "batter"] = None
    questions = cpest.Questions(rows, "hits / at_bats")
    table = questions.compare("batter")
    asked = questions.ask([{"batter": value.replace("(missing)", "is missing")} for value in table["value"]])
    assert table[ANSWER].to_numpy() == pytest.approx(asked[ANSWER].to_numpy())


def test_a_segment_has_its_own_baseline():
    table = cpest.compare(BERKELEY, "admitted / applied", "gender", baseline="MALE", within="dept")
    estimates = table.pivot_table("estimate", "segment", "value")
    women = table[table["value"] == "female"].set_index("segment")
    assert women["gap"].tolist() == pytest.approx((estimates["female"] - estimates["male"]).tolist())
    assert women.index[women["verdict"] == "above"].tolist() == ["A"]
    assert set(table[table["value"] == "male"]["verdict"]) == {"baseline"}


def test_two_questions_have_the_gap_of_their_two_values(staff):
    row, gap = staff.compare("overtime").iloc[0], staff.difference("overtime = yes", "overtime = no")
    assert [gap.value, *gap.interval()] == pytest.approx(row[GAP[:3]].tolist(), abs=0.002)


def test_two_questions_on_nearly_the_same_rows_have_a_narrow_gap(staff):
    pair = ["overtime = yes and age > 20", "overtime = yes"]
    answers = staff.posterior(pair)
    independent = cpest.difference(answers.take([0]), answers.take([1])).interval()
    assert np.ptp(staff.difference(*pair).interval()) < np.ptp(independent) / 2


def test_numbers_and_dates_are_cut_and_gaps_are_a_value():
    table = offers(300).assign(day=pd.date_range("2020-01-01", periods=300))
    table.loc[:19, "age"] = np.nan
    questions = cpest.Questions(table, "bought")
    ages = questions.compare("age", baseline=18).set_index("value")
    assert (ages["n"].sum(), ages.loc["(missing)", "n"]) == (300, 20)
    youngest = ages.index[ages["verdict"] == "baseline"][0]
    assert ages.loc[youngest, "n"] == (table["age"] <= int(youngest.removeprefix("up to "))).sum()
    days = questions.compare("day").set_index("value")
    assert (days["n"].sum(), days.loc["before 2020-03-01", "n"]) == (300, 60)


def test_each_ticked_box_is_held_against_the_rows_without_it():
    ways = np.random.default_rng(0).choice(["bike", "bus", "car", "bike; bus", "bus; car", "bike; bus; car", ""], 400)
    has_bike = np.char.count(ways, "bike") > 0
    rows = pd.DataFrame({"ways": ways, "late": np.arange(400) % 10 < np.where(has_bike, 2, 6)})
    table = cpest.compare(rows, "late", "ways").set_index("value")
    assert set(table.index) == {"bike", "bus", "car", "(missing)"}
    assert table.loc["bike", ["n", "verdict"]].tolist() == [has_bike.sum(), "below"]
    assert table.loc["bike", "gap"] == pytest.approx(-0.4, abs=0.08)
    with pytest.raises(cpest.InputError, match="none is a baseline"):
        cpest.compare(rows, "late", "ways", baseline="bus")


def test_a_value_without_trials_keeps_its_row():
    rows = pd.concat([PAGES, pd.DataFrame([["C", 0, 0]], columns=PAGES.columns)])
    table = cpest.compare(rows, "clicks / views", "page").set_index("value")
    assert table.loc["C", "n"] == 0
    assert table[GAP].notna().all(axis=None)


def test_noise_widens_the_true_gap():
    rows = PAGES.assign(clicks=[1800, 3100], views=10_000)
    assert cpest.compare(rows, "clicks / views", "page", noise=0.1)["gap"][0] == pytest.approx(0.13 / 0.8, abs=0.003)


def test_a_few_people_do_not_make_a_difference_real():
    person = np.repeat(np.arange(12), 30)
    rows = pd.DataFrame({"person": person, "arm": np.where(person < 6, "a", "b")})
    rows["sick"] = np.isin(person, (0, 1, 2, 3, 6, 7)) ^ (np.arange(360) % 10 == 0)
    assert named(cpest.compare(rows.drop(columns="person"), "sick", "arm")) == {"a": "above", "b": "below"}
    assert not named(cpest.compare(rows, "sick", "arm", groups="person"))
    assert len(named(cpest.compare(rows, "sick", "person", groups="person"))) == 12


def test_equal_rates_are_seldom_told_apart():
    rng, tables = np.random.default_rng(0), batters(40)
    draws = (tables.assign(hits=rng.binomial(tables["at_bats"], 0.05)) for _ in range(60))
    assert sum(bool(named(cpest.compare(rows, "hits / at_bats", "batter"))) for rows in draws) <= 3


@pytest.mark.parametrize(("r", "n", "s", "m"), [(2, 2, 3, 100), (0, 7, 40, 90), (18, 120, 31, 140)])
def test_the_test_is_fishers(r, n, s, m):
    tails = [fisher_exact([[r, n - r], [s, m - s]], side).pvalue for side in ("less", "greater")]
    assert fisher(*np.array([[r / n], [n], [s / m], [m]])) == pytest.approx(2 * min(tails))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "colour"}, "no column 'colour'"),
        ({"by": "left"}, "it is the outcome"),
        ({"by": "role", "baseline": "pilot"}, "'pilot' is no value of 'role'"),
        ({"by": "role", "within": "role"}, "is the one that is compared"),
        ({"by": "role", "adjust": ["left"]}, "it is the outcome"),
    ],
)
def test_bad_options_are_refused_by_name(staff, options, message):
    with pytest.raises(cpest.InputError, match=message):
        staff.compare(**options)


def test_the_command_gives_the_table_and_the_sentence(tmp_path):
    BERKELEY.to_csv(path := tmp_path / "berkeley.csv", index=False)
    flags = ["--target", "admitted / applied", "--by", "gender", "--baseline", "male", "--adjust"]
    result = CliRunner().invoke(commands, ["compare", str(path), *flags])
    assert pd.read_csv(io.StringIO(result.stdout))["gap"].tolist() == pytest.approx([0, 0.018], abs=0.001)
    assert "the picture changes" in result.stderr


def test_the_plot_draws_both_ends_and_keeps_text_as_text():
    table = cpest.compare(batters().replace("Great", "<b>Great"), "hits / at_bats", "batter")
    figure = Figure(cpest.plot.comparison(table, most=6).to_dict())
    assert figure.layout.yaxis.ticktext[::5] == ("&lt;b&gt;Great", table["value"].iloc[-1])
    alike = cpest.compare(BERKELEY, "admitted / applied", "gender", adjust=True)
    assert cpest.plot.comparison(alike).data[-1].x == pytest.approx(alike["raw_gap"].to_numpy())
