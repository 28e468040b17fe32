"""Learning rules from raw data, to put the estimators to the test."""

from cpest.lab.runs import Run, run

__all__ = ["Run", "run"]
