"""Each row's chance of a class, predicted without the row's own label."""

from dataclasses import dataclass

import numpy as np
import scipy  # It loads scipy.stats on first use, which spares `import cpest` the wait.
from scipy.linalg import lapack

from cpest.common.arrays import Bools, Floats, Progress, no_progress
from cpest.rules.assessment.features import Features
from cpest.rules.assessment.neighbours import Recombination, recombine, similar_blocks, squared_distances
from cpest.rules.assessment.rates import belief
from cpest.tables.folds import assign_folds

LEAST_ROWS = 20
FOLDS = 5
RIDGES = (0.03, 0.2, 1.5)
TREND_DOUBT = 8.0  # The χ² of scores against labels at which the scores are believed by half.


@dataclass(frozen=True, eq=False)
class Predictions:
    """Out-of-fold chances that a row's *recorded* label is of each class.

    Attributes
    ----------
    scores
        Classes × rows: the mean of the two classifiers, before calibration ties many of them.
    chances
        Classes × rows: the calibrated scores.
    recombined_chances
        Classes × recombined rows, which run through the first copy of every row, then the second, and so on.
    recombination
        How those rows were made.
    """

    scores: Floats
    chances: Floats
    recombined_chances: Floats
    recombination: Recombination


def predict(features: Features, classes: Bools, seed: int = 0, progress: Progress = no_progress) -> Predictions:
    """Average kernel ridge regression and gradient boosting, and calibrate the mean by isotonic regression.

    `classes` marks the rows of each class, as classes × rows. Each is predicted against the rest.
    """
    rng = np.random.default_rng(seed)
    blocks = similar_blocks(features.values)
    recombination = recombine(features, blocks, rng)
    folds = assign_folds(len(features), FOLDS, rng)
    is_pair = len(classes) == 2 and bool((classes[0] != classes[1]).all())
    fitted = classes[:1] if is_pair else classes
    scores = np.zeros((len(fitted), 1 + recombination.copies, len(features)))

    for done, rows in enumerate(blocks, start=1):
        scores[:, :, rows] += kernel_ridge(recombination.versions(features, rows), fitted[:, rows]) / 2
        progress(done / len(blocks) / 2)

    for fold in range(FOLDS):
        rows, others = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        versions, training = recombination.versions(features, rows), features.values[others]
        for place, right in enumerate(fitted):
            scores[place][:, rows] += boosting(training, right[others], versions, seed) / 2
            progress(1 / 2 + (fold + (place + 1) / len(fitted)) / FOLDS / 2)

    chances = np.array([_calibrate(*pair) for pair in zip(scores, fitted, strict=True)])
    if is_pair:
        scores, chances = np.concatenate([scores, 1 - scores]), np.concatenate([chances, 1 - chances])
    return Predictions(scores[:, 0], chances[:, 0], chances[:, 1:].reshape(len(classes), -1), recombination)


def _calibrate(scores: Floats, right: Bools) -> Floats:
    """Turn the scores of every version into chances, by isotonic regression on the real rows.

    Recombined rows are less typical than real ones, so their scores are less extreme. They first get the real scores
    of the same rank. Isotonic regression finds a trend even in coin flips, so its result is shrunk to the class's
    share unless the scores' correlation with the labels is clear.
    """
    from sklearn.isotonic import IsotonicRegression

    real, recombined = scores[0], scores[1:]
    share = right.mean()
    if real.std() == 0 or right.std() == 0:
        return np.full(scores.shape, share)
    ranks = scipy.stats.rankdata(recombined).reshape(recombined.shape)
    matched = np.sort(real)[((ranks - 1) / len(recombined)).astype(int)]
    calibration = IsotonicRegression().fit(real, right)
    chances = calibration.predict(np.vstack([real, matched]).ravel()).reshape(scores.shape)
    correlation = np.maximum(np.corrcoef(real, right)[0, 1], 0)
    return np.asarray(share + (chances - share) * belief(len(real) * correlation**2, TREND_DOUBT))


def kernel_ridge(versions: Floats, classes: Bools) -> Floats:
    """Predict every version of each row from all the other rows, as classes × versions × rows.

    The kernel is k(x, x′) = 1 + exp(−d²/2), with d² the mean squared difference of the features. With
    A = (K + λI)⁻¹ and α = Ay, leaving out row i changes the weights to α − A[i]·α[i]/A[i, i], so one inverse
    serves all rows. λ is the one of RIDGES that predicts the rows themselves best.
    """
    labels = classes.astype(np.float32) - 0.5

    def kernel(version: Floats) -> Floats:
        return 1 + np.exp(-squared_distances(version, versions[0]) / 2)

    def error(inverse: Floats) -> float:
        left_out = labels - labels @ inverse / inverse.diagonal()
        return float(np.square(np.clip(left_out, -0.5, 0.5) - labels).mean())

    gram = kernel(versions[0])
    inverse = min((_inverse(gram, ridge) for ridge in RIDGES), key=error)
    weights = labels @ inverse
    predictions = []
    for version in versions:
        similarity = kernel(version)
        own_part = np.einsum("ij,ij->i", similarity, inverse) * weights / inverse.diagonal()
        predictions.append(weights @ similarity.T - own_part)
    return np.clip(np.stack(predictions, axis=1) + 0.5, 0, 1)


def _inverse(gram: Floats, ridge: float) -> Floats:
    factor, _ = lapack.spotrf(gram + ridge * np.eye(len(gram), dtype=np.float32), lower=True)
    lower, _ = lapack.spotri(factor, lower=True)
    return np.asarray(lower + np.tril(lower, -1).T)


def boosting(values: Floats, right: Bools, versions: Floats, seed: int) -> Floats:
    """Predict every version of some rows by gradient boosting on other rows. More rows get a richer model."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    if right.all() or not right.any():
        return np.full(versions.shape[:2], right.mean())
    thousands = max(len(values) / 1000, 1)
    model = HistGradientBoostingClassifier(
        max_iter=round(50 * thousands**0.25),
        learning_rate=0.2,
        max_depth=4 + int(np.log10(thousands)),
        min_samples_leaf=5,
        max_bins=min(round(32 * thousands**0.5), 255),
        max_features=0.5,
        l2_regularization=1.0,
        early_stopping=False,
        random_state=seed,
    ).fit(values, right)
    return np.asarray(model.predict_proba(np.concatenate(versions))[:, 1].reshape(versions.shape[:2]))
