"""A saved list, applied to new rows and checked."""
