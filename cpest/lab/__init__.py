"""Learning rules from raw data, to put the estimators to the test."""

from cpest.lab.noise import noise_study
from cpest.lab.paper import paper_errors
from cpest.lab.runs import Run, run

__all__ = ["Run", "noise_study", "paper_errors", "run"]
