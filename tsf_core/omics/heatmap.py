"""Scores over the plane of expression mean and SD, and where past targets lie on it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from tsf_core.omics.atlas import AXES, Atlas
from tsf_core.omics.labels import Labels
from tsf_core.omics.two_feature import TwoFeatureModel
from tsf_core.store.dataset import Dataset

GRID = 70  # cells along each axis
SMOOTHING = 2  # the SD, in cells, of a projection's local average
REACH = 0.35  # how far a labelled target speaks for, in SDs of each axis
SUPPORTED = 0.5  # labelled targets' worth of closeness, under which a score is extrapolated


@dataclass(frozen=True)
class Heatmap:
    """Balanced scores on a grid, with a row for each of `sds` and a column for each of `means`."""

    means: np.ndarray
    sds: np.ndarray
    scores: np.ndarray
    support: np.ndarray  # 0 with no labelled target nearby, to 1
    points: pd.DataFrame  # the labelled targets: symbol, mean, sd, succeeded
    success_rate: float  # of all that the model learned from, even if this atlas lacks some


def two_feature_heatmap(dataset: Dataset, model: TwoFeatureModel) -> Heatmap:
    means, sds = np.meshgrid(*_centres(model.atlas))
    scores = model.scores(pd.DataFrame({"mean": means.ravel(), "sd": sds.ravel()}))
    return _heatmap(dataset, model.atlas, model.labels, scores.reshape(GRID, GRID))


def projected_heatmap(dataset: Dataset, atlas: Atlas, labels: Labels, scores: pd.Series) -> Heatmap:
    """Any model's `scores`, by target, as a local average over the genes near each grid point."""
    genes, blur = atlas.summary.join(scores.rename("score"), how="inner"), _blur()
    totals, counts = (
        blur @ np.histogram2d(genes["sd"], genes["mean"], GRID, weights=weights)[0] @ blur.T
        for weights in (genes["score"], None)
    )
    return _heatmap(dataset, atlas, labels, totals / np.where(counts > 0, counts, np.nan))


def extrapolated(atlas: Atlas, labels: Labels, targets: pd.Index) -> np.ndarray:
    """Which of `targets` lie where `atlas` has no labelled target. One that it lacks does not."""
    known, positions = _labelled(atlas, labels), atlas.summary.reindex(targets)
    by_mean, by_sd = (_closeness(positions[axis].to_numpy(), known[axis]) for axis in AXES)
    return ((by_mean * by_sd).sum(axis=1) < SUPPORTED) & targets.isin(atlas.summary.index)


def _labelled(atlas: Atlas, labels: Labels) -> pd.DataFrame:
    return atlas.summary[AXES].join(labels.succeeded.rename("succeeded"), how="inner")


def _centres(atlas: Atlas) -> list[np.ndarray]:
    """Along each axis, the centres of equal cells that cover every gene."""
    edges = [np.histogram_bin_edges(atlas.summary[axis], GRID) for axis in AXES]
    return [(edge[1:] + edge[:-1]) / 2 for edge in edges]


def _blur() -> np.ndarray:
    """Gaussian smoothing along one axis, mirrored at the edges. scipy.ndimage is slow to import."""
    radius = 10 * SMOOTHING
    weights = np.exp(-((np.arange(-radius, radius + 1) / SMOOTHING) ** 2) / 2)
    mirrored = np.pad(np.eye(GRID), [(radius, radius), (0, 0)], "symmetric")
    return sliding_window_view(mirrored, len(weights), axis=0) @ weights


def _closeness(positions: np.ndarray, known: pd.Series) -> np.ndarray:
    """Positions x known, along one axis: 1 where they coincide, falling off as a Gaussian."""
    distances = (positions[:, None] - known.to_numpy()) / (REACH * known.std(ddof=0) or 1)
    return np.exp(-(distances**2) / 2)


def _heatmap(dataset: Dataset, atlas: Atlas, labels: Labels, scores: np.ndarray) -> Heatmap:
    (means, sds), known = _centres(atlas), _labelled(atlas, labels)
    support = _closeness(sds, known["sd"]) @ _closeness(means, known["mean"]).T
    points = known.join(dataset.targets["symbol"])
    return Heatmap(means, sds, scores, support.clip(max=1), points, labels.success_rate)
