import io
import zipfile

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import cpest
from cpest.common import limits
from cpest.rules.readers.files import check_table
from cpest.tables.export import to_csv, to_xlsx
from tests.conftest import STORED, refusal

CLEAN = "rule,class,r,n,prior\ncafé > 1,None,1200,1500,0.25\nb,NA,3.5,4,0.5\n"
SEMICOLONS = "rule;class;r;n;prior\ncafé > 1;None;1.200;1.500;0,25\nb;NA;3,5;4;0,5\n"
ROWS = [["rule", "class", "r", "n", "prior"], ["café > 1", "None", 1200, 1500, 0.25], ["b", "NA", 3.5, 4, 0.5]]


def workbook(**sheets):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


FORMS = {
    "semicolons and decimal commas": SEMICOLONS.encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a BOM": CLEAN.encode("utf-16-le"),
    "Windows-1252": SEMICOLONS.encode("cp1252"),
    "Excel's sep line": f"sep=;\n{SEMICOLONS}".encode(),
    "headers": CLEAN.replace("rule,class,r,n,prior", " Rule , CLASS,R , N,P(C)").encode(),
    "thousands and percentages": CLEAN.replace("1200,1500,0.25", '"1,200",1 500,25%').encode(),
    "title and blank rows": ("My rules, in March\n\n" + CLEAN.replace("\n", "\n,,,,\n\n")).encode(),
    "index column": ",rule,class,r,n,prior\n0,café > 1,None,1200,1500,0.25\n1,b,NA,3.5,4,0.5".encode(),
    "Markdown fence": f"```csv\n{CLEAN}```\n".encode(),
    "full-width digits": CLEAN.replace("3.5", "３．５").encode(),
    "workbook": workbook(About=[["Notes"], ["by", "me"], ["in", "March"]], Rules=[["My rules"], [], *ROWS]),
    "DataFrame": pd.DataFrame(ROWS[1:], columns=ROWS[0]),
}


@pytest.mark.parametrize("form", FORMS)
def test_an_untidy_file_reads_like_the_clean_one(form):
    table = cpest.read_rules(FORMS[form])
    assert table[ROWS[0]].to_numpy().tolist() == ROWS[1:]
    pd.testing.assert_frame_equal(table, cpest.read_rules(CLEAN.encode()))


def test_capital_n_beside_n_is_the_total():
    row = cpest.read_rules(b"r,n,N,class_total,remark\n1,2,98,29,007").iloc[0]
    assert (row.total, row.prior, row.prior_source, row.remark) == (98, 0.3, "data", "007")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"r,n\n1,2\n30,20", "Row 3, column r: 30 is greater than n = 20"),
        (b"r,n\n-1,2", "Row 2, column r: -1 is negative"),
        (b"r,n\n1,two", "Row 2, column n: 'two' is not a number"),
        (b"r,n\n1,", "Row 2, column n: the value is missing"),
        (b"r,n,P(C)\n1,2,1.5", "Row 2, column P(C): 1.5 is outside (0, 1)"),
        (b"r,n,noise\n1,2,0.5", "φ + ψ"),
        (b"r,n\n1,2e12", "past the limit"),
        (b"r,n\n1,2,3\n1,2\n1,2", "Row 2 has 3 cells"),
        (b"r;n\n1.200;1.500", "'1.200' is ambiguous"),
        (b'rule,r,n\n"open,1,2', "never closed"),
        (b"r,n,r\n1,2,2", "more than once"),
        (b"hits,misses\n1,2", "Found no counts"),
        (b"r,n\n", "empty"),
        (b" \n", "empty"),
        (bytes(range(256)), "binary"),
    ],
)
def test_bad_input_names_the_place_and_the_value(content, message):
    assert message in refusal(cpest.read_rules, content)


def test_bad_rows_are_reported_together_and_can_be_left_out():
    content = b"r,n\n5,2\n1,2\nx,2\n"
    assert all(f"Row {row}" in refusal(cpest.read_rules, content) for row in (2, 4))
    table = cpest.read_rules(content, skip_bad_rows=True)
    assert table.r.tolist() == [1]
    assert "Left out 2 bad rows" in table.attrs["notes"][-1]


def test_no_prior_is_never_a_half():
    assert "--prior" in refusal(cpest.estimate_rules, cpest.read_rules(b"r,n\n1,2"))


def test_limits_are_named(monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 3)
    assert "the limit is 3" in refusal(cpest.read_rules, b"r,n\n" + b"1,2\n" * 4)
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 2**20)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2**21)
    assert "the limit is 1 MB" in refusal(cpest.read_rules, file.getvalue())


