"""Finding rows that depend on each other, and what they are worth."""

import numpy as np
import pandas as pd
import pytest

from cpest.data import DRUGS, STAFF
from cpest.model.dependence import correlation_within, effective_size
from cpest.tables.data import read_data_table
from cpest.tables.groups import dependence_notes, groups_of
from cpest.tables.options import TableOptions


def visits(name="patient", ids=lambda person: person):
    """Four shuffled visits of each of 60 people."""
    rng = np.random.default_rng(0)
    person = rng.permutation(np.repeat(np.arange(60), 4))
    fixed = {"sex": rng.choice(["f", "m"], 60)[person], "region": rng.choice(list("nesw"), 60)[person]}
    return pd.DataFrame({name: ids(person), **fixed, "pulse": rng.integers(50, 110, 240)})


def flips(columns, values, size=500):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(values, size=(size, columns))).add_prefix("x")
    return table.assign(coin=rng.choice(["heads", "tails"], size))


def notes_on(table, **options):
    return dependence_notes(read_data_table(table, TableOptions(**options)))


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("patient", lambda person: person),
        ("CaseID", lambda person: 1000 + 7 * person),
        ("comm", lambda person: person),
        ("who", lambda person: [f"P-{number}" for number in person]),
    ],
)
def test_an_id_that_repeats_is_taken_as_groups_unless_that_is_undone(name, ids):
    table = read_data_table(visits(name, ids))
    (note,) = table.notes
    assert (table.groups_column, note.kind, note.option, note.warns) == (name, "groups", ("groups", "(none)"), True)
    assert "60 values in 240 rows" in note
    assert read_data_table(table, TableOptions(groups=name)).notes == ()
    assert read_data_table(table, TableOptions(groups=False)).groups is None


def test_independent_rows_get_no_note():
    age = np.random.default_rng(0).integers(18, 80, 500)
    derived = flips(2, 5).assign(age=age, squared=age**2, old=age > 60, middle=(age > 30) & (age <= 60))
    one_hot = pd.get_dummies(flips(4, 3).astype(str))
    for table in (DRUGS, STAFF, derived, one_hot, flips(3, 2), flips(10, 2), flips(5, 4, 5000), flips(4, 1000)):
        assert notes_on(table) == []
        assert groups_of(read_data_table(table)) is None


@pytest.mark.parametrize(("columns", "values", "copied"), [(4, 10, 500), (8, 2, 500), (6, 20, 60)])
def test_copies_are_found_whatever_their_row_numbers(columns, values, copied):
    table = flips(columns, values)
    table = pd.concat([table, table.head(copied)]).assign(id=np.arange(500 + copied))
    (note,) = notes_on(table)
    assert note.kind == "groups"
    assert f"{copied} of the {500 + copied:,} rows are identical" in note
    groups = groups_of(read_data_table(table))
    assert len(set(groups)) == 500
    assert len(table.drop(columns="id").assign(group=groups).drop_duplicates()) == 500


@pytest.mark.parametrize("correlation", [0, 0.3, 0.9])
def test_effective_rows_give_the_variance_of_a_mean(correlation):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(300), rng.integers(1, 9, 300))
    shared, own = rng.normal(size=(1000, 300))[:, groups], rng.normal(size=(1000, len(groups)))
    residuals = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own
    assert np.mean([correlation_within(row, groups) for row in residuals[:20]]) == pytest.approx(correlation, abs=0.03)
    assert effective_size(np.arange(len(groups)), None, groups, correlation) == pytest.approx(
        1 / residuals.mean(axis=1).var(), rel=0.12
    )


def test_rows_without_company_have_no_correlation():
    assert correlation_within(np.array([0.3, -0.1, 0.5]), np.arange(3)) == 0
