"""A Gaussian process over (target, indication) pairs. docs/precedent.md gives the method."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from pydantic import Field
from threadpoolctl import threadpool_limits

from tsf_core.errors import UserError
from tsf_core.models.interface import Model
from tsf_core.models.precedent.batches import one_blas_thread
from tsf_core.models.precedent.fit import PrecedentFit
from tsf_core.models.precedent.state import State
from tsf_core.progress import SILENT, Progress
from tsf_core.store.dataset import Dataset


class Precedent(Model):
    """Scores are log-odds of launch among settled pairs. Every weight is learned in `fit`."""

    steps: int = Field(default=80, ge=1, le=10_000, description="Of learning the weights")

    def fit(
        self,
        dataset: Dataset,
        outcomes: pd.DataFrame,
        *,
        threads: int = 1,
        progress: Progress = SILENT,
    ) -> PrecedentFit:
        from tsf_core.models.precedent.training import train

        if len(outcomes) < 2:
            raise UserError("There are too few launched or failed pairs to learn from.")
        # Threads would also change the rounding. SciPy's own BLAS may have only just been loaded.
        with one_blas_thread, threadpool_limits(1):
            state = train(dataset, outcomes, self.steps, self.seed, progress)
        return PrecedentFit(dataset, outcomes, state)

    def restore(
        self, dataset: Dataset, outcomes: pd.DataFrame, arrays: Mapping[str, np.ndarray]
    ) -> PrecedentFit:
        return PrecedentFit(dataset, outcomes, State.read(arrays, dataset, len(outcomes)))
