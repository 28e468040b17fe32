"""The pages without a browser."""

import io

import pandas as pd
import pytest

import cpest
from tests.conftest import SAMPLES
from tests.pages import labelled, opened, page, ran, said, upload


def test_a_bad_upload_leaves_the_table_that_was_loaded():
    app = upload(page("rules"), "Upload rules", b"r,n,prior\n1,2,0.3\n3,4,0.3")
    assert "2 rules from file.csv" in said(app)
    app = upload(app, "Upload rules", b"r,n,prior\n5,2,0.3\n1,2,0.3", "bad.csv")
    assert "Row 2, column r: 5 is greater than n = 2" in said(app)
    assert "2 rules from file.csv" in said(app)
    assert "1 rule from bad.csv" in said(ran(labelled(app.toggle, "Go on without bad rows").set_value(True)))


@pytest.mark.parametrize("row", ["0,0,0.3,9,0,0", "1,1,0.3,9,1,1", "1e12,1e12,0.3,1e12,1,2"])
def test_the_smallest_and_largest_tables_get_every_section(row, downloads):
    upload(page("rules"), "Upload rules", f"r,n,prior,total,test_r,test_n\n{row}".encode())
    assert "Choosing m" in downloads["cpest-rules.html"]().decode()


def test_the_filters_keep_the_rules_that_pass_both_in_the_chosen_order(proteins):
    listed = opened("/rules?min_estimate=0.8&min_significance=0.3&order=n").dataframe[0].value
    wanted = cpest.estimate_rules(proteins).query("estimate >= 0.8 and significance >= 0.3")
    assert 1 < len(wanted) < len(proteins)
    assert listed["No."].tolist() == (wanted.sort_values("n", ascending=False, kind="stable").index + 1).tolist()


def test_a_classes_own_noise_wins_over_the_tables(proteins):
    listed = opened("/rules?noise=0.05&noise.helix=0.2").dataframe[0].value
    wanted = cpest.estimate_rules(proteins, noise={"helix": 0.2, "not helix": 0.05})
    assert listed["Estimate"].tolist() == pytest.approx(wanted.estimate.tolist())


def test_a_missing_prior_is_asked_for(downloads):
    app = upload(page("rules"), "Upload rules", (SAMPLES / "rules/anyburl.txt").read_bytes())
    assert "There is no prior of the class 'spouse', 'lives_in'" in said(app)
    ran(labelled(app.number_input, "P(C) of every class left empty").set_value(0.01))
    assert pd.read_csv(io.BytesIO(downloads["cpest-rules.csv"]())).prior.tolist() == [0.01, 0.01]


def test_rules_without_counts_are_counted_on_data():
    app = upload(page("rules"), "Upload rules", b"sex = female => survived = yes")
    assert "holds no counts" in said(app)
    app = upload(app, "Data table", (SAMPLES / "passengers.csv").read_bytes())
    assert app.dataframe[0].value[["r", "n"]].to_numpy().tolist() == [[2, 4]]
