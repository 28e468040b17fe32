"""Each kind of column, what cpest does about its cells unasked, and how `kinds` decides otherwise."""

import numpy as np
import pandas as pd
import pytest

import cpest
from cpest.common.notes import warnings_in
from cpest.conditions.condition import meets
from cpest.conditions.parser import Parser
from cpest.conditions.terms import Terms
from cpest.data import DRUGS, PROTEINS, STAFF
from tests.conftest import refusal
from tests.tables.files import read
from tests.test_cli import run

AGES = [*range(18, 66)] * 3


def table_of(cells, name="x", **options):
    """A file with one column of interest. The other numbers the rows."""
    return read(
        pd.DataFrame({name: cells}).to_csv(index_label="row", sep=";" if options.pop("german", 0) else ","), **options
    )


def passing(table, text):
    """The different cells of the column x whose rows meet some conditions."""
    rows = meets(table, Parser(Terms(table), allow_absent=False).conjunction(text))
    return set(table.text("x")[rows])


@pytest.mark.parametrize("path", [STAFF, DRUGS, PROTEINS])
def test_the_example_tables_are_taken_as_they_are(path):
    table = read(path)
    assert (table.groups, table.weights, warnings_in(table.notes_on())) == (None, None, [])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["yes", "yes", "YES", "no", "No", "no"], {"yes", "no"}),
        (["New York", "New York", "new  york", "NY", "ny", "NY"], {"New York", "NY"}),
        (["low", "low.", "low", "high"], {"low", "high"}),
        (["m", "M", "M", "F", "f", "F"], {"M", "F"}),
        (["AA", "Aa", "aa"], {"AA", "Aa", "aa"}),
        (["AABB", "Aabb", "aabb"], {"AABB", "Aabb", "aabb"}),
        (["a", "A", "b"], {"a", "A", "b"}),
        (["mW", "MW", "kW"], {"mW", "MW", "kW"}),
        (["CO", "Co"], {"CO", "Co"}),
        (["yes", "-", "no", "None"], {"yes", "no"}),
        (["yes", "NA", "no", "N/A"], {"yes", "no"}),
        (["YES", "NA", "NO"], {"YES", "NO"}),
        (["EU", "NA", "APAC"], {"EU", "NA", "APAC"}),
        (["Na", "K", "Cl"], {"Na", "K", "Cl"}),
        (["None", "some", "-"], {"None", "some", "-"}),
    ],
)
def test_letter_case_and_na_among_words(cells, values):
    for rows in (cells, cells[::-1]):
        x = table_of(rows)["x"]
        assert set(x.values[~x.missing]) == values
    assert table_of(cells, kinds={"x": "words"})["x"].value_count == len(set(cells))


@pytest.mark.parametrize(
    ("usual", "marks"),
    [
        (AGES, [-99]),
        (AGES, [999]),
        (AGES, [99]),
        (AGES, [-1]),
        (AGES, [-100]),
        (AGES, [200]),
        (AGES, [997, 998, 999]),
        ([1, 2, 3, 4, 5] * 9, [-9, 99]),
        (np.linspace(-20, 35, 80).round(1), [-999.9]),
    ],
)
def test_a_number_far_from_all_others_is_missing(usual, marks):
    cells = [*usual, *marks * 12]
    for table in (table_of(cells), read(pd.DataFrame({"x": cells}))):
        assert table["x"].missing_count == 12 * len(marks)
        assert warnings_in(table.notes_on())[0].option == ("kinds", "x=numbers")
    assert table_of(cells, kinds={"x": "numbers"})["x"].missing_count == 0


@pytest.mark.parametrize(
    "cells",
    [
        [*range(18, 100)] * 2,
        [-1, 0, 1] * 20,
        [*range(-1, 40)] * 2,
        [19, 29, 49, 59, 999] * 9,
        [0] * 200 + [*range(1000, 42000, 1000)] + [99999] * 9,
    ],
)
def test_a_number_that_only_resembles_a_mark_is_kept(cells):
    assert table_of(cells)["x"].missing_count == 0


