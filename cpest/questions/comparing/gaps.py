"""The gap between two answers of one model, whose errors are partly the same."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cpest.common.arrays import Floats, distinct, ratio
from cpest.estimation.beta import of_moments
from cpest.estimation.difference import Difference
from cpest.model.cases import Conjunction
from cpest.model.model import Model
from cpest.model.posterior import posterior
from cpest.questions.comparing.cells import NONE, Cells

MOST_SHARED = 0.95  # Of the smaller of two variances.
MOST_POOLED = 0.2  # Tried. The most correlation that pooling is credited with, since the model's misfit is not shared.
LOPSIDED = 0.1  # A side with this share of the other's variance hardly shapes the gap's distribution.


class Side(NamedTuple):
    """The posteriors of some sets of rows, each a part of a whole.

    Attributes
    ----------
    share
        Of the whole's examples.
    borrowed
        How far the estimate rests on the whole's other examples, from 0 to 1.
    """

    mean: Floats
    variance: Floats
    share: Floats
    borrowed: Floats

    @classmethod
    def of(cls, mean: Floats, variance: Floats, share: Floats, size: Floats, noise: tuple[float, float]) -> "Side":
        """A variance V below the sampling variance σ² shows what was borrowed: (1 − V/σ²)/(1 − share)."""
        saved = 1 - variance * size / unit_variance(mean, *noise)
        return cls(mean, variance, share, ratio(saved, 1 - share, 1.0).clip(0, 1))

    def take(self, places: Sequence[int] | np.ndarray) -> "Side":
        return Side(*(column[places] for column in self))


def unit_variance(mean: Floats, phi: float, psi: float) -> Floats:
    """The variance of one example's estimate of a true probability."""
    recorded = psi + (1 - phi - psi) * mean
    return np.maximum(recorded * (1 - recorded), 1e-12) / (1 - phi - psi) ** 2


def covariance(first: Side, second: Side, whole: Side, overlap: Floats | float = 0.0) -> Floats:
    """The posterior covariance of two parts of a whole. `overlap` is n₁₂·n/(n₁·n₂), where n₁₂ examples are in both.

    With g what each part borrowed, and V the whole's variance, moved to the parts' place on the scale of log odds,

        C = V·(overlap + (1 − overlap)·√(g₁g₂))

    In a normal model whose common mean has a flat prior, that is exact for two parts that make up the whole, for any
    number of equal ones, for parts that borrow nothing, and for a part against the whole.
    """
    slopes = first.mean * (1 - first.mean) * second.mean * (1 - second.mean) / (whole.mean * (1 - whole.mean)) ** 2
    common, most = whole.variance * slopes, MOST_POOLED * np.sqrt(first.variance * second.variance)
    pooled = np.minimum(common * np.sqrt(first.borrowed * second.borrowed), most)
    return np.asarray(overlap * common + np.maximum(1 - np.asarray(overlap), 0) * pooled)


def _gap(first: Side, second: Side, shared: Floats, shape: tuple[int, ...]) -> Difference:
    """The error that two sides share cancels in their gap. What is left of each is independent.

    A far narrower side is taken as a point, and its variance is added to the other's. That saves an integral.
    """
    shared = np.minimum(shared, MOST_SHARED * np.minimum(first.variance, second.variance))
    moments = first.mean, second.mean, first.variance - shared, second.variance - shared
    (*means, one, other), place = distinct(moments, shared.shape)
    sides = []
    for mean, own, opposite in zip(means, (one, other), (other, one), strict=True):
        beta = of_moments(mean, np.where(opposite < LOPSIDED * own, own + opposite, own))
        is_point = own < LOPSIDED * opposite
        sides.append(replace(beta, smooth=~is_point, atom=np.where(is_point, mean, np.nan)))
    return Difference(sides[0], sides[1], means[0] - means[1], place.reshape(shape))


def cell_gaps(cells: Cells, own: Side, segments: Side, size: Floats, noise: tuple[float, float]) -> Difference:
    """The gap of each cell that has an other side. The rest of a segment is the mean of its other cells' estimates."""
    places = np.flatnonzero(cells.has_other)
    mean = (cells.other(cells.n * own.mean)[places] / cells.other(cells.n)[places]).clip(1e-12, 1 - 1e-12)
    sampling = unit_variance(mean, *noise) / cells.other(size)[places]
    own, partners, everyone = own.take(places), cells.partner[places], own
    rest = Side(mean, sampling * (1 - own.share * own.borrowed), 1 - own.share, own.borrowed)

    # A segment's variance may be for a new group, but the cells share only what the table's own examples leave open.
    whole = segments.take(cells.segment[places])
    known = unit_variance(whole.mean, *noise) / cells.total(size)[places]
    whole = whole._replace(variance=np.minimum(whole.variance, known))
    partner, is_single = everyone.take(partners), partners != NONE
    other = Side(*np.where(is_single, partner, rest))
    return _gap(own, other, covariance(own, other, whole), places.shape)


def gap_between(model: Model, first: Conjunction, second: Conjunction, noise: tuple[float, float]) -> Difference:
    """The probability given some conditions, less that given others. Their common conditions make the whole."""
    common = tuple(condition for condition in first if condition in second)
    evidence = model.evidence([first, second, common, tuple(dict.fromkeys([*first, *second]))])
    betas, n = posterior(evidence, *noise), evidence.n
    sides = Side.of(betas.mean, betas.variance, ratio(n, n[2]), evidence.size, noise)
    one, other, whole = (sides.take([place]) for place in range(3))
    is_nested = {*common} in ({*first}, {*second})
    overlap = 1.0 if is_nested else float(ratio(n[3] * n[2], n[0] * n[1]))
    return _gap(one, other, covariance(one, other, whole, overlap), ())
