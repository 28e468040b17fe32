"""The user's rows go back in their places, with their cells as they came."""

import codecs
import datetime
import io
import zipfile

import pandas as pd
import pytest
from click.testing import CliRunner
from python_calamine import CalamineWorkbook

from cpest.cli import commands
from cpest.tables.cells import read_cells
from cpest.tables.export import to_csv, to_xlsx
from tests.conftest import SAMPLES
from tests.tables.files import read, workbook

GAPS = pd.DataFrame({"x": [None, 1, None, 2], "y": [None, "a", None, "b"]})
LIST = "rule,r,n,estimate,lower,upper\nx > 50 => y = yes,20,50,0.38,0.26,0.51\n"


@pytest.mark.parametrize(
    "source",
    [
        GAPS,
        GAPS.to_parquet(),
        GAPS.convert_dtypes().to_csv(index=False),
        "x;y\r\r\n;\r\r\n1;a\r\r\n ; \r\r\n2;b\r\r\n",
        "x\n\n1\n\n2\n",
        "x,y\n,\n1,a\n,\n2,b\n,\nSource: our own,\n",
        workbook(Data=[["x", "y"], [], [1, "a"], [], [2, "b"]]),
    ],
    ids=["frame", "parquet", "csv", "double spaced", "one column", "a remark below", "xlsx"],
)
def test_an_empty_row_is_no_example_and_keeps_its_place(source):
    cells = read(source).cells
    assert cells.text("x").tolist() == ["1", "2"]
    assert cells.with_empty_rows().text("x").tolist() == ["", "1", "", "2"]
    assert len(cells.with_empty_rows().as_written()) == 4


@pytest.mark.parametrize(
    "text",
    [
        "id;balance;note\n007;-65,92;-\n8;-1.234,50 €;+49 30 1234\n9;-99;-5 %\n",
        "a\tb\n-1.5\t x \n-99\t?\n",
        ",a,b\n4,1,1\n9,-99,-99\n",
    ],
)
def test_cells_go_back_as_they_came(text):
    assert to_csv(read(text, missing=["-99"]).to_frame()).decode("utf-8-sig") == text


@pytest.mark.parametrize(
    "formula", ["=1+1", "-2+3", "+A1", "@SUM(A1)", "-1+cmd|' /C calc'!A0", " =1", "-SUM(1)", "-1(2)", "-5 A1", "-1\n=2"]
)
def test_a_formula_stays_guarded(formula):
    written = to_csv(pd.DataFrame({"a": [formula], "b": "x"}))
    assert pd.read_csv(io.BytesIO(written))["a"][0] == f"'{formula}"
    assert read_cells(written)["a"][0].strip() == formula.strip()


@pytest.mark.parametrize(
    ("text", "added"),
    [("a;b\n1,5;x\n", ";0,25"), ("a;b\n1.5;x\n", ";0.25"), ("a;b\n1;x\n", ";0,25"), ("a,b\n1,x\n", ",0.25")],
)
def test_added_numbers_have_the_files_decimal_mark(text, added):
    assert to_csv(read(text).to_frame().assign(p=0.25)).decode().strip().endswith(added)


def test_a_workbook_gets_numbers_and_dates_as_such_and_codes_as_text():
    rows = read("a;b;c;d;e\n-65,90;007;2024-03-01;=1+1;12345678901234567\n").to_frame()
    content = to_xlsx(rows.assign(at=pd.Timestamp("2024-03-01 10:30", tz="UTC"), ok=True))
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0, load_merged_cells=False)
    day, moment = datetime.date(2024, 3, 1), datetime.datetime(2024, 3, 1, 10, 30)
    assert sheet.to_python()[1] == [-65.9, "007", day, "=1+1", "12345678901234567", moment, True]
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


def test_the_commands_hand_rows_back_in_their_style_and_with_accents_for_excel(tmp_path):
    (rows := tmp_path / "rows.csv").write_bytes(
        "x;wer;Saldo;wet\n99;Jörg;-65,92;TRUE\n1;Zoë;-;FALSE\n".encode("cp1252")
    )
    (rules := tmp_path / "list.csv").write_text(LIST)
    output = CliRunner().invoke(commands, ["apply", str(rules), str(rows)]).stdout_bytes
    assert output.startswith(codecs.BOM_UTF8)
    assert output.decode().splitlines()[1] == "99;Jörg;-65,92;TRUE;x > 50 => y = yes;0,38;0,26;0,51"

    network = ["network", str(SAMPLES / "networks/lawn.bif"), str(SAMPLES / "lawn.csv"), "--query", "wet=TRUE"]
    output = CliRunner().invoke(commands, [*network, "--rows", str(rows)]).stdout
    assert output.splitlines()[2].startswith("1;Zoë;-;FALSE;")
