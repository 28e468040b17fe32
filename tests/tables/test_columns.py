"""Dates, amounts, identifiers, counts, and columns that come typed."""

import datetime
import io
import itertools
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import cpest
from cpest import networks
from cpest.common.notes import of_kind
from cpest.tables.bins import bin_of
from cpest.tables.discrete import discretise
from cpest.tables.groups import dependence_notes
from tests.conftest import refusal
from tests.tables.files import column, read, workbook

DAYS = pd.date_range("2023-01-05", periods=40, freq="9D")
SHORT_DAYS = [f"{day:02}/{month:02}/2024" for day in range(1, 5) for month in range(1, 5)]


def shown(attribute):
    return [attribute.show(number) if number == number else None for number in attribute.numbers[attribute.codes]]


@pytest.mark.parametrize(
    "pattern",
    [
        *["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y", "%m/%d/%y", "%d %b %Y", "%d-%b-%y"],
        *["%B %d, %Y", "%a, %d %b %Y", "%d%b%Y", "%Y-%m-%dT00:00:00Z", "%Y-%m-%d 00:00:00+01:00", "%m/%d/%Y 12:00 AM"],
        *["%a %b %d 00:00:00 +0000 %Y", "%Y/%m/%d 12:00:00 AM GMT+1", "%d.%m.%Y 00:00 Uhr", "%Y. %m. %d.", "%F 12 AM"],
    ],
)
def test_dates_in_any_usual_form(pattern):
    x = column(*DAYS.strftime(pattern))
    assert (shown(x), x.is_identifier, x.problems) == (DAYS.strftime("%Y-%m-%d").tolist(), False, ())


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["9:05", "17:30:15", "1:00 PM", "12:10 am"], ["09:05", "17:30:15", "13:00", "00:10"]),
        (["2024-03-01 08:00", "2024-03-02", "NA"], ["2024-03-01 08:00", "2024-03-02 00:00", None]),
        (["2023-11", "2023-12", "2024-01"], ["2023-11-01", "2023-12-01", "2024-01-01"]),
        (["2023 Q4", "Q1 2024", "3. März 2024"], ["2023-10-01", "2024-01-01", "2024-03-03"]),
        (["2021-W01", "1Q2024", "Feb '21", "3 maggio 2024"], ["2021-01-04", "2024-01-01", "2021-02-01", "2024-05-03"]),
        (["3 PM", "14h30"], ["15:00", "14:30"]),
    ],
)
def test_times_months_and_quarters(cells, expected):
    x = column(*cells)
    assert shown(x) == expected
    assert x.parse(expected[0]) == x.numbers[0]


@pytest.mark.parametrize(
    "cells",
    [["10-19", "20-29"], ["1.2.10", "1.2.11"], ["May", "June"], [f"20{y:02}-{y + 1:02}" for y in range(13)], ["1:1"]],
)
def test_what_only_resembles_dates_is_words(cells):
    assert not column(*cells).holds_numbers


def test_years_of_two_digits_that_lie_far_apart_get_a_note():
    x = column("15/03/45", "30/01/88", "14/02/05")
    assert shown(x) == ["1945-03-15", "1988-01-30", "2005-02-14"]
    assert "'15/03/45' in row 2 is read as 1945-03-15" in x.problems[0]


def test_an_impossible_date_is_named_and_missing():
    x = column(*DAYS.strftime("%Y-%m-%d"), "2023-02-30")
    assert x.problems == ("'2023-02-30' in row 42 is not a date, so it is taken as missing.",)


def test_the_order_of_day_and_month_is_asked_for():
    text = "when,late\n" + "".join(f"{day},yes\n" for day in SHORT_DAYS)
    with pytest.raises(cpest.InputError, match=r"'01/02/2024' in row 3 could have the day or the month") as error:
        cpest.count_rules(["when < 2024-01-04 => late = yes"], text)
    assert error.value.remedy == "day_first"
    assert "day or the month" in refusal(networks.network_from_edges, "late -> when", text)
    assert of_kind(read(text).notes_on(), "day_first")
    rule = ["when < 02/03/2024 => late = yes"]
    assert [cpest.count_rules(rule, text, day_first=answer).n[0] for answer in (True, False)] == [9, 6]


def test_other_dates_of_the_table_settle_the_order_with_a_note():
    start = read("start,end\n01/02/2024,13/02/2024\n03/02/2024,05/03/2024")["start"]
    assert shown(start) == ["2024-02-01", "2024-02-03"]
    assert "is read with the day first" in start.problems[0]


def test_a_column_that_proves_both_orders_is_asked_about():
    assert column("13/01/2024", "01/13/2024", "02/03/2024").doubt


def test_a_threshold_is_not_guessed_where_the_column_gives_no_order():
    assert "year-month-day" in refusal(column("2024-01-01").parse, "02/03/2024")
    assert "such as 2024-01-01" in refusal(column("2024-01-01").parse, "40")


