"""Learn the kernel's weights by marginal likelihood, on one block of like outcomes at a time."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.linalg import inv
from scipy.spatial.distance import squareform

from tsf_core.models.precedent.covariates import Kind
from tsf_core.models.precedent.kernel import LEVELS, Likeness, levels
from tsf_core.models.precedent.profiles import Profiles, indication_profiles, target_profiles
from tsf_core.progress import Progress
from tsf_core.sources.tables import PAIR
from tsf_core.store.dataset import Dataset

_BLOCK, _KEPT_BLOCKS, _RATE = 600, 32, 0.25
_START_VARIANCE, _START_NOISE = 0.01, 0.02
_LEAST_SHARE = 0.05  # of the largest: lesser profiles only slow scoring down
_PRIOR_SD = 2.0  # of each log weight about its start, which is all that a few outcomes go by


@dataclass(frozen=True)
class Weights:
    """All that is learned about the prior."""

    target_mix: np.ndarray  # each profile's share of two targets' likeness
    indication_mix: np.ndarray
    variances: np.ndarray  # target level x indication level
    effect_variances: np.ndarray  # for each kind of covariate
    noise: float  # the variance of an outcome about its pair's value


def _blocks(profiles: Profiles, settled: pd.Series) -> list[np.ndarray]:
    """Outcomes in groups of at most `_BLOCK`, keeping like targets (or indications) together."""
    side = Likeness(profiles.mixed(np.ones(len(profiles.matrices))), settled)
    distances = squareform(len(profiles.matrices) - side.among_known, checks=False)
    place = leaves_list(linkage(distances, "average")).argsort() if len(distances) else [0]
    order = np.take(place, side.of_outcome).argsort(kind="stable")
    # A step costs the cube of its block, so a small dataset gets smaller ones and a quicker fit.
    size = np.clip(len(order) // 5, _BLOCK // 2, _BLOCK)
    return np.array_split(order, -(-len(order) // size))


class _Side:
    """The likeness, by each profile, of one block's targets (or indications)."""

    def __init__(self, profiles: Profiles, keys: pd.Series) -> None:
        known, self._places = np.unique(keys, return_inverse=True)
        self._products = np.empty((len(profiles.matrices), len(known), len(known)), np.float32)
        for products, profile in zip(self._products, profiles.matrices.values(), strict=True):
            rows = profile[known]
            (rows @ rows.T).toarray(out=products)
        self._pool = sparse.eye_array(len(known), dtype=np.float32, format="csr")[self._places].T

    def levels(self, mix: np.ndarray) -> np.ndarray:
        """A row for each level, and a column for each two outcomes."""
        likeness = np.tensordot(mix.astype(np.float32), self._products, 1)
        np.fill_diagonal(likeness, 1)
        return levels(likeness[self._places].take(self._places, axis=1)).reshape(LEVELS, -1)

    def gradient(self, mix: np.ndarray, at: np.ndarray, by_level: np.ndarray) -> np.ndarray:
        """Carry a gradient in the levels, taken `at` these levels, back to the mix's logits."""
        by_likeness = (by_level[1] + 2 * at[1] * by_level[2]).reshape(len(self._places), -1)
        pooled = self._pool @ (self._pool @ by_likeness).T
        np.fill_diagonal(pooled, 0)
        by_share = np.tensordot(self._products, pooled, 2)
        return mix * (by_share - mix @ by_share)


@dataclass(frozen=True)
class _Block:
    targets: _Side
    indications: _Side
    covariates: np.ndarray
    covariate_kinds: np.ndarray
    centred: np.ndarray

    def gradient(self, weights: Weights) -> np.ndarray:
        """Of the block's log marginal likelihood, in the log weights."""
        targets = self.targets.levels(weights.target_mix)
        indications = self.indications.levels(weights.indication_mix)
        variances = weights.variances.astype(np.float32)
        partners = variances @ indications
        scales = np.sqrt(weights.effect_variances[self.covariate_kinds], dtype=np.float32)
        covariates = self.covariates * scales

        kernel = covariates @ covariates.T + weights.noise * np.eye(
            len(covariates), dtype=np.float32
        )
        kernel += np.einsum("lc,lc->c", targets, partners).reshape(kernel.shape)
        inverse = inv(kernel, assume_a="pos", check_finite=False)
        pull = inverse @ self.centred
        slope = (np.outer(pull, pull) - inverse) / 2  # the gradient in each cell of the kernel

        sloped = targets * slope.ravel()
        by_covariate = (covariates * (slope @ covariates)).sum(axis=0)
        return np.concatenate(
            [
                self.targets.gradient(weights.target_mix, targets, partners * slope.ravel()),
                self.indications.gradient(
                    weights.indication_mix, indications, variances.T @ sloped
                ),
                (variances * (sloped @ indications.T)).ravel(),
                np.bincount(self.covariate_kinds, by_covariate, len(weights.effect_variances)),
                [weights.noise * slope.trace()],
            ]
        )


def learn_weights(
    dataset: Dataset,
    outcomes: pd.DataFrame,
    covariates: np.ndarray,
    covariate_kinds: np.ndarray,
    steps: int,
    seed: int,
    progress: Progress,
) -> Weights:
    """Adam, over blocks of like targets and blocks of like diseases, for a set number of steps."""
    sides = list(zip((target_profiles(dataset), indication_profiles(dataset)), PAIR, strict=True))
    blocks = []
    for (profiles, axis), _ in progress.part(0, 0.2).each(sides):
        blocks += _blocks(profiles, outcomes[axis])
    launched = outcomes["launched"].to_numpy(dtype=np.float32)

    @lru_cache(maxsize=_KEPT_BLOCKS)
    def block(number: int) -> _Block:
        rows = blocks[number]
        targets, indications = (_Side(each, outcomes[axis].iloc[rows]) for each, axis in sides)
        centred = launched[rows] - launched.mean()
        return _Block(targets, indications, covariates[rows], covariate_kinds, centred)

    sizes = [*(len(profiles.matrices) for profiles, _ in sides), LEVELS**2, len(Kind), 1]
    visits = np.resize(np.random.default_rng(seed).permutation(len(blocks)), steps)
    logs, momentum, power = np.zeros((3, sum(sizes)))
    for step, visit in enumerate(visits):
        progress(0.2 + 0.8 * step / steps)
        gradient = block(visit).gradient(_weights(logs, sizes))
        gradient -= logs / _PRIOR_SD**2 * 2 / len(blocks)  # each outcome is in two blocks
        momentum += 0.2 * (gradient - momentum)
        power += (gradient**2 - power) / min(step + 1, 30)
        logs += _RATE * (1 - step / steps) * momentum / np.sqrt(power + 1e-8)
    return _weights(logs, sizes, _LEAST_SHARE)


def _weights(logs: np.ndarray, sizes: list[int], least_share: float = 0) -> Weights:
    target, indication, variances, effects, noise = np.split(np.exp(logs), np.cumsum(sizes)[:-1])
    for mix in (target, indication):
        mix *= mix >= least_share * mix.max(initial=0)
        mix /= mix.sum()
    variances = _START_VARIANCE * variances.reshape(LEVELS, LEVELS)
    variances[0, 0] = 0  # the outcomes are centred
    return Weights(
        target, indication, variances, _START_VARIANCE * effects, _START_NOISE * noise.item()
    )
