"""The files of Your table, which the Rule table also hands to it."""

from cpest.ui.shell.work import Slot

TABLE = Slot("file", "Upload your table", "A row for each example: CSV, Excel, ARFF or Parquet.", is_table=True)
NEW_ROWS = Slot(
    "rows_file", "Upload new rows", "With the table's columns. The outcome may be there or not.", like=TABLE
)
SAVED_LIST = Slot("list_file", "Use a saved list instead", "A list saved under Who?, or a Rule table's shortlist.")
OUTCOMES = Slot(
    "outcomes_file", "Upload outcomes", "The IDs of those who had the outcome, or IDs beside the outcome's column."
)
