"""What the timings ask, and the form of their results."""

import time
from collections.abc import Callable

import pandas as pd

from tsf_core.models.catalogue import HEADLINE, MODELS
from tsf_core.models.fits import Subject
from tsf_core.review.forecaster import forecaster
from tsf_core.store.dataset import Dataset

Timing = tuple[str, list[float]]  # cold, then warm


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def questions(dataset: Dataset, count: int, seed: int = 0) -> pd.DataFrame:
    """Pairs on record whose target and disease have a history, by name."""
    rows = dataset.pipeline.query("scope == 'non-cancer'")
    new = forecaster(Subject(dataset, MODELS[HEADLINE])).is_new(rows)
    rows = dataset.named(rows[~new["target"] & ~new["indication"]])
    rows = rows.sample(count, replace=count > len(rows), random_state=seed)
    return pd.DataFrame({"target": rows["symbol"], "indication": rows["disease"]})
