"""Commands that measure how far to trust the models."""

from typing import Annotated, Literal

import typer

from tsf_core.cli.common import (
    Csv,
    DatasetName,
    ModelName,
    Scope,
    open_dataset,
    open_session,
    print_table,
    progress_bar,
    say,
)
from tsf_core.errors import UserError

_NOT_FROZEN = "The evidence was not frozen before the outcomes."


def benchmark(
    scheme: Annotated[
        list[str] | None,
        typer.Option(help="random, target-class, disease-cluster or backtest; by default, all."),
    ] = None,
    model: Annotated[list[str] | None, typer.Option(help="By default, all.")] = None,
    summary: Annotated[bool, typer.Option("--summary", help="Mean and SD over folds.")] = False,
    scope: Scope = "non-cancer",
    dataset: DatasetName = None,
    csv: Csv = False,
) -> None:
    """Accuracy on held-out outcomes: a row for each scheme, model and fold. Resumes if stopped."""
    from tsf_core.validation import benchmark as validation

    with open_session(dataset) as session:
        rows = session.benchmark(schemes=scheme or (), models=model or (), scope=scope)
    say(_NOT_FROZEN)
    print_table(session.dataset, validation.summary(rows) if summary else rows, csv)


def backtest(
    show: Annotated[
        Literal["accuracy", "differences", "forward", "calibration"],
        typer.Option(
            help="By phase, with plain rules; paired leads; given phase; or held-out error."
        ),
    ] = "accuracy",
    scope: Scope = "non-cancer",
    dataset: DatasetName = None,
    csv: Csv = False,
) -> None:
    """The backtest in detail."""
    import pandas as pd

    from tsf_core.models.catalogue import HEADLINE, MODELS
    from tsf_core.models.fits import Subject
    from tsf_core.review.forecaster import forecaster
    from tsf_core.validation.backtest import Backtest
    from tsf_core.validation.calibration import errors_by_scheme
    from tsf_core.validation.forward import Forward

    test = Backtest(open_dataset(dataset), scope)
    subject = Subject(test.dataset, MODELS[HEADLINE], scope)
    with progress_bar() as progress:
        if show == "calibration":
            forecaster(subject).prepare(progress=progress)
        else:
            say(test.design_sentence())
            test.run(progress)
    tables = {
        "accuracy": test.results,
        "differences": lambda: test.differences(HEADLINE),
        "forward": lambda: pd.DataFrame([Forward(subject).summary()]),
        "calibration": lambda: errors_by_scheme(subject),
    }
    print_table(
        test.dataset, tables[show]().drop(columns=["label", "is_rule"], errors="ignore"), csv
    )


def factors(dataset: DatasetName = None, csv: Csv = False) -> None:
    """BTF's accuracy on random folds, by its number of factors."""
    from tsf_core.validation.benchmark import factor_sweep, summary

    sweep = factor_sweep(open_dataset(dataset))
    with progress_bar() as progress:
        rows = summary(sweep.run(progress))
    print_table(sweep.dataset, rows.rename(columns={"model": "factors"}), csv)


def source_gain(
    source: str,
    model: ModelName = None,
    scope: Scope = "non-cancer",
    dataset: DatasetName = None,
    csv: Csv = False,
) -> None:
    """Whether an evidence source improves accuracy on random folds."""
    from tsf_core.models.fits import Subject, find_model
    from tsf_core.names.choices import chosen_from
    from tsf_core.store.tasks import run_tasks
    from tsf_core.validation.source_gain import SourceGain

    data = open_dataset(dataset)
    names = data.sources["name"]
    [key] = names.index[names.isin(chosen_from(names, [source]))]
    comparison = SourceGain(Subject(data, find_model(data, model), scope), key)
    with progress_bar() as progress:
        run_tasks(comparison.tasks(), progress)
    print_table(data, comparison.result().to_frame().T.infer_objects(), csv)


def phases(
    model: ModelName = None,
    promising: Annotated[
        bool, typer.Option("--promising", help="List the trials above the cut-off instead.")
    ] = False,
    precision: Annotated[
        float, typer.Option(min=0, max=1, help="That the cut-off must give.")
    ] = 0.8,
    area: Annotated[list[str] | None, typer.Option(help="Only these disease areas.")] = None,
    target_class: Annotated[list[str] | None, typer.Option("--class", help="Only these.")] = None,
    scope: Scope = "non-cancer",
    dataset: DatasetName = None,
    csv: Csv = False,
) -> None:
    """Whether pairs in later phases score higher: a rank-sum test for each two phases."""
    from tsf_core.models.fits import Subject, find_model
    from tsf_core.review import trials
    from tsf_core.review.forecaster import forecaster
    from tsf_core.store.browse import among
    from tsf_core.validation.phases import compare_phases, cutoff, in_trials

    data = open_dataset(dataset)
    subject = Subject(data, find_model(data, model), scope)
    with progress_bar() as progress:
        pairs = among(data, in_trials(subject, progress), area or (), target_class or ())
        if pairs.empty:
            raise UserError("No pair is in phase I to III here.")
        if not promising:
            rows = compare_phases(pairs)
        else:
            forecaster(subject).prepare(pairs, progress)
            found = cutoff(subject, precision)
            say(trials.cutoff_sentence(found, precision))
            rows = trials.promising(subject, pairs, found)
            rows = rows[["symbol", "disease", "phase", "score", "probability", "low", "high"]]
    print_table(data, rows.rename(columns={"symbol": "target", "disease": "indication"}), csv)


def latent_map(
    of: Literal["indication", "target"] = "indication",
    perplexity: Annotated[int, typer.Option(min=10, max=50)] = 30,
    scope: Scope = "non-cancer",
    dataset: DatasetName = None,
    csv: Csv = False,
) -> None:
    """The t-SNE map's coordinates, and how well it agrees with groups that it was not told."""
    from tsf_core.validation.maps import LatentMap

    latent = LatentMap(open_dataset(dataset), of, scope, perplexity=perplexity)
    with progress_bar() as progress:
        latent.compute(progress)
    say(latent.agreement_sentence())
    print_table(latent.dataset, latent.points, csv)
