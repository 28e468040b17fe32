"""Each row's chance of a class, predicted without the row's own label."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, repeat

import numpy as np
import scipy  # It loads scipy.stats on first use, which spares `import cpest` the wait.
from scipy import sparse
from scipy.linalg import lapack
from scipy.special import expit

from cpest.common.arrays import Bools, Floats, Ints, Progress, no_progress
from cpest.model.dependence import correlation_within, effective_rows
from cpest.rules.assessment.features import Features
from cpest.rules.assessment.neighbours import Recombination, recombine, similar_blocks, squared_distances
from cpest.rules.assessment.rates import belief
from cpest.tables.folds import assign_folds

LEAST_ROWS = 20
MOST_CLASSES = 50  # Each needs its own classifiers. Association rules can have thousands.
FOLDS = 5
RIDGES = (0.03, 0.2, 1.5, 8.0)
BOOSTED_FEATURES = 80  # Of more, boosting gets those that correlate most with the class in its training rows.
TREND_DOUBT = 8.0  # The χ² of scores against labels at which the scores are believed by half.

# More rounds of folds and more recombined copies make a result depend less on the seed. Large tables get fewer.
MOST_ROUNDS = 8
LEAST_COPIES, MOST_COPIES = 4, 50
WORK = 40_000  # The aim for rows × copies, and for rows × classes × rounds, where a small table counts as 2,000.
RECOMBINED_CELLS = 20_000_000  # The most rows × features × copies.
BOOSTED_CELLS = 3_000_000  # The most rows × features × rounds.


@dataclass(frozen=True, eq=False)
class Predictions:
    """Chances that a row's *recorded* label is of each class, predicted from the rows outside its group.

    Attributes
    ----------
    scores
        Classes × rows: the mean of the classifiers, before calibration ties many of them.
    chances
        Classes × versions × rows: the calibrated scores. A row's first version is itself; the others are recombined.
    correlations, sizes
        For each class, ρ of the residuals within a group, and the number of independent rows that all are worth.
    recombination
        How the versions were made.
    """

    scores: Floats
    chances: Floats
    correlations: Floats
    sizes: Floats
    recombination: Recombination


def predict(
    features: Features, classes: Bools, groups: Ints, seed: int, progress: Progress = no_progress, tasks: int = 1
) -> Predictions:
    """Average kernel ridge regression and gradient boosting, and calibrate the mean by isotonic regression.

    `classes` marks the rows of each class, as classes × rows. Each is predicted against the rest. `tasks` is the number
    of calls like this one that share the work.
    """
    is_pair = len(classes) == 2 and bool((classes[0] != classes[1]).all())
    fitted = classes[:1] if is_pair else classes
    rounds = WORK // (max(len(features), 2000) * len(fitted) * tasks)
    rounds = max(min(rounds, MOST_ROUNDS, BOOSTED_CELLS // features.values.size), 1)
    copies = int(np.clip(WORK // len(features), LEAST_COPIES, MOST_COPIES))
    copies = max(min(copies, RECOMBINED_CELLS // features.values.size), 1)
    rng = np.random.default_rng(seed)
    blocks = similar_blocks(features.values)
    recombination = recombine(features, blocks, rng, groups=groups, copies=copies)
    scores = np.zeros((len(fitted), 1 + copies, len(features)))

    for done, rows in enumerate(blocks, start=1):
        scores[:, :, rows] = kernel_ridge(recombination.versions(features, rows), fitted[:, rows], groups[rows]) / 2
        progress(done / len(blocks) / 4)

    splits = [assign_folds(len(features), FOLDS, rng, groups=groups) for _ in range(rounds)]
    for place, right in enumerate(fitted):
        for done, (rows, boosted) in enumerate(_boost_in_folds(features, recombination, right, splits, rng), start=1):
            scores[place][:, rows] += boosted / rounds / 2
            progress(1 / 4 + 3 / 4 * (place + done / rounds / FOLDS) / len(fitted))

    correlations = np.array([correlation_within(residuals, groups) for residuals in fitted - scores[:, 0]])
    sizes = np.array([effective_rows(groups, correlation) for correlation in correlations])
    chances = np.array([_calibrate(versions, right, groups) for versions, right in zip(scores, fitted, strict=True)])
    if is_pair:
        scores, chances = np.concatenate([scores, 1 - scores]), np.concatenate([chances, 1 - chances])
        correlations, sizes = correlations.repeat(2), sizes.repeat(2)
    return Predictions(scores[:, 0], chances, correlations, sizes, recombination)


def _calibrate(scores: Floats, right: Bools, groups: Ints) -> Floats:
    """Turn the scores of every version into chances, by isotonic regression on the real rows.

    Recombined rows are less typical than real ones, so their scores are less extreme. They first get the real scores
    of the same rank. Isotonic regression finds a trend even in coin flips, so its result is shrunk to the class's
    share unless the scores' correlation with the labels is clear. Its χ² counts what the rows are worth for
    that correlation, which is more than for a mean where the scores vary within a group.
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
    size = effective_rows(groups, correlation_within((real - real.mean()) * (right - share), groups))
    correlation = np.maximum(np.corrcoef(real, right)[0, 1], 0)
    return np.asarray(share + (chances - share) * belief(size * correlation**2, TREND_DOUBT))


