"""Ten viewers look pairs up at once while a fit runs. Every answer is checked against the API.

python -m benchmarks.viewers HOME
"""

import sys
from pathlib import Path

import psutil
from playwright.sync_api import Page, expect

from benchmarks.browser import chromium, serving
from benchmarks.waits.questions import questions
from tsf_core.api import Session
from tsf_core.review.prepare import prepare
from tsf_core.review.wording import percent, span
from tsf_core.store.workspace import Workspace

VIEWERS, ROUNDS = 10, 5


def type_pair(page: Page, target: str, indication: str) -> None:
    for label, text in (("Target", target), ("Indication", indication)):
        box = page.get_by_role("searchbox", name=label)
        box.fill(text)
        box.press("Enter")


def main(folder: str) -> None:
    session = Session(Workspace(folder).open("public"))
    prepare(session.dataset, ["forecasts"])
    expect.set_options(timeout=60_000)
    with serving(Path(folder).resolve()) as server, chromium() as browser:
        owner, *viewers = (browser.new_page() for _ in range(VIEWERS + 1))
        owner.goto(f"{server.url}/model?dataset=public&burn_in=100000")
        owner.get_by_role("button", name="Fit", exact=True).click()
        for page in viewers:
            page.goto(f"{server.url}/?dataset=public")
        for number in range(ROUNDS):
            pairs = questions(session.dataset, VIEWERS, seed=number).to_numpy()
            for page, pair in zip(viewers, pairs, strict=True):
                type_pair(page, *pair)
            for page, pair in zip(viewers, pairs, strict=True):
                truth = session.lookup(*pair)
                expect(page.get_by_role("heading", name=truth.title)).to_be_visible()
                answer = f"{percent(truth.forecast['probability'])} ({span(truth.forecast)})"
                expect(page.get_by_test_id("stMetricValue").first).to_have_text(answer)
                expect(page.get_by_test_id("stException")).to_have_count(0)
            megabytes = psutil.Process(server.pid).memory_info().rss / 1e6
            print(f"Round {number + 1}: {VIEWERS} right answers, server at {megabytes:.0f} MB")
        owner.get_by_role("button", name="Cancel").click()  # so the fit ran throughout
        expect(owner.get_by_text("Cancelled")).to_be_visible()


if __name__ == "__main__":
    main(sys.argv[1])