def test_zero_is_a_mark_only_where_it_cannot_be_a_value():
    assert [table_of([*AGES, *[0] * 9], name)[name].missing_count for name in ("age", "hours")] == [9, 0]


def test_a_tree_that_took_a_mark_for_a_number_keeps_its_leaves():
    from sklearn.tree import DecisionTreeClassifier

    rows = pd.DataFrame({"age": [*AGES, *[-99] * 30]}).assign(ill=lambda rows: np.where(rows.age < 30, "yes", "no"))
    tree = DecisionTreeClassifier().fit(rows[["age"]], rows.ill)
    assert cpest.count_rules(tree, rows).n.tolist() == [66, 108]


def test_a_tools_rule_takes_ticked_boxes_for_one_word():
    table = table_of(["a", "b", "c", "a;b", "a;c", "b;c"])
    assert [Terms(table, typed=typed).parse("x = a").holds(table["x"]).sum() for typed in (True, False)] == [3, 1]


def test_a_value_past_the_scale_is_a_number_and_no_question_goes_beyond_it():
    table = table_of([*range(1, 21), *[">60"] * 15, "Under 0.5"])
    assert passing(table, "x > 19") == {"20", ">60"}
    assert (passing(table, "x > 60"), passing(table, "x < 0.5")) == ({">60"}, {"Under 0.5"})
    assert "beyond 60" in refusal(passing, table, "x > 80")


def test_two_currencies_are_not_compared():
    cells = ["$5", "¥900", "$20"]
    assert "currencies '$', '¥'" in refusal(passing, table_of(cells), "x > 10")
    assert passing(table_of(cells, kinds={"x": "numbers"}), "x > 10") == {"¥900", "$20"}
    euros = table_of(["€5", "20 EUR"])
    assert passing(euros, "x > €10") == {"20 EUR"}
    assert "another currency" in refusal(passing, euros, "x > $10")


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("DeptID", [1, 2, 3] * 4, "words"),
        ("product code", [10, 20, 30] * 4, "words"),
        ("x", ["01067", "10115", "80331"], "words"),
        ("x", ["2.1", "2.9", "2.10"], "words"),
        ("app version", ["2.1", "2.9"], "words"),
        ("x", [2**60, 2**60 + 1], "words"),
        ("x", ["2.1", "2.10", "2.50", "2.05"], "numbers"),
        ("conversion", ["0.1", "0.25"], "numbers"),
        ("paid", [1, 2, 3], "numbers"),
    ],
)
def test_codes_are_words(name, cells, kind):
    assert table_of(cells, name)[name].kind == kind


def test_a_categorical_is_words_and_keeps_any_order():
    frame = pd.DataFrame({"branch": pd.Categorical([3, 1, 2]), "x": pd.Categorical(list("abc"), list("cab"), True)})
    for table in (read(frame), read(frame, missing=["-"])):
        assert not table["branch"].numeric
        assert passing(table, "x >= a") == {"a", "b"}


def test_whole_numbers_past_2_to_the_53_stay_apart():
    big = [2**53, 2**53 + 1, 2**53 + 2]
    for table in (table_of(big), read(pd.DataFrame({"x": big}))):
        assert passing(table, f"x = {big[1]}") == {str(big[1])}
        assert passing(table, f"x > {big[0]}") == set(map(str, big[1:]))


SCALE = ["always", "never", "often", "rarely"]
BANDS = ["18-29", "30-44", "45-59", "60+", "under 18"]
PAY = ["<$25k", "$25k-$50k", "$50,000 to $100,000", "over $100k"]


