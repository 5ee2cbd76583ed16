"""Every page, tab and filter, in a real browser."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import pandas as pd
from playwright.sync_api import Page

from app import PAGES
from benchmarks.browser import serving
from benchmarks.waits.questions import Timing, questions
from tsf_core.store.dataset import Dataset

FILTERS = {"Rank": "class", "Evidence": "class", "Trials": "area"}
TYPING = 3000  # milliseconds from the start page to the first name
_WATCH = """() => {
    const app = document.querySelector('[data-testid=stApp]');
    window.began = window.ended = null;
    for (const kind of ['keydown', 'click'])
        addEventListener(kind, () => window.began = performance.now(), true);
    let ran = false, changed = null;
    const changes = new MutationObserver(records => {
        ran ||= records.some(record => record.type === 'attributes');
        changed = performance.now();
    });
    const attributeFilter = ['data-test-script-state'];
    changes.observe(app, {attributeFilter, childList: true, subtree: true});
    const watch = setInterval(() => {
        if (app.dataset.testScriptState !== 'notRunning') return;
        if (document.querySelector('[data-testid=stSkeleton]')) return;
        // A very short run is drawn in one go, and never shown as running.
        const still = window.began && changed > window.began && performance.now() - changed > 2000;
        if (ran || still) {
            window.ended = ran ? performance.now() : changed;
            clearInterval(watch);
            changes.disconnect();
        }
    }, 5);
}"""


def drawn(page: Page, action: Callable[[], object]) -> float:
    """Seconds until the run that `action` sets off has ended and its charts are in place."""
    page.evaluate(_WATCH)
    action()
    page.wait_for_function("window.ended", polling=50, timeout=30_000)
    return float(page.evaluate("window.ended - window.began")) / 1000


def await_text(page: Page, text: str) -> None:
    """Playwright's own waits look only twice a second, which would be counted."""
    shown = "text => document.body.textContent.includes(text)"
    page.wait_for_function(shown, arg=text, polling=50, timeout=300_000)


def ask(page: Page, label: str, text: str) -> float:
    box = page.get_by_role("searchbox", name=label).first
    box.fill(text)
    return drawn(page, partial(box.press, "Enter"))


def visit(page: Page, title: str) -> float:
    links = page.get_by_test_id("stSidebarNav").get_by_role
    drawn(page, links("link", name="Model" if title == "Data" else "Data").click)
    return drawn(page, links("link", name=title).click)


def widen_filter(page: Page, key: str) -> float:
    page.locator(f".st-key-{key}").get_by_role("combobox").press("ArrowDown")
    taken = drawn(page, page.get_by_role("option").nth(1).click)  # the first selects all
    page.keyboard.press("Escape")
    return taken


def add_to_shortlist(page: Page, pairs: pd.DataFrame) -> float:
    page.get_by_label("Paste lines").fill(pairs.to_csv(sep="\t", header=False, index=False))
    return drawn(page, page.get_by_role("button", name="Add to the list").click)


def time_page(page: Page, title: str, pairs: pd.DataFrame) -> Iterator[Timing]:
    yield f"Page: {title}", [visit(page, title) for _ in range(4)]
    if title == "Rank":
        names = pairs["indication"][1:5]
        yield "Page: Rank, a new disease", [ask(page, "All targets", name) for name in names]
    if title == "Shortlist":
        yield "Page: Shortlist, adding 8 pairs", [add_to_shortlist(page, pairs[:8])]
    tabs = page.get_by_role("tab").all()
    rounds = [[drawn(page, tab.click) for tab in [*tabs[1:], *tabs[:1]]] for _ in range(4)]
    for tab, times in zip(tabs[1:], zip(*rounds, strict=True), strict=False):
        yield f"Page: {title}, {tab.inner_text()}", list(times)
    if key := FILTERS.get(title):
        yield f"Page: {title}, a filter", [widen_filter(page, key) for _ in range(4)]


def time_link(page: Page, dataset: Dataset, home: Path) -> Timing:
    """From launching the server to the forecast that a link names."""
    link = urlencode({"dataset": dataset.name, **questions(dataset, 1).iloc[0]})
    start = time.perf_counter()
    with serving(home) as server:
        page.goto(f"{server.url}/?{link}")
        await_text(page, "Chance of launch from phase")
        return "Server start to first forecast", [time.perf_counter() - start]


def time_lookup(page: Page, dataset: Dataset, pairs: pd.DataFrame) -> Iterator[Timing]:
    await_text(page, "Base rates")
    page.wait_for_timeout(TYPING)
    ask(page, "Target", pairs["target"].iloc[0])
    first = ask(page, "Indication", pairs["indication"].iloc[0])
    later = [ask(page, "Target", name) for name in pairs["target"][1:13]]
    yield "A new pair in Lookup", [first, *later]
    untried = dataset.targets["symbol"].drop(dataset.pipeline["target"]).sample(6, random_state=0)
    yield "A new pair in Lookup: an untried target", [ask(page, "Target", n) for n in untried]


def time_pages(page: Page, dataset: Dataset, home: Path) -> Iterator[Timing]:
    pairs = questions(dataset, 40).drop_duplicates("target").drop_duplicates("indication")
    with serving(home) as server:
        page.goto(f"{server.url}/?{urlencode({'dataset': dataset.name})}")
        yield from time_lookup(page, dataset, pairs)
        for title in [title for pages in PAGES.values() for _, title, _ in pages][1:]:
            yield from time_page(page, title, pairs)


def first_start(page: Page) -> Timing:
    """An empty workspace and no compiled kernels, to both models' forecasts."""
    start = time.perf_counter()
    with (
        TemporaryDirectory() as home,
        serving(Path(home), NUMBA_CACHE_DIR=home, TSF_MIRROR="") as server,
    ):
        page.goto(server.url)
        page.get_by_role("link", name="SIMGENE").first.click()
        await_text(page, "BTF model:")
        return "First start ever", [time.perf_counter() - start]
