"""How probable is C given A, judged from little and noisy data, and how far can that estimate be trusted?

This module is about rules; `cpest.networks` is about Bayesian networks, and `cpest.lab` learns rules from raw data.
`cpest.data` has the paths of the data sets.
The names that these four modules list in `__all__` are the public interface.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cpest.common.errors import InputError
from cpest.common.notes import CpestWarning
from cpest.estimation.difference import Difference, difference
from cpest.estimation.estimators import Estimate, estimate, likelihood_ratio, likelihood_ratio_p_value
from cpest.model.ceiling import noise_ceiling
from cpest.questions.compare import compare
from cpest.questions.questions import Questions, ask
from cpest.questions.scoring import score_rows
from cpest.rules.analysis import estimate_rules
from cpest.rules.assessment.assess import assess_rules
from cpest.rules.counting.count import count_rules
from cpest.rules.evaluation.calibration import calibrate_rules
from cpest.rules.evaluation.errors import evaluate_rules
from cpest.rules.evaluation.tuning import choose_m
from cpest.rules.readers.files import read_rules
from cpest.rules.scoring.apply import apply_rules
from cpest.rules.scoring.check import check_rules
from cpest.rules.search.find import find_rules
from cpest.version import __version__

if TYPE_CHECKING:
    from cpest.questions.classifier import Classifier

__all__ = [
    "Classifier",
    "CpestWarning",
    "Difference",
    "Estimate",
    "InputError",
    "Questions",
    "__version__",
    "apply_rules",
    "ask",
    "assess_rules",
    "calibrate_rules",
    "check_rules",
    "choose_m",
    "compare",
    "count_rules",
    "difference",
    "estimate",
    "estimate_rules",
    "evaluate_rules",
    "find_rules",
    "likelihood_ratio",
    "likelihood_ratio_p_value",
    "noise_ceiling",
    "read_rules",
    "score_rows",
]


def __getattr__(name: str) -> Any:
    """Import a public submodule or the classifier on first use, so that nobody waits for Plotly or scikit-learn."""
    if name in ("data", "lab", "networks", "plot"):
        return import_module(f"cpest.{name}")
    if name == "Classifier":
        return import_module("cpest.questions.classifier").Classifier
    raise AttributeError(f"module 'cpest' has no attribute {name!r}")
