"""The phase test of Yao et al. 2019: do pairs that have got further score higher?"""

from dataclasses import dataclass
from itertools import combinations

import pandas as pd

from tsf_core.models.fits import Subject
from tsf_core.progress import SILENT, Progress
from tsf_core.sources.tables import ACTIVE, PAIR, PHASES
from tsf_core.statistics import curves
from tsf_core.validation.holdout import held_out
from tsf_core.validation.splits import RANDOM

PRECISION = 0.8
_FEWEST_FLAGGED = 10  # a precision from fewer pairs is luck


def in_trials(subject: Subject, progress: Progress = SILENT) -> pd.DataFrame:
    """Pairs now in phase I to III with their raw `score`. No model trains on any of them."""

    def compute() -> dict[str, pd.DataFrame]:
        rows = subject.dataset.pipeline
        rows = rows[rows["status"].eq(ACTIVE) & rows["phase"].isin(PHASES)]
        rows = rows.loc[rows["scope"] == subject.scope, [*PAIR, "phase"]].astype(int)
        rows = rows.reset_index(drop=True)
        return {"pairs": rows.assign(score=subject.fit(progress).score(rows[PAIR]).mean)}

    return subject.saved("trials").get(compute)["pairs"]


def compare_phases(trials: pd.DataFrame) -> pd.DataFrame:
    """A two-sided Wilcoxon rank-sum test for each two phases.

    `effect` is the chance that a pair in the later phase outscores one in the earlier.
    """
    from scipy.stats import mannwhitneyu

    rows = []
    for earlier, later in combinations(PHASES, 2):
        a, b = (trials.loc[trials["phase"] == phase, "score"] for phase in (earlier, later))
        wins, p_value = mannwhitneyu(b, a) if len(a) and len(b) else (float("nan"),) * 2
        effect = wins / max(len(a) * len(b), 1)
        rows.append((earlier, later, p_value, effect, len(a), len(b), a.median(), b.median()))
    columns = ["phase_a", "phase_b", "p_value", "effect", "n_a", "n_b", "median_a", "median_b"]
    return pd.DataFrame(rows, columns=columns)


@dataclass(frozen=True)
class Cutoff:
    score: float
    precision: float
    recall: float


def cutoff(subject: Subject, precision: float = PRECISION) -> Cutoff | None:
    """The lowest score that gives `precision` on the random folds, if any does."""
    rows = held_out(subject, RANDOM)
    curve = curves(rows["launched"], rows["score"])
    reached = curve[(curve["precision"] >= precision) & (curve["flagged"] >= _FEWEST_FLAGGED)]
    return Cutoff(*reached[["threshold", "precision", "recall"]].iloc[-1]) if len(reached) else None
