"""Groups found in a table."""
