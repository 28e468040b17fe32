"""The settings under which a rule table is estimated."""

from collections.abc import Mapping
from dataclasses import dataclass

from numpy.typing import ArrayLike

from cpest.common import parameters as p
from cpest.rules.estimation.estimators import Noise
from cpest.rules.estimation.noise import MODELS

TableNoise = Noise | Mapping[str, float] | None


@dataclass(frozen=True, eq=False)
class Assumptions:
    """What the user chooses, and the table does not say.

    Attributes
    ----------
    noise
        η, a tuple (φ, ψ), or {class: η}. None leaves it to the table's own column.
    noise_model
        "exact" or "winkler".
    m
        The weight of the prior in the m-estimate: one for all rules, or one for each.
    t
        The tolerance of the significance.
    domain_size
        D, for the finite domain.
    noisy_test
        Whether the test labels are as noisy as the training labels.
    """

    noise: TableNoise = None
    noise_model: str = "exact"
    m: ArrayLike = p.M.default
    t: float = p.T.default
    domain_size: float | None = None
    noisy_test: bool = False

    def __post_init__(self) -> None:
        p.one_of("noise_model", self.noise_model, MODELS)
