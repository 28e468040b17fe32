"""A column's values side by side: their gaps, which of them really differ, and the gaps like for like."""
