"""Label noise: φ turns a success into a failure, ψ a failure into a success."""

from typing import Any

import numpy as np

from cpest.common import parameters
from cpest.common.arrays import Floats, ratio
from cpest.common.errors import InputError, plain, quoted

MODELS = {"exact": "Exact", "winkler": "Winkler's (the paper's)"}
BOUNDARY = 1e-12  # 18/20 must count as 1 − 0.1, whatever the rounding.


def rates(noise: Any) -> tuple[Floats, Floats]:
    """(φ, ψ) from η, or from a tuple of the two."""
    if not isinstance(noise, tuple):
        try:
            eta = parameters.NOISE.array(noise)
        except InputError as error:
            raise InputError(f"{error} η sets both φ and ψ, and φ + ψ must be below 1.") from None
        return eta, eta
    if len(noise) != 2:
        raise InputError(f"noise = {quoted(noise)} must be η, or the pair (φ, ψ); give several η as a list.")
    phi, psi = parameters.PHI.array(noise[0]), parameters.PSI.array(noise[1])
    try:
        phi, psi = np.broadcast_arrays(phi, psi)
    except ValueError:
        raise InputError(f"φ and ψ have the shapes {phi.shape} and {psi.shape}, which do not match.") from None
    bad = phi + psi >= 1
    if bad.any():
        raise InputError(
            f"φ + ψ must be below 1, but φ{parameters.position(bad)} = {plain(phi[bad][0])} "
            f"and ψ = {plain(psi[bad][0])}."
        )
    return phi, psi


def denoise(share: Floats, phi: Floats, psi: Floats) -> Floats:
    """The true rate that is recorded as `share` on average. Not clipped, so it is unbiased."""
    return (share - psi) / (1 - phi - psi)


def corrected_frequency(r: Floats, n: Floats, phi: Floats, psi: Floats) -> Floats:
    """p̂ = (r/n − ψ)/(1 − φ − ψ), kept in [0, 1] (equation 7)."""
    return np.clip(denoise(ratio(r, n), phi, psi), 0, 1)


def effective_counts(r: Floats, n: Floats, phi: Floats, psi: Floats) -> tuple[Floats, Floats]:
    """Winkler's r* and n*: the noise-free sample that says about as much. With q = r/n,

        n* = n·(q − ψ)(1 − φ − q)/(q(1 − q))          (equation 9, with 7 and 11 put in)
        r* = n*·p̂                                     (equation 10)

    Both are 0 outside ψ < q < 1 − φ (equation 8).
    """

    def kept(share: Floats, rate: Floats) -> Floats:
        """The part of a recorded share that noise does not account for."""
        return np.select([rate == 0, share > rate + BOUNDARY], [1.0, ratio(share - rate, share)], 0.0)

    n_star = n * kept(ratio(r, n), psi) * kept(ratio(n - r, n), phi)
    r_star = np.where(phi + psi == 0, r, n_star * corrected_frequency(r, n, phi, psi))
    return r_star, n_star
