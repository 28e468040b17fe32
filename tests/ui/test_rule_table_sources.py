"""The Rule table's files: how they are read, and which settings stay with them."""

import io

import pandas as pd
import pytest

from cpest.data import STAFF
from cpest.rules.readers.columns import WAYS
from cpest.ui.rule_table.controls.reading import COUNT_ROLES
from tests.conftest import SAMPLES
from tests.pages import labelled, listed_settings, opened, page, ran, said, unfold, upload

RULES, DATA = "Upload rules", "Upload the training data"
PASSENGERS = (SAMPLES / "passengers.csv").read_bytes()
NOISY = b"r,n,prior,noise\n8,10,0.3,0.05\n"
ETA = "Type η: label noise"


def fresh():
    return unfold(page("rules", "example=template"), "More options", "Label noise", "The paper's estimator")


def exported(downloads, **style):
    return pd.read_csv(io.BytesIO(downloads["cpest-rules.csv"]()), **style)


def counts(downloads):
    return exported(downloads)[["r", "n"]].to_numpy().tolist()


def settings_in(downloads):
    return str(listed_settings(downloads["cpest-rules.html"]()))


def paste(app, text):
    app.text_area[0].set_value(text)
    return ran(labelled(app.button, "Read").click())


def data_form(app):
    return app.expander[[fold.label.startswith("How to read rows") for fold in app.expander].index(True)]


def with_form(app):
    return unfold(app, "How to read")


def change(widgets, label, value):
    return ran(labelled(widgets, label).set_value(value))


def test_a_bad_upload_leaves_the_table_that_was_loaded_with_its_settings(downloads):
    app = upload(fresh(), RULES, b"r,n,prior\n1,2,0.3\n3,4,0.3")
    assert "2 rules from file.csv" in said(app)
    change(app.number_input, ETA, 0.2)
    app = upload(app, RULES, b"r,n,prior\n5,2,0.3\n1,2,0.3", "bad.csv")
    assert "Row 2, column r: 5 is greater than n = 2" in said(app)
    assert "2 rules from file.csv" in said(app)
    assert exported(downloads).noise.tolist() == [0.2, 0.2]
    assert "1 rule from bad.csv" in said(change(app.toggle, "Leave out bad rows", True))
    assert exported(downloads).noise.tolist() == [0.2]


def test_a_new_file_starts_from_its_own_noise_and_an_override_is_visible(downloads):
    app = change(fresh().number_input, ETA, 0.2)
    app = upload(app, RULES, NOISY)
    assert exported(downloads).noise.tolist() == [0.05]
    assert "replaces" not in said(app)
    app = change(app.number_input, ETA, 0.2)
    assert exported(downloads).noise.tolist() == [0.2]
    assert "η = 0.2 replaces the table's own 0.05." in said(app)


def test_a_links_settings_wait_for_its_file(downloads):
    app = opened("/rules?file=mine.csv&noise=0.2&prior.=0.6")
    assert "This link was made for 'mine.csv'" in said(app)
    assert "cpest-rules.csv" not in downloads
    upload(app, RULES, NOISY, "mine (1).csv")
    assert exported(downloads)[["noise", "prior"]].to_numpy().tolist() == [[0.2, 0.6]]


def test_a_typed_prior_outlives_a_new_seed_and_counting_outlives_an_edit(downloads):
    app = paste(fresh(), "sex = female => survived = yes")
    assert "holds no counts" in said(app)
    app = upload(app, DATA, PASSENGERS)
    assert counts(downloads) == [[2, 4]]
    app = paste(app, "sex = female => survived = no")
    assert exported(downloads).rule.tolist() == ["sex = female => survived = no"]

    app = unfold(change(with_form(app).selectbox, "Test counts", "split"), "More options", "Label noise")
    app = change(app.number_input, "P(C)", 0.77)
    change(app.number_input, "Seed", 5)
    assert exported(downloads).prior.tolist() == [0.77]


def test_a_missing_prior_is_asked_for(downloads):
    app = upload(fresh(), RULES, (SAMPLES / "rules/anyburl.txt").read_bytes())
    assert "There is no prior of the class 'spouse', 'lives_in'" in said(app)
    change(app.number_input, "P(C) of every class left empty", 0.01)
    assert exported(downloads).prior.tolist() == [0.01, 0.01]


