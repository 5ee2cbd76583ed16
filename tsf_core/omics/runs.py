"""Every gene's score in every repeat of cross-validation, from either kind of model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tsf_core.omics.accuracy import Accuracy
from tsf_core.omics.labels import Labels

BAND = {"low": 0.025, "median": 0.5, "high": 0.975}  # quantiles over repeats


@dataclass(frozen=True, eq=False)
class Run:
    """A labelled target's score always comes from a model that did not see it."""

    description: str
    settings: dict[str, Any]  # keys whatever is saved from this run
    labels: Labels
    genes: pd.Index
    scores: np.ndarray  # balanced, repeats x genes

    @property
    def repeats(self) -> int:
        return len(self.scores)

    @property
    def succeeded(self) -> np.ndarray:
        return self.labels.succeeded.to_numpy()

    @cached_property
    def held_out(self) -> np.ndarray:
        """Repeats x labelled targets."""
        return self.scores[:, self.genes.get_indexer(self.labels.succeeded.index)]

    @cached_property
    def medians(self) -> pd.Series:
        return pd.Series(np.median(self.scores, axis=0), self.genes, dtype=float)

    @cached_property
    def accuracy(self) -> Accuracy:
        return Accuracy.of(self.held_out, self.succeeded)
