"""Untested targets whose expression resembles that of past failures."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsf_core.omics.atlas import load_atlas
from tsf_core.omics.decisions import score_ranges
from tsf_core.omics.heatmap import extrapolated
from tsf_core.omics.labels import label_sets
from tsf_core.omics.runs import BAND, Run
from tsf_core.sources.tables import LAUNCHED
from tsf_core.store.dataset import Dataset

FEWEST_FLAGGED = 10  # labelled targets under a cut-off, or its predictive value is noise


@dataclass(frozen=True)
class CutOff:
    """How the labelled targets fared whose held-out score was under `score`."""

    score: float
    npv: float  # the share that failed: the median over repeats, then its 95% range
    low: float
    high: float
    targets: int  # the median number under the cut-off
    failure_rate: float  # of all labelled targets
    beats_rate: float  # the share of repeats with an NPV above that
    p: float  # the chance of as many failures among as many targets, picked at random

    @property
    def trusted(self) -> bool:
        """Some cut-off is always the best, even for a model that knows nothing."""
        return self.beats_rate >= 0.95 and self.p < 0.05


def best_cut_off(run: Run) -> CutOff | None:
    """The cut-off with the best median negative predictive value; None if all flag too few."""
    from scipy.stats import hypergeom

    cuts = np.linspace(0.005, 0.5, 100)
    under, failed = (
        np.array([np.searchsorted(repeat, cuts) for repeat in np.sort(scores, axis=1)])
        for scores in (run.held_out, run.held_out[:, ~run.succeeded])
    )
    npv, sizes = failed / np.maximum(under, 1), np.median(under, axis=0).astype(int)
    if sizes.max() < FEWEST_FLAGGED:
        return None
    best = np.where(sizes >= FEWEST_FLAGGED, np.median(npv, axis=0), -1).argmax()
    low, median, high = np.quantile(npv[:, best], list(BAND.values()))
    rate, size = 1 - run.labels.success_rate, int(sizes[best])
    p = hypergeom.sf(round(median * size) - 1, len(run.succeeded), run.labels.failures, size)
    return CutOff(cuts[best], median, low, high, size, rate, (npv[:, best] > rate).mean(), p)


def describe_cut_off(cut_off: CutOff | None) -> str:
    if not cut_off or not cut_off.trusted:
        return (
            "No target is flagged: on these labels, past targets under even the best cut-off did "
            "not fail reliably more often than the rest."
        )
    return (
        f"The cut-off is a balanced score of {cut_off.score:.3g}. Of the {cut_off.targets} or so "
        f"past targets under it, {cut_off.npv:.0%} failed phase III ({cut_off.low:.0%} to "
        f"{cut_off.high:.0%} over repeats), against {cut_off.failure_rate:.0%} of all. It is the "
        "best of many cut-offs tried on those same targets, so expect a smaller gap."
    )


def flagged_targets(
    dataset: Dataset, run: Run, cut_off: CutOff | None, atlas: str | None = None
) -> pd.DataFrame:
    """Untested targets with unfavourable expression, the worst first; none without good grounds.

    A target that any set of labels knows is not untested. Others may still have `launched`, for a
    cancer or through a drug with several targets. An `extrapolated` one lies where `atlas` has no
    labelled target.
    """
    under = run.medians.index[run.medians < (cut_off.score if cut_off and cut_off.trusted else 0)]
    for labels in label_sets(dataset).values():
        under = under.difference(labels.succeeded.index)
    flagged = score_ranges(dataset, run, under).drop(columns="outcome").sort_values("median")
    launched = dataset.pipeline.loc[dataset.pipeline["status"] == LAUNCHED, "target"]
    return flagged.assign(
        extrapolated=extrapolated(load_atlas(dataset, atlas), run.labels, flagged.index),
        launched=flagged.index.isin(launched),
    )
