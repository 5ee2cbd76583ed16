"""One target's expression and what its score is worth, for Lookup and the Expression page."""

import math

import streamlit as st

from tsf_core.omics.accuracy import Accuracy
from tsf_core.omics.atlas import atlas_names
from tsf_core.omics.heatmap import two_feature_heatmap
from tsf_core.omics.labels import UNLABELLED
from tsf_core.omics.profile import ExpressionScore, Profile, target_profile
from tsf_core.omics.two_feature import two_feature_model
from tsf_core.plots.expression import heatmap_figure, tissue_figure
from tsf_core.store.dataset import Dataset
from tsf_core.ui.display import chart
from tsf_core.ui.links import link
from tsf_core.ui.text import plain

_MEANINGS = {
    "mean": ("Mean", "Average over tissues of log expression, as a z-score among all genes."),
    "sd": ("SD", "How much that z-score varies between tissues. Tissue-specific genes are high."),
    "entropy": ("Entropy", "In bits. 0 is one tissue only; an evenly spread gene is highest."),
}


def expression_panel(dataset: Dataset, target: int) -> None:
    """The target's tissue profile and its place on the heatmap, with a link to the study."""
    symbol = dataset.targets.at[target, "symbol"]
    if (profile := target_profile(dataset, target)) is None:
        lacking = f"No atlas measured {plain(symbol)}."
        st.caption(lacking if atlas_names(dataset) else "This dataset has no expression table.")
        return
    if score := profile.score:
        st.markdown(score_sentence(score))
        st.caption(plain(score.caveat))
    tissues, position = st.columns(2)
    with tissues:
        summary_metrics(profile)
        chart(dataset, tissue_figure(profile, 300), f"Tissue profile of {symbol}")
    if score:
        with position:
            model = two_feature_model(dataset, profile.atlas, score.labels)
            heatmap = two_feature_heatmap(dataset, model)
            chart(dataset, heatmap_figure(heatmap, profile, 400), f"{symbol} among past targets")
        link(dataset, "expression", "The expression study", target=symbol, atlas=profile.atlas)


def score_sentence(score: ExpressionScore) -> str:
    """Markdown that gives a score on both scales, each by its name."""
    share, low, high = score.shares
    sentence = (
        f"**Balanced score {score.value:.2f}** (95% interval {score.low:.2f}–{score.high:.2f}; "
        f"typical 0.50): **{score.reading}**."
    )
    if score.beats_chance and not score.extrapolated:
        sentence += (
            f" That puts success in some disease at {share:.0%} ({low:.0%}–{high:.0%}) for such "
            f"phase III targets, against {score.success_rate:.0%} for all."
        )
    if score.outcome != UNLABELLED:
        sentence += f" This target {score.outcome.lower()}, and the model learned from it."
    return sentence


def show_accuracy(accuracy: Accuracy) -> None:
    sentence = f"**{accuracy.verdict}:** {accuracy.meaning}"
    if accuracy.beats_chance:
        st.markdown(sentence)
    else:
        st.warning(f"{sentence} Do not decide on these scores.")


def summary_metrics(profile: Profile) -> None:
    for column, (key, (label, meaning)) in zip(st.columns(3), _MEANINGS.items(), strict=True):
        value = getattr(profile, key)
        if math.isnan(value):
            column.metric(label, "–", help="No tissue expresses this gene.")
            continue
        rank = f"percentile {profile.percentiles[key]:.0f}"
        column.metric(
            label,
            f"{value:.2f}",
            rank,
            delta_color="off",
            delta_arrow="off",
            help=f"{meaning} The percentile is among all genes.",
        )
