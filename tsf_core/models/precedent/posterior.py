"""Condition on the outcomes, and learn how the result maps to log-odds."""

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit, log_expit, logit

from tsf_core.models.precedent.batches import runs
from tsf_core.models.precedent.kernel import LEVELS, levels
from tsf_core.models.precedent.process import Process
from tsf_core.progress import Progress

_BLOCK = 512
_LEFT_OUT_NEIGHBOURS = 64
_TOLERANCE, _USUAL_STEPS = 1e-3, 70


def condition(
    process: Process, design: np.ndarray, centred: np.ndarray, progress: Progress
) -> np.ndarray:
    """Each outcome's pull: the inverse covariance times the outcomes, by conjugate gradients."""
    steps = 0

    def times(values: np.ndarray) -> np.ndarray:
        nonlocal steps
        steps += 1
        progress(steps / (steps + _USUAL_STEPS / 4))
        return process.times(values) + design @ (values @ design)

    system = LinearOperator((len(centred), len(centred)), times, dtype=np.float64)
    return cg(system, centred, rtol=_TOLERANCE)[0]


def effect_covariance(process: Process, design: np.ndarray, progress: Progress) -> np.ndarray:
    """Of the covariates' effects, taking blocks of outcomes to be independent."""
    precision = np.eye(design.shape[1])
    by_target = process.targets.of_outcome.argsort(kind="stable")
    for rows, _ in progress.each(np.array_split(by_target, -(-len(design) // _BLOCK))):
        precision += design[rows].T @ np.linalg.solve(process.among(rows), design[rows])
    return np.linalg.inv(precision)


def leave_out(
    process: Process,
    outcomes: pd.DataFrame,
    design: np.ndarray,
    pull: np.ndarray,
    uncertainty: np.ndarray,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray]:
    """For each outcome, the kernel's terms and the covariates' effects had it not been known.

    Its pull is taken away and handed to the neighbours that would have predicted it.
    """
    terms = np.empty((len(outcomes), LEVELS, LEVELS))
    effects = np.empty(design.shape)
    grid, fitted = process.grid(pull), pull @ design
    for rows, _ in progress.each(runs(len(outcomes), 60)):
        batch = process.batch(outcomes.iloc[rows])
        local, own = process.local(batch, _LEFT_OUT_NEIGHBOURS), pull[rows, None]
        novelty = design[rows] - np.vecmat(local.shares, design[local.rows])
        shift = novelty @ uncertainty
        leverage = np.vecdot(shift, novelty) / (local.variance + process.noise)
        shift *= own / (1 - leverage.clip(max=0.9))[:, None]
        freed = np.linalg.solve(local.among, design[local.rows] @ shift[..., None])[..., 0]
        handed = own * local.shares + freed

        terms[rows] = batch.sum(grid)
        targets, indications = map(levels, process.likeness(batch, local.rows))
        terms[rows] += np.einsum("apn,bpn->pab", targets * handed, indications) - own[..., None]
        effects[rows] = fitted - shift
    return terms, effects


def fit_link(left_out: np.ndarray, proven: np.ndarray, launched: np.ndarray) -> np.ndarray:
    """Logistic regression: an intercept, a slope, and a bonus for a target launched elsewhere.

    The prior and the bounds keep a few outcomes from turning the model upside down.
    """
    inputs = np.column_stack([np.ones(len(launched)), left_out, proven])
    usual = np.array([logit((launched.sum() + 0.5) / (len(launched) + 1)), 4, 0])
    prior_sd, sign = np.array([2, 2, 0.5]), np.where(launched, 1, -1)

    def loss(link: np.ndarray) -> tuple[float, np.ndarray]:
        margin, surprise = sign * (inputs @ link), (link - usual) / prior_sd
        gradient = surprise / prior_sd - (sign * expit(-margin)) @ inputs
        return surprise @ surprise / 2 - log_expit(margin).sum(), gradient

    return minimize(loss, usual, jac=True, bounds=[(None, None), (1, None), (0, None)]).x
