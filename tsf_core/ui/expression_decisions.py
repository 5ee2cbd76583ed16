"""The Expression page's tabs for decisions: flagged targets, and comparisons."""

from functools import partial

import streamlit as st

from tsf_core.omics import decisions, flagging
from tsf_core.omics.pairs import Pairs, genome_pairs, saved_pairs
from tsf_core.omics.runs import Run
from tsf_core.plots.expression_study import ranges_figure
from tsf_core.store.dataset import Dataset
from tsf_core.ui import jobs
from tsf_core.ui.display import chart, number, percent, table
from tsf_core.ui.expression_panel import show_accuracy
from tsf_core.ui.pickers import pick_many, pick_one
from tsf_core.ui.text import plain

_MAX_LIST_LENGTH = 1000  # characters


def flagged_tab(dataset: Dataset, atlas: str, labels: str) -> None:
    run = _pick_run(dataset, atlas, labels)
    cut_off = flagging.best_cut_off(run)
    flagged = flagging.flagged_targets(dataset, run, cut_off, atlas)
    headline = f"**{len(flagged):,} untested targets have unfavourable expression.** "
    st.markdown((headline if len(flagged) else "") + flagging.describe_cut_off(cut_off))
    if flagged.empty:
        return
    with st.container(width=500):
        classes = pick_many("Target class", flagged["target_class"], "class")
    columns = {
        "symbol": "Target",
        "name": "Name",
        "target_class": "Class",
        "median": number("Balanced score", help="The median over repeats. 0.5 is typical."),
        "low": number("Low", help="The 2.5th percentile over repeats."),
        "high": number("High", help="The 97.5th percentile over repeats."),
        "extrapolated": st.column_config.CheckboxColumn(
            "Extrapolated", help="No past target has similar expression."
        ),
        "launched": st.column_config.CheckboxColumn(
            "Other launch", help="Launched for a cancer, or by a drug with several targets."
        ),
    }
    shown = flagged[flagged["target_class"].isin(classes)] if classes else flagged
    table(dataset, shown, "Targets with unfavourable expression", columns, height=330)


def compare_tab(dataset: Dataset, atlas: str, labels: str) -> None:
    run = _pick_run(dataset, atlas, labels)
    text = st.text_input(
        "Two targets, or a shortlist",
        key="targets",
        placeholder="Symbols or synonyms, separated by commas",
        max_chars=_MAX_LIST_LENGTH,
        bind="query-params",
    )
    targets, problems = decisions.read_targets(dataset, run, text)
    if problems:
        st.warning("  \n".join(map(plain, problems)))
    if targets:
        _comparison(dataset, run, targets)

    st.subheader("Across the genome", anchor=False)
    if pairs := counted_pairs(dataset, run):
        columns = {
            "gap": f"Pairs among {len(run.genes):,} genes, by median balanced score",
            "consistency": st.column_config.NumberColumn("Consistency, at least", format="%d%%"),
            "pairs": st.column_config.NumberColumn("Pairs", format="localized"),
            "share": percent("Share of all pairs"),
        }
        table(dataset, pairs.counts, "Pairs that differ", columns)


def counted_pairs(dataset: Dataset, run: Run) -> Pairs | None:
    """None, and a progress bar, while they are being counted."""
    saved, work = saved_pairs(dataset, run), partial(genome_pairs, dataset, run)
    ready = jobs.ready(saved.path, saved.exists(), work, "Compare all pairs", automatic=True)
    return work() if ready else None


def _comparison(dataset: Dataset, run: Run, targets: list[int]) -> None:
    scores, pairs = st.columns(2)
    with scores:
        figure = ranges_figure(decisions.score_ranges(dataset, run, targets))
        chart(dataset, figure, "Scores of the listed targets")
    with pairs:
        if len(targets) < 2:
            st.caption("Add another target to compare it with.")
            return
        columns = {
            "ahead": "Higher",
            "behind": "Lower",
            "gap": number("Gap", help=f"Under {decisions.CLEAR_GAP} is too close to call."),
            "consistency": percent("Repeats won"),
            "verdict": "Verdict",
        }
        table(dataset, decisions.compare_targets(dataset, run, targets), "Comparison", columns)
    st.caption(
        "Bars hold 95% of repeats. Consistency says that the model keeps its opinion when the "
        "targets are split anew. It is not the chance that the opinion is right."
    )


def _pick_run(dataset: Dataset, atlas: str, labels: str) -> Run:
    models = decisions.decision_models(dataset, labels)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model = pick_one("Scores from", models, "scores") if len(models) > 1 else models[0]
        run = decisions.decision_run(dataset, atlas, labels, model)
        note = f"Scores are from {plain(run.description)}."
        if model == decisions.TWO_FEATURE and decisions.FULL not in models:
            note += " It stands in until the classifier is run “As in the paper”."
        st.caption(note)
    show_accuracy(run.accuracy)
    return run
