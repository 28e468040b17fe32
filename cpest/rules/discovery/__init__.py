"""Questions to a bare table, rules found in it, and those rules on new rows."""
