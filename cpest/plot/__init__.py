"""Plotly figures of results. The dashboard draws the same ones."""

from cpest.plot.comparisons import comparison
from cpest.plot.densities import posterior
from cpest.plot.explanations import findings
from cpest.plot.intervals import rules

__all__ = ["comparison", "findings", "posterior", "rules"]
