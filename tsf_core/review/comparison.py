"""A few pairs side by side, on one footing."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from tsf_core.models.interface import ExplainedFit, Model
from tsf_core.omics.profile import Profile, target_profile
from tsf_core.progress import SILENT, Progress
from tsf_core.review.forecast import by_scope, forecast, with_phase
from tsf_core.review.forecaster import Forecaster
from tsf_core.sources.tables import PAIR, PHASE_NAMES, PHASES
from tsf_core.store.browse import states
from tsf_core.store.dataset import Dataset

MOST_HEAD_TO_HEAD = 20
CONSTRAINT = ["LOEUF", "pLI"]
CONSTRAINT_MEANING = (
    "LOEUF under 0.35, or pLI over 0.9, means that people rarely lack a working copy of the gene."
)
EXPRESSION_MEANING = (
    "Expression level and tissue specificity are percentiles among all genes. The expression "
    "signal is weak, and ignores the indication."
)
_TISSUES_NAMED = 3


@dataclass(frozen=True, eq=False)
class Comparison:
    """Get one from `compare`. Its tables keep the row labels of `pairs`, the likeliest first."""

    dataset: Dataset
    model: Model
    pairs: pd.DataFrame  # as `with_phase` gives them

    @property
    def engines(self) -> list[Forecaster]:
        engines = (engine for engine, _ in by_scope(self.dataset, self.pairs, self.model))
        return [engine for engine in engines if not engine.obstacle()]

    def is_ready(self) -> bool:
        """Whether the tables can be drawn without fitting anything."""
        parts = by_scope(self.dataset, self.pairs, self.model)
        return all(engine.obstacle() or engine.is_ready(rows) for engine, rows in parts)

    def prepare(self, progress: Progress = SILENT) -> None:
        forecast(self.dataset, self.pairs, self.model, progress)

    @cached_property
    def by_phase(self) -> pd.DataFrame:
        """`forecast` for every pair from every phase, indexed by the phase and then the row."""
        pairs = pd.concat({phase: self.pairs[PAIR].assign(phase=phase) for phase in PHASES})
        return self.dataset.named(forecast(self.dataset, pairs, self.model))

    @cached_property
    def problems(self) -> pd.Series:
        """Why each pair with no forecast has none."""
        problems = self.by_phase["problem"].droplevel(0)[: len(self.pairs)]
        return problems[problems != ""]

    @cached_property
    def _phases(self) -> pd.Series:
        return self.pairs["phase"].drop(self.problems.index)

    @property
    def mixed(self) -> bool:
        return self._phases.nunique() > 1

    @property
    def footing(self) -> int:
        """The phase that all are compared from: the one they share, or else phase I."""
        return int(self._phases.iloc[0]) if self._phases.nunique() == 1 else PHASES[0]

    @cached_property
    def level(self) -> pd.DataFrame:
        """Each pair's forecast from the common `footing`, with a short `label`."""
        rows = self.by_phase.loc[[(self.footing, row) for row in self._phases.index]].droplevel(0)
        rows = rows.sort_values("probability", ascending=False, kind="stable")
        return rows.assign(label=_labels(rows))

    @cached_property
    def own(self) -> pd.DataFrame:
        """As `level`, but each from its own phase, as Lookup gives it."""
        rows = self.by_phase.loc[[(self._phases[row], row) for row in self.level.index]]
        return rows.droplevel(0).assign(label=self.level["label"])

    @property
    def in_common(self) -> str:
        """The indication or target that the labels leave out."""
        for column, phrase in (("disease", "Targets for"), ("symbol", "Indications for")):
            if self.level[column].nunique() == 1:
                return f"{phrase} {self.level[column].iloc[0]}"
        return "Pairs"

    @property
    def footing_sentence(self) -> str:
        phase = PHASE_NAMES[self.footing]
        if not self.mixed:
            return f"Every pair is forecast from {phase}."
        return (
            "These pairs stand at different phases, and a later phase alone raises the chance. "
            f"So they are ordered and compared as if all started in {phase}."
        )

    @cached_property
    def beats(self) -> pd.DataFrame | None:
        """The probability that the row's true chance is above the column's, for the leading pairs.

        None if there is only one pair, or the model has no joint posterior.
        """
        from scipy.special import ndtr

        rows = self.level.head(MOST_HEAD_TO_HEAD)
        centre = pd.Series(0.0, rows.index)
        joint = pd.DataFrame(0.0, rows.index, rows.index)  # scopes share no data, so no error
        for engine, part in by_scope(self.dataset, rows, self.model):
            if not isinstance(fit := engine.fit, ExplainedFit):
                return None
            centre[part.index], joint.loc[part.index, part.index] = _joint(engine, fit, part)
        own = np.diag(joint)
        spread = np.sqrt(np.maximum(np.add.outer(own, own) - 2 * joint, 1e-12))
        chances = ndtr(np.subtract.outer(centre.to_numpy(), centre.to_numpy()) / spread)
        return chances.mask(np.eye(len(rows), dtype=bool)) if len(rows) > 1 else None

    @property
    def beats_sentence(self) -> str:
        leading = len(self.level) > MOST_HEAD_TO_HEAD
        return (
            "Each cell is the probability that the row's true chance of launch is higher than the "
            f"column's, both from {PHASE_NAMES[self.footing]}. 50% means that the model cannot "
            "tell them apart. It is not the chance that one launches and the other fails."
            + (f" The leading {MOST_HEAD_TO_HEAD} pairs are shown." if leading else "")
        )

    @cached_property
    def evidence(self) -> pd.DataFrame:
        """A column for each source, by name: found, not found or unknown."""
        cells = states(self.dataset.pair_evidence(self.level))
        return cells.rename(columns=self.dataset.sources["name"])

    @cached_property
    def profiles(self) -> dict[int, Profile | None]:
        return {key: target_profile(self.dataset, key) for key in self.level["target"].unique()}

    @cached_property
    def biology(self) -> pd.DataFrame:
        """What is known of each pair's target: class, expression and genetic constraint."""
        expression = pd.DataFrame(
            [_expression(self.profiles[target]) for target in self.level["target"]],
            self.level.index,
            ["tissues", "mean", "sd", "reading"],
        ).astype({"mean": float, "sd": float})
        constraint = self.dataset.attributes.reindex(columns=CONSTRAINT).astype(float)
        facts = self.level[["target", "symbol", "target_class"]].join(expression)
        return facts.join(constraint, on="target")


