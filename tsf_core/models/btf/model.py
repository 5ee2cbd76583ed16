"""The factorization as a model: its settings, and a fit that scores any pair."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from tsf_core.errors import UserError
from tsf_core.models.btf.data import Design
from tsf_core.models.btf.embedding import embed
from tsf_core.models.btf.posterior import Layout, Posterior
from tsf_core.models.interface import Fit, Model, Scores
from tsf_core.progress import SILENT, Progress
from tsf_core.sources.tables import PAIR
from tsf_core.store.dataset import Dataset

FLOATS_AT_ONCE = 2**22  # in one working array, which bounds the memory that scoring takes


class Btf(Model):
    """Bayesian tensor factorization. docs/btf.md says how the defaults were chosen."""

    factors: int = Field(default=11, ge=2, le=64)
    burn_in: int = Field(default=100, ge=0, le=100_000)
    samples: int = Field(default=100, ge=2, le=10_000, description="Draws kept from each chain")
    thinning: int = Field(default=5, ge=1, le=1000, description="Sweeps for each draw kept")
    chains: int = Field(default=4, ge=1, le=16)
    outcome_weight: float = Field(default=15, ge=1e-3, le=100, description="Noise precision")
    evidence_weight: float = Field(default=0.1, ge=1e-3, le=10, description="Noise precision")
    indication_side_information: bool = Field(default=True, description="The disease tree")
    target_side_information: bool = Field(default=True, description="Attributes and class")
    gene_sets: bool = Field(default=True, description="Add families and pathways to the attributes")
    fit_all: bool = Field(default=False, description="Fit rows with no outcome too")

    def fit(
        self,
        dataset: Dataset,
        outcomes: pd.DataFrame,
        *,
        threads: int = 1,
        progress: Progress = SILENT,
    ) -> "BtfFit":
        from tsf_core.models.btf.chain import Problem
        from tsf_core.models.btf.sampler import sample

        progress(0, "Preparing the data")
        design = self._design(dataset, outcomes)
        problem = Problem(
            design.training_tensor(outcomes), design.noise_precision, *design.fitted_features()
        )
        posterior = sample(
            problem,
            factors=self.factors,
            burn_in=self.burn_in,
            samples=self.samples,
            thinning=self.thinning,
            chains=self.chains,
            seed=self.seed,
            threads=threads,
            progress=progress,
        )
        return BtfFit(self, outcomes, design, posterior)

    def restore(
        self, dataset: Dataset, outcomes: pd.DataFrame, arrays: Mapping[str, np.ndarray]
    ) -> "BtfFit":
        design = self._design(dataset, outcomes)
        targets, indications = (side.features.shape[1] for side in design.sides)
        sweeps = self.burn_in + self.samples * self.thinning
        layout = Layout(
            design.shape, (targets, indications), self.factors, self.chains, self.samples, sweeps
        )
        return BtfFit(self, outcomes, design, layout.read(arrays))

    def _design(self, dataset: Dataset, outcomes: pd.DataFrame) -> Design:
        if outcomes.empty:
            raise UserError("There are no launched or failed pairs to learn from.")
        if self.fit_all:
            targets, indications = dataset.targets.index, dataset.indications.index
        else:
            targets, indications = (pd.Index(np.unique(outcomes[axis])) for axis in PAIR)
        weights = np.append(
            np.full(len(dataset.sources), self.evidence_weight), self.outcome_weight
        )
        return Design(
            dataset,
            (targets, indications),
            weights,
            self.target_side_information,
            self.gene_sets,
            self.indication_side_information,
        )


def as_in_paper() -> Btf:
    return Btf(
        factors=11,
        burn_in=500,
        samples=300,
        thinning=1,
        chains=1,
        outcome_weight=1,
        evidence_weight=1,
        indication_side_information=False,
        gene_sets=False,
    )


@dataclass(frozen=True, eq=False)
class BtfFit(Fit):
    model: Btf
    outcomes: pd.DataFrame
    design: Design
    posterior: Posterior

    @property
    def traces(self) -> np.ndarray:
        """Training RMSE on the outcomes, chains x sweeps, burn-in included."""
        return self.posterior.traces

    def arrays(self) -> dict[str, np.ndarray]:
        return self.posterior.arrays()

    def score(self, pairs: pd.DataFrame) -> Scores:
        mean, sd = np.empty((2, len(pairs)))
        for rows, expected, drawn in self._predict(pairs):
            mean[rows] = expected.mean(axis=1, dtype=np.float64)
            sd[rows] = drawn.std(axis=1, dtype=np.float64, ddof=1)
        return Scores(mean, sd)

    def draws(self, pairs: pd.DataFrame) -> np.ndarray:
        """Joint posterior draws of the raw scores: chains x samples x pairs."""
        draws = np.empty((self.model.chains * self.model.samples, len(pairs)), np.float32)
        for rows, _, drawn in self._predict(pairs):
            draws[:, rows] = drawn.T
        return draws.reshape(self.model.chains, self.model.samples, len(pairs))

    def embedding(self, axis: Literal["target", "indication"]) -> tuple[np.ndarray, np.ndarray]:
        """The fitted keys and their coordinates, which lie close where predictions are alike."""
        mode = PAIR.index(axis)
        rows, columns = self.posterior.modes[mode], self.posterior.modes[1 - mode]
        coordinates = embed(rows.factors, columns.factors, self.posterior.slices)
        return self.design.fitted[mode].to_numpy(), coordinates

    def _predict(self, pairs: pd.DataFrame) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Positions in `pairs`, with their expected and their drawn score in each draw."""
        outcome = self.posterior.slices[-1]
        step = max(1, FLOATS_AT_ONCE // outcome.size)
        (i, targets), (j, indications) = (pd.factorize(pairs[axis]) for axis in PAIR)
        for i_from in range(0, len(targets), step):
            u = self._factors(0, targets[i_from : i_from + step])
            for j_from in range(0, len(indications), step):
                tile = np.flatnonzero((i // step == i_from // step) & (j // step == j_from // step))
                wanted, places = np.unique(j[tile], return_inverse=True)
                v = [each * outcome for each in self._factors(1, indications[wanted])]
                for start in range(0, len(tile), 64):
                    rows, columns = tile[start : start + 64], places[start : start + 64]
                    expected, drawn = (
                        np.einsum("psd,psd->ps", a[i[rows] - i_from], b[columns])
                        for a, b in zip(u, v, strict=True)
                    )
                    yield rows, expected, drawn

    def _factors(self, mode: int, keys: pd.Index) -> tuple[np.ndarray, np.ndarray]:
        """Expected and drawn factors, keys x draws x factors. They differ only for new keys."""
        places = self.design.fitted[mode].get_indexer(keys)
        drawn = self.posterior.modes[mode].factors[places].astype(np.float32)
        if (places >= 0).all():
            return drawn, drawn

        from tsf_core.models.btf.fold_in import fold_in

        new, side, expected = keys[places < 0], self.design.sides[mode], drawn.copy()
        expected[places < 0], drawn[places < 0] = fold_in(
            self.posterior,
            mode,
            self.design.new_rows_tensor(mode, new),
            self.design.noise_precision,
            side.features[new.to_numpy()],
            side.unexplained[new],
            seeds=[[self.model.seed, mode, key] for key in new],
        )
        return expected, drawn
