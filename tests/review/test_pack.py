import re
from html.parser import HTMLParser

import pandas as pd
import pytest

from tsf_core.api import Session
from tsf_core.models.catalogue import MODELS
from tsf_core.review import wording
from tsf_core.review.pack import meeting_pack
from tsf_core.review.shortlist import row_for
from tsf_core.review.shortlist_review import Review
from tsf_core.sources.tables import NON_CANCER, PAIR, Tables
from tsf_core.store.export import SIMULATED_NOTICE
from tsf_core.store.shortlists import Name, Shortlist

TRICKY = "<script>alert(1)</script> ![x](y) =1+1 {{ 7 * 7 }} </style><img src=y>"


class Pack(HTMLParser):
    """The tags and attributes of a pack, and the text of each section by its id."""

    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self.attributes, self.text = html, set(), set(), {"head": ""}
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}
        if tag == "section":
            self.text[dict(attributes)["id"]] = ""

    def handle_data(self, data):
        section = list(self.text)[-1]
        self.text[section] = re.sub(r"\s+", " ", f"{self.text[section]} {data}")


@pytest.fixture
def agenda(small):
    rows = small.named(small.pipeline.query("status == 'active' and scope == @NON_CANCER").head(2))
    return pd.DataFrame({"target": rows["symbol"], "indication": rows["disease"]}).to_dict(
        "records"
    )


@pytest.fixture
def report(tsf, small, tmp_path):
    def report(rows, *options):
        pd.DataFrame(rows, dtype=object).to_csv(tmp_path / "agenda.csv", index=False)
        file = tmp_path / "pack.html"
        result = tsf("report", tmp_path / "agenda.csv", "-o", file, *options, on=small)
        assert (result.code, result.out) == (0, "")
        return Pack(file.read_text("utf-8"))

    return report


def test_each_pair_has_a_page_that_agrees_with_its_lookup(report, agenda, small):
    pack = report(
        [agenda[0] | {"phase": 3, "note": "Ask chemistry", "decision": "hold"}, agenda[1]]
    )
    assert list(pack.text) == ["head", "summary", "comparison", "pair-1", "pair-2", "basis"]
    hypothesis = Session(small).lookup(**agenda[0], phase=3)
    [page] = [text for text in pack.text.values() if f"2 {hypothesis.title} Hold" in text]
    precedent = hypothesis.explanation.precedents.iloc[0]
    for expected in (
        f"{wording.percent(hypothesis.forecast['probability'])} chance of launch from phase III",
        wording.span(hypothesis.forecast),
        hypothesis.status,
        *hypothesis.explanation.parts.index,
        f"{precedent['symbol']} in {precedent['disease']}",
        *small.sources["name"],
        "balanced score",
        "Ask chemistry",
    ):
        assert expected in page
    assert "different phases" in pack.text["summary"]
    for expected in (small.fingerprint, "Precedent model", "Random folds", NON_CANCER):
        assert expected in pack.text["basis"]
    assert all(SIMULATED_NOTICE in text for text in pack.text.values())


def test_text_stays_text_and_nothing_is_fetched(report, agenda):
    rows = [agenda[0] | {"note": TRICKY, "decision": TRICKY}, {**agenda[1], "target": TRICKY}]
    pack = report(rows, "--title", TRICKY)
    assert pack.text["pair-1"].count(TRICKY) == 3  # the title, the decision and the note
    assert f"The target {TRICKY!r}" in pack.text["summary"]
    assert not pack.tags & {"script", "img", "link", "iframe", "object", "use"}
    assert not any(name == "src" or name.startswith("on") for name in pack.attributes)
    assert not re.search(r"url\(|@import", pack.html)
    assert len(pack.html) < 40_000


def test_a_long_note_and_a_second_opinion_are_given_in_full(report, agenda):
    note = "A long story. " * 60 + "The end."
    pack = report([agenda[0] | {"note": note}, agenda[0] | {"note": "Another view"}])
    assert "The end." not in pack.text["pair-1"]
    assert f"{note} Another note was also given: Another view" in pack.text["notes"]


def test_a_pack_with_nothing_to_score_still_says_why(report, agenda):
    pack = report([{**agenda[0], "target": "QQQQQQQQ"}, agenda[1] | {"phase": 9}])
    assert list(pack.text) == ["head", "summary", "basis"]
    assert "'QQQQQQQQ' is not in this dataset" in pack.text["summary"]
    assert "The phase '9'" in pack.text["summary"]


def test_the_agenda_is_never_overwritten(tsf, small, tmp_path):
    (file := tmp_path / "agenda.csv").write_text("target,indication\nA,B\n")
    assert "would overwrite" in tsf("report", file, "-o", file, on=small).err
    assert file.read_text().startswith("target")


def test_outcomes_alone_and_a_model_with_no_reasons_still_make_a_pack(workspace, small_tables):
    kept = ("about", "targets", "indications", "aliases")
    tables = Tables(
        **{name: getattr(small_tables, name) for name in kept},
        outcomes=small_tables.outcomes.head(300),
    )
    dataset = workspace.save("bare", tables)
    row = row_for(dataset, *dataset.outcomes()[PAIR].iloc[0])
    review = Review(dataset, Shortlist(rows=[row]), MODELS["logistic"])
    page = Pack(meeting_pack(review)).text["pair-1"]
    for expected in ("chance of launch from phase I", "gives no reasons", "No atlas measured"):
        assert expected in page
    assert list(review.sheets()["Targets"]) == ["Target", "Class"]

    unknown = row.model_copy(update={"target": Name(name="QQQQQQQQ")})
    nothing = Review(dataset, Shortlist(rows=[unknown]), review.model)
    assert list(nothing.sheets()) == ["Shortlist", "About"]
