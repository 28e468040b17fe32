"""What the shared modules need to know from Python, as plain data."""

from dataclasses import asdict
from typing import Any

from cpest.common.parameters import Parameter
from cpest.estimation.cases import NOTES
from cpest.estimation.methods import METHODS, Method
from cpest.plot import theme


def parameter_spec(parameter: Parameter) -> dict[str, Any]:
    """Describe a parameter for live/slider.js.

    >>> from cpest.common.parameters import PRIOR
    >>> parameter_spec(PRIOR)["slider"]
    (0.01, 0.99)
    """
    return asdict(parameter) | {"slider": parameter.slider or (parameter.low, parameter.high)}


def styles_spec() -> dict[str, Any]:
    """Describe the colour, dash and symbol of each thing that a chart shows."""
    styles = theme.STYLES | {"ghost": theme.Style(theme.PINK, "longdash"), "truth": theme.Style(theme.GREY)}
    return {key: style._asdict() for key, style in styles.items()}


def rule_spec() -> dict[str, Any]:
    """Describe the charts' styles, the edge cases and the estimators for live/density.js."""
    return {
        "styles": styles_spec(),
        "notes": {case.name: note for case, note in NOTES.items()},
        "methods": {name: _method_spec(method) for name, method in METHODS.items()},
    }


def _method_spec(method: Method) -> dict[str, Any]:
    return {
        "label": method.label,
        "summary": method.summary,
        "reference": method.reference,
        "formula": method.formula,
        "formulaWithoutEvidence": method.formula_without_evidence,
        "parameters": [parameter.name for parameter in method.parameters],
        "hasPosterior": method.has_posterior,
        "hasOwnMean": method.prior_mean is not None,
        "rare": method.rare,
    }
