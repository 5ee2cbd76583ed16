"""The kernel laid over the training outcomes, with no matrix of outcomes x outcomes.

Sums over all outcomes go through the small matrices of targets and of indications. Whatever
would need the inverse is worked out from a pair's nearest outcomes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from tsf_core.models.precedent.batches import runs
from tsf_core.models.precedent.kernel import Likeness, blend, covariance, levels
from tsf_core.sources.tables import pair_index

_HEAT = 16  # outcomes that compete for one place in the first round of `_largest`


@dataclass(frozen=True)
class Batch:
    """Some pairs, as the training outcomes see them."""

    targets: np.ndarray  # likeness to each target that has an outcome
    indications: np.ndarray  # likewise, but a ranking needs only one row
    which: np.ndarray  # each pair's row of `indications`
    own: np.ndarray  # the row of the pair's own outcome, or -1

    def sum(self, grid: sparse.csr_array) -> np.ndarray:
        """Pairs x target levels x indication levels: their product, summed over a grid."""
        kernels = levels(self.indications)
        spread = (grid @ kernels.transpose(2, 1, 0).reshape(grid.shape[1], -1)).T.copy()
        spread = spread.reshape(-1, len(kernels), grid.shape[0])[self.which]
        return np.vecdot(levels(self.targets).swapaxes(0, 1)[:, :, None], spread[:, None])


@dataclass(frozen=True)
class Local:
    """Each pair's best linear predictor from its nearest outcomes, its own excepted."""

    rows: np.ndarray
    among: np.ndarray  # their covariance, with noise
    shares: np.ndarray
    variance: np.ndarray  # of the predictor's error


class Process:
    def __init__(
        self,
        outcomes: pd.DataFrame,
        variances: np.ndarray,
        noise: float,
        target_profiles: sparse.csr_array,
        indication_profiles: sparse.csr_array,
    ) -> None:
        self.variances, self.noise = variances, noise
        self.targets = Likeness(target_profiles, outcomes["target"])
        self.indications = Likeness(indication_profiles, outcomes["indication"])
        self._pairs = pair_index(outcomes)

    def own(self, pairs: pd.DataFrame) -> np.ndarray:
        """The row of each pair's own outcome, or -1."""
        return self._pairs.get_indexer(pair_index(pairs))

    def batch(self, pairs: pd.DataFrame) -> Batch:
        targets, which_target = np.unique(pairs["target"].to_numpy(), return_inverse=True)
        indications, which = np.unique(pairs["indication"].to_numpy(), return_inverse=True)
        to_targets = self.targets.to_known(targets)[which_target]
        return Batch(to_targets, self.indications.to_known(indications), which, self.own(pairs))

    def likeness(self, batch: Batch, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of each pair's target and indication, to those of its row of outcomes in `rows`."""
        return (
            np.take_along_axis(batch.targets, self.targets.of_outcome[rows], axis=1),
            batch.indications[batch.which[:, None], self.indications.of_outcome[rows]],
        )

    def among(self, rows: np.ndarray) -> np.ndarray:
        """The covariance, with noise, within each row of outcomes."""
        likeness = self.targets.among_outcomes(rows), self.indications.among_outcomes(rows)
        among = covariance(self.variances, *likeness)
        np.einsum("...ii->...i", among)[:] += self.noise
        return among

    def local(self, batch: Batch, count: int) -> Local:
        by_target = blend(self.variances.sum(axis=1), batch.targets).T.copy()
        by_indication = blend(self.variances.sum(axis=0), batch.indications).T
        by_indication = by_indication.take(batch.which, axis=1)
        settled = np.flatnonzero(batch.own >= 0)
        outcomes = len(self._pairs)
        closeness = np.zeros((outcomes + -outcomes % _HEAT, len(batch.own)), dtype=np.float32)
        by_target.take(self.targets.of_outcome, axis=0, out=closeness[:outcomes], mode="clip")
        closeness[:outcomes] *= by_indication[self.indications.of_outcome]
        closeness[batch.own[settled], settled] = 0
        rows = _largest(closeness, min(count, outcomes - 1))

        to, among = covariance(self.variances, *self.likeness(batch, rows)), self.among(rows)
        shares = np.linalg.solve(among, to[..., None])[..., 0]
        return Local(rows, among, shares, self.variances.sum() - np.vecdot(shares, to))

    def grid(self, values: np.ndarray) -> sparse.csr_array:
        """A value for each outcome, as a matrix of its targets x its indications."""
        cells = (self.targets.of_outcome, self.indications.of_outcome)
        return sparse.csr_array((values.astype(np.float32), cells))

    def times(self, values: np.ndarray) -> np.ndarray:
        """The outcomes' covariance, with noise, times a vector."""
        (alike, much_alike), partners = self._factors
        targets, indications = self.targets.of_outcome, self.indications.of_outcome
        grid = self.grid(values)
        total = self.noise * values + (partners[0] @ grid.sum(axis=0))[indications]
        total += (grid @ partners[3])[targets, indications]
        for level, partner in ((alike, partners[1]), (much_alike, partners[2])):
            spread = (grid.T @ level).T.copy()
            for rows in runs(len(total), 50):
                total[rows] += np.vecdot(spread[targets[rows]], partner[indications[rows]])
        return total

    @cached_property
    def _factors(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """The two graded levels of targets, and what each level is multiplied by."""
        targets, indications = self.targets.among_known, self.indications.among_known
        return [targets, targets**2], [blend(row, indications) for row in self.variances]


def _largest(columns: np.ndarray, count: int) -> np.ndarray:
    """The rows of each column's largest values. They lie in the heats with the best winners."""
    heats = len(columns) // _HEAT
    winners = columns.reshape(_HEAT, heats, -1).max(axis=0).T
    best = _last(winners, min(count, heats))
    rows = (best[:, :, None] + heats * np.arange(_HEAT)).reshape(len(best), -1)
    return np.take_along_axis(rows, _last(np.take_along_axis(columns.T, rows, 1), count), 1)


def _last(values: np.ndarray, count: int) -> np.ndarray:
    return values.argpartition(-count, axis=1)[:, values.shape[1] - count :]
