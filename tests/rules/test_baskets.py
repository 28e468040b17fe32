"""The same baskets in every layout give the same counts."""

import io

import numpy as np
import pandas as pd
import pytest

import cpest
from cpest.ui.rule_table.controls.source import DATA
from tests.conftest import refusal
from tests.pages import page, upload

GOODS = np.array(["oat milk", "milk", "rye bread", "fruit & veg", "rolls/buns", "tea"])
BASKETS = [[*np.random.default_rng(seed).permutation(GOODS)[: 1 + seed % 4].tolist()] for seed in range(80)]
RULES = ["{oat milk} => {rye bread}", "{milk,fruit & veg} => {tea}", "{} => {milk}"]
SETS = [({"oat milk"}, "rye bread"), ({"milk", "fruit & veg"}, "tea"), (set(), "milk")]
WANTED = [
    [sum({*left, right} <= {*basket} for basket in BASKETS), sum(left <= {*basket} for basket in BASKETS), 80]
    for left, right in SETS
]
LONG = pd.DataFrame([(1000 + n, item) for n, basket in enumerate(BASKETS) for item in basket], columns=["who", "what"])
WIDE = pd.DataFrame(map(pd.Series, BASKETS))


def lines(join, header=""):
    return header + "".join(f"{join(basket)}\n" for basket in BASKETS)


def counts(rules, data, **options):
    return cpest.count_rules(rules, data, **options)[["r", "n", "total"]].to_numpy().tolist()


