"""A made-up staff table whose true chances are known."""

import numpy as np
import pandas as pd
import pytest

import cpest

LEFT = "left = yes"
TEAMS = ["Sales and Marketing", "R&D", "a, b", "=cmd", "x => y"]


def chances(table):
    return 0.05 + 0.45 * (table["hired"] >= "2021-01-01") + 0.35 * (table["team"] == TEAMS[0])


def staff(size, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "id": np.arange(size) + 1,
            "hired": pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(0, 3000, size), "D"),
            "team": rng.choice(TEAMS, size),
            "pay (€)": np.where(rng.random(size) < 0.15, np.nan, rng.normal(3000, 700, size).round()),
            "kids": rng.choice(["0", "1", "2", "3+"], size),
        }
    )
    table["wage"] = (rng.normal(15, 3, size) + 10 * (table["kids"] == "3+")).round(1)
    return table.assign(left=np.where(rng.random(size) < chances(table), "yes", "no"))


def people(count, visits, seed):
    """Each person's columns and outcome never change, and have nothing to do with each other."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(count, 3)).round(2), columns=list("abc"))
    table = table.assign(person=np.arange(count), ill=rng.random(count) < 0.4).loc[np.repeat(np.arange(count), visits)]
    return table.assign(pulse=rng.normal(size=len(table)).round(2)).reset_index(drop=True)


def said(result):
    return " ".join(result.attrs["notes"])


# A folder's conftest.py imports those of these fixtures that its tests use.


@pytest.fixture(scope="package")
def table():
    return staff(1000, 0)


@pytest.fixture(scope="package")
def later():
    return staff(600, 1)


@pytest.fixture(scope="package")
def questions(table):
    return cpest.Questions(table, LEFT)


@pytest.fixture(scope="package")
def rules(table):
    return cpest.find_rules(table, LEFT)