@pytest.mark.parametrize(
    ("cells", "text", "expected"),
    [
        (SCALE, "x >= often", {"often", "always"}),
        (SCALE, "never < x <= Often", {"rarely", "often"}),
        (SCALE, "x > always", set()),
        ([*SCALE, "Don't know"], "x < often", {"never", "rarely"}),
        (["Agree", "Strongly disagree", "Neutral", "Disagree"], "x <= disagree", {"Strongly disagree", "Disagree"}),
        (BANDS, "x >= 45", {"45-59", "60+"}),
        (BANDS, "x <= 29", {"under 18", "18-29"}),
        (BANDS, "x > 30-44", {"45-59", "60+"}),
        (BANDS, "x = 25", {"18-29"}),
        (BANDS, "x = 30-44", {"30-44"}),
        (BANDS, "x = 30-59", {"30-44", "45-59"}),
        (PAY, "x > 50000", set(PAY[2:])),
        (["(0, 10]", "(10, 20]", "(20, 30]"], "x > 10", {"(10, 20]", "(20, 30]"}),
        (["0", "1", "2", "3+"], "x >= 2", {"2", "3+"}),
    ],
)
def test_ordered_words_and_bands_are_compared(cells, text, expected):
    assert passing(table_of(cells), text) == expected


def test_a_threshold_within_a_band_or_off_the_scale_is_refused():
    assert "within the band '45-59'" in refusal(passing, table_of(BANDS), "x > 50")
    assert "no place in the order" in refusal(passing, table_of(SCALE), "x > 2")


def test_an_order_can_be_given_in_python_and_on_the_command_line(tmp_path):
    cells = ["lots", "nil", "some"]
    x = table_of(cells, kinds={"x": ["nil", "some", "lots"]})["x"]
    assert (x.numeric, x.numbers.tolist(), x.show(1), x.parse("Lots")) == (True, [2, 0, 1], "some", 2)
    assert "lacks 'some'" in refusal(table_of(cells, kinds={"x": ["nil", "lots"]}).__getitem__, "x")
    assert "must be one of" in refusal(table_of, cells, kinds={"x": "text"})
    (tmp_path / "rules.txt").write_text("x >= some => y = 1")
    (tmp_path / "data.csv").write_text("x,y,Freq\nlots,1,3\nnil,0,4\nsome,0,5")
    arguments = ["count", tmp_path / "rules.txt", tmp_path / "data.csv", "--kind", "x=nil,some,lots"]
    assert ",3,8," in run(*arguments).stdout
    assert ",1,2," in run(*arguments, "--no-counts").stdout


@pytest.mark.parametrize("separator", [";", ", ", "|"])
def test_a_cell_of_ticked_boxes_counts_for_each(separator):
    cells = [separator.join(cell.split()) for cell in ("bus", "bike", "car", "bus bike", "car bike", "car bus")]
    table = table_of(cells)
    assert passing(table, "x = bike") == passing(table, "x: bike") == {cell for cell in cells if "bike" in cell}
    assert passing(table, "x = bike and x != bus") == {cells[1], cells[4]}
    assert [part.name for part in table.parts("x")] == ["x: bike", "x: bus", "x: car"]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1", "2", "1,2", "1,3", "2,3", "1,2,3"], "ticked"),
        (["1", "2", "3", "1,5", "2,5", "3,5"], "numbers"),
        (["1", "2", "1,3", "1,7", "2,3", "2,7", "3,3", "3,7"], "numbers"),
        (["Ely, UK", "York, UK", "York, US", "Ely, US", "Bath, UK", "Bath, US"], "words"),
        (["No", "Yes, often", "Yes, once", "Yes, twice"], "words"),
    ],
)
def test_commas_alone_do_not_make_ticked_boxes(cells, kind):
    assert table_of(cells)["x"].kind == kind


STAMPS = ["2024-03-02 23:59", "2024-03-03 00:00", "2024-03-03 18:30", "2024-03-04 00:00", "2024-04-01 04:10"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x <= 2024-03-03", STAMPS[:3]),
        ("x > 2024-03-03", STAMPS[3:]),
        ("x <= 2024-03-03 00:00", STAMPS[:2]),
        ("x = 2024-03-03 to 2024-03-04", STAMPS[1:4]),
        ("x = Mar 2024", STAMPS[:4]),
        ("hour of x >= 18", [STAMPS[0], STAMPS[2]]),
        ("weekday of x >= Saturday", STAMPS[:3]),
        ("month of x = April", STAMPS[4:]),
    ],
)
def test_a_day_lasts_all_day_and_a_timestamp_has_parts(text, expected):
    assert passing(table_of(STAMPS), text) == set(expected)


