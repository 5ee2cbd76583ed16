"""Scores, reasons and precedents from a fitted precedent model."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from tsf_core.models.interface import (
    BASE,
    INDICATION_RECORD,
    PRECEDENTS,
    RELATED_EVIDENCE,
    TARGET_RECORD,
    ExplainedFit,
    Reasons,
    Scores,
)
from tsf_core.models.precedent.batches import on_all_cores, one_blas_thread
from tsf_core.models.precedent.covariates import Covariates, Kind
from tsf_core.models.precedent.kernel import LEVELS, covariance
from tsf_core.models.precedent.near import has_near, is_near
from tsf_core.models.precedent.process import Batch, Local, Process
from tsf_core.models.precedent.state import State
from tsf_core.sources.tables import PAIR, pair_index
from tsf_core.store.dataset import Dataset

_FOR_SD, _FOR_EXPLAINING = 16, 256  # how many of the nearest outcomes are used


class _Pass(NamedTuple):
    """All that one pass over the outcomes gives for some pairs."""

    covariates: np.ndarray
    terms: np.ndarray
    variance: np.ndarray


class PrecedentFit(ExplainedFit):
    def __init__(self, dataset: Dataset, outcomes: pd.DataFrame, state: State) -> None:
        self._dataset, self._outcomes, self._state = dataset, outcomes, state
        self._process = Process(
            outcomes,
            state.variances,
            float(state.noise),
            state.target_profiles,
            state.indication_profiles,
        )
        self._covariates = Covariates(dataset, state.target_traits, state.indication_traits)
        self._design = self._covariates.of(outcomes)
        self._launched = outcomes["launched"].to_numpy(dtype=bool)
        self._launches = np.bincount(outcomes["target"], self._launched, len(dataset.targets))
        self._pulls = self._process.grid(state.pull)
        self._tried = self._process.grid(np.ones(len(outcomes)))
        self._intercept, self._slope, self._bonus = state.link.tolist()
        self._latest: tuple[np.ndarray, _Pass] | None = None

    def arrays(self) -> dict[str, np.ndarray]:
        return self._state.arrays()

    def score(self, pairs: pd.DataFrame) -> Scores:
        reasons = self.reasons(pairs)
        mean = reasons.record.to_numpy().sum(axis=1) + reasons.evidence.to_numpy().sum(axis=1)
        return Scores(mean, self._slope * np.sqrt(self._pass(pairs).variance))

    def reasons(self, pairs: pd.DataFrame) -> Reasons:
        sums = self._pass(pairs)
        return Reasons(*self._parts(pairs, sums.terms, sums.covariates))

    def has_near_precedent(self, pairs: pd.DataFrame) -> np.ndarray:
        near = np.empty(len(pairs), dtype=bool)

        def fill(rows: slice) -> None:
            near[rows] = has_near(self._process, self._tried, pairs.iloc[rows])

        on_all_cores(fill, len(pairs))
        return near

    @one_blas_thread
    def precedents(self, target: int, indication: int) -> pd.DataFrame:
        """A weight is how much the score would fall were that outcome merely average."""
        pair = pd.DataFrame({"target": [target], "indication": [indication]})
        batch = self._process.batch(pair)
        others = np.arange(len(self._outcomes)) != batch.own
        [shares] = self._spread(self._process.local(batch, _FOR_EXPLAINING))
        weight = self._slope * shares * (self._launched - self._launched.mean())
        proofs = others & self._launched & (self._outcomes["target"].to_numpy() == target)
        weight[proofs] += self._bonus / max(1, proofs.sum())
        [near] = is_near(*self._likeness_to_all(batch))
        table = self._outcomes.assign(weight=weight, near=near)[others]
        return table.sort_values("weight", key=abs, ascending=False, kind="stable")

    def covariance(self, pairs: pd.DataFrame) -> np.ndarray:
        joint, _ = self._joint(pairs)
        # Correlations need more neighbours than `score` can afford for its SDs.
        scale = self.score(pairs).sd / np.sqrt(joint.diagonal())
        return joint * np.outer(scale, scale)

    def what_if(
        self, target: int, indication: int, without_sources: Collection[int], supposed: pd.DataFrame
    ) -> Scores:
        """A supposed outcome replaces the one on record, if there is one."""
        supposed = supposed.reindex(columns=[*PAIR, "launched"]).drop_duplicates(PAIR, keep="last")
        pair = pd.DataFrame({"target": [target], "indication": [indication]})
        pairs = pd.concat([pair, supposed[PAIR].astype(int)], ignore_index=True)
        launched = supposed["launched"].to_numpy(dtype=bool)
        scores, evidence = self.score(pairs), self.reasons(pair).evidence
        mean = scores.mean[0] - evidence.filter(without_sources).to_numpy().sum()

        joint, shares = self._joint(pairs)
        own, *recorded = self._process.own(pairs)
        rows = np.array(recorded, dtype=int)
        replaces = (rows >= 0) & (rows != own)
        change = launched - (replaces & self._launched[rows]).astype(float)
        mean += self._slope * shares[0, rows[replaces]] @ change[replaces]

        proofs = self._other_launches(pairs)
        expected = (scores.mean - self._intercept - self._bonus * (proofs > 0)) / self._slope
        # A launch is never bad news, even if the regression expected more than a launch.
        surprise = (launched - (expected[1:] + self._launched.mean()).clip(0, 1))[~replaces]
        new = 1 + np.flatnonzero(~replaces)
        noisy = joint[np.ix_(new, new)] + self._process.noise * np.eye(len(new))
        gain = np.linalg.solve(noisy, joint[0, new])
        mean += self._slope * gain @ surprise

        elsewhere = (supposed["target"] == target) & (supposed["indication"] != indication)
        proven = proofs[0] + change[elsewhere.to_numpy()].sum() > 0
        mean += self._bonus * (float(proven) - (proofs[0] > 0))
        remaining = 1 - gain @ joint[0, new] / joint[0, 0]
        return Scores(np.array([mean]), scores.sd[:1] * np.sqrt(remaining))

    def _pass(self, pairs: pd.DataFrame) -> _Pass:
        """Callers ask for a pair's score from each phase, and then for its reasons."""
        keys, first, which = np.unique(pair_index(pairs), return_index=True, return_inverse=True)
        latest = self._latest
        if not (latest and np.array_equal(latest[0], keys)):
            self._latest = latest = keys, self._new_pass(pairs.iloc[first])
        return _Pass(*(sums[which] for sums in latest[1]))

    def _new_pass(self, pairs: pd.DataFrame) -> _Pass:
        covariates, terms = self._covariates.of(pairs), np.empty((len(pairs), LEVELS, LEVELS))
        variance = np.empty(len(pairs))

        def fill(rows: slice) -> None:
            batch = self._process.batch(pairs.iloc[rows])
            terms[rows] = batch.sum(self._pulls)
            local = self._process.local(batch, _FOR_SD)
            novelty = self._novelty(covariates[rows], local)
            variance[rows] = local.variance + np.vecdot(
                novelty @ self._state.effect_covariance, novelty
            )

        on_all_cores(fill, len(pairs))
        return _Pass(covariates, terms, variance)

    def _parts(
        self, pairs: pd.DataFrame, terms: np.ndarray, covariates: np.ndarray
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        state, kind, own = self._state, self._covariates.kind, self._process.own(pairs)
        terms = np.where(own[:, None, None] >= 0, state.left_out_terms[own], terms)
        terms *= self._slope * state.variances
        effects = np.where(own[:, None] >= 0, state.left_out_effects[own], state.effects)
        effects = self._slope * effects * covariates
        total = {each: effects[:, kind == each].sum(axis=1) for each in Kind}
        proven = self._bonus * (self._other_launches(pairs) > 0)
        record = {
            BASE: self._intercept,
            TARGET_RECORD: terms[:, 1:, 0].sum(axis=1) + total[Kind.OF_TARGET] + proven,
            INDICATION_RECORD: terms[:, 0, 1:].sum(axis=1) + total[Kind.OF_INDICATION],
            PRECEDENTS: terms[:, 1:, 1:].sum(axis=(1, 2)),
            RELATED_EVIDENCE: total[Kind.NEARBY] + total[Kind.SHARE_NEARBY],
        }
        found, sources = effects[:, kind == Kind.FOUND], self._dataset.sources.index
        return pd.DataFrame(record, pairs.index), pd.DataFrame(found, pairs.index, sources)

    def _other_launches(self, pairs: pd.DataFrame) -> np.ndarray:
        own = self._process.own(pairs)
        return self._launches[pairs["target"].to_numpy(int)] - ((own >= 0) & self._launched[own])

    def _novelty(self, covariates: np.ndarray, local: Local) -> np.ndarray:
        """The part of each pair's covariates that its neighbours do not stand in for."""
        return covariates - np.vecmat(local.shares, self._design[local.rows])

    def _spread(self, local: Local) -> np.ndarray:
        shares = np.zeros((len(local.rows), len(self._outcomes)))
        np.put_along_axis(shares, local.rows, local.shares, axis=1)
        return shares

    def _likeness_to_all(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        return self._process.likeness(batch, np.arange(len(self._outcomes))[None])

    @one_blas_thread
    def _joint(self, pairs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The covariance of the pairs' local predictors' errors, and the predictors."""
        process, variances = self._process, self._state.variances
        batch = process.batch(pairs)
        local = process.local(batch, _FOR_EXPLAINING)
        shares, novelty = self._spread(local), self._novelty(self._covariates.of(pairs), local)
        joint = covariance(
            variances,
            process.targets.among(pairs["target"].to_numpy()),
            process.indications.among(pairs["indication"].to_numpy()),
        )
        to_all = covariance(variances, *self._likeness_to_all(batch))
        joint = joint + shares @ (np.array([process.times(row) for row in shares]) - 2 * to_all).T
        joint += novelty @ self._state.effect_covariance @ novelty.T
        return (joint + joint.T) / 2, shares
