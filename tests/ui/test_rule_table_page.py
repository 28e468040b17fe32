"""The Rule table's answer: the shortlist, the filters, the downloads and the paper's tabs."""

import codecs
import io
import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import cpest
from cpest.common.notes import warnings_in
from cpest.common.wording import number
from cpest.rules.analysis import analyse
from cpest.rules.evaluation.tuning import Tuning
from cpest.ui.common import judging
from cpest.ui.shell.blocks import Table
from tests.conftest import STORED
from tests.pages import address, labelled, opened, page, ran, said, unfold, upload
from tests.release import record


def table_of(downloads, name="cpest-rules.csv"):
    return pd.read_csv(io.BytesIO(downloads[name]()))


def listed(app):
    return [int(number) for number in re.findall(r"#(\d+)  ", said(app))]


def customers():
    """Monthly contracts churn, and 10% of the labels are flipped."""
    rng = np.random.default_rng(0)
    contract, age = rng.choice(["monthly", "yearly"], 300), rng.integers(18, 80, 300)
    churn = (contract == "monthly") ^ (rng.random(300) < 0.1)
    return pd.DataFrame({"contract": contract, "age": age, "churn": np.where(churn, "yes", "no")})


def test_the_sentence_the_list_and_the_download_are_the_librarys_shortlist(proteins, downloads):
    app = opened("/rules?threshold=0.6&false_share=0.1&full=1")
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
    app = unfold(upload(app, "Upload the training data", data, "customers.csv"), "More options", "Label noise")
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
    assert "depending on label noise" in said(app)
    files = {"cpest-rules.csv": downloads["cpest-rules.csv"](), "customers.csv": data}
    assessed = record.run_snippet(app, files)["assessed"]
    assert assessed.estimate.tolist() == approx(table_of(downloads).assessed_estimate.tolist())

    app.query_params["rule"] = str(listed(app)[0])
    app = ran(app)
    assert "Assessed posterior" in app.get("plotly_chart")[0].proto.spec


def test_the_error_headline_names_the_least_error_of_every_row(proteins):
    rules = analyse(proteins)
    report = judging.error_report(rules, Tuning(rules))
    headline, *_ = judging.choosing_m(rules, Tuning(rules))
    errors = pd.concat([block.frame for block in report if isinstance(block, Table)])
    fair = errors[errors["Sees test counts"] != "Yes"]
    assert f"here is {number(errors[judging.ERROR].min(), 3)}, for m in hindsight" in headline.text
    assert f"Without hindsight it is {number(fair[judging.ERROR].min(), 3)}, for m cross-fitted" in headline.text


def test_a_tuned_m_is_applied_with_one_click(proteins):
    app = unfold(page("rules", "view=error"), "Choosing m", "More options", "The paper's estimator")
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
    app.query_params["rule"] = "1"
    app = ran(app)
    assert "Its counts are weights, so there is no interval" in said(app)
    assert "Nothing says how far to trust the 2 rules" in said(app)
    assert "no interval" in said(app)
    assert not re.search(r"\bnan\b", said(app), re.IGNORECASE)


def test_the_first_screen_folds_the_paper_away_and_a_title_shows_what_was_set():
    app = page("rules")
    assert [slider.label for slider in app.slider] == ["Threshold"]
    assert [tab.label for tab in app.tabs] == ["Rules", "Error", "Significance"]
    assert "Unit" not in said(app)
    app = page("rules", "noise=0.1&method=sqrt")
    assert re.search("More options: η = 0.1; Estimator = Root", str([fold.label for fold in app.expander]))
    assert app.tabs[-1].label == "Estimates"
    assert "Root" in said(app)


def test_where_no_rule_passes_the_base_rate_is_named_and_a_threshold_offered():
    rules = b"rule,class,r,n,prior\na,left,45,100,0.16\nb,left,12,100,0.16\nc,stayed,85,100,0.84\n"
    app = upload(page("rules"), "Upload rules", rules)
    assert "The base rate is 84% for 'stayed', so a mere guess reaches this threshold too." in said(app)
    app = ran(labelled(app.button, "Show the rules for 'left'").click())
    assert "The base rate is 16% for 'left'." in said(app)
    app = ran(labelled(app.button, "Lower the threshold to 30%").click())
    assert "1 of 2 rules for 'left' is very likely right more than 30% of the time." in said(app)
    app = upload(page("rules"), "Upload rules", b"r,n,prior\n12,100,0.16\n")
    assert "No lower threshold would give a shortlist" in said(app)


