"""Ranking metrics and small fits in plain NumPy: quick to import, and quick to bootstrap."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

BOOTSTRAPS = 1000
_MAX_STEPS, _TOLERANCE = 100, 1e-7  # of Newton's method


def logit(probability: ArrayLike) -> np.ndarray:
    share = np.asarray(probability, dtype=float)
    return np.log(share / (1 - share))


def expit(log_odds: ArrayLike) -> np.ndarray:
    with np.errstate(over="ignore"):  # infinite odds against give 0, which is right
        return 1 / (1 + np.exp(np.negative(log_odds, dtype=float)))


def stratified(labels: pd.Series, count: int, seed: int) -> pd.Series:
    """Fold numbers from 1, dealt out so that each fold has the same share of each label."""
    shuffled = labels.iloc[np.random.default_rng(seed).permutation(len(labels))]
    order = shuffled.sort_values(kind="stable").index
    return pd.Series(np.arange(len(labels)) % count + 1, index=order).reindex(labels.index)


def grouped(groups: pd.Series, count: int, seed: int) -> pd.Series:
    """Fold numbers from 1 that keep each group together."""
    codes, names = pd.factorize(groups, sort=True)
    fold = np.random.default_rng(seed).permutation(len(names)) % count + 1
    return pd.Series(fold[codes], index=groups.index)


def counts_above(
    labels: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each distinct score, falling, with the positives and negatives at or above it."""
    order = np.argsort(-scores, kind="stable")
    last_of_tie = np.diff(scores[order], append=-np.inf) != 0
    weights = np.ones(len(labels)) if weights is None else weights[..., order]
    positives = np.cumsum(weights * labels[order], axis=-1)[..., last_of_tie]
    everything = np.cumsum(weights, axis=-1)[..., last_of_tie]
    return scores[order][last_of_tie], positives, everything - positives


@dataclass(frozen=True)
class Areas:
    """Undefined (NaN) unless both outcomes occur."""

    auroc: np.ndarray
    auprc: np.ndarray  # average precision


def areas(labels: ArrayLike, scores: ArrayLike, weights: np.ndarray | None = None) -> Areas:
    """AUROC and AUPRC; one of each for every row of `weights`, if given."""
    _, hits, misses = counts_above(np.asarray(labels, bool), np.asarray(scores, float), weights)
    new_hits, new_misses = np.diff(hits, prepend=0), np.diff(misses, prepend=0)
    positives, negatives = new_hits.sum(axis=-1), new_misses.sum(axis=-1)
    positives = np.where(positives * negatives > 0, positives, np.nan)
    auroc = (new_misses * (hits - new_hits / 2)).sum(axis=-1) / (positives * negatives)
    return Areas(auroc, (new_hits * hits / np.maximum(hits + misses, 1)).sum(axis=-1) / positives)


def areas_by_row(labels: ArrayLike, scores: np.ndarray) -> Areas:
    """AUROC and AUPRC for each row of `scores`."""
    rows = [areas(labels, row) for row in scores]
    return Areas(np.array([row.auroc for row in rows]), np.array([row.auprc for row in rows]))


def curves(labels: ArrayLike, scores: ArrayLike) -> pd.DataFrame:
    """The ROC and precision-recall curves: a row for each `threshold`, falling."""
    thresholds, hits, misses = counts_above(np.asarray(labels, bool), np.asarray(scores, float))
    return pd.DataFrame(
        {
            "threshold": thresholds,
            "flagged": hits + misses,
            "recall": hits / max(hits[-1], 1),
            "precision": hits / (hits + misses),
            "false_positive_rate": misses / max(misses[-1], 1),
        }
    )


def hits_in_top(labels: ArrayLike, scores: ArrayLike, count: int) -> float:
    """Positives among the `count` best scores. A tie at the edge counts in proportion."""
    _, hits, misses = counts_above(np.asarray(labels, bool), np.asarray(scores, float))
    return float(np.interp(count, [0, *(hits + misses)], [0, *hits]))


def bootstrap_weights(groups: ArrayLike, seed: int = 0) -> np.ndarray:
    """Resamples x rows. Whole groups are drawn, since one target's pairs stand or fall together."""
    names, codes = np.unique(np.asarray(groups), return_inverse=True)
    chances = np.full(len(names), 1 / len(names))
    return np.random.default_rng(seed).multinomial(len(names), chances, BOOTSTRAPS)[:, codes]


def interval(draws: np.ndarray) -> tuple[float, float]:
    """The central 95% of the draws that are defined."""
    defined = draws[~np.isnan(draws)]
    low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (np.nan, np.nan)
    return float(low), float(high)


def wilson(successes: ArrayLike, trials: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's 95% interval for a share; NaN with no trials."""
    z, n = 1.959964, np.where(np.asarray(trials) > 0, trials, np.nan)
    share = np.asarray(successes) / n
    centre = (share + z**2 / (2 * n)) / (1 + z**2 / n)
    half = z * np.sqrt(share * (1 - share) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    return np.maximum(centre - half, 0), np.minimum(centre + half, 1)


def logistic_fit(features: np.ndarray, labels: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients and their covariance. A faint ridge keeps separable data finite."""
    ridge = np.full(features.shape[1], 0.01)
    [coefficients] = logistic_fits(features, labels, np.ones((1, len(features))), ridge)
    fitted = expit(features @ coefficients)
    curvature = features.T * (fitted * (1 - fitted)) @ features + np.diag(ridge)
    return coefficients, np.linalg.inv(curvature)


def logistic_fits(
    features: np.ndarray, labels: ArrayLike, weights: np.ndarray, ridge: np.ndarray
) -> np.ndarray:
    """A row of coefficients for each row of `weights`, by Newton's method on all fits at once.

    `ridge` is each coefficient's L2 penalty. For an intercept, give `features` a column of ones.
    A label may lie between 0 and 1.
    """
    rows, width = features.shape
    observed = weights @ (features * np.asarray(labels, float)[:, None])
    products = (features[:, :, None] * features[:, None]).reshape(rows, width**2)

    def loss(coefficients: np.ndarray) -> np.ndarray:
        odds = coefficients @ features.T
        # np.logaddexp(0, odds), written out because that is several times as fast.
        softplus = np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds)))
        summed = np.einsum("fr,fr->f", weights, softplus)
        return summed - (observed * coefficients).sum(axis=1) + coefficients**2 @ ridge / 2

    coefficients = np.zeros((len(weights), width))
    if len(weights) > 1:  # the fits share their rows, so their average is a close start for all
        coefficients += logistic_fits(features, labels, weights.mean(axis=0)[None], ridge)
    current = loss(coefficients)
    for _ in range(_MAX_STEPS):
        fitted = expit(coefficients @ features.T)
        weighted = weights * fitted
        slope = weighted @ features - observed + ridge * coefficients
        curvature = ((weighted * (1 - fitted)) @ products).reshape(-1, width, width)
        step = np.linalg.solve(curvature + np.diag(ridge), slope[..., None])[..., 0]
        if (step * slope).sum(axis=1).max() < _TOLERANCE:
            return coefficients - step
        # The step can overshoot where a feature nearly separates the outcomes.
        while (worse := (trial := loss(coefficients - step)) > current + _TOLERANCE).any():
            step[worse] /= 2
        coefficients, current = coefficients - step, trial
    return coefficients
