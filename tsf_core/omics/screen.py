"""The feature screen's saved result: which features separate outcomes, and which hold up."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from tsf_core.progress import SILENT, Progress
from tsf_core.store.archive import Parts
from tsf_core.store.dataset import Dataset
from tsf_core.store.saved import Saved

PERMUTATIONS, BOOTSTRAPS = 100_000, 1000
STRONG = 0.8  # the replication probability that passes a check
CHECKS = {"plain": "resampling", "class_holdout": "class holdout", "within_class": "within class"}


@dataclass(frozen=True)
class Screen:
    collections: pd.DataFrame  # the paper's Table 1, with what each collection could have found
    features: pd.DataFrame  # every test, the smallest p-value first
    classes: pd.DataFrame  # each target class against the outcome

    @property
    def significant(self) -> pd.DataFrame:
        """The paper's Table 2. `failed` lists the checks that a feature did not pass."""
        rows = self.features[self.features["significant"]]
        failed = [
            ", ".join(name for check, name in CHECKS.items() if not row[check] >= STRONG)
            for _, row in rows.iterrows()
        ]
        return rows.assign(failed=pd.Series(failed, rows.index, dtype="str"))

    @property
    def robust(self) -> int:
        """How many features passed every check."""
        return int((self.significant["failed"] == "").sum())

    def marked(self) -> pd.DataFrame:
        """Table 2 for display, with a tick or a cross on each replication probability."""
        rows = self.significant
        return rows.assign(**{check: rows[check].map(_mark) for check in CHECKS})


@dataclass(frozen=True)
class ScreenStudy:
    dataset: Dataset
    labels: str
    permutations: int = PERMUTATIONS
    bootstraps: int = BOOTSTRAPS

    @property
    def saved(self) -> Saved:
        sizes = {"permutations": self.permutations, "bootstraps": self.bootstraps}
        return Saved(self.dataset, "expression-screen", labels=self.labels, **sizes)

    def exists(self) -> bool:
        return self.saved.exists()

    def compute(self, progress: Progress = SILENT) -> Screen:
        return Screen(**self.saved.get(partial(self._run, progress)))

    def _run(self, progress: Progress) -> Parts:
        from tsf_core.omics.screening import run_screen  # reading a saved screen needs no numba

        return run_screen(self.dataset, self.labels, self.permutations, self.bootstraps, progress)


def _mark(probability: float) -> str:
    if np.isnan(probability):
        return "✗ no targets left"
    return f"✓ {probability:.3f}" if probability >= STRONG else f"✗ {probability:.3f} failed"
