"""The Expression page's classifier: the paper's Figure 3 and Tables 3 to 5."""

from functools import partial

import streamlit as st

from tsf_core.omics import performance
from tsf_core.omics.atlas import load_atlas
from tsf_core.omics.decisions import missing_levels
from tsf_core.omics.design import LOOSE, STANDARD, WITH_ENTROPY, design_for
from tsf_core.omics.heatmap import projected_heatmap
from tsf_core.omics.nested import Nested, NestedStudy
from tsf_core.omics.prepare import run_classifier
from tsf_core.omics.runs import Run
from tsf_core.plots import expression_study as plots
from tsf_core.plots.expression import heatmap_figure
from tsf_core.store.dataset import Dataset
from tsf_core.ui import jobs
from tsf_core.ui.display import chart, percent, table
from tsf_core.ui.expression_decisions import counted_pairs
from tsf_core.ui.expression_panel import show_accuracy
from tsf_core.ui.pickers import pick_one
from tsf_core.ui.text import plain

_VARIANTS = {"Standard": STANDARD, "With entropy": WITH_ENTROPY, "Loose threshold": LOOSE}
_BAND = {"low": "2.5th percentile", "median": "Median", "high": "97.5th percentile"}
_SIZES = {"Quick": False, "As in the paper": True}


def classifier_tab(dataset: Dataset, atlas: str, labels: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        meaning = "Add each atlas's entropy as a feature, or accept any uncorrected p under 0.05."
        variant = pick_one("Variant", list(_VARIANTS), "variant", help=meaning)
        cost = "Quick takes minutes. The paper's takes far longer, and can be resumed."
        size = pick_one("Design", list(_SIZES), "design", help=cost)
        study = NestedStudy(dataset, labels, design_for(_VARIANTS[variant], full=_SIZES[size]))
        st.caption(str(study.design))
    if not study.exists():
        st.markdown(
            "The classifier picks its own features and model inside every training fold, so its "
            "accuracy is a fair test of the whole study. "
            f"{study.saved_repeats()} of {study.design.repeats} repeats are saved."
        )
        key = ("expression", dataset.fingerprint, labels, study.design)
        jobs.ready(key, False, partial(run_classifier, study), "Run the classifier")
        return

    nested = study.compute()
    show_accuracy(nested.run.accuracy)
    statistics = performance.statistics(nested.run)
    auroc, auprc = (row for _, row in statistics.head(2).iterrows())
    st.caption(
        f"AUROC {auroc['median']:.2f} ({auroc['low']:.2f}–{auroc['high']:.2f} in 95% of repeats), "
        f"AUPRC {auprc['median']:.2f} ({auprc['low']:.2f}–{auprc['high']:.2f}; chance is "
        f"{nested.run.labels.success_rate:.2f}). In {nested.null_folds:,} of {len(nested.folds):,} "
        "training folds no feature was significant, and every target scored 0.5."
    )
    if nested.null_folds < len(nested.folds):
        _figure_3(dataset, atlas, nested.run)
    _choices(dataset, nested)
    st.subheader("Performance over repeats (Table 5)", anchor=False)
    st.caption(
        "As in the paper, all but the first two rows use the cut-off that suits each repeat's "
        "held-out scores best, so they flatter the model."
    )
    columns = {
        "statistic": "Statistic",
        **{
            key: st.column_config.NumberColumn(label, format="%.3g") for key, label in _BAND.items()
        },
    }
    named = statistics.replace({"statistic": performance.STATISTICS})
    table(dataset, named, "Classifier performance", columns, height="content")


def _figure_3(dataset: Dataset, atlas: str, run: Run) -> None:
    rate = run.labels.success_rate
    panels = {
        "A. ROC curve": plots.roc_figure(performance.roc_band(run)),
        "B. Scores by outcome": plots.density_figure(performance.score_densities(run)),
    }
    for title, side in [("C. Picking successes", True), ("D. Picking failures", False)]:
        band = performance.precision_band(run, of_success=side)
        panels[title] = plots.precision_figure(band, rate, of_success=side)
    cells = [cell for _ in range(3) for cell in st.columns(2)]
    for cell, (title, figure) in zip(cells, panels.items(), strict=False):
        with cell:
            st.markdown(f"**{title}**")
            chart(dataset, figure, title)
    with cells[4]:
        st.markdown("**E. How far apart two targets must be**")
        if pairs := counted_pairs(dataset, run):
            if pairs.levels:
                chart(dataset, plots.consistency_figure(pairs), "E. Pairwise consistency")
            for note in missing_levels(run):
                st.caption(note)
    with cells[5]:
        st.markdown(f"**F. Median scores, by mean and SD in {plain(atlas)}**")
        heatmap = projected_heatmap(dataset, load_atlas(dataset, atlas), run.labels, run.medians)
        chart(dataset, heatmap_figure(heatmap, height=400), "F. Scores by mean and SD")


def _choices(dataset: Dataset, nested: Nested) -> None:
    models, features = st.columns(2)
    with models:
        st.subheader("Folds by model chosen (Table 3)", anchor=False)
        table(
            dataset, nested.model_counts().rename(columns={"features": "Features"}), "Models chosen"
        )
    if nested.chosen.empty:
        return
    counts = {"feature": "Feature", "folds": "Folds", "share": percent("Share of folds")}
    with features:
        st.subheader("Folds by feature chosen (Table 4)", anchor=False)
        table(dataset, nested.feature_counts(), "Features chosen", {"kind": "Type", **counts})
        with st.expander("Each feature by name"):
            columns = {"collection": "Collection", **counts}
            table(dataset, nested.named_feature_counts(), "Features chosen, by name", columns)
