"""Why a forecast is what it is, and how well such forecasts have done."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from tsf_core.models.fits import Subject
from tsf_core.models.interface import (
    BASE,
    INDICATION_RECORD,
    TARGET_RECORD,
    ExplainedFit,
    Reasons,
)
from tsf_core.review.forecaster import Forecaster
from tsf_core.review.scale import Scale
from tsf_core.review.status import with_status
from tsf_core.sources.tables import PAIR
from tsf_core.statistics import areas, expit, logit
from tsf_core.validation.calibration import scheme_for_new
from tsf_core.validation.holdout import held_out
from tsf_core.validation.splits import BACKTEST, RANDOM

PRECEDENTS_SHOWN = 5  # of each outcome
_FEWEST_TO_JUDGE = 10  # of each outcome


@dataclass(frozen=True)
class Explanation:
    parts: pd.Series  # shares of probability, by name, that sum to the forecast
    precedents: pd.DataFrame  # the launches and the failures that weigh most, with a `weight`
    supported: bool  # by a finding for the pair itself, or by a near precedent


def log_odds_parts(
    engine: Forecaster, pairs: pd.DataFrame, reasons: Reasons, scale: Scale
) -> pd.DataFrame:
    """Each pair's forward log-odds in parts: the base rate, the records, and each source."""
    record = list(reasons.record)
    sources = engine.subject.dataset.sources["name"]
    names = [*record, *(f"{name} (source)" if name in record else name for name in sources)]
    parts = np.hstack([reasons.record, reasons.evidence]) * scale.slope[:, None]
    base, target, indication = map(record.index, (BASE, TARGET_RECORD, INDICATION_RECORD))
    # The base rate is that of a typical programme, whose target has a record. A pair with no
    # record at all starts a little lower, and the gap is charged to the record that it lacks.
    rate, new = logit(engine.rates.of(pairs["phase"])), engine.is_new(pairs)
    lacking = np.where(new["indication"] & ~new["target"], indication, target)
    parts[np.arange(len(pairs)), lacking] += scale.intercept + parts[:, base] - rate
    parts[:, base] = rate
    return pd.DataFrame(parts, pairs.index, names)


def explain(engine: Forecaster, pair: pd.DataFrame, found: pd.Series) -> Explanation | None:
    """`found` says which sources have a finding for the pair."""
    fit, dataset = engine.fit, engine.subject.dataset
    if not isinstance(fit, ExplainedFit):
        return None
    reasons = fit.reasons(pair)
    steps = log_odds_parts(engine, pair, reasons, engine.scale(pair, engine.scores(pair))).iloc[0]
    steps = steps[[True] * reasons.record.shape[1] + list(found | reasons.evidence.iloc[0].ne(0))]
    parts = pd.Series(np.diff(expit(steps.cumsum()), prepend=0), steps.index)

    target, indication = pair[PAIR].iloc[0]
    weighed = fit.precedents(target, indication)
    weighed = weighed[weighed["weight"].ne(0) & weighed["weight"].gt(0).eq(weighed["launched"])]
    heaviest = weighed.sort_values("weight", key=abs, ascending=False).groupby("launched")
    shown = heaviest.head(PRECEDENTS_SHOWN)[[*PAIR, "launched", "weight", "near"]]
    return Explanation(
        parts,
        dataset.named(with_status(dataset, shown)),
        supported=bool(found.any() or fit.has_near_precedent(pair)[0]),
    )


def accuracy_sentence(engine: Forecaster, pair: pd.DataFrame) -> str:
    """Held-out AUROC for the pair's class and area, under the scheme that matches its history."""
    subject, new = engine.subject, engine.is_new(pair)
    axis = next((axis for axis in PAIR if new[axis].any()), None)
    scheme = scheme_for_new(subject, axis) if axis else RANDOM
    groups = {"target_class": "the class", "area": "the area"}
    figures = [
        f"{_auroc(subject, scheme, column, value)} for {noun} {value}"
        for column, noun in groups.items()
        if isinstance(value := pair[column].iloc[0], str)
    ] or [_auroc(subject, scheme)]
    how = f"with whole groups of {axis}s held out" if axis else "on random folds, which flatter"
    forward = f"; {_auroc(subject, BACKTEST)} forward in time" if engine.has_backtest else ""
    return (
        f"Held-out AUROC {' and '.join(figures)}, {how}{forward}. "
        "The evidence was not frozen before the outcomes."
    )


@lru_cache(maxsize=256)
def _auroc(subject: Subject, scheme: str, column: str | None = None, value: str = "") -> str:
    rows = subject.dataset.named(held_out(subject, scheme))
    rows = rows[rows[column] == value] if column else rows
    if min(rows["launched"].sum(), (~rows["launched"]).sum()) < _FEWEST_TO_JUDGE:
        return "unknown (too few outcomes)"
    return f"{areas(rows['launched'], rows['score']).auroc:.2f}"
