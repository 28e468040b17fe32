"""Your table: risk groups, what-ifs and new rows, from a bare table."""
