"""Probabilities of launch on the forward scale, from one model in one scope.

    log-odds = anchor[phase] + trust x platt[scheme](raw score)

`platt` calibrates on held-out folds of the scheme that matches the pair's history. `trust` is how
much of that held up in the backtest. `anchor` makes the pairs now in a phase average its base rate.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from tsf_core.errors import UserError
from tsf_core.models.fits import Subject
from tsf_core.models.interface import ExplainedFit, Fit, Scores
from tsf_core.progress import SILENT, Progress
from tsf_core.review.scale import Scale
from tsf_core.sources.tables import PAIR, PHASES, pair_index
from tsf_core.statistics import expit, logit
from tsf_core.store.tasks import Task, run_tasks
from tsf_core.validation.base_rates import BaseRates, base_rates
from tsf_core.validation.calibration import platt, scheme_for_new
from tsf_core.validation.forward import Forward
from tsf_core.validation.holdout import fold_tasks, held_out
from tsf_core.validation.phases import in_trials
from tsf_core.validation.splits import BACKTEST, RANDOM, available

# With no backtest of its own, a dataset gets about the trust that the public one measured.
_PUBLIC_TRUST, _PUBLIC_TRUST_SD = 0.2, 0.1
_FEWEST_IN_PHASE = 30


@dataclass(frozen=True)
class Forecaster:
    """Get one from `forecaster`, and `prepare` it for the pairs in hand before anything else."""

    subject: Subject
    rates: BaseRates

    @property
    def fit(self) -> Fit:
        return self.subject.fit()

    @cached_property
    def has_backtest(self) -> bool:
        """Whether the dataset's own snapshot can measure the trust."""
        subject = self.subject
        return self.rates.origin == "own" and available(subject.dataset, subject.scope, BACKTEST)

    def obstacle(self) -> str:
        """Why no model can be fitted, if none can."""
        try:
            self.subject.outcomes()
        except UserError as error:
            return str(error)
        return ""

    def is_new(self, pairs: pd.DataFrame) -> dict[str, np.ndarray]:
        """Whether each pair's `target`, and its `indication`, has no other settled outcome."""
        own = self._is_settled(pairs)
        return {axis: self._counts[axis][pairs[axis].to_numpy(int)] <= own for axis in PAIR}

    def _is_settled(self, pairs: pd.DataFrame) -> np.ndarray:
        return self._settled.get_indexer(pair_index(pairs)) >= 0

    @cached_property
    def _settled(self) -> pd.Index:
        return pair_index(self.subject.outcomes())

    @cached_property
    def _counts(self) -> dict[str, np.ndarray]:
        """How many settled outcomes each target, and each indication, has."""
        sizes = len(self.subject.dataset.targets), len(self.subject.dataset.indications)
        return {
            axis: np.bincount(self.subject.outcomes()[axis], minlength=size)
            for axis, size in zip(PAIR, sizes, strict=True)
        }

    def _tasks(self, pairs: pd.DataFrame | None) -> list[Task]:
        new = [axis for axis in PAIR if pairs is None or self.is_new(pairs)[axis].any()]
        schemes = [RANDOM, *(scheme_for_new(self.subject, axis) for axis in new)]
        schemes += [BACKTEST] if self.has_backtest else []
        whole = Task(self.subject.file, self.subject.fit_arrays, "fitting on all outcomes")
        return [whole, *(t for s in schemes for t in fold_tasks(self.subject, s).values())]

    def is_ready(self, pairs: pd.DataFrame | None = None) -> bool:
        files = [task.saved for task in self._tasks(pairs)]
        return all(file.exists() for file in [*files, self.subject.saved("trials")])

    def prepare(self, pairs: pd.DataFrame | None = None, progress: Progress = SILENT) -> None:
        """Fit and calibrate whatever `pairs` need, or else all that any pair could."""
        run_tasks(self._tasks(pairs), progress)
        if not self.subject.saved("trials").exists():
            in_trials(self.subject)

    def scores(self, pairs: pd.DataFrame) -> Scores:
        """Raw scores. A settled pair's is made without its own outcome."""
        fit = self.fit
        scores, settled = fit.score(pairs), self._is_settled(pairs)
        if isinstance(fit, ExplainedFit) or not settled.any():
            return scores
        unseen = pairs[PAIR].merge(held_out(self.subject, RANDOM), on=PAIR, how="left")
        return Scores(
            np.where(settled, unseen["score"], scores.mean),
            np.where(settled, unseen["sd"], scores.sd),
        )

    def scale(self, pairs: pd.DataFrame, scores: Scores) -> Scale:
        """The scale for pairs with a `phase` from 1 to 3."""
        usual, new = platt(self.subject, RANDOM), self.is_new(pairs)
        intercept, slope = np.full(len(pairs), usual.intercept), np.full(len(pairs), usual.slope)
        history = np.zeros(len(pairs))
        # Where both are new, the flatter line comes last and stands.
        lines = {
            a: platt(self.subject, scheme_for_new(self.subject, a)) for a in PAIR if new[a].any()
        }
        for axis, line in sorted(lines.items(), key=lambda entry: -entry[1].slope):
            # A held-out class is full of proven targets, so its level would flatter a new one. Take
            # its slope, and meet the usual line, which the backtest has checked, at its mean score.
            intercept[new[axis]] = usual.intercept + (usual.slope - line.slope) * line.centre
            slope[new[axis]] = line.slope
            history[new[axis]] = np.hypot(history[new[axis]], line.spread)

        trust, trust_sd = self._trust
        phase = pairs["phase"].to_numpy(dtype=int) - 1
        anchors, typical = self._anchors
        return Scale(
            intercept=anchors[phase] + trust * intercept,
            slope=trust * slope,
            score_weight=trust * usual.slope,
            rate_error=self.rates.log_odds_error(pairs["phase"]),
            trust_error=trust_sd * (intercept + slope * scores.mean - typical[phase]),
            history_error=history,
        )

    @cached_property
    def _trust(self) -> tuple[float, float]:
        """The share of the calibrated log-odds that held up going forward, and its SD."""
        looking_back = platt(self.subject, RANDOM).slope
        if not (self.has_backtest and looking_back):
            return _PUBLIC_TRUST, _PUBLIC_TRUST_SD
        slope, error = Forward(self.subject).slope()
        return min(max(slope / looking_back, 0), 1), min(error / looking_back, 0.5)

    @cached_property
    def _anchors(self) -> tuple[np.ndarray, np.ndarray]:
        """For each phase, its anchor and the mean calibrated log-odds of its pairs."""
        usual = platt(self.subject, RANDOM)
        members = [usual(scores) for scores in self._reference()]
        anchors = [
            _shift_to_average(self._trust[0] * log_odds, rate)
            for log_odds, rate in zip(members, self.rates.rates, strict=True)
        ]
        # Passing a phase cannot lower a pair's odds.
        return np.maximum.accumulate(anchors), np.array([each.mean() for each in members])

    def _reference(self) -> list[np.ndarray]:
        """Raw scores of the pairs now in each phase or, with few, of all held-out outcomes."""
        trials = in_trials(self.subject)
        members = [trials.loc[trials["phase"] == phase, "score"].to_numpy() for phase in PHASES]
        if min(map(len, members)) < _FEWEST_IN_PHASE:
            return [held_out(self.subject, RANDOM)["score"].to_numpy()] * len(PHASES)
        return members


def _shift_to_average(log_odds: np.ndarray, rate: float) -> float:
    """What to add to all `log_odds` so that their probabilities average `rate`."""
    shift = float(logit(rate)) - log_odds.mean()
    for _ in range(40):  # a contraction: the average moves no faster than the shift
        shift += logit(rate) - logit(expit(log_odds + shift).mean())
    return float(shift)


def forecaster(subject: Subject) -> Forecaster:
    return _shared(subject, base_rates(subject.dataset, subject.scope))


_shared = lru_cache(maxsize=16)(Forecaster)
