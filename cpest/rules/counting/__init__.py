"""Counting rules on data. A rule's text is parsed into conditions; it is never evaluated as code."""
