"""The one form for how to read a data table, which the Rule table, the Lab and the network page share."""

from collections.abc import Collection
from contextlib import suppress

import streamlit as st

from cpest.common.errors import InputError, counted
from cpest.tables.data import DataTable, read_data_table
from cpest.tables.options import TableOptions
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import Notice, small
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.files import File
from cpest.ui.shell.session import remember
from cpest.ui.shell.settings import named

DECIMAL_MARKS = {"": "From the file", ".": "Point: 0.5", ",": "Comma: 0,5"}
HEADERS = {"": "Find out", "yes": "Names the columns", "no": "Is data"}
REMEDIES = {
    "skip": "turn on “Leave out bad rows”",
    "decimal": "choose the decimal mark",
    "header": "say what the first row is",
    "encoding": "name the encoding",
}


def data_table(source: Controls, file: File, prefix: str = "data", expected: Collection[str] = ()) -> DataTable:
    """Draw the folded form for a data file, with the summary of its columns, and return the table.

    The options belong to the file, so another file starts afresh. The file is read once for each choice of them.
    `prefix` tells two tables of one source apart, and `expected` are column names that help to find the header and the
    sheet. A file that cannot be read opens the form, and is refused.
    """
    form = Controls(f"reading:{file.identity}")
    options = _options(form)
    source.used.update({f"Reading {file.name}: {name}": str(value) for name, value in options.keywords().items()})

    def read() -> DataTable:
        key = file, options, tuple(expected)
        return remember(f"{prefix} table", key, lambda: read_data_table(file.content, options, expected))

    table = None
    with suppress(InputError):
        table = read()
    if table is None or not table.has_header:
        form.put("opened", "1")  # It then stays open while the user answers.
    title = "How to read the test table" if prefix == "test" else "How to read the data"
    with st.expander(title, expanded="opened" in form.saved):
        _widgets(form, table)
        if table is not None:
            _summary(table, prefix)
    try:
        return read()
    except InputError as error:
        advice = f" Under “{title}”, {REMEDIES[error.remedy]}." if error.remedy in REMEDIES else ""
        raise InputError(f"Cannot read {file.name}. {error}{advice}") from None


def _options(form: Controls) -> TableOptions:
    def comma_separated(name: str) -> list[str]:
        return [part.strip() for part in form.saved.get(name, "").split(",") if part.strip()]

    return TableOptions(
        sheet=form.saved.get("sheet"),
        decimal=form.saved.get("decimal"),
        encoding=form.saved.get("encoding", "").strip() or None,
        header={"yes": True, "no": False}.get(form.saved.get("header", "")),
        names=comma_separated("names"),
        missing=comma_separated("missing"),
        skip_bad_rows=form.flag("skip", ""),
    )


def _widgets(form: Controls, table: DataTable | None) -> None:
    if table is not None and len(table.sheets) > 1:
        form.choice("sheet", "Sheet", {"": "The likeliest"} | named(table.sheets))
    elif "sheet" in form.saved:  # The chosen sheet cannot be read, and there must be a way back.
        form.choice("sheet", "Sheet", {"": "The likeliest"} | named([form.saved["sheet"]]))
    form.text("missing", "Missing-value marks", placeholder="NA, -99", help="Besides an empty cell and ?.")
    form.choice("header", "The first row", HEADERS)
    form.text("names", "Column names", placeholder="age, sex, outcome", help="For a table without a header.")
    form.choice("decimal", "Decimal mark", DECIMAL_MARKS)
    form.text("encoding", "Encoding", placeholder="Unicode or Western", help="Such as cp1251, gbk or shift_jis.")
    form.toggle("skip", "Leave out bad rows")


def _summary(table: DataTable, prefix: str) -> None:
    summary = remember(f"{prefix} summary", table, table.summary)
    draw.blocks([small(f"{counted(table.size, 'row')} and {counted(len(table.names), 'column')}:")])
    columns = summary.drop(columns="problems").rename(columns=str.capitalize)
    st.dataframe(columns, hide_index=True, alt="The columns, with their kinds and missing values")
    problems = [f"{row.column}: {row.problems}" for row in summary.itertuples() if row.problems]
    if problems:
        draw.blocks([Notice("\n".join(problems), "warning")])