def test_dates_are_cut_into_bins_that_read_as_dates():
    table = read(pd.DataFrame({"when": DAYS}))
    states = discretise(table, ["when"], bins=2).frame["when"].cat.categories.tolist()
    assert states == ["≤ 2023-06-25", "> 2023-06-25"]
    assert [bin_of(states, day) for day in ("2023-06-25", datetime.date(2023, 6, 26))] == [0, 1]
    cut = discretise(table, ["when"], cuts={"when": ["1 Feb 2023"]})
    assert cut.frame["when"].value_counts()["≤ 2023-02-01"] == 4
    assert cut.notes == ["Cut 'when' at 2023-02-01."]


def test_a_network_with_date_bins_takes_new_rows_after_it_was_written(tmp_path):
    rows = pd.DataFrame({"when": DAYS, "late": ["yes", "no"] * 20})
    net, data = networks.network_from_edges("late -> when", rows)
    networks.write_network(networks.fit(net, data), tmp_path / "net.bif")
    again = networks.read_data(rows, networks.read_network(tmp_path / "net.bif"))
    assert again["when"].cat.codes.tolist() == data["when"].cat.codes.tolist()


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$67,349", "$950", "-$5.50", "($1,200)", "(40)", "$-"], [67349, 950, -5.5, -1200, -40, 0]),
        (["1.200 €", "3.400 €"], [1200, 3400]),
        (["1.200,50 €", "7,5 €", "1 200 €", "12,- €"], [1200.5, 7.5, 1200, 12]),
        (["(37.6)", "12.5-", "4"], [-37.6, -12.5, 4]),
        (["£1.2m", "£300k", "£2 billion"], [1.2e6, 3e5, 2e9]),
        ([f"{n},5 kg" for n in range(11)], [n + 0.5 for n in range(11)]),
        ([f"${n}/month" for n in range(11)], list(range(11))),
        (["CHF 1'200.50", "CHF 80.00"], [1200.5, 80]),
        (["₹12,34,567", "₹500"], [1234567, 500]),
        (["R$ 1.234,56", "R$ 10,00"], [1234.56, 10]),
        (["$3.459", "$3.20"], [3.459, 3.2]),
    ],
)
def test_amounts_are_numbers(cells, numbers):
    x = column(*cells)
    assert (x.numeric, x.numbers.tolist()) == (True, numbers)


def test_a_threshold_may_have_the_unit_of_its_column():
    x = column(*(f"{n} kg" for n in range(20)))
    assert x.parse("7 kg") == x.parse("7") == 7
    assert "give a number" in refusal(x.parse, "7 g")


def test_a_few_numbers_with_a_unit_and_mixed_units_stay_words():
    assert not column("36 months", "60 months").numeric
    assert not column(*(f"{n} g" for n in range(20)), "1 kg").numeric


def test_several_currencies_are_asked_about_and_brackets_of_amounts_stay_words():
    assert "currencies '$', '€'" in refusal(column("$5", "5 €").parse, "5")
    assert not column("$0-$10", "$10+").numeric
    assert not column("$", "$$").numeric


def test_the_marks_of_statistical_offices_are_missing_among_numbers():
    assert column(1, 2, "..", ":", ".").missing_count == 3


SHUFFLED = np.random.default_rng(0).permutation(200)


@pytest.mark.parametrize(
    ("name", "cells", "is_identifier"),
    [
        ("patient_id", range(100, 4000, 97), True),
        ("CustomerID", [*range(500, 540)] * 5, False),
        ("Subject", [*range(18)] * 5, False),
        ("Order No.", range(100, 4000, 97), True),
        ("x", range(1, 41), True),
        ("ticket", SHUFFLED[:120] + 70_000, True),
        ("postcode", [f"N{i % 1500}" for i in range(20_000)], False),
        ("income", range(100, 4000, 97), False),
        ("paid", range(100, 4000, 97), False),
        ("number of staff", range(100, 4000, 97), False),
        ("x", range(1950, 2020), False),
        ("x", range(0, 400, 2), False),
        ("rank", SHUFFLED, False),
        ("Wealth", SHUFFLED + 1, False),
        ("childNum", [*range(1, 16)] * 5, False),
        ("Account No", [*range(10_001, 10_016)] * 5, False),
        ("score", range(1, 61), False),
        ("yearID", range(1950, 2020), False),
        ("follower_num", np.unique(np.geomspace(10, 10**6, 80).astype(int)), False),
        ("orderid", np.unique(np.geomspace(10, 10**6, 80).astype(int)), True),
        ("townid", range(100, 4000, 97), True),
        ("store_id", [1, 2, 3] * 20, False),
        ("town", [f"N{i % 30}" for i in range(90)], False),
    ],
)
def test_identifiers(name, cells, is_identifier):
    assert column(*cells, name=name).is_identifier == is_identifier


def combinations(name):
    rows = itertools.product(["low", "high"], "fm", ["yes", "no"])
    return f"dose,sex,cured,{name}\n" + "".join(f"{','.join(row)},{7 * i % 30}\n" for i, row in enumerate(rows))