def test_a_handout_lists_only_the_settings_that_had_an_effect(downloads):
    app = upload(fresh(), RULES, NOISY, "mine.csv")
    settings = settings_in(downloads)
    assert "mine.csv" in settings
    for idle in ("Example", "weight of the prior", "Map columns", "Decimal mark", "Seed", "test labels"):
        assert idle not in settings
    assert "m: weight of the prior" not in [slider.label for slider in app.slider]
    change(app.selectbox, "Estimator", "m")
    assert "weight of the prior" in settings_in(downloads)


def test_one_mapped_column_is_used_beside_r_and_n(downloads):
    app = upload(fresh(), RULES, b"r,n,base\n1,2,0.25\n")
    app = change(with_form(app).toggle, "Map columns", True)
    change(app.selectbox, "P(C)", "base")
    assert exported(downloads).prior.tolist() == [0.25]


def test_an_encoding_can_be_named(downloads):
    app = upload(fresh(), RULES, "rule,r,n,prior\nвозраст > 30,1,2,0.3\n".encode("cp1251"))
    change(with_form(app).text_input, "Encoding", "cp1251")
    assert exported(downloads).rule.tolist() == ["возраст > 30"]


def test_data_without_a_header_gets_names_and_missing_marks(downloads):
    app = upload(fresh(), RULES, b"age > 30 => sold = yes")
    app = upload(app, DATA, b"35,yes\n40,no\n999,yes\n20,no\n", "rows.csv")
    app = change(data_form(app).text_input, "Column names", "age, sold")
    assert counts(downloads) == [[2, 3]]
    change(data_form(app).text_input, "Missing-value marks", "999")
    assert counts(downloads) == [[1, 2]]


@pytest.mark.parametrize("row", ["0,0,0.3,9,0,0", "1,1,0.3,9,1,1", "1e12,1e12,0.3,1e12,1,2"])
def test_the_smallest_and_largest_tables_get_every_section(row, downloads):
    upload(fresh(), RULES, f"r,n,prior,total,test_r,test_n\n{row}".encode())
    assert "Choosing m" in downloads["cpest-rules.html"]().decode()


def test_weka_output_is_pasted_and_an_unknown_table_is_mapped(downloads):
    app = paste(fresh(), (SAMPLES / "rules/weka-jrip.txt").read_text())
    assert "3 rules from the pasted text, read as Weka JRip output" in said(app)
    app = paste(app, "name;hits;misses;base rate\nfirst;18;2;0,3\nsecond;3;0;0,3")
    assert "Found no counts" in said(app)
    app = change(app.selectbox, "The counts are given as", "Right and wrong")
    labelled(app.selectbox, "Right").set_value("hits")
    labelled(app.selectbox, "Wrong").set_value("misses")
    app = change(app.selectbox, "P(C)", "base rate")
    assert "2 rules from the pasted text, read as a table with mapped columns" in said(app)
    assert exported(downloads, sep=";")[["r", "n"]].to_numpy().tolist() == [[18, 20], [3, 3]]


def test_every_way_of_giving_counts_has_its_labels():
    assert {role for way in WAYS.values() for role in way} <= set(COUNT_ROLES)


def test_a_tree_without_names_is_given_them(downloads):
    tree = "|--- feature_0 <= 5.00\n|   |--- weights: [3.00, 0.00] class: no\n"
    tree += "|--- feature_0 >  5.00\n|   |--- weights: [1.00, 2.00] class: yes\n"
    app = upload(fresh(), RULES, tree.encode())
    app = upload(app, DATA, b"id,age,size,sold\na,1,9,no\nb,2,8,no\nc,3,7,no\nd,7,1,no\ne,8,2,yes\nf,9,3,yes\n")
    app = change(with_form(app).text_input, "Names of the features", "age")
    assert counts(downloads) == [[3, 3], [2, 3]]
    assert "age ≤ 5" in said(app)


