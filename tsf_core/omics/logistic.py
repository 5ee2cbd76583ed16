"""Class-balanced logistic regression, fitted to many samples of the same targets at once."""

import numpy as np
from numpy.typing import ArrayLike

from tsf_core.statistics import expit, logistic_fits

RIDGE = 1 / 1000  # the authors' C=1000, in scikit-learn's terms


def balanced_fits(features: np.ndarray, succeeded: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """One row of coefficients, intercept first, for each row of `counts` (fits x targets).

    `counts` says how often a fit sees each target: 0 or 1 in a fold, any number in a bootstrap.
    Successes and failures weigh the same in all, as with scikit-learn's `class_weight="balanced"`.
    """
    design = np.column_stack([np.ones(len(features)), features])
    successes, failures = (counts[:, side].sum(axis=1)[:, None] for side in (succeeded, ~succeeded))
    weights = counts * (successes + failures) / (2 * np.where(succeeded, successes, failures))
    ridge = np.r_[1e-9, np.full(features.shape[1], RIDGE)]  # the intercept is all but free
    return logistic_fits(design, succeeded, weights, ridge)


def balanced_scores(coefficients: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Balanced scores, fits x targets."""
    return expit(coefficients[:, :1] + coefficients[:, 1:] @ features.T)


def success_share(score: ArrayLike, success_rate: float) -> np.ndarray:
    """Undo the balancing: a score of 0.5 becomes the share of labelled targets that succeeded."""
    score = np.asarray(score)
    return score * success_rate / (score * success_rate + (1 - score) * (1 - success_rate))