LAYOUTS = {
    "lines": lines(",".join),
    "sorted, with spaces": lines(lambda basket: ", ".join(sorted(basket))),
    "semicolons and a header": lines(";".join, "items\n"),
    "a title and a ruled line": lines(",".join, "Sales in May\n\nfirst,second\n-----,------\n"),
    "tabs, in capitals": lines("\t".join).upper().encode("utf-16"),
    "padded": WIDE.to_csv(index=False, header=False),
    "padded, with numbers": WIDE.add_prefix("item ").to_csv(),
    "a frame": WIDE,
    "a list in a cell": pd.DataFrame({"items": map(",".join, BASKETS)}).rename_axis("order_id").to_csv(),
    "Python's lists": pd.DataFrame({"items": BASKETS}),
    "a list of lists": BASKETS,
    "padded, with pandas' numbers": WIDE.to_csv(),
    "numbered lines": "".join(f"{n}: {', '.join(basket)}\n" for n, basket in enumerate(BASKETS)),
    "a number and a tab": "".join(f"{n}\t{','.join(basket)}\n" for n, basket in enumerate(BASKETS)),
    "arules' write": '"items"\n' + "".join(f'"{n}" "{{{",".join(basket)}}}"\n' for n, basket in enumerate(BASKETS)),
    "sets": tuple(map(set, BASKETS)),
    "tuples in cells": pd.DataFrame({"items": map(tuple, BASKETS)}).to_csv(),
    "a series": LONG.groupby("who").what.apply(list),
    "arrays in cells": LONG.groupby("who").what.unique().reset_index(),
    "long, with quantities": LONG.assign(qty=2),
    "long": LONG.to_csv(index=False),
    "long, without a header": LONG.to_csv(index=False, header=False, sep="\t"),
    "long, shuffled, twice": pd.concat([LONG, LONG]).sample(frac=1, random_state=0)[["what", "who"]],
    "long, with more": LONG.rename(columns={"who": "InvoiceNo"}).assign(price="1,5").to_csv(index=False, sep=";"),
    "one-hot": pd.crosstab(LONG.who, LONG.what).to_csv(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout(layout):
    assert counts(RULES, LAYOUTS[layout]) == WANTED


def test_rules_without_braces_and_numbered_items():
    assert counts(["oat milk -> rye bread", "milk, fruit & veg => tea"], LAYOUTS["lines"]) == WANTED[:2]
    numbered = lines(lambda basket: " ".join(str(1 + GOODS.tolist().index(item)) for item in basket))
    spmf = "1 ==> 3 #SUP: 1 #CONF: 0.5\n2 4 ==> 6 #SUP: 1 #CONF: 0.5"
    assert counts(spmf, numbered) == WANTED[:2]


def test_numbers_of_baskets_and_quantities_are_no_items():
    numbered = LONG.assign(who=LONG.who - 1000, what=LONG.what.map(GOODS.tolist().index) + 1)
    rules, by_line = ["1 => 3", "2 4 => 6"], numbered.groupby("who").what
    in_cells = by_line.agg(lambda items: " ".join(map(str, items))).to_csv()
    padded = pd.DataFrame(map(pd.Series, by_line.agg(list)), dtype="Int64").to_csv(index=False)
    for data in (numbered, numbered.assign(quantity=1 + numbered.index % 3), in_cells, padded):
        assert counts(rules, data) == WANTED[:2]


def test_an_item_may_hold_what_parts_others():
    baskets = [["tea, green", "cake"], ["tea", "cake"], ["tea", "jam"], ["tea, green"]]
    rules = ["{tea} => {cake}", "{tea, green} => {cake}", "if 'tea' & jam then cake"]
    assert counts(rules, baskets) == [[1, 2, 4], [1, 2, 4], [0, 1, 4]]


def test_the_baskets_column_is_asked_for_where_several_could_be():
    dated = LONG.assign(day="Monday")
    assert "Which of 'who', 'day'" in refusal(counts, RULES, dated)
    table = cpest.count_rules(RULES, dated, groups="who", test=dated)
    assert table.test_n.tolist() == table.n.tolist() == [n for _, n, _ in WANTED]
    assert "Row 2 names no basket" in refusal(counts, RULES, LONG.assign(who=LONG.who.mask(LONG.index == 1)))


def test_an_item_that_no_basket_holds_is_named():
    table = cpest.count_rules([*RULES, "{caviar} => {tea}"], LAYOUTS["lines"], split=0.25)
    assert (table.n[3], table.total[3]) == (0, 60)
    assert table["class"].tolist() == ["rye bread", "tea", "milk", "tea"]
    assert "No basket holds 'caviar'." in table.attrs["notes"]


def test_spaces_may_part_items_of_one_word():
    for text in ("a b\nb c a\na\n", "id item\n1 a\n1 b\n2 b\n2 a\n3 a\n"):
        assert counts(["{a} => {b}"], text) == [[2, 3, 3]]


def test_two_values_of_a_column_are_items_only_where_baskets_are_numbered():
    assert counts(["{what=oat milk} => {what=rye bread}"], LONG) == WANTED[:1]
    assert counts(["{soil=sand} => {soil=clay}"], "soil,crop\nsand,fails\nsand,grows\nclay,fails") == [[0, 2, 3]]


def test_values_without_their_columns_are_no_baskets():
    table = cpest.count_rules(["{sand} => {fails}"], "soil,crop\nsand,fails\nsand,grows\nclay,fails")
    assert (table.r[0], table.n[0], table.total[0]) == (1, 2, 3)
    assert "basket" not in " ".join(table.attrs["notes"])
    shared = "soil,wet,grew\nsand,yes,no\nsand,no,yes\nclay,no,no"
    assert counts(["{sand} => {yes}"], shared, target="grew") == [[1, 2, 3]]
    assert counts(["smoker => yes"], "smoker,ill\nyes,no\nno,yes\nno,no\nyes,yes", target="ill") == [[1, 2, 4]]


@pytest.mark.parametrize("layout", ["lines", "padded", "long"])
def test_the_page_counts_on_baskets(layout, downloads):
    rules = pd.DataFrame({"rule": RULES, "r": 1, "n": 2, "prior": 0.5}).to_csv(index=False)
    app = upload(page("rules"), "Upload rules", rules.encode())
    upload(app, DATA.label, LAYOUTS[layout].encode(), "baskets.csv")
    assert pd.read_csv(io.BytesIO(downloads["cpest-rules.csv"]()))[["r", "n", "total"]].to_numpy().tolist() == WANTED
