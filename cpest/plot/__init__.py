"""Plotly figures of results. The dashboard draws the same ones."""

from cpest.plot.densities import posterior
from cpest.plot.explanations import findings
from cpest.plot.intervals import rules

__all__ = ["findings", "posterior", "rules"]
