"""The Rule table's answer: the shortlist, the filters, the downloads and the paper's tabs."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import cpest
from cpest.common.wording import number
from cpest.rules.analysis import analyse
from cpest.rules.evaluation.tuning import Tuning
from cpest.ui.common import judging
from cpest.ui.shell.blocks import Table
from tests.pages import labelled, opened, page, ran, said, upload
from tests.release import record


def table_of(downloads, name="cpest-rules.csv"):
    return pd.read_csv(io.BytesIO(downloads[name]()))


def listed(app):
    return [int(button.label[1:]) for button in app.button if button.label.startswith("#")]


def customers():
    """Monthly contracts churn, and 10% of the labels are flipped."""
    rng = np.random.default_rng(0)
    contract, age = rng.choice(["monthly", "yearly"], 300), rng.integers(18, 80, 300)
    churn = (contract == "monthly") ^ (rng.random(300) < 0.1)
    return pd.DataFrame({"contract": contract, "age": age, "churn": np.where(churn, "yes", "no")})


def test_the_sentence_the_list_and_the_download_are_the_librarys_shortlist(proteins, downloads):
    app = opened("/rules?threshold=0.6&false_share=0.1")
    wanted = cpest.assess_rules(proteins, threshold=0.6, false_share=0.1).query("shortlist")
    assert f"{len(wanted)} of 90 rules are very likely right more than 60% of the time." in said(app)
    shortlist = table_of(downloads, "cpest-shortlist.csv")
    assert sorted(shortlist.number - 1) == wanted.index.tolist()
    assert shortlist.sort_values("number").lower.tolist() == approx(wanted.lower.tolist())
    assert listed(app)[: len(shortlist)] == shortlist.number.tolist()[:15]
    best = shortlist.iloc[0]
    assert best.rule in said(app)
    assert f"test {best.test_r:g} of {best.test_n:g}" in said(app)
    assert re.search("<h2[^>]*>(.*?)</h2>", downloads["cpest-rules.html"]().decode().partition("<body>")[2])[1] == (
        "The shortlist"
    )


def test_counts_alone_come_with_a_warning(downloads):
    app = upload(page("rules", "example=template"), "Upload rules", b"r,n,prior\n3,3,0.3\n")
    assert "None of 1 rule is very likely" in said(app)
    assert "will do worse than shown" in said(app)


def test_the_papers_filters_keep_the_rules_that_pass_both_in_the_chosen_order(proteins, downloads):
    app = opened("/rules?min_estimate=0.8&min_significance=0.3&order=n&view=estimates")
    wanted = cpest.estimate_rules(proteins).query("estimate >= 0.8 and significance >= 0.3")
    wanted = wanted.sort_values("n", ascending=False, kind="stable")
    assert 1 < len(wanted) < len(proteins)
    assert app.dataframe[0].value["No."].tolist() == (wanted.index + 1).tolist()
    assert table_of(downloads, "cpest-filtered-rules.csv").rule.tolist() == wanted.rule.tolist()
    assert len(table_of(downloads)) == len(proteins)


@pytest.mark.parametrize("order", ["lower", "lift"])
def test_one_class_is_listed_by_lower_bound_or_lift(proteins, order):
    app = opened(f"/rules?class=helix&order={order}")
    wanted = cpest.assess_rules(proteins).eval("lift = estimate / prior").query("`class` == 'helix'")
    assert f"of {len(wanted)} rules for 'helix'" in said(app)
    assert listed(app) == (wanted.sort_values(order, ascending=False, kind="stable").index + 1).tolist()[:15]


def test_a_classes_own_noise_wins_over_the_tables(proteins, downloads):
    app = opened("/rules?noise=0.05&noise.helix=0.2")
    wanted = cpest.estimate_rules(proteins, noise={"helix": 0.2, "not helix": 0.05})
    assert table_of(downloads).estimate.tolist() == approx(wanted.estimate.tolist())
    assert "η of helix = 0.2 replaces 0.05." in said(app)


def test_with_data_rules_are_folded_the_noise_is_bounded_and_the_snippet_agrees(downloads):
    rules = [
        "contract = monthly and age > 19 => churn = yes",
        "contract = monthly => churn = yes",
        "age > 50 => churn = yes",
    ]
    data = customers().to_csv(index=False).encode()
    app = upload(page("rules", "example=template"), "Upload rules", "\n".join(rules).encode())
    app = upload(app, "Upload the training data", data, "customers.csv")
    assert "2 of 3 rules are very likely" in said(app)
    assert len(listed(app)) == 2
    assert "1 more rule on nearly the same rows" in said(app)
    ceiling = cpest.noise_ceiling(data, "churn")
    assert float(re.search(r"η up to about (0\.\d+)", said(app))[1]) == approx(ceiling.shared.estimate, abs=0.04)
    assert re.search(r"all the way from η = 0 to 0\.\d+: 2 of 2", said(app))

    # Only the correction for noise lifts these rules past 0.9.
    ran(labelled(app.number_input, "Type Threshold").set_value(0.9))
    app = ran(labelled(app.number_input, "Type η: label noise").set_value(0.15))
    assert re.search(r"all the way from η = 0 to 0\.\d+: 0 of 2", said(app))
    assert "depending on η" in said(app)
    files = {"cpest-rules.csv": downloads["cpest-rules.csv"](), "customers.csv": data}
    assessed = record.run_snippet(app, files)["assessed"]
    assert assessed.estimate.tolist() == approx(table_of(downloads).assessed_estimate.tolist())

    app = ran(labelled(app.button, f"#{listed(app)[0]}").click())
    assert "Assessed posterior" in app.get("plotly_chart")[0].proto.spec


def test_the_error_headline_names_the_least_error_of_every_row(proteins):
    rules = analyse(proteins)
    headline, *report = judging.error_report(rules, Tuning(rules))
    errors = pd.concat([block.frame for block in report if isinstance(block, Table)])
    fair = errors[errors["Sees test counts"] != "Yes"]
    assert f"here is {number(errors[judging.ERROR].min(), 3)}, for m in hindsight" in headline.text
    assert f"Without hindsight it is {number(fair[judging.ERROR].min(), 3)}, for m cross-fitted" in headline.text


def test_a_tuned_m_is_applied_with_one_click(proteins):
    app = page("rules", "view=error")
    button = next(button for button in app.button if button.label.startswith("Use the m-estimate"))
    app = ran(button.click())
    assert labelled(app.selectbox, "Estimator").value == "m"
    m = labelled(app.number_input, "Type m: weight of the prior").value
    assert m == approx(cpest.choose_m(proteins, by="hindsight"), rel=0.01)
    assert re.search(r"Without hindsight it is [\d.]+, for m cross-fitted", said(app))


def test_a_tree_of_weights_gets_no_interval_and_no_nan():
    tree = "|--- age <= 5.00\n|   |--- weights: [3.25, 0.50] class: no\n"
    tree += "|--- age >  5.00\n|   |--- weights: [1.75, 7.50] class: yes\n"
    app = upload(page("rules", "example=template"), "Upload rules", tree.encode())
    app = ran(labelled(app.button, "#1").click())
    assert "Nothing says how far to trust the 2 rules" in said(app)
    assert "no interval" in said(app)
    assert not re.search(r"\bnan\b", said(app), re.IGNORECASE)
