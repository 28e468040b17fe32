"""How probable is C given A, judged from little and noisy data, and how far can that estimate be trusted?

This module is about rules; `cpest.networks` is about Bayesian networks, and `cpest.lab` learns rules from raw data.
`cpest.data` has the paths of the data sets.
The names that these four modules list in `__all__` are the public interface.
"""

from cpest.common.errors import InputError
from cpest.rules.analysis import estimate_rules
from cpest.rules.assessment.assess import assess_rules, noise_ceiling
from cpest.rules.counting.count import count_rules
from cpest.rules.estimation.estimators import Estimate, estimate, likelihood_ratio, likelihood_ratio_p_value
from cpest.rules.evaluation.calibration import calibrate_rules
from cpest.rules.evaluation.errors import evaluate_rules
from cpest.rules.evaluation.tuning import choose_m
from cpest.rules.readers.files import read_rules
from cpest.version import __version__

__all__ = [
    "Estimate",
    "InputError",
    "__version__",
    "assess_rules",
    "calibrate_rules",
    "choose_m",
    "count_rules",
    "estimate",
    "estimate_rules",
    "evaluate_rules",
    "likelihood_ratio",
    "likelihood_ratio_p_value",
    "noise_ceiling",
    "read_rules",
]
