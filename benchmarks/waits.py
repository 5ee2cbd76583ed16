"""Time all that a user waits for: pages in a real browser, commands and the Python API.

    python -m benchmarks.waits HOME [simulated] [public] [full]

HOME is a workspace of its own, which is prepared first and may be reused. Cold is the first time
in a new process, and warm the median of the next three; for a command, its second run. Prints a
Markdown table.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import pandas as pd
from playwright.sync_api import Page

import tsf_core
from app import PAGES
from benchmarks.browser import chromium, serving
from tsf_core.models.catalogue import HEADLINE, MODELS
from tsf_core.models.fits import Subject
from tsf_core.review.forecaster import forecaster
from tsf_core.review.prepare import prepare
from tsf_core.sources.simulated import Simulation
from tsf_core.store.dataset import Dataset
from tsf_core.store.workspace import Workspace
from tsf_core.validation.maps import LatentMap

FULL = Simulation(targets=21_437, indications=2211, pairs=9000, sources=17, evidence=3_000_000)
GOALS = {
    "A new pair in Lookup": 0.3,
    "tsf lookup": 1.5,
    "tsf --help": 0.3,
    "Server start to first forecast": 4,
    "First start ever": 30,
}
PAGE_GOAL = 1
FORECAST = "Chance of launch from phase"
Timing = tuple[str, list[float]]  # cold, then warm


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def prepared(workspace: Workspace, name: str) -> Dataset:
    if name == "full" and name not in workspace.names():
        workspace.save(name, FULL.tables())
    dataset = workspace.open(name)
    if name == "public":
        prepare(dataset)
    else:  # only what the pages compute unasked
        forecaster(Subject(dataset, MODELS[HEADLINE])).prepare()
        forecaster(Subject(dataset, MODELS["btf"])).prepare(dataset.outcomes()[:0])
        LatentMap(dataset).compute()
    return dataset


def questions(dataset: Dataset, count: int, seed: int = 0) -> pd.DataFrame:
    """Pairs on record whose target and disease have a history, by name."""
    rows = dataset.pipeline.query("scope == 'non-cancer'")
    new = forecaster(Subject(dataset, MODELS[HEADLINE])).is_new(rows)
    rows = dataset.named(rows[~new["target"] & ~new["indication"]])
    rows = rows.sample(count, replace=count > len(rows), random_state=seed)
    return pd.DataFrame({"target": rows["symbol"], "indication": rows["disease"]})


def drawn(page: Page, action: Callable[[], object]) -> float:
    """Seconds until the run that `action` sets off has ended and its charts are in place."""
    page.evaluate(
        """() => {
            const app = document.querySelector('[data-testid=stApp]');
            window.began = window.ended = null;
            for (const kind of ['keydown', 'click'])
                addEventListener(kind, () => window.began = performance.now(), true);
            let ran = false;
            const watch = setInterval(() => {
                const running = app.dataset.testScriptState !== 'notRunning';
                ran ||= running;
                if (ran && !running && !document.querySelector('[data-testid=stSkeleton]')) {
                    window.ended = performance.now();
                    clearInterval(watch);
                }
            }, 5);
        }"""
    )
    action()
    page.wait_for_function("window.ended", polling=50, timeout=30_000)
    return float(page.evaluate("window.ended - window.began")) / 1000


def ask(page: Page, label: str, text: str) -> float:
    box = page.get_by_role("searchbox", name=label).first
    box.fill(text)
    return drawn(page, partial(box.press, "Enter"))


def time_pages(page: Page, dataset: Dataset, home: Path) -> Iterator[Timing]:
    pairs = questions(dataset, 40).drop_duplicates("target").drop_duplicates("indication")
    start = time.perf_counter()
    with serving(home) as server:
        page.goto(f"{server.url}/?{urlencode({'dataset': dataset.name, **pairs.iloc[0]})}")
        page.get_by_text(FORECAST).first.wait_for()
        yield "Server start to first forecast", [time.perf_counter() - start]
        page.get_by_text("BTF model:").wait_for()
        yield "A new pair in Lookup", [ask(page, "Target", each) for each in pairs["target"][1:5]]

        def click(role: str, name: str) -> float:
            area = page.get_by_test_id("stSidebarNav" if role == "link" else "stMain")
            return drawn(
                page, area.get_by_role("link" if role == "link" else "tab", name=name).first.click
            )

        def visit(title: str) -> float:
            click("link", "Lookup" if title == "Data" else "Data")
            return click("link", title)

        for title in [title for pages in PAGES.values() for _, title, _ in pages][1:]:
            yield f"Page: {title}", [visit(title) for _ in range(4)]
            if title == "Rank":
                names = pairs["indication"][1:5]
                yield "Page: Rank, new disease", [ask(page, "All targets", n) for n in names]
            tabs = page.get_by_role("tab").all_inner_texts()
            rounds = [[click("tab", tab) for tab in [*tabs[1:], *tabs[:1]]] for _ in range(4)]
            for tab, times in zip(tabs[1:], zip(*rounds, strict=True), strict=False):
                yield f"Page: {title}, {tab}", list(times)


def time_commands(dataset: Dataset, home: Path) -> Iterator[Timing]:
    target, indication = questions(dataset, 1).iloc[0]
    for count in (8, 10_000):
        questions(dataset, count).to_csv(home / f"{count}.csv", index=False)
    commands = {
        "--help": ["--help", "lookup"],
        "lookup": ["lookup", target, indication],
        "score, 8 pairs": ["score", home / "8.csv"],
        "score, 10,000 pairs": ["score", home / "10000.csv", "--csv"],
        "rank": ["rank", "--indication", indication],
        "report, 8 pairs": ["report", home / "8.csv", "-o", home / "pack.html"],
        **{name: [name] for name in ("fit", "phases", "map", "rates")},
    }
    if dataset.name == "public":
        commands |= {name: [name] for name in ("benchmark", "backtest", "factors", "expression")}
    tsf, variables = Path(sys.executable).with_name("tsf"), {**os.environ, "TSF_HOME": str(home)}
    for name, arguments in commands.items():
        line = [str(word) for word in (tsf, *arguments, "--dataset", dataset.name)]
        run = partial(subprocess.run, line, env=variables, check=True, capture_output=True)
        yield f"tsf {name}", [seconds(run) for _ in range(2)]


def time_api(dataset: Dataset, home: Path) -> Iterator[Timing]:
    session = tsf_core.load(dataset.name, home=home)
    calls: dict[str, Callable[[pd.DataFrame], object]] = {
        "lookup": lambda pairs: session.lookup(*pairs.iloc[0]).explanation,
        "score, 10,000 pairs": session.score,
        "rank": lambda pairs: session.rank(indication=pairs["indication"].iloc[0]),
    }
    for name, call in calls.items():
        asked = [questions(dataset, 10_000, seed) for seed in range(1, 5)]
        yield f"API: {name}", [seconds(partial(call, pairs)) for pairs in asked]


def first_start(page: Page) -> float:
    """An empty workspace and no compiled kernels, to both models' forecasts."""
    start = time.perf_counter()
    with (
        TemporaryDirectory() as home,
        serving(Path(home), NUMBA_CACHE_DIR=home, TSF_MIRROR="") as server,
    ):
        page.goto(server.url)
        page.get_by_role("link", name="SIMGENE").first.click()
        page.get_by_text("BTF model:").wait_for(timeout=300_000)
        return time.perf_counter() - start


