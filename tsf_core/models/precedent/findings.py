"""The evidence found, less that of screens, which find thousands of genes in any disease."""

from functools import lru_cache

import numpy as np
from scipy import sparse

from tsf_core.sources.tables import PAIR
from tsf_core.store.dataset import Dataset


@lru_cache(maxsize=4)
def listed_findings(dataset: Dataset) -> dict[int, sparse.csr_array]:
    """Targets x indications, for each source that lists any. A finding takes five bytes."""
    shape, findings = (len(dataset.targets), len(dataset.indications)), {}
    screens = [screen.source for screen in dataset.screens]
    for source in dataset.sources.index.difference(screens).tolist():
        rows = dataset.query(
            f"SELECT target, indication FROM evidence WHERE found AND source = {source}"
        )
        if len(rows):
            cells = np.ones(len(rows), bool), rows[PAIR].to_numpy().T
            findings[source] = sparse.csr_array(cells, shape)
    return findings


def any_finding(dataset: Dataset) -> sparse.csr_array:
    """Targets x indications: whether any source lists the pair."""
    nothing = sparse.csr_array((len(dataset.targets), len(dataset.indications)), dtype=bool)
    return sum(listed_findings(dataset).values(), nothing)
