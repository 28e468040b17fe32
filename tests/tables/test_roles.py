"""Columns that say whose row it is, or how many examples a row stands for, are found unasked."""

import numpy as np
import pandas as pd
import pytest

import cpest
from cpest.tables import data
from cpest.tables.kinds import read_attribute
from tests.conftest import refusal
from tests.tables.files import read

RNG = np.random.default_rng(0)
WHO = RNG.permutation(np.repeat(np.arange(24), 20))
NAMES = np.array([f"N{number:x}" for number in range(24)])
AGES, SEXES = RNG.integers(20, 80, 24), RNG.choice(["f", "m"], 24)
LATE = {"late": RNG.choice(["yes", "no"], len(WHO)), "load": RNG.integers(100, size=len(WHO))}


@pytest.mark.parametrize(
    ("columns", "owner"),
    [
        ({"Name": NAMES[WHO], "age": AGES[WHO]}, "Name"),
        ({"Fahrer": WHO + 500, "sex": SEXES[WHO], "km": AGES[WHO]}, "Fahrer"),
        ({"driver": NAMES[WHO]}, "driver"),
        ({"Household No": WHO}, "Household No"),
        ({"first name": NAMES[WHO], "sex": SEXES[WHO]}, None),
        ({"shop_id": WHO}, None),
        ({"shop": NAMES[WHO], "format": SEXES[WHO], "floor area": AGES[WHO]}, None),
        ({"site": NAMES[WHO], "x": RNG.permutation(24)[WHO], "soil": SEXES[WHO], "depth": AGES[WHO]}, None),
        ({"run": NAMES[WHO], "feed": np.array(list("abcd"))[WHO % 4], "pen": np.array(list("uvwxyz"))[WHO // 4]}, None),
        ({"subject": np.array([f"Art {letter}" for letter in "abcdefghijkl"])[WHO % 12]}, None),
        ({"Name": NAMES[WHO], "km": AGES[WHO]}, "Name"),
        ({"rep": NAMES[WHO % 8], "age": AGES[WHO % 8], "km": AGES[8 + WHO % 8]}, "rep"),
        ({"dest": NAMES[WHO], "miles": AGES[WHO], "city": np.char.lower(NAMES[WHO])}, None),
        ({"sq": (WHO + 35) ** 2, "age": WHO + 35, "old": WHO > 10}, None),
        ({"lost": np.where(WHO % 4, 0, 1000 * WHO + 10_000), "age": np.where(WHO % 4, 1, AGES[WHO])}, None),
    ],
)
def test_whose_row_it_is(columns, owner):
    frame = pd.DataFrame(columns | LATE)
    for rows in (frame, frame.sort_values(list(frame)).iloc[:, ::-1]):
        table = read(rows)
        assert (table.groups_column, owner in table.names, table.groups is None) == (owner, False, owner is None)
    assert read(frame, groups=False).groups is None


def test_only_the_columns_in_question_are_typed(monkeypatch):
    typed, who = [], RNG.permutation(np.repeat(np.arange(10_000), 2))
    monkeypatch.setattr(
        data, "read_attribute", lambda cells, name, *rest: typed.append(name) or read_attribute(cells, name, *rest)
    )
    noise = {"dose": RNG.random(len(who)), "ward": RNG.integers(40, size=len(who)), "visit": np.arange(len(who))}
    assert read(pd.DataFrame({"who": who, "age": RNG.integers(20, 80, 10_000)[who]} | noise)).groups_column == "who"
    assert typed == ["who", "age"]


def tallied(name):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"deck": rng.choice(list("ABCD"), 900), "sex": rng.choice(["f", "m"], 900)})
    rows["lived"] = np.where(rng.random(900) < 0.3, "yes", "no")
    return rows.value_counts().rename(name).reset_index()


@pytest.mark.parametrize("name", ["People", "Freq", "Number of passengers"])
def test_counts_are_counted_with_a_warning(name):
    with pytest.warns(cpest.CpestWarning, match=f"'{name}' is taken as counts"):
        assert cpest.count_rules(["sex = f => lived = yes"], tallied(name)).total[0] == 900


def test_counts_under_another_name_are_asked_about():
    rule = ["sex = f => lived = yes"]
    assert "'Leute' may hold counts" in refusal(cpest.count_rules, rule, tallied("Leute"))
    assert [cpest.count_rules(rule, tallied("Leute"), counts=answer).total[0] for answer in ("Leute", False)] == [
        900,
        16,
    ]


def test_a_measurement_or_a_column_that_is_asked_about_is_no_count():
    assert read(tallied("price")).weights is None
    assert cpest.count_rules(["sex = f => People > 50"], tallied("People")).total[0] == 16
    assert read(tallied("n").assign(died=lambda rows: rows.n // 3)).weights is None


def test_a_gap_in_an_age_does_not_hide_the_person():
    ages = np.where(np.arange(len(WHO)) % 9, AGES[WHO], np.nan)
    assert read(pd.DataFrame({"who": NAMES[WHO], "age": ages} | LATE)).groups_column == "who"


@pytest.mark.parametrize("cell", ["", "<5"])
def test_counts_of_which_one_is_withheld_are_asked_about(cell):
    rows = tallied("Count").astype(str)
    rows.loc[3, "Count"] = cell
    assert f"Row 4, column Count: '{cell}' is not a count" in refusal(read, rows, counts="Count")
    assert "'Count' may hold counts" in refusal(read, rows)
    assert read(rows, counts=False).weights is None


def test_counts_by_year_of_age_or_of_four_cells_are_asked_about():
    by_age = pd.MultiIndex.from_product([range(18, 80), ["f", "m"], ["yes", "no"]], names=["age", "sex", "ill"])
    four = pd.MultiIndex.from_product([["f", "m"], ["yes", "no"]], names=["sex", "ill"])
    for cells in (by_age, four):
        rows = cells.to_frame(index=False).assign(Leute=np.random.default_rng(0).integers(1, 400, len(cells)))
        assert "'Leute' may hold counts" in refusal(read, rows)
