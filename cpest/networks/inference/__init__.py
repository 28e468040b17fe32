"""Exact inference in a network by variable elimination."""
