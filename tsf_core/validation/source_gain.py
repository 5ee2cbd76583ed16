"""Whether an evidence source improves held-out accuracy."""

from dataclasses import dataclass, replace

import pandas as pd

from tsf_core.models.fits import Subject
from tsf_core.statistics import areas
from tsf_core.store.tasks import Task
from tsf_core.validation.backtest import paired_gain
from tsf_core.validation.holdout import fold_tasks, held_out
from tsf_core.validation.splits import RANDOM


@dataclass(frozen=True)
class SourceGain:
    """The same model on the same random folds, with the source and with it switched off."""

    subject: Subject
    source: int

    def _subjects(self) -> tuple[Subject, Subject]:
        dataset = self.subject.dataset.without_sources([self.source])
        return self.subject, replace(self.subject, dataset=dataset)

    def tasks(self) -> list[Task]:
        return [task for each in self._subjects() for task in fold_tasks(each, RANDOM).values()]

    def result(self) -> pd.Series:
        seen, unseen = (held_out(each, RANDOM) for each in self._subjects())
        gain = paired_gain(seen, seen["score"], unseen["score"])
        low, high = gain["auroc_low"], gain["auroc_high"]
        verdict = "helps" if low > 0 else "hurts" if high < 0 else "makes no clear difference"
        return pd.Series(
            {
                "source": self.subject.dataset.sources.at[self.source, "name"],
                "verdict": verdict,
                "auroc_with": float(areas(seen["launched"], seen["score"]).auroc),
                "auroc_without": float(areas(unseen["launched"], unseen["score"]).auroc),
                **{f"gain_{name}": value for name, value in gain.items()},
            }
        )
