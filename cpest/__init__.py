from cpest.errors import InputError
from cpest.formats.rules import read_rules
from cpest.rules.estimators import Estimate, estimate, likelihood_ratio, likelihood_ratio_p_value