def test_only_parts_that_come_round_again_are_offered():
    assert [part.name for part in table_of(STAMPS).parts("x")] == ["hour of x", "weekday of x"]
    months = table_of(pd.date_range("2020-01-01", periods=30, freq="MS"))
    assert [(part.name, part.source) for part in months.parts("x")] == [("month of x", "x")]


def test_long_durations_read_back():
    frame = pd.DataFrame({"x": pd.to_timedelta([30, 1500, 2880, 2886.5], "h")})
    for x in (read(frame)["x"], read(frame.to_csv(index_label="row"))["x"]):
        assert [*map(x.show, x.numbers)] == ["30:00", "62 days 12:00", "120 days", "120 days 06:30"]
        assert [x.parse(x.show(days)) for days in x.numbers] == x.numbers.tolist()
    assert x.parse("2880:00") == 120


def test_typed_ranges_and_lists_of_amounts():
    assert (
        passing(table_of([29, 30, 39, 40]), "x = 30-39")
        == passing(table_of([29, 30, 39, 40]), "x=30 to 39")
        == {"30", "39"}
    )
    assert passing(table_of([1, 2, 1000, 2000]), "x in {1,000, 2,000}") == {"1000", "2000"}
    assert passing(table_of([1, 2, 100, 200]), "x in {100,200}") == {"100", "200"}
    tool = Terms(table_of([30, 39]), typed=False).parse("x=30-39")
    assert (tool.low, tool.high, tool.ends) == (30, 39, "(]")


def test_a_typed_number_has_its_columns_decimal_mark():
    table = table_of(["1.511,92 €", "800,00 €", "1,25 €"], german=True)
    assert passing(table, "x > 1.500") == passing(table, "x > 1500") == {"1.511,92 €"}
    assert passing(table, "x < 1,5") == passing(table, "x < 1.5") == {"1,25 €"}
    assert table["x"].parse(table["x"].show(1.125)) == 1.125


@pytest.mark.parametrize("code", [-2, -66, 150, 996])
def test_any_far_value_that_many_ages_share_is_a_code(code):
    assert (
        read(pd.DataFrame({"age": [*np.random.default_rng(0).integers(18, 66, 400), *[code] * 40]}))[
            "age"
        ].missing_count
        == 40
    )


def test_the_top_tier_is_no_code():
    table = read(pd.DataFrame({"plan": [5, 10, 20, 99] * 30, "answer": [1, 2, 3, 99] * 30}))
    assert (table["plan"].missing_count, table["answer"].missing_count) == (0, 30)


def test_a_measure_of_a_build_is_no_version():
    table = read("build time,app version\n1.5,1.5\n2.25,2.25\n3.1,3.1")
    assert (table["build time"].kind, table["app version"].kind) == ("numbers", "words")


def test_one_combination_shows_that_boxes_were_ticked():
    rows = pd.DataFrame({"travel": ["bus", "bike", "bus;bike", "car"], "y": ["yes", "no"] * 2})
    assert cpest.count_rules(["travel = bike => y = yes"], rows).n[0] == 2


def test_a_list_of_days_does_not_pass_for_their_midnights():
    rows = pd.DataFrame({"at": pd.date_range("2024-03-01 09:00", periods=4), "y": ["yes", "no"] * 2})
    assert "span of time" in refusal(cpest.count_rules, ["at in {2024-03-01, 2024-03-02} => y = yes"], rows)
    months = rows.assign(at=["2024-01", "2024-02", "2024-03", "2024-04"])
    assert cpest.count_rules(["at in {2024-01, 2024-02} => y = yes"], months).n[0] == 2


def test_a_code_with_a_letter_is_no_stray():
    column = read(pd.DataFrame({"store": [*map(str, range(40)), "15A"] * 2}))["store"]
    assert (column.kind, column.value_count, column.problems) == ("words", 41, ())
