"""The prior covariance of two pairs, from how alike their targets and their diseases are."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

LEVELS = 4
_LARGE_GROUP = 1 / 30  # of those with an outcome
_FEW = 256  # outcomes


def levels(likeness: np.ndarray) -> np.ndarray:
    """Four ever stricter kernels, on a new first axis: any, alike, much alike and the same."""
    stack = np.empty((LEVELS, *likeness.shape), dtype=np.float32)
    stack[0], stack[1], stack[3] = 1, likeness, likeness == 1
    np.square(likeness, out=stack[2])
    return stack


def blend(variances: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    """The levels of `likeness`, weighted by `variances` and summed."""
    anything, alike, much_alike, same = variances.tolist()
    total = (much_alike * likeness + alike) * likeness + anything
    return np.add(total, same, out=total, where=likeness == 1)


def covariance(variances: np.ndarray, targets: np.ndarray, indications: np.ndarray) -> np.ndarray:
    """The kernel, cell by cell, given the likeness of the targets and of the indications."""
    partners = variances.astype(np.float32) @ levels(indications).reshape(LEVELS, -1)
    anything, alike, much_alike, same = partners.reshape(LEVELS, *indications.shape)
    return (much_alike * targets + alike) * targets + anything + same * (targets == 1)


class Likeness:
    """How alike targets (or indications) are, from 0 to 1. Only a thing and itself reach 1."""

    def __init__(self, profiles: sparse.csr_array, settled: pd.Series) -> None:
        self.profiles = profiles
        self.known, self.of_outcome = np.unique(settled, return_inverse=True)
        groups = profiles[self.known].T.tocsr()
        # A group that many are in fills most of a product, which dense rows do far sooner.
        large = np.diff(groups.indptr) > _LARGE_GROUP * len(self.known)
        self._in_large, self._large = profiles[:, large], groups[large].toarray()
        self._small = sparse.diags_array(~large, dtype=np.float32) @ groups

    @cached_property
    def among_known(self) -> np.ndarray:
        return self.to_known(self.known)

    def to_known(self, keys: np.ndarray, only: np.ndarray | None = None) -> np.ndarray:
        """A row for each of `keys`, and a column for each of `known`, or `only` those places."""
        large, small, known = self._large, self._small, self.known
        if only is not None:
            large, small, known = large.take(only, axis=1), small[:, only], known[only]
        products = self._in_large[keys] @ large
        products += (self.profiles[keys] @ small).toarray()
        products[keys[:, None] == known] = 1
        return products

    def among(self, keys: np.ndarray) -> np.ndarray:
        products = (self.profiles[keys] @ self.profiles[keys].T).toarray()
        products[keys[:, None] == keys] = 1
        return products

    def among_outcomes(self, rows: np.ndarray) -> np.ndarray:
        """A square matrix for each row of outcomes."""
        keys = self.of_outcome[rows]
        if keys.size > _FEW:
            table = self.among_known
        else:  # a lookup need not wait for all of that
            used, keys = np.unique(keys, return_inverse=True)
            table = self.to_known(self.known[used], only=used)
        return table.take(keys[..., None] * len(table) + keys[..., None, :])
