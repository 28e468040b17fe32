"""One rule with its assumptions."""

from dataclasses import asdict, dataclass
from typing import Any

from cpest.common import parameters as p
from cpest.estimation.estimators import Estimate, estimate, fit_of
from cpest.estimation.methods import DEFAULT_METHOD, METHODS
from cpest.estimation.posterior import Posterior


@dataclass(frozen=True)
class Scenario:
    """The arguments of `estimate` for one rule, with the noise as its two rates φ and ψ.

    Examples
    --------
    >>> round(Scenario(r=18, n=20, prior=0.3).estimate(method="laplace").value, 3)
    0.864
    """

    r: float = p.R.default
    n: float = p.N.default
    prior: float = p.PRIOR.default
    phi: float = 0.0
    psi: float = 0.0
    t: float = p.T.default
    method: str = DEFAULT_METHOD
    noise_model: str = "exact"
    m: float = p.M.default
    domain_size: float = p.DOMAIN_SIZE.default
    total: float = p.TOTAL.default

    @classmethod
    def of(cls, result: Estimate) -> "Scenario":
        """The arguments that gave one rule's estimate."""
        fit, _ = fit_of(result)
        names = ["r", "n", "prior", "phi", "psi", *(parameter.name for parameter in fit.method.parameters)]
        return cls(
            t=fit.t.item(),
            method=next(name for name, method in METHODS.items() if method is fit.method),
            noise_model="exact" if fit.evidence.exact else "winkler",
            **{name: getattr(fit.evidence, name).item() for name in names},
        )

    @property
    def noisy(self) -> bool:
        """Whether any label may be wrong."""
        return self.phi + self.psi > 0

    @property
    def other_model(self) -> str:
        """The name of the noise model that is not in use."""
        return "winkler" if self.noise_model == "exact" else "exact"

    def estimate(self, **changes: Any) -> Estimate:
        """Estimate the rule's probability, with some fields changed. A change may be an array."""
        arguments = asdict(self) | changes
        noise = arguments.pop("phi"), arguments.pop("psi")
        return estimate(noise=noise, **arguments)

    def posterior(self, **changes: Any) -> Posterior:
        """The rule's posterior, with some fields changed."""
        return fit_of(self.estimate(**changes))[0].posterior
