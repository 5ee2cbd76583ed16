"""What is known of a pair before any outcome. Each column has a linear effect on its score."""

from enum import IntEnum
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import sparse

from tsf_core.models.features import indication_ancestors, rarity_weighted
from tsf_core.models.precedent.findings import listed_findings
from tsf_core.store.dataset import Dataset

_SHARE_SCALE = 4  # shares are small, and every kind starts with the same prior
_BATCH = 1000  # pairs: a working array holds their targets x the branches of their diseases


class Kind(IntEnum):
    """Covariates of one kind share a prior. Their columns come in this order."""

    FOUND, NEARBY, SHARE_NEARBY, OF_TARGET, OF_INDICATION = range(5)


def covariate_kinds(dataset: Dataset, target_traits: int, indication_traits: int) -> np.ndarray:
    listing = len(listed_findings(dataset))
    counts = [len(dataset.sources), listing, listing, target_traits, indication_traits]
    return np.repeat(list(Kind), counts)


class Covariates:
    """A pair's evidence, its target's evidence in related diseases, and the traits of both."""

    def __init__(
        self, dataset: Dataset, target_traits: np.ndarray, indication_traits: np.ndarray
    ) -> None:
        self._dataset, self._traits = dataset, (target_traits, indication_traits)
        self._branches, self._listed = _weighted_branches(dataset), listed_findings(dataset)
        self.kind = covariate_kinds(dataset, target_traits.shape[1], indication_traits.shape[1])

    def of(self, pairs: pd.DataFrame) -> np.ndarray:
        targets, indications = pairs["target"].to_numpy(), pairs["indication"].to_numpy()
        found = self._dataset.pair_evidence(pairs).eq(1)
        own = found[list(self._listed)].to_numpy(dtype=bool)
        nearby, others = np.empty((2, *own.shape), dtype=np.float32)
        by_target = targets.argsort(kind="stable")
        for start in range(0, len(pairs), _BATCH):
            rows = by_target[start : start + _BATCH]
            nearby[rows], others[rows] = self._elsewhere(
                targets[rows], indications[rows], own[rows]
            )
        traits = self._traits[0][targets], self._traits[1][indications]
        share = nearby / (1 + others)
        return np.hstack([found.to_numpy(bool), np.log1p(nearby), _SHARE_SCALE * share, *traits])

    def _elsewhere(
        self, targets: np.ndarray, indications: np.ndarray, own: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Pairs x sources: the target's findings in other diseases, by kinship and by number.

        A target's findings are summed into the tree's branches once, however many pairs it is in.
        """
        distinct, which = np.unique(targets, return_inverse=True)
        lines = self._branches[indications].tocoo()
        used, branch = np.unique(lines.col, return_inverse=True)
        branches, (nearby, number) = self._branches[:, used], np.empty((2, *own.shape))
        for source, listed in enumerate(self._listed.values()):
            findings = listed[distinct]
            totals = (findings @ branches).toarray()[which[lines.row], branch]
            totals -= own[lines.row, source] * lines.data
            nearby[:, source] = np.bincount(lines.row, totals * lines.data, len(targets))
            number[:, source] = np.diff(findings.indptr)[which]
        return nearby, number - own


@lru_cache(maxsize=4)
def _weighted_branches(dataset: Dataset) -> sparse.csr_array:
    """In double precision, because a pair's own finding is taken away from a sum of thousands."""
    return rarity_weighted(indication_ancestors(dataset)).astype(np.float64)
