"""The part of a lesson that the student plays with: controls, a chart and sentences. stage.js draws it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from cpest.common.parameters import Parameter
from cpest.plot.theme import Trace
from cpest.ui.lessons.formula import Formula, RuleEstimate, ThreeVariables, Value, as_json
from cpest.ui.live.spec import parameter_spec


class Slider(Formula):
    """A control for a number. Each of `buttons` has a label, and an amount that it adds. A percentage has a `unit`."""

    def __init__(self, parameter: Parameter, buttons: Mapping[str, float] | None = None, unit: str = "") -> None:
        super().__init__("variable", parameter.name)
        self.name = parameter.name
        self.parameter = parameter
        self.buttons = buttons or {}
        self.unit = unit

    def steps(self) -> list[Any]:
        """List the slider's positions."""
        low, high = self.parameter.slider or (self.parameter.low, self.parameter.high)
        step = self.parameter.step
        return [round(low + place * step, 9) for place in range(round((high - low) / step) + 1)]

    def spec(self) -> dict[str, Any]:
        """Describe the control for the browser."""
        return {"kind": "Slider", **parameter_spec(self.parameter), "buttons": dict(self.buttons), "unit": self.unit}


def whole_slider(name: str, label: str, default: int, low: int, high: int, step: int = 1, unit: str = "") -> Slider:
    """Make a slider for a whole number from `low` to `high`."""
    return Slider(Parameter(name, label, default, low, high, "", step=step, whole=True), unit=unit)


class Choice(Formula):
    """A control with a few options, each with its name in the address and its label. The default is the first."""

    def __init__(self, name: str, label: str, options: Mapping[str, str], default: str | None = None) -> None:
        super().__init__("variable", name)
        self.name = name
        self.label = label
        self.options = options
        self.default = default or next(iter(options))

    def steps(self) -> list[Any]:
        """List the options' names."""
        return list(self.options)

    def spec(self) -> dict[str, Any]:
        """Describe the control for the browser."""
        options = list(self.options.items())
        return {"kind": "Choice", "name": self.name, "label": self.label, "options": options, "default": self.default}


Control = Slider | Choice


class Ahead(Formula):
    """What a Python function returns, computed ahead at every step of the controls that are its arguments.

    It serves where the browser cannot compute: for a learner, a classifier or a seeded simulation.
    """

    def __init__(self, function: Callable[..., object], *controls: Control) -> None:
        super().__init__("variable", "ahead")
        self.function = function
        self.controls = controls

    def spec(self) -> dict[str, Any]:
        """Compute a result for each combination of steps, with the last control varying fastest."""
        steps = {control.name: control.steps() for control in self.controls}
        results = [as_json(self.function(*values)) for values in product(*steps.values())]
        return {"steps": list(steps.items()), "results": results}


@dataclass(frozen=True)
class Ghost:
    """A further posterior in a `Density`, to compare with."""

    name: str
    fit: RuleEstimate


@dataclass(frozen=True)
class Density:
    """The Explorer's chart of one rule."""

    fit: RuleEstimate
    ghosts: Sequence[Ghost] | Formula = ()
    truth: Value | None = None


@dataclass(frozen=True)
class Likelihood:
    """The ML gap page's chart of the likelihood along w."""

    estimates: ThreeVariables


@dataclass(frozen=True)
class Crowd:
    """People as dots, parted by a test's result. The ill are hits or misses, and the healthy the other two."""

    hits: Value
    misses: Value
    false_alarms: Value
    cleared: Value


@dataclass(frozen=True)
class Figure:
    """A Plotly chart. Its name says what it shows, for screen readers."""

    name: str
    traces: Sequence[Trace]
    xaxis: Mapping[str, Any]
    yaxis: Mapping[str, Any]


@dataclass(frozen=True)
class StageTable:
    """A small table of texts."""

    columns: Sequence[str]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True)
class Link:
    """The page, by its name in `PAGES`, and the settings that show the same thing there."""

    page: str
    settings: Mapping[str, Value | str]


@dataclass(frozen=True)
class View:
    """All that the controls change. Any part of it may be a formula, and any text may have gaps.

    `examples` is a row of examples: r for a right one, w for a wrong one, and a capital where noise made it so.
    """

    chart: Density | Likelihood | Crowd | Figure
    sentences: Sequence[str | Formula]
    table: StageTable | None = None
    examples: Formula | None = None
    link: Link | None = None
