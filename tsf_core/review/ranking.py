"""All targets for an indication, or all indications for a target."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress

import numpy as np
import pandas as pd

from tsf_core.models.catalogue import HEADLINE, MODELS
from tsf_core.models.fits import Subject
from tsf_core.models.interface import PRECEDENTS, RELATED_EVIDENCE, ExplainedFit
from tsf_core.names.choices import chosen_from
from tsf_core.progress import SILENT, Progress
from tsf_core.review.explanation import log_odds_parts
from tsf_core.review.forecaster import Forecaster, forecaster
from tsf_core.review.status import with_status
from tsf_core.sources.tables import NON_CANCER, PHASES, STANDINGS
from tsf_core.statistics import expit, logit
from tsf_core.store.browse import among
from tsf_core.store.dataset import Dataset

SUPPORTED, WITH_EVIDENCE, WITH_PRECEDENT, EVERYTHING = SUPPORT = (
    "either",
    "evidence",
    "precedent",
    "all",
)
_ORDER_BY = {"adds": "odds_ratio", "probability": "probability"}
ORDERS = tuple(_ORDER_BY)


@dataclass(frozen=True)
class Filters:
    """An empty collection lets everything through."""

    classes: Collection[str] = ()
    areas: Collection[str] = ()
    statuses: Collection[str] = ()
    evidence_types: Collection[str] = ()
    support: str = SUPPORTED
    order: str = ORDERS[0]


@dataclass(frozen=True)
class Ranking:
    """Give a `target` (and the `scope` of its indications) or an `indication`."""

    dataset: Dataset
    target: int | None = None
    indication: int | None = None
    scope: str = NON_CANCER

    @cached_property
    def engine(self) -> Forecaster:
        scopes = self.dataset.indications["scope"]
        scope = self.scope if self.indication is None else scopes[self.indication]
        return forecaster(Subject(self.dataset, MODELS[HEADLINE], scope))

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """All from phase I, so that rows compare the biology and not the head start."""
        diseases = self.dataset.indications
        keys = (
            {"target": self.target, "indication": diseases.index[diseases["scope"] == self.scope]}
            if self.indication is None
            else {"target": self.dataset.targets.index, "indication": self.indication}
        )
        return pd.DataFrame(keys).assign(phase=PHASES[0])

    def prepare(self, progress: Progress = SILENT) -> None:
        self.engine.prepare(self.pairs, progress)

    def table(self, filters: Filters) -> pd.DataFrame:
        """`odds_ratio` is what the pair's own evidence and precedents do to its `usual` odds."""
        self.prepare()
        support = chosen_from(SUPPORT, [filters.support])[0]
        rows, found = _scored(self, self.engine, everything=support == EVERYTHING)
        keep = pd.Series(True, rows.index)
        if support in (WITH_EVIDENCE, WITH_PRECEDENT):
            keep &= found.any(axis=1) if support == WITH_EVIDENCE else rows["near_precedent"]
        if filters.statuses:
            keep &= rows["status"].isin(chosen_from(STANDINGS, filters.statuses))
        if filters.evidence_types:
            types = self.dataset.sources["type"]
            wanted = types.isin(chosen_from(types, filters.evidence_types))
            keep &= found.loc[:, wanted].any(axis=1)
        rows = among(self.dataset, rows[keep], filters.areas, filters.classes)
        key = _ORDER_BY[chosen_from(ORDERS, [filters.order])[0]]
        rows = rows.sort_values(key, ascending=False, kind="stable", ignore_index=True)
        return rows.assign(rank=rows.index + 1)


@lru_cache(maxsize=8)
def _scored(
    ranking: Ranking, engine: Forecaster, *, everything: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Most of the genome has no support in a disease, and is scored only if `everything` is."""
    dataset, fit = ranking.dataset, engine.fit
    assert isinstance(fit, ExplainedFit), "the headline model gives reasons"
    pairs = ranking.pairs.assign(near_precedent=fit.has_near_precedent(ranking.pairs))
    found = dataset.pair_evidence(pairs).eq(1)
    supported = found.any(axis=1) | pairs["near_precedent"]
    if not everything:
        pairs, found, supported = pairs[supported], found[supported], supported[supported]

    scores, reasons = engine.scores(pairs), fit.reasons(pairs)
    scale = engine.scale(pairs, scores)
    parts = log_odds_parts(engine, pairs, reasons, scale)
    own = parts.iloc[:, reasons.record.columns.get_loc(PRECEDENTS) :]

    rows = with_status(dataset, pairs).assign(**scale.probabilities(scores))
    usual = expit(logit(rows["probability"]) - own.sum(axis=1))
    strongest = own.columns[own.to_numpy().argmax(axis=1)]
    telling = own.max(axis=1).gt(0) & (supported | (strongest == RELATED_EVIDENCE))
    record = np.where(own[RELATED_EVIDENCE] == 0, "Track record alone", "Track record")
    return rows.assign(
        usual=usual,
        odds_ratio=np.exp(own.sum(axis=1)),
        evidence=_types_found(dataset, found),
        reason=np.where(telling, strongest, record),
    ), found


def _types_found(dataset: Dataset, found: pd.DataFrame) -> list[str]:
    types = found.T.groupby(dataset.sources["type"], sort=False).any().T
    names = types.columns.tolist()
    return [", ".join(compress(names, marks)) for marks in types.to_numpy().tolist()]
