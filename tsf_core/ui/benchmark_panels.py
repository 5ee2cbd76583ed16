"""The cross-validation tabs of the Benchmark page. Folds appear as they finish."""

import streamlit as st

from tsf_core.models.catalogue import HEADLINE, LABELS, MODELS
from tsf_core.models.fits import Subject
from tsf_core.plots import benchmark as plots
from tsf_core.store.dataset import Dataset
from tsf_core.ui import jobs
from tsf_core.ui.display import chart, number, table
from tsf_core.ui.pickers import pick_from
from tsf_core.ui.text import plain
from tsf_core.validation.benchmark import (
    DEFAULT_FACTORS,
    PUBLISHED,
    Benchmark,
    factor_sweep,
    summary,
)
from tsf_core.validation.source_gain import SourceGain
from tsf_core.validation.splits import BACKTEST, RANDOM, SCHEMES, available

METRICS = {
    "auroc": number("AUROC", 3),
    "auprc": number("AUPRC", 3),
    "f_score": number("F-score"),
    "precision_at_30": number("Precision at 30"),
    "recall_at_30": number("Recall at 30"),
}


def _cross_validation(dataset: Dataset, scope: str) -> Benchmark:
    schemes = [s for s in SCHEMES if s != BACKTEST and available(dataset, scope, s)]
    benchmark = Benchmark(dataset, scope, schemes=schemes or [RANDOM])
    jobs.tasks_ready(benchmark.tasks(), "Run the benchmark")
    return benchmark


def overview(dataset: Dataset, scope: str) -> None:
    st.markdown(
        "Random folds flatter: the same targets and near-identical diseases, often of one drug, "
        "fall on both sides. Holding out a whole class or cluster is closer to a new idea."
    )
    if (by_fold := _cross_validation(dataset, scope).by_fold()).empty:
        return
    rows = summary(by_fold)
    chart(dataset, plots.models_by_scheme(rows, PUBLISHED), "Models by scheme")
    columns = {"scheme": "Scheme", "model": "Model", "folds": "Folds"}
    for name, column in METRICS.items():
        columns |= {name: column, f"{name}_sd": number("± SD")}
    table(dataset, rows.replace({"scheme": SCHEMES, "model": LABELS}), "Benchmark", columns)


def by_group(dataset: Dataset, scope: str) -> None:
    if (by_fold := _cross_validation(dataset, scope).by_fold()).empty:
        return
    schemes = sorted(by_fold["scheme"].unique(), key=lambda scheme: scheme == RANDOM)
    scheme = pick_from("Scheme", {SCHEMES[s]: s for s in schemes}, "scheme", width=260)
    rows = by_fold[by_fold["scheme"] == scheme]
    chart(dataset, plots.groups(rows), "Accuracy in each held-out group")
    st.caption(
        "Bars are 95% intervals from 1,000 resamples of targets; dotted lines are chance. Titles "
        "give the group's share. With one kind of outcome only, accuracy is undefined (–)."
    )
    columns = {"fold": "Group", "model": "Model", "n": "Pairs", "launched": "Launched", **METRICS}
    table(dataset, rows.replace({"model": LABELS}), "Accuracy by group", columns)


def curves(dataset: Dataset, scope: str) -> None:
    _cross_validation(dataset, scope)
    benchmark = Benchmark(dataset, scope)
    if (by_fold := benchmark.by_fold()).empty:
        return
    schemes = sorted(by_fold["scheme"].unique(), key=lambda scheme: scheme == BACKTEST)
    with st.container(horizontal=True):
        scheme = pick_from("Scheme", {SCHEMES[s]: s for s in schemes}, "scheme", width=260)
        rows = by_fold[by_fold["scheme"] == scheme]
        fold = pick_from("Held out", {name: name for name in rows["fold"]}, "group", width=420)
    rows = rows[rows["fold"] == fold]
    if rows["auroc"].isna().all():
        st.info("This group has one kind of outcome only, so its curves are undefined.")
    else:
        chart(dataset, plots.roc_and_pr(benchmark.curves(scheme, fold)), "ROC and PR curves")
    columns = {"model": "Model", "n": "Pairs", "launched": "Launched", **METRICS}
    table(dataset, rows.replace({"model": LABELS}), "Accuracy in this group", columns)


def factors(dataset: Dataset, scope: str) -> None:
    st.markdown(
        "BTF on the non-cancer random folds. Its default is where more factors stop paying for "
        "their time."
    )
    sweep = factor_sweep(dataset)
    jobs.tasks_ready(sweep.tasks(), "Run the sweep")
    if len(by_fold := sweep.by_fold()):
        rows = summary(by_fold)
        chart(dataset, plots.factor_sweep(rows, DEFAULT_FACTORS), "Accuracy by number of factors")
        table(dataset, rows, "Factor sweep", {"model": "Factors", "folds": "Folds", **METRICS})


def source_gain(dataset: Dataset, scope: str) -> None:
    if dataset.sources.empty:
        st.info("This dataset has no evidence table. Add one under Data, Import.")
        return
    newest_first = dataset.sources["name"][::-1]
    sources = dict(zip(newest_first, newest_first.index, strict=True))
    source = pick_from("Evidence source", sources, "source", width=300)
    comparison = SourceGain(Subject(dataset, MODELS[HEADLINE], scope), source)
    if jobs.tasks_ready(comparison.tasks(), "Compare with and without it"):
        result = comparison.result()
        st.subheader(f"{plain(result['source'])} {result['verdict']}", anchor=False)
        st.markdown(
            f"{LABELS[HEADLINE]} model on random folds: AUROC {result['auroc_with']:.3f} with it "
            f"and {result['auroc_without']:.3f} without. The gain is {result['gain_auroc']:+.4f} "
            f"(95% interval {result['gain_auroc_low']:+.4f} to {result['gain_auroc_high']:+.4f}). "
            "A very large gain usually means that the source contains the outcome."
        )
