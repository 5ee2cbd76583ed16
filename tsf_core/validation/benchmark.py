"""Every model under every scheme."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import pandas as pd

from tsf_core.models.btf.model import Btf
from tsf_core.models.catalogue import MODELS, configured
from tsf_core.models.fits import Subject
from tsf_core.models.interface import Model
from tsf_core.progress import SILENT, Progress
from tsf_core.sources.tables import NON_CANCER
from tsf_core.statistics import curves
from tsf_core.store.dataset import Dataset
from tsf_core.store.tasks import Task, run_tasks
from tsf_core.validation.holdout import fold_metrics, fold_tasks, held_out
from tsf_core.validation.splits import RANDOM, SCHEMES, available

METRICS = ["auroc", "auprc", "f_score", "precision_at_30", "recall_at_30"]
FACTOR_COUNTS = (2, 4, 8, 11, 16, 24, 32)
DEFAULT_FACTORS = Btf().factors

# As Yao et al. 2019 give them, for their own data, which are not public.
PUBLISHED = pd.DataFrame(
    [
        ("random", "btf-paper", 0.82, 0.02, 0.71, 0.03),
        ("random", "matrix", 0.83, 0.02, 0.77, 0.02),
        ("disease-cluster", "btf-paper", 0.73, 0.05, 0.58, 0.09),
    ],
    columns=["scheme", "model", "auroc", "auroc_sd", "auprc", "auprc_sd"],
)


@dataclass(frozen=True)
class Benchmark:
    """Results are read from the folds finished so far. No `schemes` means all that apply."""

    dataset: Dataset
    scope: str = NON_CANCER
    models: Mapping[str, Model] = field(default_factory=lambda: MODELS)
    schemes: Collection[str] = ()

    def subject(self, name: str) -> Subject:
        return Subject(self.dataset, self.models[name], self.scope)

    def _schemes(self) -> list[str]:
        return [*self.schemes] or [s for s in SCHEMES if available(self.dataset, self.scope, s)]

    def tasks(self) -> list[Task]:
        """Fold by fold, so that each comparison fills in early."""
        tasks = []
        for scheme in self._schemes():
            by_model = [fold_tasks(self.subject(name), scheme).values() for name in self.models]
            tasks += [task for fold in zip(*by_model, strict=True) for task in fold]
        return tasks

    def run(self, progress: Progress = SILENT) -> pd.DataFrame:
        run_tasks(self.tasks(), progress)
        return self.by_fold()

    def by_fold(self) -> pd.DataFrame:
        rows = [
            {"scheme": scheme, "model": name, **row}
            for scheme in self._schemes()
            for name in self.models
            for row in fold_metrics(self.subject(name), scheme)
        ]
        empty = pd.DataFrame(columns=["scheme", "model", "fold", "n", "launched", *METRICS])
        return pd.DataFrame(rows).astype({"n": int, "launched": int}) if rows else empty

    def curves(self, scheme: str, fold: str) -> dict[str, pd.DataFrame]:
        """Each model's ROC and precision-recall curves on one held-out group."""
        scored = {name: held_out(self.subject(name), scheme) for name in self.models}
        inside = {name: rows[rows["fold"] == fold] for name, rows in scored.items()}
        return {name: curves(r["launched"], r["score"]) for name, r in inside.items() if len(r)}


def summary(by_fold: pd.DataFrame) -> pd.DataFrame:
    """The mean and SD over folds. A fold in which a metric is undefined is left out of it."""
    groups = by_fold.groupby(["scheme", "model"], sort=False)
    means, spreads = groups[METRICS].mean(), groups[METRICS].std().add_suffix("_sd")
    return pd.concat(
        [groups["auroc"].count().rename("folds"), means, spreads], axis=1
    ).reset_index()


def factor_sweep(dataset: Dataset) -> Benchmark:
    """`btf` on random folds, with each number of factors as a model's name."""
    models = {str(count): configured("btf", factors=count) for count in FACTOR_COUNTS}
    return Benchmark(dataset, NON_CANCER, models, [RANDOM])
