"""What every model offers.

Pairs are data frames with integer `target` and `indication` columns. Training outcomes add
`launched` (bool), `phase` (the last one reached) and `drugs` (how many were tried); the last two
may be missing, and describe the outcome, so they may weigh a training row but never be a feature.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from tsf_core.progress import SILENT, Progress
from tsf_core.store.dataset import Dataset


@dataclass(frozen=True)
class Scores:
    """Raw scores, higher for a likelier launch. They are not probabilities until calibrated."""

    mean: np.ndarray
    sd: np.ndarray  # posterior SD; zero where the model has no posterior


class Fit(ABC):
    """A fitted model."""

    @abstractmethod
    def score(self, pairs: pd.DataFrame) -> Scores:
        """Score any pairs of the dataset. A pair's score does not depend on the other rows."""

    @abstractmethod
    def arrays(self) -> dict[str, np.ndarray]:
        """All that `Model.restore` needs to score exactly as this fit does."""


# The parts of a score, in order. Those from PRECEDENTS on are the pair's own.
BASE = "Base rate"
TARGET_RECORD = "The target's record"
INDICATION_RECORD = "The indication's record"
PRECEDENTS = "Precedents"
RELATED_EVIDENCE = "Evidence in related diseases"


@dataclass(frozen=True)
class Reasons:
    """Why pairs score as they do, a row for each pair. `record` and `evidence` sum to the score."""

    record: pd.DataFrame  # a column for each of the parts above
    evidence: pd.DataFrame  # a column for each source


class ExplainedFit(Fit):
    """A fit that can say why. It treats a pair that it was trained on as if it had not been."""

    @abstractmethod
    def reasons(self, pairs: pd.DataFrame) -> Reasons: ...

    @abstractmethod
    def has_near_precedent(self, pairs: pd.DataFrame) -> np.ndarray:
        """For each pair, whether a like target was settled in a like disease."""

    @abstractmethod
    def precedents(self, target: int, indication: int) -> pd.DataFrame:
        """The training outcomes, each with its `weight`: how far it moves the pair's score."""

    @abstractmethod
    def covariance(self, pairs: pd.DataFrame) -> np.ndarray:
        """The joint posterior covariance of a few pairs' scores."""

    @abstractmethod
    def what_if(
        self, target: int, indication: int, without_sources: Collection[int], supposed: pd.DataFrame
    ) -> Scores:
        """The pair's score were its evidence from some sources unknown, and `supposed` settled."""


class Model(BaseModel, ABC):
    """A model's settings. Together with the data they determine the fit."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    seed: int = Field(default=0, ge=0, lt=2**32)

    @abstractmethod
    def fit(
        self,
        dataset: Dataset,
        outcomes: pd.DataFrame,
        *,
        threads: int = 1,
        progress: Progress = SILENT,
    ) -> Fit:
        """Learn from `outcomes` alone: the dataset's own outcomes include the held-out ones."""

    @abstractmethod
    def restore(
        self, dataset: Dataset, outcomes: pd.DataFrame, arrays: Mapping[str, np.ndarray]
    ) -> Fit:
        """Rebuild a fit from `Fit.arrays` and the data that it was fitted on."""
