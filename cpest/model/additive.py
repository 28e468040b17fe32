"""Multilevel logistic regression with an effect for each column, by Laplace's approximation."""

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from cpest.common.arrays import Bools, Floats, Ints

MOST_FEATURES = 300
STEPS = 12
USUAL_VARIANCE = 0.25  # Of a column's coefficients, before any row is seen.
POOLING = 1.0  # How many well-determined coefficients the pooled variance counts for in a column's own.
INTERCEPT_VARIANCE = 9.0
LONGEST_STEP = 2.0


class Additive:
    """log odds = intercept + basis[:, features] @ coefficients, where `owners` has each feature's column.

    The fit alternates Newton's steps with updates of each column's prior variance. With γ the number of a column's
    coefficients w that the data determine, and s² the same ratio over all columns,

        σ² = (‖w‖² + POOLING·s²)/(γ + POOLING)

    which is MacKay's update of the marginal likelihood, drawn towards the other columns.

    References
    ----------
    D. MacKay, "The evidence framework applied to classification networks", Neural Computation 4, 1992.
    """

    def __init__(self, basis: Floats, owners: Ints, right: Bools) -> None:
        features = _strongest(basis, right)
        design, owners = _with_intercept(basis[:, features]), owners[features]
        variances = np.append(INTERCEPT_VARIANCE, np.full(len(features), USUAL_VARIANCE))
        weights = np.append(logit((right.sum() + 0.5) / (len(right) + 1)), np.zeros(len(features)))
        for step in range(STEPS):
            chances = expit(design @ weights)
            scaled = design * np.sqrt(chances * (1 - chances))[:, None]
            covariance = np.linalg.inv(scaled.T @ scaled + np.diag(1 / variances))
            change = covariance @ (design.T @ (right - chances) - weights / variances)
            weights += change * LONGEST_STEP / max(np.abs(change).max(), LONGEST_STEP)
            if 0 < step < STEPS - 2:
                determined = np.bincount(owners, (1 - covariance.diagonal() / variances)[1:])
                squares = np.bincount(owners, weights[1:] ** 2)
                pooled = (squares.sum() + 2 * USUAL_VARIANCE) / (determined.sum() + 2)
                variances[1:] = ((squares + POOLING * pooled) / (determined + POOLING))[owners]
        self.features, self.intercept, self.coefficients = features, weights[0], weights[1:]
        self._covariance = covariance  # Of the intercept and the coefficients together.

    def log_odds(self, basis: Floats) -> Floats:
        return np.asarray(self.intercept + basis[:, self.features] @ self.coefficients)

    def covariance(self, basis: Floats, groups: Ints | None, correlation: float) -> Floats:
        """The posterior covariance, widened by the sandwich formula where a group's rows are correlated."""
        covariance = self._covariance
        if groups is None:
            return covariance
        chances = expit(self.log_odds(basis))
        scores = _with_intercept(basis[:, self.features]) * np.sqrt(chances * (1 - chances))[:, None]
        sums = sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups))))) @ scores
        return np.asarray(covariance + correlation * covariance @ (sums.T @ sums - scores.T @ scores) @ covariance)


def _strongest(basis: Floats, right: Bools) -> Ints:
    """The features that go most with the class, where there are too many to fit them all."""
    scores = np.abs((right - right.mean()) @ basis) / (basis.std(axis=0) + 0.01)
    return np.sort(np.argsort(-scores, kind="stable")[:MOST_FEATURES])


def _with_intercept(basis: Floats) -> Floats:
    return np.column_stack([np.ones(len(basis)), basis])
