"""Your table, without a browser."""

import json
import re
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest

import cpest
from cpest import data
from cpest.tables.export import to_csv
from cpest.ui.shell import jobs
from tests.pages import labelled, page, ran, said, snippet, upload
from tests.ui.customers import customers

OUTCOME = "Which outcome matters?"


def own(frame, outcome="Cancelled = yes", **settings):
    app = page("table", urlencode({"file": "file.csv", "outcome": outcome, **settings}))
    return upload(app, "Upload your table", to_csv(frame))


def words(app):
    return " ".join(said(app).split())


def test_the_example_has_no_greek_letter_and_no_estimator():
    for view in ("who", "what-if", "rows"):
        text = words(page("table", f"view={view}"))
        assert "%" in text
        assert not re.search("[α-ω]|Bayes|Laplace|posterior|prior", text)


def test_no_outcome_is_chosen_for_the_user():
    app = upload(page("table"), "Upload your table", to_csv(customers(200)))
    box = labelled(app.selectbox, OUTCOME)
    assert (box.value, box.options[0]) == (None, "Cancelled = yes")
    assert "Now choose which outcome matters" in said(app)


def test_the_page_shows_what_its_python_gives(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers(600).to_csv("file.csv", index=False)
    app, variables = own(customers(600), most=2, leave_out='["City"]', noise=0.02), {}
    exec(snippet(app), variables)
    first = variables["rules"].iloc[0]
    assert f"{first['estimate']:.0%} {first['lower']:.0%}–{first['upper']:.0%}" in words(app)
    assert "as recorded" in words(app)


def test_shuffled_outcomes_give_no_groups():
    frame = customers(300)
    frame["Cancelled"] = np.random.default_rng(0).permutation(frame["Cancelled"])
    assert "No group stands out" in said(own(frame))


def test_a_column_that_gives_the_outcome_away_stays_out_until_it_is_kept():
    frame = customers(400)
    app = own(frame.assign(Refund=np.where(frame["Cancelled"] == "yes", "paid", "none")))
    assert "away: 'Refund'" in said(app)
    assert "paid" not in said(app)
    app = ran(labelled(app.button, "Keep “Refund”").click())
    assert json.loads(app.query_params["keep"]) == ["Refund"]
    assert "paid" in said(app)
    assert "away: 'Refund'" not in said(app)
    assert "keep=['Refund']" in snippet(app)


def test_a_numeric_outcome_can_be_typed():
    frame = customers(300)
    known = frame["Fee"].dropna()
    assert f"Of {len(known)} rows, {(known > 2000).mean():.0%} had Fee > 2000" in said(own(frame, "Fee > 2000"))


def test_a_corrected_table_keeps_the_outcome_and_the_case():
    app = own(customers(400), view="what-if", **{"a.Plan": "monthly", "a.City": "Basel"})
    app = upload(app, "Upload your table", to_csv(customers(500).drop(columns="City")), "corrected.csv")
    assert "Given Plan = monthly, the probability of Cancelled = yes" in said(app)
    assert "“City” was 'Basel', and is dropped" in said(app)


def test_two_cases_are_compared():
    settings = {"view": "what-if", "a.overtime": "yes", "a.age": "25", "compare": 1, "b.overtime": "no"}
    asked = cpest.ask(data.STAFF, "left = yes", [{"overtime": "yes", "age": 25}, {"overtime": "no", "age": 25}])
    first, second = asked["estimate"]
    assert f"The second case comes to {second:.0%}, down from {first:.0%}." in said(page("table", urlencode(settings)))


def test_a_case_that_no_row_matches_has_an_answer():
    text = said(page("table", urlencode({"view": "what-if", "a.age": "19", "a.job level": "5"})))
    assert "No person matches exactly" in text
    assert re.search(r"that a person left is \d+%", text)


def test_a_value_that_is_no_number_is_refused_by_name():
    assert "'old' cannot be compared with the column 'age'" in said(page("table", "view=what-if&a.age=old"))


def test_new_rows_are_read_with_the_tables_missing_mark():
    app = own(customers(500).fillna(-99), view="rows", **{"file.missing": "-99"})
    app = upload(app, "Upload new rows", to_csv(customers(100, seed=1).fillna(-99)), "new.csv")
    assert "missing=['-99']" in snippet(app).splitlines()[-2]
    assert "at '-99'" not in said(app)


def test_rows_that_lack_a_column_are_refused_and_the_earlier_ones_stay():
    app = upload(own(customers(500), view="rows"), "Upload new rows", to_csv(customers(100, seed=1)), "good.csv")
    app = upload(app, "Upload new rows", to_csv(customers(50).drop(columns="Plan")), "bad.csv")
    assert "has no column 'Plan'" in said(app)
    assert "In use: good.csv" in said(app)
    assert "The list holds" in said(app)


def test_a_list_that_no_longer_holds_is_called_worse():
    later = customers(600, seed=1).assign(Cancelled=lambda rows: np.where(rows["Plan"] == "yearly", "yes", "no"))
    app = upload(own(customers(900), view="rows"), "Upload new rows", to_csv(later), "new.csv")
    assert "The list did worse than promised" in said(app)


@pytest.mark.parametrize("has_outcome", [True, False])
def test_a_shortlist_of_the_rule_table_is_applied(has_outcome):
    rules = ["Plan = monthly => Cancelled = yes", "Plan = yearly => Cancelled = no"]
    shortlist = cpest.assess_rules(rules, customers(500), threshold=0.7)
    later = customers(300, seed=1)
    app = upload(page("table", "view=rows"), "Use a saved list instead", to_csv(shortlist), "shortlist.csv")
    app = upload(app, "Upload new rows", to_csv(later if has_outcome else later.drop(columns="Cancelled")), "new.csv")
    grouped = (later["Plan"] != "two years").sum()
    assert ("The list holds" if has_outcome else f"{grouped} of the 300 new rows are in a group") in said(app)


def test_a_data_table_is_no_saved_list():
    app = upload(page("table", "view=rows"), "Use a saved list instead", to_csv(customers(30)))
    assert "These are not assessed rules" in said(app)


def test_a_users_text_stays_text():
    frame = customers(400).rename(columns={"Plan": "<b>*Plan*</b>"}).replace("monthly", "<img src=x>")
    app = own(frame)
    assert "<b>*Plan*</b> is <img src=x>" in said(app)
    assert not any("<img" in element.proto.body for element in app.get("html"))


def test_a_table_of_counts_speaks_of_cases():
    counts = pd.DataFrame({"sex": ["m", "m", "f", "f"], "lived": ["no", "yes"] * 2, "Freq": [1364, 367, 126, 344]})
    assert "Of 2,201 cases, 32% had lived = yes" in said(own(counts, "lived = yes", **{"file.counts": "Freq"}))


def test_a_rare_outcome_keeps_its_first_digit():
    counts = pd.DataFrame({"card": list("aabb"), "fraud": ["no", "yes"] * 2, "Freq": [900, 1, 4000, 4]})
    assert "Of 4,905 cases, 0.1% had fraud = yes" in said(own(counts, "fraud = yes", **{"file.counts": "Freq"}))


def test_a_lone_new_row_has_its_date_read_as_the_tables_were():
    days = pd.date_range("2021-01-01", periods=200)
    frame = pd.DataFrame({"Joined": days.strftime("%d/%m/%Y"), "Cancelled": np.where(days.month > 5, "yes", "no")})
    app = upload(
        own(frame, view="rows", keep='["Joined"]'), "Upload new rows", b"Joined,Name\n02/07/2021,Ada\n", "new.csv"
    )
    assert app.dataframe[-1].value["own_estimate"].item() > 0.8  # In February it would be low.
    assert "read with the day first" in said(app)


def test_a_sorted_and_edited_list_shows_the_rules_that_are_applied():
    saved = """rule,class,conditions,r,n,estimate,lower,upper,list_position
(default) => Cancelled = yes,Cancelled = yes,(default),40,400,0.1,0.07,0.13,2
Plan = yearly => Cancelled = yes,Cancelled = yes,Plan = monthly,60,100,0.6,0.5,0.7,1"""
    app = upload(page("table", "view=rows"), "Use a saved list instead", saved.encode(), "list.csv")
    text = words(upload(app, "Upload new rows", to_csv(customers(50).drop(columns="Cancelled")), "new.csv"))
    assert re.search("Plan is yearly Group 1 .* Everyone in none", text)
    assert "The outcome is “Cancelled = yes”." in text


def test_rules_that_name_only_a_value_ask_for_its_column():
    saved = "rule,class,r,n,estimate,lower,upper\nage < 30,yes,20,100,0.2,0.13,0.28\nage < 30,no,80,100,0.8,0.72,0.87"
    later = pd.DataFrame({"age": [25] * 50 + [40], "left": ["yes"] * 10 + ["no"] * 41, "car": ["no", "yes", "no"] * 17})
    app = upload(page("table", "view=rows"), "Use a saved list instead", saved.encode(), "list.csv")
    app = upload(app, "Upload new rows", to_csv(later), "new.csv")
    assert re.search("yes Group 1 0 new rows .* no Group 2 50 new rows", words(app))
    assert "not checked" not in said(app)
    app = ran(labelled(app.selectbox, "Which column holds the outcome?").set_value("left"))
    assert "10 of 50 rows had the outcome" in said(app)
    assert "target='left'" in snippet(app)


def test_a_large_table_is_read_by_a_worker_with_the_same_answer_and_the_same_refusal(monkeypatch):
    def answers():
        app = own(customers(600))
        return words(app), words(upload(app, "Upload your table", b"a,b\n1,2\n3,4,5\n6,7\n", "bad.csv"))

    wanted, read = answers(), []
    in_worker = jobs.in_worker
    monkeypatch.setattr("cpest.ui.shell.files.QUICK_BYTES", 10)
    monkeypatch.setattr(jobs, "in_worker", lambda key, *job: read.append(key[0].name) or in_worker(key, *job))
    assert answers() == wanted
    assert "Cannot read bad.csv" in wanted[1]
    assert (read.count("file.csv"), "bad.csv" in read) == (1, True)


def test_both_charts_of_a_what_if_are_in_per_cent_like_its_sentence():
    app = page("table", "view=what-if&a.overtime=yes")
    posterior, findings = (json.loads(chart.proto.spec) for chart in app.get("plotly_chart"))
    estimate = re.search(r"a person left is (\d+%)", words(app))[1]
    assert re.search(f"estimate {estimate}<.* within ±2.5 points", posterior["data"][-1]["text"][1])
    assert all(chart["layout"]["xaxis"]["tickformat"].endswith("%") for chart in (posterior, findings))


def test_successes_out_of_trials_are_an_outcome_in_every_view():
    rng = np.random.default_rng(0)
    place, views = rng.choice(["top", "side"], 120), rng.integers(50, 150, 120)
    ads = pd.DataFrame({"place": place, "views": views, "clicks": rng.binomial(views, 0.02 + 0.06 * (place == "top"))})
    rate = ads["clicks"].sum() / views.sum()
    assert f"Of {views.sum():,} views, {rate:.0%} were clicks." in said(own(ads, "clicks / views", view="who"))
    asked = own(ads, "clicks / views", view="what-if", **{"a.place": "top"})
    assert "Given place = top, the rate of clicks out of views is 8%" in said(asked)
    checked = upload(own(ads, "clicks / views", view="rows"), "Upload new rows", to_csv(ads), "new.csv")
    assert "The list holds" in said(checked)


def test_the_handout_has_the_users_words_which_go_with_their_outcome(downloads):
    app = own(customers(600), row="customer", **{"had.Cancelled = yes": "cancelled"})
    handout = downloads["cpest-table.html"]().decode()
    assert "Customers that cancelled: the most likely groups" in handout
    assert re.search(r"Of 600 customers, \d+% cancelled\.", handout)
    app = ran(labelled(app.selectbox, OUTCOME).set_value("Cancelled = no"))
    assert re.search(r"Of 600 customers, \d+% had Cancelled = no\.", said(app))


def test_the_least_likely_are_a_switch_away():
    app = ran(labelled(own(customers(900)).toggle, "Find the least likely").set_value(True))
    assert "but only" in said(app)
    assert "least=True" in snippet(app)


def test_the_tables_warnings_stand_beside_new_rows_and_in_their_handout_once(downloads):
    frame = customers(400)
    app = own(frame.assign(Refund=np.where(frame["Cancelled"] == "yes", "paid", "none")), view="rows")
    app = upload(app, "Upload new rows", to_csv(customers(50, seed=1)), "new.csv")
    assert said(app).count("away: 'Refund'") == 1
    assert "away: &#x27;Refund" in downloads["cpest-table.html"]().decode()


def test_a_list_and_rows_outlast_the_upload_of_a_table_which_then_ranks_each_row():
    saved = to_csv(cpest.find_rules(customers(600), "Cancelled = yes"))
    app = upload(page("table", "view=rows&budget=10"), "Use a saved list instead", saved, "list.csv")
    app = upload(app, "Upload new rows", to_csv(customers(200, seed=1).drop(columns="Cancelled")), "new.csv")
    assert "A list alone gives the coarser answer" in said(app)
    assert "IBM" not in said(app)
    app = upload(app, "Upload your table", to_csv(customers(600)))
    assert all(f"In use: {name}.csv" in said(app) for name in ("list", "new", "file"))
    app = ran(labelled(app.selectbox, OUTCOME).set_value("Cancelled = yes"))
    assert "coarser" not in said(app)
    assert app.dataframe[-1].value.columns[:2].tolist() == ["rank", "own_estimate"]


def test_rows_that_came_before_their_table_are_taken_once_it_is_there():
    app = upload(page("table", "view=rows"), "Upload new rows", to_csv(customers(300, seed=1)), "new.csv")
    assert "Not read: new.csv" in said(app)
    app = upload(app, "Upload your table", to_csv(customers(600)))
    app = ran(labelled(app.selectbox, OUTCOME).set_value("Cancelled = yes"))
    assert "In use: new.csv" in said(app)


def test_the_python_of_new_rows_gives_the_download_and_the_verdict(downloads, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    later = customers(400, seed=1).assign(Called=["yes"] * 30 + ["no"] * 370)
    files = {"file.csv": customers(600), "new.csv": later.drop(columns="Cancelled")}
    files["gone.csv"] = later.loc[later["Cancelled"] == "yes", ["Customer ID"]]
    for name, frame in files.items():
        (tmp_path / name).write_bytes(to_csv(frame))
    app, variables = own(customers(600), view="rows", budget=20, contacted="Called"), {}
    app = upload(app, "Upload new rows", to_csv(files["new.csv"]), "new.csv")
    app = upload(app, "Upload outcomes", to_csv(files["gone.csv"]), "gone.csv")
    exec(snippet(app), variables)
    assert downloads["cpest-contact.csv"]() == to_csv(variables["scored"])
    assert variables["checked"].attrs["summary"] in said(app)
    assert variables["checked"]["test_n"].sum() == 370


def test_ones_own_words_reach_what_if_and_compare():
    called = {"row": "customer", "had.Cancelled = yes": "cancelled"}
    for view in ({"view": "what-if"}, {"view": "compare", "by": "Plan", "alike": "[]"}):
        frame = customers(300).query("Plan in ['monthly', 'yearly']")
        assert "probability that a customer cancelled is" in words(own(frame, **called, **view))


def test_a_weekday_can_be_filled_in():
    frame = customers(300).assign(Called=pd.date_range("2024-01-01", periods=300).strftime("%Y-%m-%d"))
    text = words(own(frame, view="what-if", **{"a.weekday of Called": "Monday"}))
    assert "Given weekday of Called = Monday" in text
    assert "dropped" not in text


def test_trials_are_not_called_by_the_word_for_a_row_and_narrow_ranges_get_a_decimal():
    frame = pd.DataFrame({"ad": ["red", "blue"], "clicks": [270, 410], "views": [10_000, 10_000]})
    text = words(own(frame, "clicks / views", view="what-if", row="advert", **{"a.ad": "red"}))
    assert "Of 10,000 views like this" in text
    assert re.search(r"is 2\.\d%, and probably between 2\.\d% and 3\.\d%", text)


def test_rows_that_fitted_an_earlier_table_are_named():
    app = upload(own(customers(400), view="rows"), "Upload new rows", to_csv(customers(50, seed=1)), "may.csv")
    app = upload(app, "Upload your table", to_csv(customers(400).rename(columns={"Plan": "Deal"})), "other.csv")
    assert "may.csv does not fit the list." in words(app)
