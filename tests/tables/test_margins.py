"""What published tables have around their examples, and the examples that only resemble it."""

import pandas as pd
import pytest

from tests.conftest import refusal
from tests.tables.files import read, rows_of, workbook

HEADER = ["farm", "soil", "rain", "yield", "flooded"]
BODY = [[f"Farm {i}", ["clay", "sand", "loam"][i % 3], 20 + i * 7 % 31, 1.5 + i % 5, i % 2] for i in range(24)]
SUMS = [sum(row[place] for row in BODY) for place in (2, 3, 4)]


def as_csv(rows):
    return "\n".join(",".join(map(str, row)) for row in rows) + "\n"


def as_padded_csv(rows):
    return as_csv([*row, *[""] * (5 - len(row))] for row in rows).replace(",", ";")


def as_workbook(rows):
    return workbook(S=rows)


def as_frame(rows):
    return pd.DataFrame([[*row, *[None] * (5 - len(row))] for row in rows[1:] if row], columns=rows[0])


CLEAN = rows_of(read(as_csv([HEADER, *BODY])))
FILES = [as_csv, as_padded_csv, as_workbook]


@pytest.mark.parametrize("form", [*FILES, as_frame])
@pytest.mark.parametrize(
    "above",
    [
        [["", "", "mm", "t/ha", ""]],
        [["", "", "(mm)", "", ""]],
        [["Not counting barns: its name", "Please specify", "Please specify", "Your yield", "Did it flood?"]],
        [["", "", "litros", "£000", ""]],
        [["<chr>", "<chr>", "<int>", "<dbl>", "<int>"]],
        [["farm", "soil", "rain", "yield", "Did it flood?"]],
        [["----", "----", "-", "-", "-"]],
        [["Holding", "Ground", "Wet", "Crop", "Flood"]],
        [["-", "type", "[mm]", "tonnes", "0/1"]],
        [["Name of the farm", "Which soil?", "Rain in May", "Yield", "Did it flood?"]],
        [["Name of the farm", "Which soil?", "Rain in May", "Yield", "Did it flood?"], ["", "", "mm", "t", ""]],
        [["Farm", "Soil", "Wet", "Crop", "Flood"], ["{'ImportId':'QID1'}"] * 5],
    ],
)
def test_labels_and_units_are_left_out_with_a_note(above, form):
    table = read(form([HEADER, *above, *BODY]))
    assert rows_of(table) == CLEAN
    assert "under the header" in table.notes[0]


@pytest.mark.parametrize("form", [*FILES, as_frame])
@pytest.mark.parametrize(
    "below",
    [
        [["Total", "", *SUMS]],
        [["", "TOTAL:", 1, 2, 3]],
        [["", "", *SUMS]],
        [["Total", "All soils", *SUMS]],
        [["Total: 24 farms"]],
        [["England", "", *SUMS]],
        [["Total (all farms)", "", SUMS[0], "", 7]],
        [["Mean", "", 35.1, 3.4, 0.5], ["SD", "", 9.2, 1.4, 0.5]],
        [["Median", "", "", 3.5, ""], ["Max", "", 50, 5.5, 1]],
        [["All farms", "", SUMS[0], "", ""]],
        [["Total", "", *SUMS], ["% of total", "", "100%", "", ""], ["Checked by", "AB"]],
        [[], ["Key"], ["1", "flooded twice"], ["n.d.", "no data"]],
        [[], ["Source", "Annual survey"]],
        [["24 rows selected."]],
        [["Source: Office for Farms"]],
        [[], ["Notes:"], ["Provisional"], ["1 Estimated from the year before"]],
        [["* provisional figure"]],
        [["Figures were collected by the regional offices in spring"]],
        [["Summe", "", *SUMS], [], ["Quelle: Amt", " 2024"], ["© Amt"]],
    ],
)
def test_totals_and_remarks_are_left_out_with_a_note(below, form):
    table = read(form([HEADER, *BODY, *below]))
    assert rows_of(table) == CLEAN
    assert "below the table" in table.notes[0]


