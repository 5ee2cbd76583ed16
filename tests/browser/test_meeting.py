"""A target review from start to finish, as docs/meeting.md tells it."""

import re

from playwright.sync_api import expect

from tsf_core.api import Session
from tsf_core.review.wording import percent

DISEASE = "ulcerative colitis"
NAME = "UC review <b>1</b> ![x](y)"
NOTE = "=1+1 <script>document.title = 'ran'</script> ![x](y) " + "Check the patents. " * 22
# In pixels: the table is a canvas. Its second column holds the buttons, below one row of headings.
FIRST_ADD_BUTTON = {"x": 96, "y": 52}


def button(page, name):
    return page.get_by_role("button", name=name).first


def go(page, title):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()


def ask(page, label, text):
    box = page.get_by_role("searchbox", name=label)
    box.fill(text)
    box.press("Enter")


def wait_until_drawn(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def note(page):
    return page.get_by_role("textbox", name="Note for TNFSF15")


def advance(page):
    return page.get_by_label("Decision for TNFSF15").get_by_role("radio", name="Advance")


def prepare_eight_targets(page):
    go(page, "Rank")
    ask(page, "All targets for this indication", DISEASE)
    table = page.get_by_test_id("stDataFrame")
    table.hover(position=FIRST_ADD_BUTTON)
    wait_until_drawn(page)
    table.click(position=FIRST_ADD_BUTTON, delay=100)
    expect(page.get_by_text("is on your shortlist, which now has 1")).to_be_visible()

    page.reload()  # the list is not saved yet, and must still be there
    go(page, "Shortlist")
    expect(page.get_by_text("1 pair. Not saved yet")).to_be_visible()
    button(page, "Add pairs").click()
    page.get_by_label("Paste lines").fill("TL1A\nTYK2\nNLRP3\nRNF186\nGPR35\nRIPK2\nJAK")
    page.get_by_label("Indication for lines").fill(DISEASE)
    button(page, "Add to the list").click()
    expect(page.get_by_text("'JAK' is unknown or ambiguous")).to_be_visible()
    button(page, "JAK3 Janus kinase 3").click()
    expect(page.get_by_role("textbox", name="Note for")).to_have_count(8)
    expect(page.get_by_text("ambiguous")).to_have_count(0)


def decide_and_save(page):
    note(page).fill(NOTE)
    advance(page).click()
    wait_until_drawn(page)
    button(page, "Save").click()
    page.get_by_role("textbox", name="Name").fill(NAME)
    button(page, "Save shortlist").click()
    expect(page.get_by_role("heading", name=NAME)).to_be_visible()
    page.get_by_role("tab", name="Head to head").click()
    expect(page.get_by_text("true chance of launch is higher")).to_be_visible()


def answer_an_unplanned_question(page):
    go(page, "Lookup")
    ask(page, "Target", "NOD2")
    ask(page, "Indication", "Crohn's")
    expect(page.get_by_role("heading", name="NOD2 in Crohn Disease")).to_be_visible()
    page.get_by_role("tab", name="What if").click()
    supposed = page.get_by_test_id("stMetric").filter(has_text="would be")
    before = supposed.get_by_test_id("stMetricValue").inner_text()
    page.get_by_role("combobox", name="Switch off").click()
    page.get_by_role("option", name="Select all").click()
    expect(supposed.get_by_test_id("stMetricValue")).not_to_have_text(before)
    page.keyboard.press("Escape")

    button(page, "Add to shortlist").click()
    page.get_by_role("link", name="On the shortlist").click()
    expect(page.get_by_text("9 pairs. Saved")).to_be_visible()
    expect(page).to_have_url(re.compile("list=UC"))


def test_a_review_meeting(page, browser, server, serve, public, tmp_path):
    page.goto(server)
    prepare_eight_targets(page)
    decide_and_save(page)
    answer_an_unplanned_question(page)

    # A colleague follows the link to a server just started, which has only what was saved.
    colleague, requests = browser.new_page(), []
    colleague.on("request", lambda request: requests.append(request))
    with serve(public.path.parent.parent, TSF_ACCESS="view") as restarted:
        colleague.goto(page.url.replace(server, restarted))
        colleague.get_by_role("tab", name="Notes and decisions").click()
        expect(note(colleague)).to_have_value(NOTE)
        expect(advance(colleague)).to_be_checked()
        expect(colleague.get_by_text("changed since")).to_have_count(0)
        with colleague.expect_download(timeout=120_000) as download:
            button(colleague, "Meeting pack").click()
        download.value.save_as(pack := tmp_path / "pack.html")
    assert not [request for request in requests if request.url.endswith("/y")]

    reader, fetched = browser.new_context(offline=True).new_page(), []
    reader.on("request", lambda request: fetched.append(request.url))
    reader.goto(pack.as_uri())
    assert (fetched, reader.title()) == ([pack.as_uri()], NAME)
    sheet = reader.locator("section", has=reader.get_by_role("heading", name="TNFSF15 in"))
    forecast = Session(public).lookup("TL1A", DISEASE).forecast
    expect(sheet.locator(".answer")).to_have_text(percent(forecast.probability))
    expect(sheet).to_contain_text(NOTE)
    assert pack.stat().st_size < 200_000
    for paper in ("A4", "Letter"):  # the summary, the comparison, nine pairs and the sources
        assert len(re.findall(rb"/Type /Page\b", reader.pdf(format=paper))) == 12
