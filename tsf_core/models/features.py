"""Descriptions of targets and indications that owe nothing to any outcome."""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import sparse

from tsf_core.store.dataset import Dataset


@lru_cache(maxsize=4)
def target_attributes(dataset: Dataset) -> np.ndarray:
    """Every target x its attributes and class, centred; an unknown value is the mean.

    Measurements are z-scores. Flags keep a range of 1, or a rare one would swamp the rest.
    """
    classes = pd.get_dummies(dataset.targets["target_class"], prefix="class")
    table = pd.concat([dataset.attributes, classes], axis=1).astype(np.float64)
    distinct = table.nunique()
    scale = table.std(ddof=0).where(distinct > 2, table.max() - table.min())
    scores = ((table - table.mean()) / scale).loc[:, distinct > 1]
    return scores.fillna(0).clip(-5, 5).to_numpy(dtype=np.float64)


@lru_cache(maxsize=4)
def lineage(dataset: Dataset) -> pd.DataFrame:
    """Each `indication` with every tree `branch` that it lies in, its own positions included."""
    return dataset.query(
        """WITH paths AS (SELECT indication, string_split(position, '.') AS steps FROM tree)
           SELECT DISTINCT indication, array_to_string(steps[:depth], '.') AS branch
           FROM (SELECT *, generate_subscripts(steps, 1) AS depth FROM paths) ORDER BY ALL"""
    )


@lru_cache(maxsize=4)
def indication_ancestors(dataset: Dataset) -> sparse.csr_array:
    """Every indication x the tree branches that it lies in."""
    rows = lineage(dataset)
    return membership(rows["indication"], rows["branch"], len(dataset.indications))


def membership(members: pd.Series, groups: pd.Series, size: int) -> sparse.csr_array:
    """A 0/1 matrix of `size` rows, with a column for each distinct group, in sorted order."""
    columns, names = pd.factorize(groups, sort=True)
    ones = np.ones(len(members), dtype=bool)
    matrix = sparse.csr_array((ones, (members.to_numpy(), columns)), shape=(size, len(names)))
    return matrix.astype(np.float32)


def rarity_weighted(matrix: sparse.csr_array) -> sparse.csr_array:
    """Weigh columns by how rare they are and give rows unit length: dot products are cosines."""
    counts = (matrix != 0).sum(axis=0)
    weighted = matrix * np.log((1 + matrix.shape[0]) / (1 + counts))
    lengths = np.sqrt((weighted**2).sum(axis=1))
    return sparse.csr_array(weighted / np.where(lengths > 0, lengths, 1)[:, None], dtype=np.float32)
