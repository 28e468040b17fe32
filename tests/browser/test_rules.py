import re

from playwright.sync_api import expect

import cpest
from benchmarks.browser import settle
from cpest.data import PROTEIN_RULES
from tests.browser.conftest import chart, choose, download, press, shows, type_in, upload, visit
from tests.conftest import SAMPLES


def paste(page, text):
    if not page.get_by_role("textbox", name="Rules, or a tool's output").is_visible():
        page.get_by_text("Paste rules").click()
    page.get_by_role("textbox", name="Rules, or a tool's output").fill(text)
    press(page, "button", "Read")


def test_an_upload_gets_its_charts_and_outlives_a_page_switch(page, tmp_path):
    visit(page, "/rules?example=template")
    upload(page, "Upload rules", PROTEIN_RULES)
    shows(page, "90 rules from protein-rules.csv")
    (table := page.get_by_test_id("stDataFrame")).scroll_into_view_if_needed()
    table.click(position={"x": 150, "y": 125})
    shows(page, "Rule 3: ")
    press(page, "tab", "Error")
    chart(page, "against rules retained")
    chart(page, "against m")
    press(page, "link", "Explorer")
    press(page, "link", "Rule table")
    shows(page, "90 rules from protein-rules.csv")
    press(page, "tab", "Significance")
    chart(page, "Squared error against significance")
    chart(page, "Reliability diagram")
    press(page, "tab", "Rules")
    page.get_by_text("P(C) and η by class").click()
    type_in(page, "P(C)", "0.55")
    assert cpest.read_rules(download(page, "Download xlsx", tmp_path)).prior[0] == 0.55


def test_weka_output_is_pasted_and_an_unknown_table_is_mapped(page):
    visit(page, "/rules")
    paste(page, (SAMPLES / "rules/weka-jrip.txt").read_text())
    shows(page, "3 rules from the pasted text, read as Weka JRip output")
    paste(page, "name;hits;misses;base rate\nfirst;18;2;0,3\nsecond;3;0;0,3")
    shows(page, "Found no counts")
    choose(page, "The counts are given as", "Right and wrong")
    for label, column in (("Right", "hits"), ("Wrong", "misses"), ("P(C)", "base rate")):
        choose(page, label, column)
    shows(page, "2 rules from the pasted text, read as a table with mapped columns")
    shows(page, "right on 18 of 20")


def test_a_users_text_stays_text_and_stays_theirs(page, chromium, server):
    text = "<img src=/marked> ![x](/marked) **b** -> :red[c]"
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    visit(page, "/rules")
    paste(page, f"rule,class,r,n,prior\n{text},{text},1,2,0.3")
    shows(page, f"Rule 1: {text}")
    chart(page, "Estimate against significance").locator(".point").first.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text("<img src=/marked>")
    assert not [url for url in requests if re.search("/marked$", url)]
    other = chromium.new_page()
    other.goto(f"{server.url}/rules")
    settle(other)
    shows(other, "90 rules")
    other.close()
