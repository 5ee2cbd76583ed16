"""TSF for notebooks and scripts. The commands go through this too."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd

from tsf_core.errors import UserError
from tsf_core.models.catalogue import MODELS
from tsf_core.models.fits import find_model
from tsf_core.names.choices import chosen_from
from tsf_core.progress import SILENT, Progress
from tsf_core.review import scoring
from tsf_core.review.hypothesis import Hypothesis
from tsf_core.review.naming import find
from tsf_core.review.ranking import Filters, Ranking
from tsf_core.sources.tables import NON_CANCER, PAIR, PHASES
from tsf_core.store.dataset import Dataset
from tsf_core.validation.benchmark import Benchmark
from tsf_core.validation.splits import SCHEMES

_RANK_COLUMNS = ["rank", "symbol", "disease", "probability", "low", "high", "usual", "odds_ratio"]


@dataclass(frozen=True)
class Session:
    """Questions to one dataset. Models are fitted and calibrated when first needed, and saved."""

    dataset: Dataset
    progress: Progress = SILENT

    def lookup(
        self, target: str, indication: str, *, phase: int | None = None, model: str | None = None
    ) -> Hypothesis:
        """One pair's forecast, reasons and evidence. An unknown name raises `UserError`."""
        if phase not in (None, *PHASES):
            raise UserError(f"The phase must be 1, 2 or 3, not {phase!r}.")
        with ThreadPoolExecutor() as threads:  # the first search of each kind builds its index
            gene, disease = threads.map(partial(find, self.dataset), PAIR, (target, indication))
        hypothesis = Hypothesis(self.dataset, gene, disease, find_model(self.dataset, model), phase)
        hypothesis.prepare(self.progress)
        return hypothesis

    def score(self, pairs: pd.DataFrame | str | Path, *, model: str | None = None) -> pd.DataFrame:
        """A row for each row of a table or file of `target`, `indication` and optional `phase`."""
        from tsf_core.sources.user.pairs import read_pairs

        typed = read_pairs(_as_file(pairs) if isinstance(pairs, pd.DataFrame) else Path(pairs))
        return scoring.score(self.dataset, typed, find_model(self.dataset, model), self.progress)

    def rank(
        self,
        *,
        target: str | None = None,
        indication: str | None = None,
        scope: str = NON_CANCER,
        **filters: Any,
    ) -> pd.DataFrame:
        """All targets for an indication, or all of a scope's indications for a target.

        `filters` are the fields of `review.ranking.Filters`.
        """
        if target is not None and indication is None:
            key = find(self.dataset, "target", target)
            ranking = Ranking(self.dataset, target=key, scope=scope)
        elif indication is not None and target is None:
            key = find(self.dataset, "indication", indication)
            ranking = Ranking(self.dataset, indication=key)
        else:
            raise UserError("Give either an indication or a target to rank for.")
        ranking.prepare(self.progress)
        rows = ranking.table(Filters(**filters))[[*_RANK_COLUMNS, "status", "reason", "evidence"]]
        return rows.rename(columns=dict(zip(("symbol", "disease"), PAIR, strict=True)))

    def benchmark(
        self,
        *,
        schemes: Collection[str] = (),
        models: Collection[str] = (),
        scope: str = NON_CANCER,
    ) -> pd.DataFrame:
        """Held-out accuracy by scheme, model and fold; by default for all that apply."""
        chosen = {name: find_model(self.dataset, name) for name in models} or MODELS
        schemes = list(dict.fromkeys(chosen_from(SCHEMES, schemes)))
        return Benchmark(self.dataset, scope, chosen, schemes).run(self.progress)


def _as_file(table: pd.DataFrame) -> BytesIO:
    """A table is read as a file is. Its rows are numbered, so that an empty one is kept too."""
    file = BytesIO(table.reset_index(drop=True).to_csv(index_label="row").encode())
    file.name = "table.csv"
    return file
