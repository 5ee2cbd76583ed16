"""The Expression page's first two tabs: the heatmap, and whether its finding holds."""

from functools import partial

import streamlit as st

from tsf_core.omics.finding import TOO_FEW, finding, saved_finding
from tsf_core.omics.heatmap import two_feature_heatmap
from tsf_core.omics.labels import describe_labels, label_sets
from tsf_core.omics.profile import target_profile
from tsf_core.omics.two_feature import two_feature_model
from tsf_core.plots.expression import heatmap_figure, tissue_figure
from tsf_core.store.dataset import Dataset
from tsf_core.ui import jobs
from tsf_core.ui.display import chart, clicked, number, p_value, table
from tsf_core.ui.expression_panel import score_sentence, show_accuracy, summary_metrics
from tsf_core.ui.pickers import pick_target
from tsf_core.ui.text import plain

_CHART = "expression-heatmap"


def heatmap_tab(dataset: Dataset, atlas: str, labels: str) -> None:
    model = two_feature_model(dataset, atlas, labels)
    show_accuracy(model.accuracy)
    picture, gene = st.columns([3, 2])
    with gene:
        target = pick_target(dataset, "Find a gene, or click one")
        profile = None if target is None else target_profile(dataset, target, atlas, labels)
        if profile and profile.score:
            st.markdown(score_sentence(profile.score))
            summary_metrics(profile)
            top = ", ".join(f"{name} ({level:,.1f})" for name, level in profile.tissues[:3].items())
            st.caption(plain(f"Highest in {top}. {profile.score.caveat}"))
        elif target is not None:
            st.info(
                f"{plain(atlas)} did not measure {plain(dataset.targets.at[target, 'symbol'])}."
            )
    with picture:
        heatmap = two_feature_heatmap(dataset, model)
        chart(
            dataset,
            heatmap_figure(heatmap, profile, 430),
            "Success by expression mean and SD",
            key=_CHART,
            on_select=partial(_find_clicked, dataset),
            selection_mode="points",
        )
        st.caption(
            "Colour is the paper's **balanced score**, not a probability: 0.5 is a typical past "
            f"target, and {heatmap.success_rate:.0%} of those passed phase III in at least one "
            "disease. Faded regions have no past targets to learn from."
        )
    if profile:
        st.subheader(f"{plain(profile.symbol)} in each tissue", anchor=False)
        chart(dataset, tissue_figure(profile), f"Tissue profile of {profile.symbol}")
    else:
        with gene:
            _verdicts(dataset, atlas)


def finding_tab(dataset: Dataset) -> None:
    st.markdown(
        "The paper found that targets which passed phase III have a **lower mean** and a "
        "**higher SD** of expression across tissues than targets which failed."
    )
    if not _finding_ready(dataset):
        return
    results = finding(dataset)
    by_labels = results.groupby("labels", sort=False)
    for column, (name, rows) in zip(
        st.columns(len(by_labels), border=True), by_labels, strict=True
    ):
        column.subheader(plain(name), anchor=False)
        for row in rows.itertuples():
            column.markdown(f"{plain(row.atlas)}: **{row.verdict.lower()}**")
        labels = label_sets(dataset)[str(name)]
        column.caption(
            f"{labels.successes} successes and {labels.failures} failures. "
            + describe_labels(dataset, labels.name)
        )
    difference = "Successes minus failures."
    chance = "From a permutation test, before any correction."
    columns = {
        "labels": "Labels",
        "atlas": "Atlas",
        "verdict": "The finding",
        "successes": "Successes",
        "failures": "Failures",
        "mean_difference": number("Mean gap", help=difference),
        "mean_p": p_value("p (mean)", chance),
        "sd_difference": number("SD gap", help=difference),
        "sd_p": p_value("p (SD)", chance),
        "auroc": number("AUROC", help="Of the two-feature model, held out. Chance is 0.5."),
        "auprc": number("AUPRC", help="Chance is the share of targets that succeeded."),
    }
    table(dataset, results, "The finding on each set of labels", columns)
    st.caption(
        "The paper chose these two features on its own labels, so any accuracy on those is "
        "optimistic. The Classifier tab chooses features afresh inside each training fold."
    )


def _finding_ready(dataset: Dataset) -> bool:
    saved, work = saved_finding(dataset), partial(finding, dataset)
    return jobs.ready(saved.path, saved.exists(), work, "Test the finding", automatic=True)


def _verdicts(dataset: Dataset, atlas: str) -> None:
    st.markdown(f"**Do successes have a lower mean and a higher SD in {plain(atlas)}?**")
    if _finding_ready(dataset):
        results = finding(dataset)
        for row in results[results["atlas"] == atlas].itertuples():
            with st.container(border=True, gap="xsmall"):
                st.markdown(f"{plain(row.labels)}: **{row.verdict.lower()}**")
                st.caption(
                    f"{row.successes} successes, {row.failures} failures."
                    if row.verdict == TOO_FEW
                    else f"Mean {row.mean_difference:+.2f} (p = {row.mean_p:.2g}), "
                    f"SD {row.sd_difference:+.2f} (p = {row.sd_p:.2g}), AUROC {row.auroc:.2f}."
                )


def _find_clicked(dataset: Dataset) -> None:
    for target in clicked(st.session_state[_CHART]):
        st.session_state["target"] = dataset.targets.at[target, "symbol"]