@pytest.mark.parametrize("name", ["cpest-shortlist.csv", "cpest-filtered-rules.csv", "cpest-rules.csv"])
def test_a_download_comes_back_with_its_threshold_and_its_figures(name, downloads):
    page(
        "rules",
        f"example=tree&threshold=0.8&false_share=0.1&noise=0.02&class={'' if name == 'cpest-rules.csv' else 'yes'}",
    )
    content, before = downloads[name](), table_of(downloads, "cpest-shortlist.csv")
    app = upload(page("rules"), "Upload rules", content)
    assert address(app) == {"file": "file.csv", "threshold": "0.8", "false_share": "0.1"}
    after = table_of(downloads, "cpest-shortlist.csv")
    figures = ["r", "n", "estimate", "lower", "upper", "lift", "probability_above"]
    assert after[figures].to_numpy() == approx(before[figures].to_numpy())
    app = ran(labelled(app.number_input, "Type Threshold").set_value(0.5))
    assert "The threshold 0.5 replaces the table's own 0.8." in said(app)


def test_a_shortlist_of_the_second_release_comes_back_whole():
    app = upload(page("rules"), "Upload rules", (STORED / "shortlist-v2.csv").read_bytes())
    assert "31 of 31 rules are very likely right more than 60% of the time." in said(app)


def test_training_data_leaves_a_files_own_prior_as_assess_rules_does(downloads):
    rules = b"rule,r,n,prior\ncontract = monthly => churn = yes,1,2,0.2\n"
    data = customers().to_csv(index=False).encode()
    upload(upload(page("rules"), "Upload rules", rules), "Upload the training data", data)
    wanted = cpest.assess_rules(rules, data)
    assert table_of(downloads).prior.tolist() == wanted.prior.tolist() == [0.2]
    assert table_of(downloads).assessed_lift.tolist() == approx(wanted.lift.tolist())


def test_an_ordered_lists_shortlist_says_so_and_keeps_the_rules_before_it(downloads):
    rules = "rule,r,n,prior,list_position\nage > 70 => churn = yes,2,4,0.5,1\n"
    rules += "contract = monthly => churn = yes,90,100,0.5,2\nage > 30 => churn = yes,9,100,0.5,3\n"
    app = upload(page("rules"), "Upload rules", rules.encode())
    handout = downloads["cpest-rules.html"]().decode().partition("The rules in detail")[0]
    assert "an ordered list" in said(app)
    assert "an ordered list" in handout
    assert "no, but it comes first" in handout
    saved = table_of(downloads, "cpest-shortlist.csv")
    assert saved[["list_position", "shortlist"]].to_numpy().tolist() == [[1, "no"], [2, "yes"]]
    rows = pd.DataFrame({"age": [75, 40], "contract": "monthly"})
    assert cpest.apply_rules(downloads["cpest-shortlist.csv"](), rows).shortlist.tolist() == [False, True]


def test_a_repeating_id_is_allowed_for_and_named_beside_the_result(downloads):
    data = customers().head(60).rename_axis("customer").reset_index().loc[np.repeat(np.arange(60), 4)]
    data = data.assign(visit=np.arange(240) % 7).to_csv(index=False).encode()
    rule = b"contract = monthly => churn = yes"
    app = upload(upload(page("rules"), "Upload rules", rule), "Upload the training data", data, "rows.csv")
    (warning,) = [note for note in warnings_in(cpest.assess_rules(rule, data).attrs["notes"]) if "customer" in note]
    assert warning in said(app)
    assert warning in unescape(downloads["cpest-rules.html"]().decode()).partition("The rules in detail")[0]
    wanted = cpest.assess_rules(rule, data, groups="customer")
    assert table_of(downloads).assessed_lower.tolist() == approx(wanted.lower.tolist())
    files = {"cpest-rules.csv": downloads["cpest-rules.csv"](), "rows.csv": data}
    assert record.run_snippet(app, files)["assessed"].lower.tolist() == approx(wanted.lower.tolist())


