"""The paper's classifier in repeated, nested cross-validation. Each repeat is saved on its own."""

from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
import pandas as pd

from tsf_core.omics.atlas import measured_targets
from tsf_core.omics.design import EXPRESSION, Design
from tsf_core.omics.labels import load_labels, study_labels
from tsf_core.omics.runs import Run
from tsf_core.progress import SILENT, Progress
from tsf_core.store.archive import Parts
from tsf_core.store.dataset import Dataset
from tsf_core.store.saved import Saved
from tsf_core.store.tasks import Task, run_tasks

_ROLES = {"mean": "Mean", "sd": "SD", "entropy": "Entropy", "other": "Any other"}


@dataclass(frozen=True)
class Nested:
    run: Run
    folds: pd.DataFrame  # repeat, fold, model, significant, features
    chosen: pd.DataFrame  # a row for each feature of each fold's model

    @property
    def null_folds(self) -> int:
        return int((self.folds["features"] == 0).sum())

    def model_counts(self) -> pd.DataFrame:
        """The paper's Table 3: folds by the number of features and the kind of model."""
        counts = pd.crosstab(self.folds["features"], self.folds["model"])
        return counts.assign(Total=counts.sum(axis=1)).rename_axis(columns=None).reset_index()

    def feature_counts(self) -> pd.DataFrame:
        """The paper's Table 4: in how many folds each sort of feature was in the model."""
        kinds = self.chosen["kind"].where(
            self.chosen["kind"] == EXPRESSION, self.chosen["collection"]
        )
        sorts = self.chosen.assign(kind=kinds, feature=self.chosen["role"].map(_ROLES))
        return self._count(sorts, ["kind", "feature"])

    def named_feature_counts(self) -> pd.DataFrame:
        return self._count(self.chosen, ["collection", "feature"])

    def _count(self, rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
        counts = rows.drop_duplicates(["repeat", "fold", *by]).value_counts(by)
        return pd.DataFrame({"folds": counts, "share": counts / len(self.folds)}).reset_index()


@dataclass(frozen=True)
class NestedStudy:
    dataset: Dataset
    labels: str
    design: Design

    def saved_repeats(self) -> int:
        return sum(task.saved.exists() for task in self.tasks)

    def exists(self) -> bool:
        return self.saved_repeats() == self.design.repeats

    def compute(self, progress: Progress = SILENT) -> Nested:
        """Run the repeats that are not saved yet."""
        if not self.exists():
            study_labels(self.dataset, self.labels)  # fails here rather than in every worker
            run_tasks(self.tasks, progress)
        return _loaded(self)

    @cached_property
    def tasks(self) -> list[Task]:
        # A repeat does not depend on how many there are, so a longer run extends a shorter one.
        settings = {**asdict(self.design), "labels": self.labels}
        repeats = settings.pop("repeats")
        return [
            Task(
                Saved(self.dataset, "expression-repeat", **settings, repeat=repeat),
                partial(_train_repeat, self.dataset, self.labels, self.design, repeat),
                f"Expression classifier, repeat {repeat + 1} of {repeats}",
            )
            for repeat in range(repeats)
        ]


def _train_repeat(dataset: Dataset, labels: str, design: Design, repeat: int) -> Parts:
    from tsf_core.omics.training import train_repeat  # reading saved repeats needs no numba

    return train_repeat(dataset, labels, design, repeat)


@lru_cache(maxsize=4)
def _loaded(study: NestedStudy) -> Nested:
    """The repeats are also saved as one result, since opening hundreds of files takes a second."""
    settings = {**asdict(study.design), "labels": study.labels}
    parts = Saved(study.dataset, "expression-run", **settings).get(partial(_joined, study))
    genes = pd.Index(parts["genes"], name="target")
    run = Run(
        description=f"the nested classifier, {study.design}",
        settings=settings,
        labels=load_labels(study.dataset, study.labels).among(genes),
        genes=genes,
        scores=parts["scores"],
    )
    return Nested(run, parts["folds"], parts["chosen"])


def _joined(study: NestedStudy) -> Parts:
    repeats = [task.saved.get(task.compute) for task in study.tasks]
    return {
        "genes": measured_targets(study.dataset).to_numpy(),
        "scores": np.array([repeat["scores"] for repeat in repeats]),
        "folds": pd.concat([repeat["folds"] for repeat in repeats], ignore_index=True),
        "chosen": pd.concat([repeat["chosen"] for repeat in repeats], ignore_index=True),
    }
