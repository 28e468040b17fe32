import io

import xlsxwriter

from cpest.tables.data import read_data_table
from cpest.tables.options import TableOptions
from tests.conftest import SAMPLES

TABLES = SAMPLES / "tables"


def read(source, expected=(), **options):
    return read_data_table(source, TableOptions(**options), expected)


def column(*cells, name="x", **options):
    return read(f"{name};other\n" + "".join(f"{cell};a\n" for cell in cells), header=True, **options)[name]


def workbook(hidden=(), **sheets):
    """An xlsx file. A sheet is a list of rows, and a row that is a dict holds cells by their addresses."""
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                if isinstance(row, dict):
                    for address, value in row.items():
                        sheet.write(address, value)
                else:
                    sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
            else:
                sheet.activate()
    return file.getvalue()


def rows_of(table):
    """A data table's header and cells."""
    return [table.names, *map(list, zip(*map(table.text, table.names), strict=True))]
