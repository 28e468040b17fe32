"""Plotly figures of results. The dashboard draws the same ones."""

from cpest.plot.densities import posterior
from cpest.plot.intervals import rules

__all__ = ["posterior", "rules"]