def test_a_large_table_gets_the_same_answer_from_workers(monkeypatch):
    links = ["/rules?view=significance&rule=2", "/rules?view=error", "/rules?example=tree"]
    wanted = [said(opened(link)) for link in links]
    monkeypatch.setattr("cpest.ui.rule_table.loaded.MANY_RULES", 10)
    monkeypatch.setattr("cpest.ui.shell.files.QUICK_BYTES", 10)
    assert [said(opened(link)) for link in links] == wanted


def test_estimates_from_counts_alone_are_not_called_assessed():
    app = upload(page("rules"), "Upload rules", b"r,n,prior\n18,20,0.3\n3,3,0.3\n")
    app.query_params["rule"] = "1"
    app = ran(app)
    assert "From counts" in said(app)
    assert "From its counts alone, its probability of being right is 0.871" in said(app)
    assert "Assessed" not in app.get("plotly_chart")[0].proto.spec


def test_all_rules_downloaded_under_a_filter_come_back_with_their_whole_shortlist(downloads):
    whole = re.search(r"\d+ of \d+ rules are very likely", said(page("rules", "example=tree")))[0]
    assert whole not in said(page("rules", "example=tree&class=yes"))
    content = downloads["cpest-rules.csv"]()
    assert whole in said(upload(page("rules"), "Upload rules", content))


def test_downloads_have_the_separator_and_the_decimal_mark_of_the_rules_file(downloads):
    upload(page("rules"), "Upload rules", "rule;r;n;prior;Saldo\nGröße > 2;95;100;0,3;-65,92\n".encode("cp1252"))
    for name in ("cpest-rules.csv", "cpest-shortlist.csv"):
        content = downloads[name]()
        assert content.startswith(codecs.BOM_UTF8)
        assert pd.read_csv(io.BytesIO(content), sep=";", decimal=",").prior.tolist() == [0.3]
        assert cpest.apply_rules(content, pd.DataFrame({"Größe": [3]})).estimate[0] == approx(95.3 / 101)
    assert b";-65,92;" in downloads["cpest-rules.csv"]()


@pytest.mark.parametrize(
    ("link", "name", "then"),
    [
        ("noisy_test=1", "cpest-rules.csv", ""),
        ("noisy_test=1", "cpest-shortlist.csv", "noisy_test=1"),
        ("example=tree&file.tests=split", "cpest-rules.csv", "noisy_test=1"),
        ("noisy_test=0", "cpest-shortlist.csv", "noisy_test=1"),
    ],
)
def test_a_download_says_whether_its_test_labels_are_noisy(link, name, then, downloads):
    page("rules", f"noise=0.1&{link}")
    content, before, is_noisy = downloads[name](), table_of(downloads, "cpest-shortlist.csv"), "=0" not in link
    app = upload(page("rules"), "Upload rules", b"r,n,prior,test_r,test_n\n1,2,0.3,1,2")
    app = unfold(app, "More options", "Label noise")
    app = ran(labelled(app.number_input, "Type η: label noise").set_value(0.1))
    app = ran(labelled(app.toggle, "The test labels are noisy too").set_value(bool(then)))
    app = upload(app, "Upload rules", content)
    figures = ["r", "n", "estimate", "lower", "probability_above"]
    assert table_of(downloads, "cpest-shortlist.csv")[figures].to_numpy() == approx(before[figures].to_numpy())
    assert labelled(app.toggle, "The test labels are noisy too").value == is_noisy
    for noisy_test in (None, is_noisy):
        assert cpest.assess_rules(content, noisy_test=noisy_test).shortlist.sum() == len(before)
    app = ran(labelled(app.toggle, "The test labels are noisy too").set_value(not is_noisy))
    assert "its saved figures are not used" in said(app)
