"""The two-feature model: success against the mean and SD of expression across tissues."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from tsf_core.omics.accuracy import Accuracy
from tsf_core.omics.atlas import AXES, Atlas, load_atlas
from tsf_core.omics.folds import FOLDS, out_of_fold, stratified_folds, training_masks
from tsf_core.omics.labels import Labels, load_labels
from tsf_core.omics.logistic import balanced_fits, balanced_scores
from tsf_core.omics.runs import Run
from tsf_core.statistics import BOOTSTRAPS
from tsf_core.store.dataset import Dataset

REPEATS = 200  # of cross-validation, as in the paper


@dataclass(frozen=True, eq=False)
class TwoFeatureModel:
    """It fits in a moment, so nothing of it is saved."""

    atlas: Atlas
    labels: Labels  # of the targets in the atlas

    @cached_property
    def features(self) -> np.ndarray:
        """Labelled targets x (mean, sd)."""
        return self.atlas.summary.loc[self.labels.succeeded.index, AXES].to_numpy()

    @property
    def succeeded(self) -> np.ndarray:
        return self.labels.succeeded.to_numpy()

    def scores(self, positions: pd.DataFrame) -> np.ndarray:
        """The balanced score at each `mean` and `sd`."""
        return balanced_scores(self._fit, positions[AXES].to_numpy())[0]

    def interval(self, positions: pd.DataFrame) -> np.ndarray:
        """The lows and the highs of those scores' 95% bootstrap intervals."""
        draws = balanced_scores(self._bootstrap_fits, positions[AXES].to_numpy())
        return np.percentile(draws, [2.5, 97.5], axis=0)

    @cached_property
    def accuracy(self) -> Accuracy:
        """That of `run`, without the wait for every gene's scores."""
        return Accuracy.of(self._held_out, self.succeeded)

    @cached_property
    def run(self) -> Run:
        """Every gene's score in each repeat of cross-validation."""
        genes, features = self.atlas.summary.index, self.atlas.summary[AXES].to_numpy()
        # One fold's model scores the untested genes. With fixed features the mean of all five is
        # almost the same model in every repeat, which would make any two genes differ consistently.
        fits = self._fold_fits[::FOLDS]
        scores = np.vstack([balanced_scores(fit[None], features) for fit in fits], dtype=np.float32)
        scores[:, genes.get_indexer(self.labels.succeeded.index)] = self._held_out
        name = self.atlas.name
        return Run(
            description=f"the two-feature model (mean and SD in {name}), {REPEATS} × 5 folds",
            settings={"atlas": name, "labels": self.labels.name},
            labels=self.labels,
            genes=genes,
            scores=scores,
        )

    @cached_property
    def _fit(self) -> np.ndarray:
        return balanced_fits(self.features, self.succeeded, np.ones((1, len(self.succeeded))))

    @cached_property
    def _bootstrap_fits(self) -> np.ndarray:
        counts, rng = np.empty((BOOTSTRAPS, len(self.succeeded))), np.random.default_rng(0)
        for side in (self.succeeded, ~self.succeeded):  # drawn apart, so no sample lacks failures
            size = side.sum()
            counts[:, side] = rng.multinomial(size, np.full(size, 1 / size), BOOTSTRAPS)
        return balanced_fits(self.features, self.succeeded, counts)

    @cached_property
    def _folds(self) -> np.ndarray:
        return stratified_folds(self.succeeded, REPEATS, np.random.default_rng(0))

    @cached_property
    def _fold_fits(self) -> np.ndarray:
        return balanced_fits(self.features, self.succeeded, training_masks(self._folds))

    @cached_property
    def _held_out(self) -> np.ndarray:
        scores = balanced_scores(self._fold_fits, self.features)
        return out_of_fold(scores, self._folds).astype(np.float32)


def two_feature_model(
    dataset: Dataset, atlas: str | None = None, labels: str | None = None
) -> TwoFeatureModel:
    return _model(dataset, load_atlas(dataset, atlas).name, load_labels(dataset, labels).name)


@lru_cache(maxsize=6)
def _model(dataset: Dataset, atlas_name: str, labels_name: str) -> TwoFeatureModel:
    atlas = load_atlas(dataset, atlas_name)
    labels = load_labels(dataset, labels_name).among(atlas.summary.index)
    return TwoFeatureModel(atlas, labels.require(f" in {atlas.name}"))
