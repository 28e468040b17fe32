"""The Explorer's address, read into a scenario. settings.js reads it the same way."""

import math
from collections.abc import Mapping
from contextlib import suppress

from cpest.common import parameters as p
from cpest.common.errors import InputError, listed, plain, quoted
from cpest.rules.estimation.methods import DEFAULT_METHOD, METHODS, labels
from cpest.rules.estimation.noise import MODELS
from cpest.rules.estimation.scenario import Scenario

REDRAWN = p.NOISE.but(
    label="η: labels redrawn",
    high=1,
    slider=(0, 0.9),
    help="The chance that a training label was drawn at random, which flips it half the time.",
)
TRUTH = p.TRUTH.but(help="The rule's true probability, which stays the same with and without noise. It starts at r/n.")
RULE = (p.R, p.N, p.PRIOR, p.NOISE, p.PHI, p.PSI, p.T, p.M, p.TOTAL, p.DOMAIN_SIZE)
PARAMETERS = {parameter.name: parameter for parameter in (*RULE, p.THRESHOLD, p.GOAL, TRUTH)}
CONVENTIONS = {"flip": "η flips a label", "quinlan": "Quinlan's: η redraws a label", "apart": "φ and ψ apart"}


def options() -> dict[str, dict[str, str]]:
    """List each choice's labels by name, with the default first."""
    return {
        "method": {DEFAULT_METHOD: METHODS[DEFAULT_METHOD].label} | labels(),
        "noise_model": MODELS,
        "convention": CONVENTIONS,
        "view": {"details": "The numbers", "needed": "Examples needed"},
        "zoom": {"0": "no", "1": "yes"},
        "sweep": {name: name for name in ("", "r", "n", "prior", "noise", "t", "m")},
    }


class Address:
    """The Explorer's settings, checked.

    Attributes
    ----------
    settings
        Those that can be used.
    faults
        A sentence for each of the others, whose defaults stand in for them.

    Examples
    --------
    >>> address = Address({"r": "7", "n": "many"})
    >>> address.scenario.r, address.scenario.n, address.faults
    (7.0, 20.0, ["n = 'many' is not a number. The default is used instead."])
    """

    def __init__(self, given: Mapping[str, str]) -> None:
        self.settings = dict(given)
        self.faults: list[str] = []
        for name, text in given.items():
            try:
                self._check(name, text)
            except InputError as error:
                self.faults.append(f"{error} The default is used instead.")
                del self.settings[name]
        phi, psi = self._rates()
        if phi + psi >= 1:
            self.faults.append(
                f"φ + ψ must be below 1, but φ = {plain(phi)} and ψ = {plain(psi)}. The defaults are used instead."
            )
            self.settings.pop("phi", None)
            self.settings.pop("psi", None)

    def parameter(self, name: str) -> p.Parameter:
        """Find the parameter behind a setting. Under Quinlan's convention, `noise` is twice the chance of a flip."""
        if name == "noise" and self.settings.get("convention") == "quinlan":
            return REDRAWN
        return PARAMETERS[name]

    def value(self, name: str, default: float | None = None) -> float:
        """Read a number."""
        if default is None:
            default = PARAMETERS[name].default
        return float(self.settings.get(name, default))

    def option(self, name: str) -> str:
        """Read a choice."""
        return self.settings.get(name, next(iter(options()[name])))

    @property
    def scenario(self) -> Scenario:
        """The rule and its assumptions, with r at most n, n at most N, and N below D."""
        n = self.value("n")
        usual_total = min(max(p.TOTAL.default, 10 * math.ceil(n)), p.MOST / 4)
        total = max(self.value("total", usual_total), n)
        usual_domain = min(4 * total, p.MOST)
        domain_size = self.value("domain_size", usual_domain)
        phi, psi = self._rates()
        return Scenario(
            r=min(self.value("r"), n),
            n=n,
            prior=self.value("prior"),
            phi=phi,
            psi=psi,
            t=self.value("t"),
            method=self._method(),
            noise_model=self.option("noise_model"),
            m=self.value("m"),
            domain_size=domain_size if domain_size > total else usual_domain,
            total=total,
        )

    @property
    def truth(self) -> float:
        """The true probability that "Examples needed" supposes."""
        scenario = self.scenario
        return self.value("truth", scenario.r / scenario.n if scenario.n else scenario.prior)

    @property
    def pinned(self) -> Scenario | None:
        """The scenario to compare with, if the setting `pin` holds one."""
        with suppress(ValueError):
            *numbers, rest = self.settings.get("pin", "").split("_", 6)
            method, noise_model, *more = rest.rsplit("_", 4)
            r, n, prior, phi, psi, t, m, domain_size, total = map(float, [*numbers, *more])
            scenario = Scenario(r, n, prior, phi, psi, t, method, noise_model, m, domain_size, total)
            scenario.estimate()
            return scenario
        return None

    def _check(self, name: str, text: str) -> None:
        choices = options()
        if name in PARAMETERS:
            parameter = self.parameter(name)
            parameter.but(name=parameter.label.partition(":")[0]).number(text)
        elif name in choices and text not in choices[name]:
            raise InputError(f"{name} = {quoted(text)} is not one of {listed(filter(None, choices[name]))}.")

    def _rates(self) -> tuple[float, float]:
        convention = self.option("convention")
        if convention == "apart":
            return self.value("phi"), self.value("psi")
        flip = self.value("noise") / 2 if convention == "quinlan" else self.value("noise")
        return flip, flip

    def _method(self) -> str:
        """A link that opens on the play button of a parameter such as m needs an estimator that has it."""
        if "method" not in self.settings and self.option("sweep"):
            for name, method in METHODS.items():
                if method.uses(PARAMETERS[self.option("sweep")]):
                    return name
        return self.option("method")
