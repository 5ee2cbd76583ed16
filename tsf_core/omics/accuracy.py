"""How well a model ranks targets that it has not seen, and whether that beats chance."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from tsf_core.statistics import Areas, areas_by_row

WEAK = 0.7  # an AUROC under this


@dataclass(frozen=True)
class Accuracy:
    areas: Areas  # in each repeat of cross-validation
    successes: int
    failures: int

    @classmethod
    def of(cls, held_out: np.ndarray, succeeded: np.ndarray) -> "Accuracy":
        """From scores of repeats x labelled targets."""
        return cls(areas_by_row(succeeded, held_out), int(succeeded.sum()), int((~succeeded).sum()))

    @property
    def auroc(self) -> float:
        return float(np.median(self.areas.auroc))

    @property
    def auprc(self) -> float:
        return float(np.median(self.areas.auprc))

    @property
    def beats_chance(self) -> bool:
        """By a one-sided Mann-Whitney test at 5%. Repeats share targets, so they count as one."""
        variance = (self.successes + self.failures + 1) / (12 * self.successes * self.failures)
        return self.auroc > NormalDist(0.5, variance**0.5).inv_cdf(0.95)

    @property
    def verdict(self) -> str:
        if not self.beats_chance:
            return "The signal is too weak to tell from chance"
        return "The signal is weak" if self.auroc < WEAK else "There is a signal"

    @property
    def meaning(self) -> str:
        """The AUROC in plain words, to follow the verdict and a colon."""
        return (
            "given an unseen success and an unseen failure, the model ranks them rightly "
            f"{self.auroc:.0%} of the time. A coin manages 50%."
        )

    def __str__(self) -> str:
        return f"{self.verdict}: {self.meaning}"