def main(folder: str, *names: str) -> None:
    home, names = Path(folder).resolve(), names or ("simulated", "public", "full")
    datasets = [prepared(Workspace(home), name) for name in names]
    cells: dict[str, dict[str, str]] = {}

    def record(what: str, name: str, times: list[float]) -> None:
        cold, warm = times[0], median(times[1:] or times)
        goal = GOALS.get(what) or (PAGE_GOAL if what.startswith("Page") else None)
        text = f"{cold:.2f}" + (f" / {warm:.2f}" if times[1:] else "")
        cells.setdefault(what, {"Goal": f"{goal or '–'}"})[name] = text + (
            f" ({warm / goal:.1f}×)" if goal else ""
        )
        print(name, what, cells[what][name], file=sys.stderr)

    with chromium() as browser:
        record("First start ever", "simulated", [first_start(browser.new_page())])
        for dataset in datasets:
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            stages = (
                time_pages(page, dataset, home),
                time_commands(dataset, home),
                time_api(dataset, home),
            )
            for what, times in (timing for stage in stages for timing in stage):
                record(what, dataset.name, times)
            page.close()
    table = pd.DataFrame(cells).T.fillna("")
    rows = [["Seconds, cold / warm", *table], ["---"] * (table.shape[1] + 1), *table.itertuples()]
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
