"""The line from raw scores to forward log-odds, and what is unsure about it."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from tsf_core.models.interface import Scores
from tsf_core.statistics import expit

CHANCE = ["probability", "low", "high"]
INTERVAL = 0.9
_Z = NormalDist().inv_cdf((1 + INTERVAL) / 2)


@dataclass(frozen=True)
class Scale:
    """Arrays have a value for each pair. Errors are what one SD does to its log-odds."""

    intercept: np.ndarray
    slope: np.ndarray
    score_weight: float  # for each unit of the score's own SD
    rate_error: np.ndarray  # of the base rate
    trust_error: np.ndarray  # signed: more trust lifts a strong pair and sinks a weak one
    history_error: np.ndarray  # for a target or indication with no clinical history

    def log_odds(self, scores: Scores) -> np.ndarray:
        return self.intercept + self.slope * scores.mean

    def probabilities(self, scores: Scores) -> dict[str, np.ndarray]:
        errors = (
            self.score_weight * scores.sd,
            self.rate_error,
            self.trust_error,
            self.history_error,
        )
        centre, reach = self.log_odds(scores), _Z * np.linalg.norm(errors, axis=0)
        return dict(zip(CHANCE, expit([centre, centre - reach, centre + reach]), strict=True))