@pytest.mark.parametrize("form", FILES)
def test_subtotals_are_left_out_where_they_add_up(form):
    def total(label, rows):
        return [label, "", *(sum(row[place] for row in rows) for place in (2, 3, 4))]

    north, south = BODY[:10], BODY[10:]
    rows = [*north, total("North total", north), *south, total("South total", south), total("Grand Total", BODY)]
    assert rows_of(read(form([HEADER, *rows]))) == CLEAN
    assert rows_of(read(form([HEADER, total("Total", BODY), *BODY]))) == CLEAN


@pytest.mark.parametrize("form", [*FILES, as_frame])
@pytest.mark.parametrize(
    "row",
    [
        ["Farm 99", "", "", "", ""],
        ["Farm 99", "", 900, 4, 1],
        ["Total Farms Ltd", "", 25, 2.5, 1],
        ["Max", "", 25, 2.5, 1],
        ["SD", "", 25, 2.5, 1],
        ["Somme", "", 25, 2.5, 1],
        ["End of Line Farm", "", "", "", 1],
        ["Hill", "peat", "unknown", "refused", "n/k"],
        ["Hill", "", "(D)", "(D)", ""],
        ["Hill", "", "[c]", "[x]", ""],
        ["All Saints Farm", "", 25, 2.5, 1],
        ["Farm 99", "total", 25, 2.5, 1],
        ["Farm 99", "peat", "n.d.", "n.d.", "n.d."],
        ["Hill", "", "unknown", "refused", ""],
        ["", "", 25, 2.5, 1],
        ["Hill", "", "#DIV/0!", "n/d", ""],
        ["Hill", "", "<5%", "", ""],
    ],
)
def test_an_odd_example_is_kept_at_either_end(row, form):
    assert read(form([HEADER, row, *BODY])).size == read(form([HEADER, *BODY, row])).size == 25


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n-,-\n+,-\n-,+\n+,+",
        "age,pay\n30 to 40,1 to 2\n35,3\n50,4",
        "school,age\ncollege,30\nschool,\nsome college but no degree,",
        "firm,sites\nShell,1\nTotal,1\nBP,2\nEni,5",
    ],
)
def test_a_few_odd_rows_are_all_examples(text):
    assert read(text, header=True).size == text.count("\n")


@pytest.mark.parametrize("form", [as_padded_csv, as_workbook, as_frame])
@pytest.mark.parametrize(
    "row", [["Hill", ""], ["", "fine silt"], ["", "", 30], ["", "", "30 to 40"], ["", "", "unknown"]]
)
def test_a_last_example_of_which_one_value_is_known_is_kept(row, form):
    assert read(form([HEADER, *BODY, [""] * 5, row])).size == 25


