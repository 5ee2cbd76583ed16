"""Options and output that commands share. Results go to standard output, the rest to error."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tsf_core.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

    from tsf_core.api import Session
    from tsf_core.store.dataset import Dataset

DatasetName = Annotated[
    str | None, typer.Option("--dataset", help="The dataset; by default, the one last chosen.")
]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV, and nothing else.")]
Scope = Annotated[Literal["non-cancer", "cancer"], typer.Option(help="Which diseases.")]
ModelName = Annotated[
    str | None,
    typer.Option("--model", help="A model's name or a saved model's id; by default, the best."),
]


def say(message: str) -> None:
    typer.echo(message, err=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that appears with the first report; in a log, a line for each tenth of the work."""
    with ExitStack() as stack:
        draw = cache(lambda: stack.enter_context(_terminal_bar()))
        logged = -1

        def report(done: float, message: str) -> None:
            nonlocal logged
            if sys.stderr.isatty():
                draw()(completed=done, description=message)
            elif message and int(done * 10) != logged:
                logged = int(done * 10)
                say(f"{done:4.0%} {message}")

        yield Progress(report)


@contextmanager
def _terminal_bar() -> Iterator[Callable[..., None]]:
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TextColumn("{task.description}", markup=False),
    )
    with bars.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        yield partial(bar.update, bar.add_task("", total=1))


def open_dataset(name: str | None) -> Dataset:
    from tsf_core.store.export import SIMULATED_NOTICE
    from tsf_core.store.workspace import Workspace

    with progress_bar() as progress:
        dataset = Workspace().open(name, progress)
    if dataset.simulated:
        say(SIMULATED_NOTICE)
    return dataset


@contextmanager
def open_session(name: str | None) -> Iterator[Session]:
    from tsf_core.api import Session

    with progress_bar() as progress:
        yield Session(open_dataset(name), progress)


def print_table(dataset: Dataset, table: pd.DataFrame, csv: bool) -> None:
    from tsf_core.store.export import marked, to_csv

    if csv:
        sys.stdout.write(to_csv(dataset, table))
    elif table.empty:
        typer.echo("No rows.")
    else:
        rows = marked(dataset, table)
        typer.echo(rows.to_string(index=False, na_rep="-", float_format="{:.3g}".format))


def print_counts(dataset: Dataset) -> None:
    from tsf_core.store.inventory import counts

    for label, count in counts(dataset).items():
        typer.echo(f"{count:>12,}  {label.lower()}")
