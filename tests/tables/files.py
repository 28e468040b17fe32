import io

import xlsxwriter

from tests.conftest import SAMPLES

TABLES = SAMPLES / "tables"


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
