"""The gap among rows that are alike in other columns."""

import numpy as np
import pandas as pd
import pytest

import cpest
from cpest.questions.comparing import adjustment
from tests.comparing.tables import BERKELEY, PAGES, berkeley_counts, offers


def new_offer(rows, **options):
    table = cpest.compare(rows, "bought", "offer", baseline="old", **{"adjust": True} | options)
    return table.set_index("value").loc["new"], table.attrs


def test_women_are_slightly_ahead_within_departments_however_the_table_is_written():
    counts = berkeley_counts()
    rows = counts.loc[counts.index.repeat(counts["Freq"])].drop(columns="Freq")
    # The Mantel–Haenszel risk difference.
    men, women = (BERKELEY[BERKELEY["gender"] == side].set_index("dept") for side in ("male", "female"))
    gaps = women["admitted"] / women["applied"] - men["admitted"] / men["applied"]
    expected = np.average(gaps, weights=1 / (1 / men["applied"] + 1 / women["applied"]))
    for table, target in ((BERKELEY, "admitted / applied"), (counts, "admitted"), (rows, "admitted")):
        result = cpest.compare(table, target, "gender", adjust=True)
        row = result.set_index("value").loc["female"]
        assert row["gap"] == pytest.approx(expected)
        assert row[["raw_gap", "gap_lower", "gap_upper"]].tolist() == pytest.approx([-0.142, -0.011, 0.048], abs=0.001)
        assert result.attrs["summary"].startswith("Like for like, the picture changes.")


@pytest.mark.parametrize("effect", [0, 0.2])
def test_a_planted_effect_is_recovered(effect):
    row, _ = new_offer(offers(effect=effect))
    assert row["gap_lower"] < effect < row["gap_upper"] < row["raw_gap"]
    assert row["verdict"] == ("above" if effect else "not told apart")


def test_only_the_named_columns_are_adjusted_for():
    row, attrs = new_offer(offers(), adjust=["age"])
    assert row["gap"] == pytest.approx(row["raw_gap"], abs=0.03)
    assert not attrs["changed"]


def test_a_column_that_nearly_settles_the_value_leaves_no_fair_comparison():
    row, attrs = new_offer(offers(steepness=60))
    assert (row["verdict"], np.isnan(row["gap"])) == ("no fair comparison", True)
    assert "goes most with 'offer' is 'interest'" in attrs["summary"]


def test_rows_of_trials_are_the_units_of_the_interval():
    rng = np.random.default_rng(0)
    rows = offers(60).drop(columns="bought").assign(views=10_000)
    rows["clicks"] = rng.binomial(10_000, rng.beta(4, 16, 60))
    row = cpest.compare(rows, "clicks / views", "offer", adjust=True).iloc[0]
    assert row["gap_lower"] < 0 < row["gap_upper"]
    assert row["gap_upper"] - row["gap_lower"] > 0.06  # As independent trials, it would be 0.004.


def test_many_values_need_one_model(monkeypatch):
    rng, fits, model = np.random.default_rng(0), [], adjustment.Model
    monkeypatch.setattr(adjustment, "Model", lambda *given: fits.append(given) or model(*given))
    ward = rng.integers(40, size=4000)
    frailty = rng.normal(size=4000) + 1.5 * (ward == 0)
    died = rng.random(4000) < np.where(ward == 1, 0.7, 1 / (1 + np.exp(1.5 - 1.5 * frailty)))
    rows = pd.DataFrame({"ward": np.char.add("w", ward.astype(str)), "frailty": frailty, "died": died})
    rows["age"] = rng.integers(20, 90, 4000)
    table = cpest.compare(rows, "died", "ward", adjust=True, groups=False).set_index("value")
    assert table.index[table["verdict"] == "above"].tolist() == ["w1"]
    assert table.loc["w0", "gap_upper"] < table.loc["w0", "raw_gap"]
    assert len(fits) == 1


def test_without_other_columns_a_note_says_that_nothing_was_adjusted():
    table = cpest.compare(PAGES, "clicks / views", "page", adjust=True)
    assert any("not adjusted" in note for note in table.attrs["notes"])
    assert table.equals(cpest.compare(PAGES, "clicks / views", "page"))
