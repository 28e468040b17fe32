import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from sklearn.tree import DecisionTreeClassifier, export_text

import cpest
from benchmarks.browser import settle
from cpest.data import PROTEIN_RULES, STAFF, STAFF_NEW
from tests.browser.conftest import chart, download, press, shows, type_in, upload, visit
from tests.conftest import SAMPLES

DATA = "Upload the training data"


def paste_box(page):
    box = page.get_by_role("textbox", name="Rules, or a tool's output")
    if not box.is_visible():
        page.get_by_text("Paste rules").click()
    return box


def paste(page, text):
    paste_box(page).fill(text)
    page.get_by_role("button", name="Read", exact=True).click()
    settle(page)


def unfold(page, *titles):
    for title in titles:
        page.locator("summary", has_text=title).first.click()
        settle(page)


def test_a_pasted_tree_and_its_data_give_a_shortlist(page, tmp_path):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"contract": rng.choice(["monthly", "yearly"], 400), "months": rng.integers(1, 60, 400)})
    features = pd.get_dummies(data)
    data["churn"] = np.where(rng.random(400) < np.where(data.contract == "monthly", 0.9, 0.45), "yes", "no")
    data.to_csv(tmp_path / "churn.csv", index=False)
    tree = DecisionTreeClassifier(max_depth=3, random_state=0).fit(features, data.churn)
    text = export_text(tree, feature_names=list(features), show_weights=True)

    visit(page, "/rules")
    paste(page, text)
    shows(page, "Assessed on the tree's own structure")
    upload(page, DATA, tmp_path / "churn.csv")
    shows(page, "Assessed on the training data")
    page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")  # Reaching the paste box may have scrolled.
    expect(page.get_by_text("are very likely right more than 70%")).to_be_in_viewport()
    expect(page.locator(".rt-chosen").first).to_be_in_viewport(ratio=1)
    shortlist = pd.read_csv(download(page, "Download shortlist", tmp_path))
    wanted = cpest.assess_rules(text, data, threshold=0.7).query("shortlist")
    assert sorted(shortlist.number - 1) == wanted.index.tolist()
    assert 0 < len(shortlist) < tree.get_n_leaves()
    assert shortlist.rule.str.contains("contract = monthly").any()

    press(page, "link", "ML gap")
    press(page, "link", "Rule table")
    shows(page, "In use: churn.csv")
    expect(paste_box(page)).to_have_value(text)

    paste_box(page).fill("months > 30 => churn = no")  # It is not read yet.
    page.get_by_role("link", name="Lessons").first.click()
    press(page, "link", "Rule table")
    expect(paste_box(page)).to_have_value("months > 30 => churn = no")


def test_rules_that_name_the_datas_values_are_counted_and_the_data_can_be_removed(page):
    visit(page, "/rules")
    paste(page, "sex = female => survived = yes\nsex = male => survived = no")
    upload(page, DATA, SAMPLES / "passengers.csv")
    passengers = pd.read_csv(SAMPLES / "passengers.csv")
    for sex, survived in (("female", "yes"), ("male", "no")):
        covered = passengers.survived[passengers.sex == sex].dropna()
        row = page.locator(".rt-rule", has_text=f"sex = {sex}")
        expect(row).to_contain_text(f"{(covered == survived).sum()}/{len(covered)}")
    page.get_by_role("button", name="Remove").last.click()
    shows(page, "holds no counts")


def test_an_upload_gets_its_charts_and_outlives_a_page_switch(page, tmp_path):
    visit(page, "/rules?example=template&order=file&full=1")
    unfold(page, "More options", "Label noise")
    type_in(page, "Type η: label noise", "0.2")
    upload(page, "Upload rules", PROTEIN_RULES)
    shows(page, "90 rules from protein-rules.csv")
    press(page, "tab", "Estimates")
    (table := page.get_by_test_id("stDataFrame")).scroll_into_view_if_needed()
    table.click(position={"x": 150, "y": 125})
    shows(page, "Rule 3: ")
    press(page, "tab", "Error")
    chart(page, "against rules retained")
    unfold(page, "Choosing m")
    chart(page, "against m")
    press(page, "link", "Explorer")
    press(page, "link", "Rule table")
    shows(page, "In use: protein-rules.csv")
    shows(page, "90 rules from protein-rules.csv")
    press(page, "tab", "Significance")
    chart(page, "Squared error against significance")
    chart(page, "Reliability diagram")
    unfold(page, "More options", "Label noise")
    type_in(page, "P(C)", "0.55")
    exported = cpest.read_rules(download(page, "Download xlsx", tmp_path))
    assert exported.prior[0] == 0.55
    assert "noise" not in exported


def test_a_users_text_stays_text_and_stays_theirs(page, chromium, server):
    text = "<img src=/marked> ![x](/marked) **b** :red[c]"
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    visit(page, "/rules?full=1")
    paste(page, f"rule,class,r,n,prior\n{text},{text},1,2,0.3")
    press(page, "button", "#1")
    shows(page, f"Rule 1: {text}")
    press(page, "tab", "Estimates")
    chart(page, "Estimate against significance").locator(".point").first.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text("<img src=/marked>")
    assert not [url for url in requests if re.search("/marked$", url)]
    other = chromium.new_page()
    other.goto(f"{server.url}/rules")
    shows(other, "90 rules")
    other.close()


def test_a_saved_shortlist_comes_back_with_its_threshold(page, tmp_path):
    visit(page, "/rules?example=tree&threshold=0.8&class=yes")
    size = page.locator(".cp-lead").first.inner_text().split()[0]
    saved = download(page, "Download CSV", tmp_path)
    visit(page, "/rules")
    upload(page, "Upload rules", saved)
    expect(page.locator(".cp-lead").first).to_contain_text(re.compile(f"^{size} of .* more than 80% of the time"))
    expect(page.get_by_role("spinbutton", name="Type Threshold")).to_have_value("0.8")


def test_raw_data_and_a_shortlist_go_on_to_your_table(page):
    visit(page, "/rules")
    upload(page, "Upload rules", STAFF)
    press(page, "button", "Open it in Your table")
    expect(page).to_have_url(re.compile("/table.*file=staff.csv"))
    shows(page, "In use: staff.csv")

    press(page, "link", "Rule table")
    paste(page, "overtime = yes and job level = 1 => left = yes\nage > 50 => left = yes")
    press(page, "button", "Use staff.csv")
    shows(page, "The base rate is 17%")
    press(page, "button", "Lower the threshold")
    press(page, "button", "Apply shortlist to new rows")
    shows(page, "In use: cpest-shortlist.csv")
    upload(page, "Upload new rows", STAFF_NEW)
    expect(page.locator(".rt-rule", has_text="overtime is yes")).to_be_visible()