@pytest.mark.parametrize(
    "columns",
    [
        {"r": "hits", "n": "seen"},
        {"r": "hits", "wrong": "n"},
        {"accuracy": "acc", "n": "seen"},
        {"accuracy": "acc", "cover": "share"},
        {"r": "hits", "accuracy": "acc"},
        {"support": "part", "confidence": "acc"},
        {"support": "part", "cover": "share"},
    ],
)
def test_columns_can_be_mapped(columns):
    row = cpest.read_rules(b"hits,n,seen,acc,share,part\n18,2,20,90%,0.1,0.09", total=200, columns=columns).iloc[0]
    assert (row.r, row.n) == (18, 20)


texts = st.text("=+-@'\",;a1 é\n", min_size=1, max_size=8).map(str.strip)


@pytest.mark.parametrize("write", [to_csv, to_xlsx])
@settings(max_examples=10)
@given(rules=st.lists(texts, min_size=10, max_size=20))
def test_an_export_reads_back_as_the_same_table(write, rules):
    table = cpest.read_rules(pd.DataFrame({"rule": rules, "r": 1.125, "n": 3, "total": 97, "class_total": 30}))
    results = cpest.estimate_rules(table, noise=0.1)
    pd.testing.assert_frame_equal(cpest.read_rules(write(results)), results, check_exact=True, check_dtype=False)


def test_formulas_are_exported_as_text():
    table = pd.DataFrame({"=name": ["=1+1", "@a", "-b", "plain"], "x": -1.5})
    assert to_csv(table).decode().split() == ["'=name,x", "'=1+1,-1.5", "'@a,-1.5", "'-b,-1.5", "plain,-1.5"]
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(to_xlsx(table))).read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("name", ["rules-v1.csv", "rules-v1.xlsx"])
def test_a_stored_export_opens_whole_and_gives_its_own_estimates(name):
    table = cpest.read_rules(STORED / name)
    assert table.rule.tolist() == ["=a > 1", "b = café"]
    assert table.prior_source.tolist() == ["data", "given"]
    assert cpest.estimate_rules(table).estimate.tolist() == pytest.approx(table.estimate.tolist())


def test_a_frames_other_columns_keep_their_types():
    frame = pd.DataFrame({"r": [1, 9, 2], "n": 3, "cost": [0.1, 2.0, 3.5], "id": [7, 8, 9], "code": ["007", "1", "2"]})
    table = cpest.read_rules(frame.set_index(pd.Index([5, 3, 1])), skip_bad_rows=True)
    pd.testing.assert_frame_equal(table[["cost", "id", "code"]], frame.iloc[[0, 2], 2:].reset_index(drop=True))


@pytest.mark.parametrize(
    ("columns", "wanted"),
    [({"r": "hits"}, [8, 10, "a"]), ({"wrong": "misses"}, [5, 6, "a"]), ({"class": "then"}, [5, 10, "b"])],
)
def test_mapping_only_some_columns_has_its_effect(columns, wanted):
    table = cpest.read_rules(b"r,n,class,hits,misses,then\n5,10,a,8,1,b", columns=columns)
    assert table[["r", "n", "class"]].iloc[0].tolist() == wanted


def test_a_mapping_is_laid_over_a_tools_table():
    table = cpest.read_rules(b"lhs,rhs,count,confidence,base\n{a},{b},8,0.8,0.25", columns={"prior": "base"})
    assert table[["r", "n", "prior", "prior_source"]].iloc[0].tolist() == [8, 10, 0.25, "given"]


def test_a_share_is_not_taken_for_a_count():
    content, columns = b"s,acc\n0.09,0.9", {"accuracy": "acc"}
    assert "Map it as the support" in refusal(cpest.read_rules, content, columns=columns | {"r": "s"})
    assert "N is needed" in refusal(cpest.read_rules, content, columns=columns | {"support": "s"})


def test_a_table_without_a_header_and_in_another_encoding():
    table = cpest.read_rules("风,1,2\n雨,3,4".encode("gbk"), encoding="gbk", names=["rule", "r", "n"])
    assert table[["rule", "r"]].to_numpy().tolist() == [["风", 1], ["雨", 3]]


def test_a_numeric_table_is_checked_without_going_through_text():
    frame = pd.DataFrame({"r": [1, 2], "n": [3, 4], "total": 8, "class_total": 4, "truth": 1 / 3}, index=[9, 4])
    table = check_table(frame, "the Lab").table
    assert (table.prior.tolist(), table.truth[1]) == ([0.5, 0.5], 1 / 3)
    assert "Row 2, column r: 5 is greater than n" in refusal(check_table, frame.assign(r=[1, 5]), "the Lab")
