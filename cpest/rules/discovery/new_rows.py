"""Reading rows that came later than the training table."""

from dataclasses import replace

from cpest.tables.data import DataSource, DataTable, read_data_table


def read_new_rows(source: DataSource, training: DataTable) -> DataTable:
    """Read rows as the training table was read, but for its sheet and the roles of its columns."""
    if isinstance(source, DataTable):
        return source
    return read_data_table(source, replace(training.options, sheet=None, counts=None, groups=None), training.names)