@pytest.mark.parametrize(
    "rows",
    [
        [["day", "cells", "mass"], *([f"d{i}", 2**i, 3 * 2**i] for i in range(14))],
        [["claim", "loss", "cost"], *([i, "partial", 100 + i] for i in range(20)), [20, "total", 5000]],
        [["comment", "score"], *([["ok", "bad"][i % 2], i] for i in range(20)), ["I would rather give no score", ""]],
        [["name", "town"], *([f"Ann {'e' * i}", f"New {'o' * i}"] for i in range(20))],
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\n\n"])
def test_examples_that_resemble_totals_or_remarks_are_kept(rows, line_end):
    assert read(as_csv(rows).replace("\n", line_end)).size == len(rows) - 1


def test_a_label_that_its_numbers_do_not_bear_out_is_kept_with_a_note():
    table = read(as_csv([["grade", "score"], *([["good", "poor"][i % 2], 50 + i] for i in range(20)), ["average", 55]]))
    assert (table.size, table.notes) == (
        21,
        ("Row 22 counts as an example; delete it if it is a total: 'average | 55'.",),
    )


def test_a_survey_with_only_boxes_to_tick_keeps_their_names():
    rows = [[1000 + i, "Cat" * (i % 2), "Dog" * (i % 3 > 0)] for i in range(30)]
    table = read(as_csv([["Respondent", "Which pets?", ""], ["", "Cat", "Dog"], *rows]))
    assert (table.names, table.size) == (["Respondent", "Cat", "Dog"], 30)


def test_a_last_row_that_is_cut_short_is_still_refused():
    assert "Row 26 has 2 cells" in refusal(read, as_csv([HEADER, *BODY, ["Farm 24", "cl"]]))


def test_a_category_called_total_or_average_is_kept():
    text = "loss,cost\n" + "".join(f"{['partial', 'none', 'average', 'total'][i % 4]},{i}\n" for i in range(40))
    assert read(text).size == 40


@pytest.mark.parametrize("form", FILES)
@pytest.mark.parametrize(
    ("rows", "names"),
    [
        ([["farm", "Readings", "", "", ""], ["", "soil", "rain", "yield", "flooded"]], HEADER),
        ([["farm", "soil", "Readings", "", "flooded"], ["", "", "rain", "yield", ""]], HEADER),
        ([["farm", "soil", "Readings", "", ""], ["", "", "rain", "yield", "flooded"]], HEADER),
        ([["Farms, 2024"], [], ["farm", "soil", "Readings", "", ""], ["", "", "rain", "yield", "flooded"]], HEADER),
        ([["Place", "", "Readings", "", ""], HEADER], HEADER),
        ([["farm", "soil", "Readings", "Readings", "flooded"], ["", "", "rain", "yield", ""]], HEADER),
        (
            [["", "Before", "", "After", ""], ["id", "a", "b", "a", "b"]],
            ["id", "Before a", "Before b", "After a", "After b"],
        ),
        (
            [["farm", "soil", "Rain", "", "wet"], ["", "", 2023, 2024, ""]],
            ["farm", "soil", "Rain 2023", "Rain 2024", "wet"],
        ),
        ([HEADER, ["", "Response", "Open-Ended Response", "Open-Ended Response", "Response"]], HEADER),
    ],
)
def test_a_header_of_two_rows_keeps_its_names(rows, names, form):
    assert rows_of(read(form([*rows, *BODY]))) == [names, *CLEAN[1:]]


def test_blank_lines_under_a_header_of_one_column_are_no_header():
    assert rows_of(read("a\n\n\n1\n2\n3")) == [["a"], ["1"], ["2"], ["3"]]


def test_blank_lines_above_a_table_are_no_header():
    assert read("\n\n\n20,1\n43,2\n58,1\n61,2\n").size == 4


def test_a_title_does_not_name_an_index_column():
    assert rows_of(read(as_csv([["Farms", "", ""], ["", "a", "b"], [0, 5, 6], [1, 7, 8]])))[0] == ["a", "b"]


def test_units_under_a_header_of_two_rows_or_with_an_index():
    rows = [["farm", "soil", "Readings", "", ""], ["", "", "rain", "yield", "flooded"], ["", "", "mm", "t/ha", ""]]
    assert rows_of(read(as_csv([*rows, *BODY]))) == CLEAN
    indexed = [[number, *row] for number, row in enumerate(BODY)]
    assert rows_of(read(as_csv([["", *HEADER], ["", "", "", "mm", "t/ha", ""], *indexed]))) == CLEAN


@pytest.mark.parametrize(
    ("line", "cells"),
    [
        ("1,a,b % it's checked, twice", ["1", "a", "b"]),
        ("1,'5% off',b%note", ["1", "5% off", "b"]),
        ("50%,a,b", ["50%", "a", "b"]),
        ("1, \"a, b\" , 'it\\'s'", ["1", "a, b", "it's"]),
        ("1\t'a b'\tc", ["1", "a b", "c"]),
        ("1,baker's,fine silt", ["1", "baker's", "fine silt"]),
        ("1,?,'?'", ["1", "?", "'?'"]),
    ],
)
def test_a_row_of_arff(line, cells):
    head = "@relation r\n@attribute x numeric % first\n@attribute y string\n@attribute z string\n@data % rows\n"
    assert rows_of(read(f"{head}% none\n{line}\n")) == [["x", "y", "z"], cells]
