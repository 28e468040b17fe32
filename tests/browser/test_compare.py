"""From successes and trials to a printed league table."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.conftest import choose, download, press, shows, upload, visit
from tests.browser.test_print import assert_prints_whole
from tests.comparing.tables import batters


@pytest.fixture
def file(tmp_path):
    batters().to_csv(path := tmp_path / "batters.csv", index=False)
    return path


def test_three_actions_give_a_league_table_on_one_sheet(page, file, tmp_path):
    visit(page, "/table")
    upload(page, "Upload your table", file)
    choose(page, "Which outcome matters?", "hits / at_bats")
    shows(page, "Of 200 values of 'batter'")
    handout = download(page, "Download handout", tmp_path)

    assert len(pd.read_csv(download(page, "Download all", tmp_path))) == 200
    page.goto(handout.as_uri())
    expect(page.locator(".rt-chosen").first).to_contain_text("1,787 of 5,210")
    for paper in ("A4", "Letter"):
        assert page.pdf(format=paper).count(b"/Type /Page\n") == 1
    assert_prints_whole(page, tmp_path)


def test_the_rule_table_hands_counts_without_rules_over(page, file):
    visit(page, "/rules")
    upload(page, "Upload rules", file)
    press(page, "button", "Compare them in Your table")
    shows(page, "Of 200 values of 'batter'")
