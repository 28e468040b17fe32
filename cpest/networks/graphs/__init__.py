"""Graphs learnt from rows."""
