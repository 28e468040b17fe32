"""Someone who has only a table does the whole job on one page."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.conftest import chart, choose, download, press, shows, type_in, upload, visit
from tests.ui.customers import customers, untidy

LATER = customers(400, seed=1)


@pytest.fixture
def files(tmp_path):
    for name, frame in {"customers": customers(900), "may": LATER.drop(columns="Cancelled")}.items():
        (tmp_path / f"{name}.csv").write_bytes(untidy(frame))
    LATER.loc[LATER["Cancelled"] == "yes", "Customer ID"].to_csv(tmp_path / "cancelled.csv", index=False)
    (tmp_path / "photo.csv").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    return tmp_path


def test_from_an_untidy_file_to_a_handout_a_budget_and_a_month_later_a_verdict(page, files):
    visit(page, "/table")
    shows(page, "Of 1,103 people, 17% left.")

    upload(page, "Upload your table", files / "customers.csv")
    choose(page, "Which outcome matters?", "Cancelled = yes")
    shows(page, "Of 900 rows")
    expect(page.locator(".rt-chosen").first).to_contain_text("Plan is monthly")
    saved, handout = download(page, "Download list", files), download(page, "Download handout", files)

    upload(page, "Upload your table", files / "photo.csv")
    shows(page, "Nothing has changed")
    shows(page, "Of 900 rows")
    press(page, "button", "Discard")

    press(page, "tab", "What if?")
    choose(page, "Plan", "yearly")
    shows(page, "Given Plan = yearly")
    chart(page, "How plausible each probability is")
    chart(page, "What each value adds")

    press(page, "tab", "New rows")
    upload(page, "Upload new rows", files / "may.csv")
    shows(page, "of the 400 new rows are in a group")
    type_in(page, "How many can you contact?", "50")
    shows(page, "For the 50 most likely of 400 rows, expect about")
    chosen = pd.read_csv(download(page, "Download rows", files), sep=";", decimal=",")
    assert chosen["rank"].tolist() == list(range(1, 51))
    assert chosen["own_estimate"].is_monotonic_decreasing
    assert set(chosen["Plan"]) == {"monthly"}

    page.goto(handout.as_uri())
    shows(page, "Of 900 rows")
    shows(page, "Among new rows, expect the group")
    for paper in ("A4", "Letter"):
        assert page.pdf(format=paper).count(b"/Type /Page\n") == 1

    visit(page, "/table?view=rows")  # A new visit, which no longer has the table.
    upload(page, "Use a saved list instead", saved)
    may = LATER.drop(columns="Cancelled")
    (files / "called.csv").write_bytes(untidy(may.assign(Called=may["Customer ID"].isin(chosen["Customer ID"][:20]))))
    upload(page, "Upload new rows", files / "called.csv")
    page.get_by_text("A month later").click()
    upload(page, "Upload outcomes", files / "cancelled.csv")
    shows(page, "The list holds")
    choose(page, "Contacted", "Called")
    shows(page, "since they were contacted: 20 rows")
    shows(page, "of all who had the outcome were in its groups")


def test_a_refused_outcome_speaks_of_an_earlier_one_only_if_there_is_one(page, files):
    visit(page, "/table")
    upload(page, "Upload your table", files / "customers.csv")
    shows(page, "Now choose which outcome matters.")
    choose(page, "Which outcome matters?", "Add: Plan", typed="Plan")
    shows(page, "Say which outcome matters, as in")
    expect(page.get_by_text("The earlier value stays")).to_have_count(0)

    choose(page, "Which outcome matters?", "Cancelled = yes")
    shows(page, "Of 900 rows")
    choose(page, "Which outcome matters?", "Add: Plan", typed="Plan")
    shows(page, "Say which outcome matters, as in")
    shows(page, "The earlier value stays")
    shows(page, "Of 900 rows")