def compare(dataset: Dataset, pairs: pd.DataFrame, model: Model) -> Comparison:
    """`pairs` has `target`, `indication` and `phase` (NaN for the current one), by any labels."""
    rates = tuple(engine.rates for engine, _ in by_scope(dataset, pairs, model))
    rows = tuple(pairs[[*PAIR, "phase"]].fillna(-1).itertuples(name=None))
    return _shared(dataset, model, rows, rates)


@lru_cache(maxsize=16)
def _shared(dataset: Dataset, model: Model, rows: tuple, rates: tuple) -> Comparison:
    """Writing a note reruns the page, and should not cost a forecast. Rates are part of the key."""
    pairs = pd.DataFrame(rows, columns=["row", *PAIR, "phase"]).set_index("row").astype(int)
    pairs = pairs.assign(phase=pairs["phase"].where(pairs["phase"] >= 0))
    return Comparison(dataset, model, with_phase(dataset, pairs))


def _joint(
    engine: Forecaster, fit: ExplainedFit, pairs: pd.DataFrame
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of the forward log-odds of pairs in one scope and phase.

    The diagonal is what each pair's interval shows. Most of that moves all pairs together, and so
    says nothing of their order: the base rate, the trust in the model, and a history both lack.
    """
    scores = engine.scores(pairs)
    scale = engine.scale(pairs, scores)
    lacking = pairs[PAIR].where(pd.DataFrame(engine.is_new(pairs), pairs.index), -1).to_numpy()
    lack_the_same = (lacking[:, None] == lacking).all(axis=2)
    joint = (
        scale.score_weight**2 * fit.covariance(pairs[PAIR])
        + np.outer(scale.rate_error, scale.rate_error)
        + np.outer(scale.trust_error, scale.trust_error)
        + np.outer(scale.history_error, scale.history_error) * lack_the_same
    )
    return scale.log_odds(scores), joint


def _labels(rows: pd.DataFrame) -> pd.Series:
    """What all pairs share need not be said for each."""
    if rows["disease"].nunique() == 1:
        return rows["symbol"]
    return rows["disease"] if rows["symbol"].nunique() == 1 else rows.symbol + " in " + rows.disease


def _expression(profile: Profile | None) -> list[object]:
    if profile is None:
        return [None] * 4
    tissues = profile.tissues[profile.tissues > 0].index[:_TISSUES_NAMED]
    return [
        ", ".join(tissues) or "none",
        profile.percentiles["mean"],
        profile.percentiles["sd"],
        profile.score and profile.score.reading,
    ]
