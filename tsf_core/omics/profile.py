"""One target's expression, and where that puts it among past phase III targets."""

from dataclasses import dataclass

import pandas as pd

from tsf_core.omics.accuracy import WEAK
from tsf_core.omics.atlas import Atlas, atlas_names, load_atlas
from tsf_core.omics.heatmap import extrapolated
from tsf_core.omics.labels import label_sets, load_labels
from tsf_core.omics.logistic import success_share
from tsf_core.omics.two_feature import two_feature_model
from tsf_core.store.dataset import Dataset


@dataclass(frozen=True)
class ExpressionScore:
    """The two-feature model's balanced score: 0.5 is a typical phase III target, not even odds."""

    value: float
    low: float  # a 95% bootstrap interval
    high: float
    labels: str
    success_rate: float  # of the labelled targets
    outcome: str  # this target's own label: Succeeded, Failed or Unlabelled
    extrapolated: bool  # no labelled target has similar expression
    auroc: float  # of the model, in cross-validation
    beats_chance: bool
    unconfirmed_on: tuple[str, ...]  # other labels, on which the model does not beat chance

    @property
    def shares(self) -> tuple[float, ...]:
        """The value, low and high, as the share of similar phase III targets that succeeded."""
        return tuple(success_share([self.value, self.low, self.high], self.success_rate).tolist())

    @property
    def reading(self) -> str:
        if not self.beats_chance:
            return "no signal on these labels"
        if self.extrapolated:
            return "unlike any past target"
        if self.low > 0.5:
            return "leans favourable"
        return "leans unfavourable" if self.high < 0.5 else "no clear lean"

    @property
    def caveat(self) -> str:
        """Plain text that should go wherever the score does."""
        others = ", ".join(self.unconfirmed_on)
        return (
            f"This {'weak ' if self.auroc < WEAK else ''}signal ignores the indication. Its AUROC "
            f"is {self.auroc:.2f} on the labels “{self.labels}”, where chance is 0.50."
            + (f" It is no better than chance on “{others}”." if others else "")
        )


@dataclass(frozen=True)
class Profile:
    symbol: str
    atlas: str
    tissues: pd.Series  # unlogged, in the atlas's own units, highest first
    mean: float
    sd: float
    entropy: float  # in bits; NaN for a gene that no tissue expresses
    percentiles: dict[str, float]  # of mean, sd and entropy, from 0 to 100, among the atlas's genes
    score: ExpressionScore | None  # None where too few targets are labelled to fit the model


def target_profile(
    dataset: Dataset, target: int, atlas: str | None = None, labels: str | None = None
) -> Profile | None:
    """The profile in `atlas`, or in the first that measured the target. None if unmeasured."""
    for name in [atlas] if atlas else atlas_names(dataset):
        if target in (found := load_atlas(dataset, name)).summary.index:
            own = found.summary.loc[target]
            return Profile(
                symbol=dataset.targets.at[target, "symbol"],
                atlas=name,
                tissues=found.levels.loc[target].dropna().sort_values(ascending=False),
                mean=own["mean"],
                sd=own["sd"],
                entropy=own["entropy"],
                percentiles=_percentiles(found.summary, own).to_dict(),
                score=_score(dataset, target, found, labels),
            )
    return None


def _percentiles(genes: pd.DataFrame, own: pd.Series) -> pd.Series:
    """A tie, as with the gene itself, counts as half below."""
    below = genes.lt(own).sum() + genes.eq(own).sum() / 2
    return (100 * below / genes.count()).where(own.notna())


def _score(dataset: Dataset, target: int, atlas: Atlas, name: str | None) -> ExpressionScore | None:
    labels = load_labels(dataset, name) if name else next(iter(label_sets(dataset).values()))
    if not labels.among(atlas.summary.index).usable:
        return None
    model = two_feature_model(dataset, atlas.name, labels.name)
    position = atlas.summary.loc[[target]]
    [low], [high] = model.interval(position)
    return ExpressionScore(
        value=model.scores(position).item(),
        low=low,
        high=high,
        labels=labels.name,
        success_rate=model.labels.success_rate,
        outcome=labels.outcome(position.index).item(),
        extrapolated=extrapolated(atlas, labels, position.index).item(),
        auroc=model.accuracy.auroc,
        beats_chance=model.accuracy.beats_chance,
        unconfirmed_on=tuple(
            other.name
            for other in label_sets(dataset).values()
            if other.name != labels.name
            and other.among(atlas.summary.index).usable
            and not two_feature_model(dataset, atlas.name, other.name).accuracy.beats_chance
        ),
    )
