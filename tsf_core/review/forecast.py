"""Forecasts for any pairs, each from the model of its own scope."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tsf_core.models.fits import Subject
from tsf_core.models.interface import Model
from tsf_core.progress import SILENT, Progress
from tsf_core.review.forecaster import Forecaster, forecaster
from tsf_core.review.scale import CHANCE
from tsf_core.review.status import with_status
from tsf_core.sources.tables import ACTIVE, PAIR, PHASES
from tsf_core.store.dataset import Dataset

CAVEAT = (
    "Every forecast assumes that someone takes the pair into the clinic, and ignores the drug's "
    "modality and direction."
)


def by_scope(
    dataset: Dataset, pairs: pd.DataFrame, model: Model
) -> Iterator[tuple[Forecaster, pd.DataFrame]]:
    scopes = dataset.indications["scope"].array.take(pairs["indication"].to_numpy(int))
    for scope in sorted(scopes.unique()):
        yield forecaster(Subject(dataset, model, scope)), pairs[scopes == scope]


def with_phase(dataset: Dataset, pairs: pd.DataFrame) -> pd.DataFrame:
    """`with_status`, and the `phase` to forecast from: as given, else the current one, else I."""
    rows = with_status(dataset, pairs)
    given = rows["phase"].to_numpy(float, na_value=np.nan) if "phase" in rows else np.nan
    current = np.where(rows["status"] == ACTIVE, rows["reached"], np.nan)
    phase = np.nan_to_num(np.where(np.isnan(given), current, given))
    return rows.assign(phase=phase.clip(PHASES[0], PHASES[-1]).astype(int))


def forecast(
    dataset: Dataset, pairs: pd.DataFrame, model: Model, progress: Progress = SILENT
) -> pd.DataFrame:
    """`with_phase`, and each pair's `probability`, interval (`low`, `high`) and `base_rate`.

    `new_target` and `new_indication` mark those with no clinical history. Where a scope has too
    few outcomes for a model, the probability is missing and `problem` says so.
    """
    rows = with_phase(dataset, pairs.reset_index(drop=True))
    columns: dict[str, np.ndarray] = {
        **{name: np.full(len(rows), np.nan) for name in (*CHANCE, "base_rate")},
        **{f"new_{axis}": np.zeros(len(rows), bool) for axis in PAIR},
        "problem": np.full(len(rows), "", object),
    }
    for (engine, part), share in progress.each(list(by_scope(dataset, rows, model))):
        if obstacle := engine.obstacle():
            columns["problem"][part.index] = obstacle
            continue
        engine.prepare(part, share)
        scores = engine.scores(part)
        found = engine.scale(part, scores).probabilities(scores)
        found |= {f"new_{axis}": new for axis, new in engine.is_new(part).items()}
        for name, values in (found | {"base_rate": engine.rates.of(part["phase"])}).items():
            columns[name][part.index] = values
    return rows.assign(**columns).astype({"problem": "str"}).set_axis(pairs.index)
