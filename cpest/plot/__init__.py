"""Plotly figures of results. The dashboard draws the same ones."""