@pytest.mark.parametrize("name", ["Freq", "n", "count", "patients"])
def test_a_table_of_frequencies_is_counted_unless_that_is_undone(name):
    rule = ["dose = high => cured = yes"]
    counted = cpest.count_rules(rule, combinations(name))
    (note,) = of_kind(counted.attrs["notes"], "counts")
    assert (counted.r[0], counted.n[0], note.warns, note.option) == (40, 64, True, ("counts", "(none)"))
    counted = cpest.count_rules(rule, combinations(name), counts=name)
    assert (counted.r[0], counted.n[0], of_kind(counted.attrs["notes"], "counts")) == (40, 64, [])
    assert cpest.count_rules(rule, combinations(name), counts=False).n[0] == 4


def test_row_numbers_do_not_hide_a_table_of_frequencies():
    frame = pd.read_csv(io.StringIO(combinations("patients"))).reset_index(names="X")
    assert read(frame).counts_column == "patients"


def test_a_count_that_describes_the_examples_is_not_pointed_out():
    assert read("frequency,spent,left\n" + "".join(f"{i % 5},{i * 7},no\n" for i in range(40))).notes == ()
    assert read("count,sex\n" + "".join(f"{i},{'fm'[i % 2]}\n" for i in range(8))).notes == ()


@pytest.mark.parametrize("cell", ["-1", "2.5", "", "many"])
def test_a_bad_count_is_refused_with_its_row(cell):
    assert f"Row 3, column n: '{cell}' is not a count" in refusal(read, f"a,n\nx,1\ny,{cell}", counts="n")


TYPED = pd.DataFrame(
    {
        "single": np.array([0.1, 1.234, np.nan, 0.1], np.float32),
        "whole": pd.array([2**60 + 1, 2**60, None, 5], "Int64"),
        "flag": [True, False, True, True],
        "kind": pd.Categorical(["a ", "b", None, "a"]),
        "when": pd.to_datetime(["2024-03-31 02:30", None, "2024-01-01 00:00", "2024-01-02 00:00"], utc=True),
        "day": [datetime.date(2024, 1, day) for day in (1, 2, 3, 4)],
        "took": pd.to_timedelta([90, 30, None, 1500], "min"),
        "price": [Decimal("0.3"), Decimal("1.125"), None, Decimal("2")],
        "ratio": [1.0, np.inf, 2.0, 1.0],
    }
)


@pytest.mark.parametrize("source", [TYPED, TYPED.to_parquet()], ids=["frame", "parquet"])
def test_typed_columns_keep_their_values(source):
    table = read(source)
    assert shown(table["single"]) == ["0.1", "1.234", None, "0.1"]
    assert table["whole"].values.tolist() == [str(2**60 + 1), str(2**60), "", "5"]
    assert table["flag"].values.tolist() == ["True", "False"]
    assert (table["kind"].values.tolist(), table["kind"].missing_count) == (["a", "b", ""], 1)
    assert shown(table["when"]) == ["2024-03-31 02:30", None, "2024-01-01 00:00", "2024-01-02 00:00"]
    assert shown(table["day"])[0] == "2024-01-01"
    assert shown(table["took"]) == ["01:30", "00:30", None, "25:00"]
    assert shown(table["price"]) == ["0.3", "1.125", None, "2"]
    assert table["ratio"].problems == ("'inf' in row 2 is taken as missing.",)


def test_a_frame_of_floats_is_neither_copied_nor_changed():
    frame = pd.DataFrame({"x": [0.5, -99, 2.5], "y": "a"})
    assert np.shares_memory(read(frame)["x"].numbers, frame["x"].to_numpy())
    assert shown(read(frame, missing=["-99"])["x"]) == ["0.5", None, "2.5"]
    assert frame["x"].tolist() == [0.5, -99, 2.5]


@pytest.mark.parametrize("dtype", ["float64", "float32", "Float64"])
def test_measurements_that_seldom_repeat_are_still_known_to_be_equal(dtype):
    once = pd.DataFrame(np.random.default_rng(0).normal(size=(1200, 2)).round(4), columns=["x", "z"]).assign(y="a")
    once.loc[::7, "x"] = np.nan
    frame = pd.concat([once, once]).astype({"x": dtype, "z": dtype})
    table, text = read(frame), read(pd.concat([once, once]).to_csv(index=False))
    assert len(table["x"].cells) == len(frame)
    assert (table["x"].value_count, table["x"].missing_count) == (once["x"].nunique(), 2 * once["x"].isna().sum())
    assert shown(table["x"].merged()) == shown(text["x"])
    assert dependence_notes(table) == dependence_notes(text) != []
    assert (read(frame, groups="z").groups == pd.factorize(frame["z"])[0]).all()


def test_every_format_gives_the_same_counts():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"when": DAYS, "x": rng.random(40).round(3), "y": rng.integers(2, size=40)})
    covered = frame[(frame["when"] > "2023-04-01") & (frame["x"] <= 0.6)]
    sheet = workbook(S=[list(frame), *frame.astype({"when": str}).to_numpy().tolist()])
    for source in (frame, frame.to_parquet(), io.StringIO(frame.to_csv()), sheet):
        rule = cpest.count_rules(["when > 2023-04-01 and x <= 0.6 => y = 1"], source)
        assert (rule.r[0], rule.n[0]) == (covered["y"].sum(), len(covered))
