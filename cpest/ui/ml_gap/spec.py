"""What one_data_set.js needs to know from Python, as plain data."""

from typing import Any

from cpest.common import parameters as p
from cpest.ui.live.spec import parameter_spec, styles_spec

ONE_DATA_SET = "ml_gap/one_data_set.js"
COUNTS = {
    "y": "n(y): ill",
    "x1_y": "n(x1, y): ill, and positive on test 1",
    "x2_y": "n(x2, y): ill, and positive on test 2",
    "not_y": "n(¬y): healthy",
    "x1_not_y": "n(x1, ¬y): healthy, and positive on test 1",
    "x2_not_y": "n(x2, ¬y): healthy, and positive on test 2",
}
OPENING = [50, 50, 0, 50, 1, 1]
WORKED_EXAMPLES = {
    "One zero: 0 against 47/48": OPENING,
    "Two zeros: undefined against 1": [50, 50, 0, 50, 1, 0],
    "A lower local maximum": [60, 0, 0, 40, 0, 0],
    "Two equal maxima": [50, 0, 0, 50, 0, 0],
}


def one_data_set_spec(handout: str = "") -> dict[str, Any]:
    """Describe the six counts and Bayes' prior count. `handout` is the address that makes one, if there is a server."""
    counts = [
        p.Parameter(name, label, default, 0, 1_000_000, "Patients in the records.", slider=(0, 100), whole=True)
        for (name, label), default in zip(COUNTS.items(), OPENING, strict=True)
    ]
    return {
        "parameters": [parameter_spec(parameter) for parameter in (*counts, p.ALPHA)],
        "examples": list(WORKED_EXAMPLES.items()),
        "styles": styles_spec(),
        "handout": handout,
    }
