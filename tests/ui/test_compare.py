"""The view Compare, the Rule table's offer of it, and What if?'s worked case and gap."""

import re

import cpest
from cpest.data import STAFF
from cpest.questions.comparing.wording import gap_words
from cpest.tables.export import to_csv
from tests.comparing.tables import BERKELEY, batters
from tests.pages import address, labelled, page, ran, said, snippet, upload
from tests.ui.test_your_table import own, words

OFFER = "Compare them in Your table"


def test_trials_open_on_both_ends_of_a_league_table_that_can_be_searched():
    app = own(batters(), "hits / at_bats")
    assert re.search(r"Great ▲ above 1,787 of 5,210.*⋮ 180 more.*Poor ▼ below 700 of 4,000", words(app))
    text = words(ran(labelled(app.text_input, "Find a value").set_value("luck")))
    assert "Lucky 6 of 15" in text
    assert "1,787 of 5,210" not in text


def test_the_page_says_when_like_for_like_differs_and_its_python_gives_that(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    BERKELEY.to_csv("file.csv", index=False)
    app, variables = own(BERKELEY, "admitted / applied", by="gender", baseline="male"), {}
    exec(snippet(app), variables)
    assert "the picture changes" in variables["alike"].attrs["summary"]
    for name in ("table", "alike"):
        assert variables[name].attrs["summary"] in words(app)
    assert words(app).count("effect of an action") == 1

    app = ran(labelled(app.selectbox, "Compare the values of").set_value("dept"))
    assert "“Against” was 'male', and is dropped" in said(app)
    assert "Of 6 values of 'dept'" in said(app)


def test_a_second_column_splits_the_picture():
    text = words(own(BERKELEY, "admitted / applied", by="gender", within="dept"))
    assert re.search("dept: A female ▲ above 89 of 108.*dept: F", text)


def test_a_value_stays_text():
    app = own(batters(12).replace("Great", "<img src=x>"), "hits / at_bats")
    assert "<img src=x> ▲ above" in words(app)
    assert not any("<img" in each.proto.body for each in app.get("html"))


def test_the_rule_table_offers_the_view_for_counts_without_rules():
    table = batters(12)
    assert "has counts, hits / at_bats, but no rules" in said(upload(page("rules"), "Upload rules", to_csv(table)))
    table.columns = ["rule", "r", "n"]
    for rows in (table, table.assign(prior=0.3)):
        assert labelled(upload(page("rules"), "Upload rules", to_csv(rows)).button, OFFER)
    app = upload(page("rules"), "Upload rules", to_csv(table.assign(rule="x = " + table["rule"], prior=0.3)))
    assert OFFER not in [button.label for button in app.button]


def test_what_if_opens_on_a_worked_case_that_can_be_changed_and_emptied():
    app = page("table", "view=what-if")
    first, second = [box for box in app.selectbox if box.placeholder == "Unknown" and box.value]
    assert re.search(f"Given {first.label} .* and {second.label} ", said(app))
    app = ran(first.set_value(None))
    assert address(app) == {"view": "what-if", f"a.{second.label}": second.value}
    app = ran(labelled(app.selectbox, second.label).set_value(None))
    assert "With nothing known" in said(app)
    assert "With nothing known" in said(page("table", "&".join(map("=".join, address(app).items()))))


def test_a_link_to_a_case_gains_nothing_from_the_worked_one():
    assert "Given age = 30, the" in said(page("table", "view=what-if&a.age=30"))
    assert "First case. With nothing known" in said(page("table", "view=what-if&compare=1&b.age=30"))


def test_the_second_case_has_an_interval_on_its_gap():
    app = page("table", "view=what-if&a.overtime=yes&compare=1&b.overtime=no")
    gap = cpest.Questions(STAFF, "left = yes").difference("overtime = no", "overtime = yes")
    assert f"That is {gap_words(gap.value, *gap.interval())}" in said(app)
    assert ".difference({'overtime': 'no'}, {'overtime': 'yes'})" in snippet(app)