def kernel_ridge(versions: Floats, classes: Bools, groups: Ints) -> Floats:
    """Predict every version of each row from the rows outside its group, as classes × versions × rows.

    The kernel is k(x, x′) = 1 + exp(−d²/2), with d² the mean squared difference of the features. Rows of one group
    share half of the noise λ. With A the inverse of the labels' covariance and α = Ay, leaving out the group G changes
    the weights to α − A[:, G] A[G, G]⁻¹ α[G], so one inverse serves all groups. λ is the one of RIDGES that predicts
    the rows themselves best.
    """
    labels = classes.T.astype(np.float32) - 0.5
    same = groups[:, None] == groups
    noise = (same + np.eye(len(same), dtype=np.float32)) / 2
    same = sparse.csc_array(same, dtype=np.float32)

    def kernel(version: Floats) -> Floats:
        return 1 + np.exp(-squared_distances(version, versions[0]) / 2)

    def left_out(ridge: float) -> tuple[Floats, Floats]:
        inverse = _inverse(gram + ridge * noise)
        return inverse, sparse.linalg.splu(same.multiply(inverse).tocsc()).solve(inverse @ labels)

    def error(fit: tuple[Floats, Floats]) -> float:
        return float(np.square(np.clip(labels - fit[1], -0.5, 0.5) - labels).mean())

    gram = kernel(versions[0])
    inverse, residuals = min(map(left_out, RIDGES), key=error)
    predictions = np.empty((len(classes), *versions.shape[:2]))
    for place, (label, residual) in enumerate(zip(labels.T, residuals.T, strict=True)):
        weights = inverse @ label - same @ (inverse * residual[:, None])
        predictions[place] = [np.einsum("ij,ij->i", kernel(version), weights) for version in versions]
    return np.clip(predictions + 0.5, 0, 1)


def _inverse(covariance: Floats) -> Floats:
    factor, _ = lapack.spotrf(covariance, lower=True)
    lower, _ = lapack.spotri(factor, lower=True)
    return np.asarray(lower + np.tril(lower, -1).T)


def _boost_in_folds(
    features: Features, recombination: Recombination, right: Bools, splits: list[Ints], rng: np.random.Generator
) -> Iterator[tuple[Ints, Floats]]:
    """Yield each fold of each split, with the predictions for every version of its rows.

    The first split finds the number of boosting steps that errs least. An average of several models can bear more.
    """
    steps = max(80, round(50 * (len(right) / 1000) ** 0.25))
    for folds in splits:
        held = [folds == fold for fold in np.unique(folds)]
        models = [boosting(features.values[~rows], right[~rows], steps, rng) for rows in held]
        if folds is splits[0]:
            errors = [
                [np.square(expit(logits) - right[rows]).sum() for logits in model(features.values[rows])]
                for model, rows in zip(models, held, strict=True)
            ]
            steps = min(round(1.2 * np.sum(errors, axis=0).argmin()) + 4, steps)
        for model, rows in zip(models, map(np.flatnonzero, held), strict=True):
            versions = recombination.versions(features, rows)
            logits = next(islice(model(np.concatenate(versions)), steps - 1, None))
            yield rows, expit(logits).reshape(versions.shape[:2])


def boosting(
    values: Floats, right: Bools, steps: int, rng: np.random.Generator
) -> Callable[[Floats], Iterator[Floats]]:
    """Fit gradient boosting, as a function that yields some rows' logits after each step."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    if right.all() or not right.any():
        return lambda rows: repeat(np.full(len(rows), np.inf if right.any() else -np.inf), steps)
    kept = np.argsort(-np.abs((right - right.mean()).astype(values.dtype) @ values))[:BOOSTED_FEATURES]
    thousands = max(len(values) / 1000, 1)  # More rows get a richer model.
    model = HistGradientBoostingClassifier(
        max_iter=steps,
        learning_rate=0.2,
        max_depth=4 + int(np.log10(thousands)),
        min_samples_leaf=5,
        max_bins=min(round(32 * thousands**0.5), 255),
        max_features=0.5,
        l2_regularization=1.0,
        early_stopping=False,
        random_state=rng.integers(2**31),
    ).fit(values[:, kept], right)
    return lambda rows: model.staged_decision_function(rows[:, kept])
