"""Scores of outcomes from fits that never saw them. The benchmark and calibration share these."""

from functools import lru_cache, partial

import numpy as np
import pandas as pd

from tsf_core.errors import UserError
from tsf_core.models.catalogue import label
from tsf_core.models.fits import Subject
from tsf_core.sources.tables import PAIR
from tsf_core.statistics import areas, bootstrap_weights, hits_in_top, interval
from tsf_core.store.archive import Parts, read_parts
from tsf_core.store.tasks import Task
from tsf_core.validation.splits import SCHEMES, can_train_on, splits

TOP = 30


@lru_cache(maxsize=256)
def fold_tasks(subject: Subject, scheme: str) -> dict[str, Task]:
    """A task for each fold that leaves enough to train on."""
    subject.outcomes()  # refuses a scope that has too few
    return {
        fold: Task(
            subject.saved("fold", scheme=scheme, fold=fold),
            partial(_score_fold, subject, train, test),
            f"{label(subject.model)}, {SCHEMES.get(scheme, scheme).lower()}, {fold}",
        )
        for fold, (train, test) in splits(subject.dataset, subject.scope, scheme).items()
        if can_train_on(train)
    }


def _score_fold(subject: Subject, train: pd.DataFrame, test: pd.DataFrame) -> Parts:
    scores = subject.model.fit(subject.dataset, train).score(test[PAIR])
    figures = metrics(test, scores.mean, train["launched"].mean())
    return {
        "score": scores.mean,
        "sd": scores.sd,
        "metric_names": np.array(list(figures)),
        "metrics": np.array(list(figures.values())),
    }


def metrics(test: pd.DataFrame, scores: np.ndarray, expected_share: float) -> dict[str, float]:
    """How well `scores` rank `test`. The F-score flags the share that launched in training."""
    labels = test["launched"].to_numpy()
    launches = labels.sum() or np.nan
    point = areas(labels, scores)
    resampled = areas(labels, scores, bootstrap_weights(test["target"]))
    flagged = max(1, round(expected_share * len(test)))
    figures = {"n": len(test), "launched": labels.sum()}
    for name in ("auroc", "auprc"):
        low, high = interval(getattr(resampled, name))
        figures |= {name: getattr(point, name), f"{name}_low": low, f"{name}_high": high}
    figures["f_score"] = 2 * hits_in_top(labels, scores, flagged) / (flagged + launches)
    figures["precision_at_30"] = hits_in_top(labels, scores, TOP) / min(TOP, len(test))
    figures["recall_at_30"] = hits_in_top(labels, scores, TOP) / launches
    return {name: float(value) for name, value in figures.items()}


def _finished(subject: Subject, scheme: str) -> dict[str, Task]:
    tasks = fold_tasks(subject, scheme)
    return {fold: task for fold, task in tasks.items() if task.saved.exists()}


def _result(task: Task) -> Parts:
    try:
        return _read(task.saved.path)
    except UserError:  # damaged on disk
        return task.saved.get(task.compute)


_read = lru_cache(maxsize=2048)(read_parts)


def held_out(subject: Subject, scheme: str) -> pd.DataFrame:
    """The outcomes of the folds finished so far, each with its `fold`, `score` and `sd`."""
    return _held_out(subject, scheme, tuple(_finished(subject, scheme))).copy(deep=False)


@lru_cache(maxsize=64)
def _held_out(subject: Subject, scheme: str, folds: tuple[str, ...]) -> pd.DataFrame:
    tests, tasks = splits(subject.dataset, subject.scope, scheme), fold_tasks(subject, scheme)
    results = {fold: _result(tasks[fold]) for fold in folds}
    rows = [
        tests[fold][1].assign(fold=fold, score=parts["score"], sd=parts["sd"])
        for fold, parts in results.items()
    ]
    columns = [*PAIR, "launched", "phase", "fold", "score", "sd"]
    return pd.concat(rows, ignore_index=True)[columns] if rows else pd.DataFrame(columns=columns)


def fold_metrics(subject: Subject, scheme: str) -> list[dict[str, object]]:
    """A row of `metrics` for each fold finished so far."""
    results = {fold: _result(task) for fold, task in _finished(subject, scheme).items()}
    return [
        {"fold": fold, **dict(zip(parts["metric_names"].tolist(), parts["metrics"], strict=True))}
        for fold, parts in results.items()
    ]
