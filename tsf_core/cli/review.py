"""Commands that answer a review's questions."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tsf_core.cli.common import (
    Csv,
    DatasetName,
    ModelName,
    Scope,
    open_session,
    print_table,
    say,
)

Several = list[str] | None


def lookup(
    target: str,
    indication: str,
    phase: Annotated[
        int | None, typer.Option(min=1, max=3, help="By default, the current phase, or else 1.")
    ] = None,
    model: ModelName = None,
    dataset: DatasetName = None,
    csv: Csv = False,
) -> None:
    """Forecast one pair, and say why."""
    import pandas as pd

    from tsf_core.review.summary import summary

    with open_session(dataset) as session:
        hypothesis = session.lookup(target, indication, phase=phase, model=model)
    if csv:
        row = pd.DataFrame([{"target": target, "indication": indication, "phase": phase}])
        print_table(session.dataset, session.score(row, model=model), csv)
    else:
        typer.echo(summary(hypothesis))


def score(
    pairs: Annotated[
        Path, typer.Argument(help="A table of target, indication and, if known, phase.")
    ],
    model: ModelName = None,
    dataset: DatasetName = None,
    csv: Csv = False,
) -> None:
    """Forecast every pair in a file. A row that cannot be scored gets a note that says why."""
    with open_session(dataset) as session:
        rows = session.score(pairs, model=model)
    print_table(session.dataset, rows, csv)


def rank(
    indication: Annotated[str | None, typer.Option(help="Rank all targets for this.")] = None,
    target: Annotated[str | None, typer.Option(help="Rank all indications for this.")] = None,
    target_class: Annotated[Several, typer.Option("--class", help="Only these classes.")] = None,
    area: Annotated[Several, typer.Option(help="Only these disease areas.")] = None,
    status: Annotated[Several, typer.Option(help="Only these clinical statuses.")] = None,
    evidence_type: Annotated[Several, typer.Option(help="Only pairs with such evidence.")] = None,
    support: Annotated[
        Literal["either", "evidence", "precedent", "all"],
        typer.Option(help="What a pair needs of its own to be listed."),
    ] = "either",
    order: Annotated[
        Literal["adds", "probability"], typer.Option(help="What the pair adds, or its chance.")
    ] = "adds",
    top: Annotated[
        int | None, typer.Option(min=1, help="Rows to show; by default 20, or all with --csv.")
    ] = None,
    scope: Scope = "non-cancer",
    dataset: DatasetName = None,
    csv: Csv = False,
) -> None:
    """Rank the genome for an indication, or every disease for a target."""
    with open_session(dataset) as session:
        rows = session.rank(
            target=target,
            indication=indication,
            scope=scope,
            classes=target_class or (),
            areas=area or (),
            statuses=status or (),
            evidence_types=evidence_type or (),
            support=support,
            order=order,
        )
    say(f"{len(rows):,} pairs. Probabilities are of launch from phase I.")
    if rows.empty and support != "all":
        say("Only pairs with support of their own are listed. `--support all` lists the rest.")
    print_table(session.dataset, rows.head(top or (len(rows) if csv else 20)), csv)
