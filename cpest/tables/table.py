"""The earlier names of `cells`."""

from collections.abc import Collection

from cpest.tables.cells import Cells, TableSource, read_cells
from cpest.tables.options import TableOptions

__all__ = ["Cells", "TableSource", "read_table"]


def read_table(source: TableSource, known: Collection[str] = (), sheet: str | None = None) -> Cells:
    return read_cells(source, TableOptions(sheet=sheet), known)
