"""`tsf expression`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tsf_core.cli.common import Csv, DatasetName, open_dataset, print_table, progress_bar, say
from tsf_core.errors import UserError
from tsf_core.omics.design import Design, design_for

if TYPE_CHECKING:
    import pandas as pd

    from tsf_core.omics.runs import Run
    from tsf_core.store.dataset import Dataset

Show = Literal[
    "statistics",
    "models",
    "features",
    "finding",
    "screen",
    "tests",
    "collections",
    "flagged",
    "pairs",
]
_SHOW = (
    "From the classifier: statistics, models, features. The two-feature result on every set of "
    "labels: finding. From the feature screen: screen, tests, collections. For decisions: "
    "flagged, pairs."
)


def expression(
    dataset_name: DatasetName = None,
    show: Annotated[Show, typer.Option(help=_SHOW, metavar="TABLE")] = "statistics",
    compare: Annotated[
        str | None, typer.Option(help="Compare these targets instead, separated by commas.")
    ] = None,
    labels: Annotated[
        str | None, typer.Option(help="Which successes and failures; by default, the paper's.")
    ] = None,
    atlas: Annotated[str | None, typer.Option(help="The two-feature model's atlas.")] = None,
    model: Annotated[
        Literal["two-feature", "classifier"] | None,
        typer.Option(help="Whose scores to decide on; by default, the full classifier's if saved."),
    ] = None,
    variant: Annotated[
        Literal["standard", "entropy", "loose"],
        typer.Option(help="Add entropy as a feature, or accept any uncorrected p under 0.05."),
    ] = "standard",
    full: Annotated[
        bool, typer.Option("--full", help="Run the paper's design. It is saved, and resumes.")
    ] = False,
    repeats: Annotated[int | None, typer.Option(min=1, help="Of the outer loop.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The classifier's seed.")] = 0,
    csv: Csv = False,
) -> None:
    """Test whether expression and annotations foretell phase III success (Rouillard 2018)."""
    from tsf_core.omics.atlas import load_atlas
    from tsf_core.omics.labels import load_labels

    dataset = open_dataset(dataset_name)
    atlas, labels = load_atlas(dataset, atlas).name, load_labels(dataset, labels).name
    design = replace(design_for(variant, full=full), seed=seed)
    design = replace(design, repeats=repeats or design.repeats)
    if model is None and (repeats or design != Design()):
        model = "classifier"  # a design was asked for
    if compare is not None:
        table = _compare(dataset, _decision_run(dataset, atlas, labels, design, model), compare)
    elif show in ("flagged", "pairs"):
        run = _decision_run(dataset, atlas, labels, design, model)
        table = _decision(dataset, run, atlas, show)
    elif show in ("statistics", "models", "features"):
        table = _classifier(dataset, labels, design, show)
    else:
        table = _screen(dataset, labels, show)
    print_table(dataset, table, csv)


def _classifier(dataset: Dataset, labels: str, design: Design, show: Show) -> pd.DataFrame:
    from tsf_core.omics.nested import NestedStudy
    from tsf_core.omics.performance import statistics

    say(f"Labels: {labels}. Design: {design}.")
    with progress_bar() as progress:
        nested = NestedStudy(dataset, labels, design).compute(progress)
    say(str(nested.run.accuracy))
    say(f"{nested.null_folds} of {len(nested.folds)} folds had no significant feature.")
    if show == "statistics":
        return statistics(nested.run)
    return nested.model_counts() if show == "models" else nested.feature_counts()


def _screen(dataset: Dataset, labels: str, show: Show) -> pd.DataFrame:
    from tsf_core.omics.finding import finding
    from tsf_core.omics.screen import ScreenStudy

    with progress_bar() as progress:
        if show == "finding":
            return finding(dataset, progress)
        screen = ScreenStudy(dataset, labels).compute(progress)
    if show == "screen":
        return screen.significant.drop(columns=["merged", "smallest_p", "exact", "significant"])
    return screen.features if show == "tests" else screen.collections


def _decision_run(
    dataset: Dataset, atlas: str, labels: str, design: Design, model: str | None
) -> Run:
    from tsf_core.omics.decisions import TWO_FEATURE, decision_run
    from tsf_core.omics.nested import NestedStudy

    if model == "classifier":
        with progress_bar() as progress:
            run = NestedStudy(dataset, labels, design).compute(progress).run
    else:
        run = decision_run(dataset, atlas, labels, TWO_FEATURE if model else None)
    say(f"Labels: {labels}. Balanced scores, on which 0.5 is typical, from {run.description}.")
    say(str(run.accuracy))
    return run


def _decision(dataset: Dataset, run: Run, atlas: str, show: Show) -> pd.DataFrame:
    from tsf_core.omics import decisions, flagging
    from tsf_core.omics.pairs import genome_pairs

    if show == "flagged":
        cut_off = flagging.best_cut_off(run)
        say(flagging.describe_cut_off(cut_off))
        return flagging.flagged_targets(dataset, run, cut_off, atlas)
    for note in decisions.missing_levels(run):
        say(note)
    with progress_bar() as progress:
        return genome_pairs(dataset, run, progress).counts


def _compare(dataset: Dataset, run: Run, text: str) -> pd.DataFrame:
    from tsf_core.omics.decisions import compare_targets, read_targets

    targets, problems = read_targets(dataset, run, text)
    for problem in problems:
        say(problem)
    if len(targets) < 2:
        raise UserError("A comparison needs two targets with expression data.")
    return compare_targets(dataset, run, targets)
