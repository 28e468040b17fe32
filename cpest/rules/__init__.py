"""Cussens' estimators of a rule's probability. Arrays and frames go in and come out; no files, no charts."""
