"""Multilevel logistic regression with a smooth effect for each column, by Laplace's approximation."""

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.special import expit, logit

from cpest.common.arrays import Bools, Floats, Ints
from cpest.model.constants import COEFFICIENT_VARIANCE

MOST_FEATURES = 300
NEWTON_STEPS = 9


class Additive:
    """log odds = intercept + basis[:, features] @ coefficients, where `owners` has each feature's column.

    The fit alternates Newton's steps with updates of each column's prior variance. With γ the number of a column's
    coefficients w that the data determine, and s² the same ratio over all columns,

        σ² = (‖w‖² + s²)/(γ + 1)

    which is MacKay's update of the marginal likelihood, drawn towards the other columns. The intercept's prior is
    N(0, 3²).

    References
    ----------
    D. MacKay, "The evidence framework applied to classification networks", Neural Computation 4, 1992.
    """

    def __init__(self, basis: Floats, owners: Ints, y: Bools) -> None:
        self.features = _strongest(basis, y)
        design, owners = self.design(basis), owners[self.features]
        variances = np.append(3.0**2, np.full(len(owners), COEFFICIENT_VARIANCE))
        weights = np.append(logit((y.sum() + 0.5) / (len(y) + 1)), np.zeros(len(owners)))
        for step in range(NEWTON_STEPS):
            chances = expit(design @ weights)
            scaled = design * np.sqrt(chances * (1 - chances))[:, None]
            covariance = _inverse(scaled.T @ scaled + np.diag(1 / variances))
            change = covariance @ (design.T @ (y - chances) - weights / variances)
            weights += change / max(np.abs(change).max() / 2, 1)  # No step is longer than 2.
            if step < NEWTON_STEPS - 2:
                determined = np.bincount(owners, (1 - covariance.diagonal() / variances)[1:])
                squares = np.bincount(owners, weights[1:] ** 2)
                pooled = (squares.sum() + 2 * COEFFICIENT_VARIANCE) / (determined.sum() + 2)
                variances[1:] = ((squares + pooled) / (determined + 1))[owners]
        self.intercept, self.coefficients = weights[0], weights[1:]
        self._covariance = covariance  # Of the intercept and the coefficients together.

    def design(self, basis: Floats) -> Floats:
        """The features that are used, after a column of ones."""
        return np.column_stack([np.ones(len(basis)), basis[:, self.features]])

    def log_odds(self, basis: Floats) -> Floats:
        return np.asarray(self.intercept + basis[:, self.features] @ self.coefficients)

    def covariance(self, basis: Floats, groups: Ints | None, correlation: float) -> Floats:
        """The posterior covariance, widened by the sandwich formula where a group's rows are correlated.

        References
        ----------
        K.-Y. Liang and S. Zeger, "Longitudinal data analysis using generalized linear models", Biometrika 73, 1986.
        """
        covariance = self._covariance
        if groups is None:
            return covariance
        chances = expit(self.log_odds(basis))
        scores = self.design(basis) * np.sqrt(chances * (1 - chances))[:, None]
        sums = sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups))))) @ scores
        return np.asarray(covariance + correlation * covariance @ (sums.T @ sums - scores.T @ scores) @ covariance)


def _strongest(basis: Floats, y: Bools) -> Ints:
    """The features that go most with the class, where there are too many to fit them all."""
    if basis.shape[1] <= MOST_FEATURES:
        return np.arange(basis.shape[1])
    scores = np.abs((y - y.mean()) @ basis) / (basis.std(axis=0) + 0.01)
    return np.sort(np.argsort(-scores, kind="stable")[:MOST_FEATURES])


def _inverse(precision: Floats) -> Floats:
    """The inverse of a positive definite matrix, by its Cholesky factor."""
    lower, _ = lapack.dpotri(lapack.dpotrf(precision, lower=True)[0], lower=True)
    return np.asarray(lower + np.tril(lower, -1).T)