def test_the_order_of_unnamed_classes_can_be_typed(downloads):
    app = upload(fresh(), RULES, (SAMPLES / "rules/wild/orange-order.txt").read_bytes())
    order = labelled(with_form(app).text_input, "Order of the classes")
    app = ran(order.set_value("large, medium, small"))
    assert counts(downloads)[0] == [0, 18]
    ran(labelled(app.text_input, "Order of the classes").set_value("small, medium, large"))
    assert counts(downloads)[0] == [18, 18]


def test_test_counts_come_from_a_second_file_of_baskets(downloads):
    baskets = b"bread,milk\nbread,milk,eggs,jam\nbread\nmilk,jam,tea\n"
    app = opened("/rules?file=rules.txt&data_file=baskets.csv&file.tests=file&test_file=later.csv")
    app = upload(app, RULES, b"{bread} => {milk}\n", "rules.txt")
    app = upload(app, DATA, baskets * 5, "baskets.csv")
    upload(with_form(app), "Test table", baskets * 2, "later.csv")
    assert exported(downloads)[["r", "n", "test_r", "test_n"]].to_numpy().tolist() == [[10, 15, 4, 6]]


def test_raw_data_gets_an_offer_in_place_of_a_refusal():
    app = upload(page("rules"), "Upload rules", STAFF.read_bytes(), "staff.csv")
    assert "Found no counts of rules in staff.csv, so nothing here has changed." in said(app)
    assert "r (right)" not in said(app)
    assert labelled(app.button, "Open it in Your table")


def test_a_refused_table_can_be_discarded_after_the_refused_rules_that_it_came_with():
    app = upload(upload(page("rules"), RULES, b"r,n\n9,3\n", "bad.csv"), DATA, PASSENGERS, "passengers.csv")
    for name in ("bad.csv", "passengers.csv"):
        assert f"Not read: {name}" in said(app)
        app = ran(labelled(app.button, "Discard").click())
    assert said(app) == said(page("rules"))


NUMBERED_TREE = (
    "|--- age <= 4.50\n|   |--- weights: [3, 0] class: 0\n|--- age >  4.50\n|   |--- weights: [0, 3] class: 1\n"
)
SALES = b"age,sold,seen\n1,no,a\n2,no,b\n3,no,a\n7,yes,b\n8,yes,a\n9,yes,b\n"


def test_a_table_stays_when_new_rules_only_need_its_class_column(downloads):
    app = upload(paste(fresh(), "age > 5 => sold = yes"), DATA, SALES, "sales.csv")
    app = paste(app, NUMBERED_TREE)
    assert "does not fit" not in said(app)
    app = change(app.selectbox, "Class column", "sold")
    assert "counted on sales.csv" in said(app)
    assert exported(downloads)["class"].tolist() == ["no", "yes"]

    app = paste(app, "age > 5 => returned = yes")
    assert "The rules' class column 'returned' is taken to be 'sold'" in said(app)
    assert exported(downloads)["class"].tolist() == ["sold = yes"]

    app = upload(paste(fresh(), "age > 5 => sold = yes"), DATA, SALES, "sales.csv")
    app = paste(app, "age > 5 => returned = yes")
    assert "does not fit" not in said(app)
    assert "has the columns of the rules' conditions, but not their class column 'returned'" in said(app)
    assert "sales.csv does not fit" in said(paste(app, NUMBERED_TREE.replace("age", "height")))


def test_the_class_of_the_rules_is_one_of_its_columns_values(downloads):
    app = opened("/rules?file=rules.txt&data_file=sales.csv&file.target=age&file.value=44")
    app = upload(upload(app, RULES, b"seen = a\nseen = b\n", "rules.txt"), DATA, SALES, "sales.csv")
    assert "cpest-rules.csv" not in downloads
    app = change(app.selectbox, "Class column", "sold")
    assert labelled(app.selectbox, "Class of the rules").options == ["no", "yes"]
    app = change(app.selectbox, "Class of the rules", "yes")
    assert exported(downloads)["class"].tolist() == ["sold = yes"] * 2
    paste(app, NUMBERED_TREE)
    assert exported(downloads)["class"].tolist() == ["sold = no", "sold = yes"]
