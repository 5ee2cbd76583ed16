"""Builds and prepares each dataset, times all that a user waits for, and prints the table."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Annotated

import pandas as pd
import typer
from playwright.sync_api import Browser, ViewportSize

from benchmarks.browser import chromium
from benchmarks.importing import PAPER
from benchmarks.waits.commands import time_api, time_commands, twice
from benchmarks.waits.pages import first_start, time_link, time_pages
from benchmarks.waits.questions import Timing
from tsf_core.store.workspace import BUILT_IN, SIMULATED, Workspace

PROJECTOR = ViewportSize(width=1366, height=768)
GOALS = {
    "A new pair in Lookup": 0.3,
    "Page": 1,
    "tsf lookup": 1.5,
    "tsf --help": 0.3,
    "Server start to first forecast": 4,
    "First start ever": 30,
}


def timings(browser: Browser, workspace: Workspace, name: str) -> Iterator[Timing]:
    home, studies = workspace.root, name in BUILT_IN  # at full size they would take an hour
    if name == SIMULATED:
        with browser.new_page() as page:
            yield first_start(page)
    if name in BUILT_IN:
        yield "tsf build", twice(home, "build", name)
    elif name == "full":
        workspace.save(name, PAPER.tables())
    for part in ["forecasts", "maps", *(["benchmark", "expression"] if studies else [])]:
        yield f"tsf prepare, {part}", twice(home, "prepare", "--only", part, "--dataset", name)
    dataset = workspace.open(name)
    with browser.new_page(viewport=PROJECTOR) as page:
        yield time_link(page, dataset, home)
    with browser.new_page(viewport=PROJECTOR) as page:
        yield from time_pages(page, dataset, home)
    yield from time_commands(dataset, home, studies=studies)
    yield from time_api(dataset, home, studies=studies)


def cell(times: list[float], goal: float | None) -> str:
    cold, warm = times[0], median(times[1:] or times)
    figures = [f"{each:,.{2 if each < 10 else 0}f}" for each in (cold, warm)[: len(times)]]
    return " / ".join(figures) + (f" ({warm / goal:.1f}×)" if goal else "")


def main(
    home: Annotated[Path, typer.Argument(help="A workspace of its own, which may be reused")],
    datasets: Annotated[list[str], typer.Argument(help="Of simulated, public and full")],
) -> None:
    """Time every page in a real browser, every command and the Python API, cold and warm."""
    home.mkdir(parents=True, exist_ok=True)
    cells: dict[str, dict[str, str]] = {}
    with chromium() as browser:
        for name in datasets:
            for what, times in timings(browser, Workspace(home), name):
                goal = GOALS.get(what.partition(":")[0])
                cells.setdefault(what, {"Goal": f"{goal or '–'}"})[name] = cell(times, goal)
                print(name, what, cells[what][name], file=sys.stderr)
    table = pd.DataFrame(cells).T.fillna("")
    rows = [["Seconds, cold / warm", *table], ["---"] * (table.shape[1] + 1), *table.itertuples()]
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


if __name__ == "__main__":
    typer.run(main)
