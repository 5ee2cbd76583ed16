import csv
from dataclasses import replace
from io import BytesIO, StringIO

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from tsf_core.errors import UserError
from tsf_core.models.catalogue import HEADLINE, MODELS
from tsf_core.review import shortlist_edits as edits
from tsf_core.review.shortlist import key_of, located, name_of, obstacle, row_for, rows_from
from tsf_core.review.shortlist_review import Review
from tsf_core.sources.tables import PAIR
from tsf_core.sources.user.pairs import parse_pairs, read_pairs
from tsf_core.store.export import to_csv, to_workbook
from tsf_core.store.shortlists import Chance, Name, Row, Shortlist

TRICKY = ["<script>alert(1)</script>", "![x](y)", "=1+1", "{=1+1}", "@SUM(1)", "#N/A"]


def row(target, indication="Asthma", **fields):
    return Row(target=Name(name=target), indication=Name(name=indication), **fields)


def listing(*rows):
    return edits.added(Shortlist(), rows)


def texts(row, field):
    return {getattr(row, field), *(each.value for each in row.conflicts if each.field == field)}


def test_edits_to_different_rows_or_fields_merge():
    start = listing(il6 := row("IL6"), tnf := row("TNF"))
    now = edits.edited(start, il6, note="Mine")
    now = edits.edited(now, il6, decision="Hold")
    now = edits.edited(now, tnf, note="Theirs")
    assert [(r.note, r.decision, r.conflicts) for r in now.rows] == [
        ("Mine", "Hold", ()),
        ("Theirs", "", ()),
    ]


def test_two_notes_on_one_pair_are_both_kept_until_someone_chooses():
    first = edits.edited(listing(il6 := row("IL6")), il6, note="First")
    both = edits.edited(first, il6, note="Second")
    [disputed] = both.rows
    assert texts(disputed, "note") == {"First", "Second"}
    [chosen] = edits.resolved(both, disputed, disputed.conflicts[0], note="First").rows
    assert (chosen.note, chosen.conflicts) == ("First", ())
    # One who has seen the first note, or who writes the same, is in no conflict.
    assert not edits.edited(first, first.rows[0], note="Second").rows[0].conflicts
    assert not edits.edited(first, il6, note="First").rows[0].conflicts


def test_an_edit_outlives_a_removal_in_either_order():
    start = listing(il6 := row("IL6"))
    assert not edits.removed(start, il6).rows
    for now in (
        edits.removed(edits.edited(start, il6, note="Keep"), il6),
        edits.edited(edits.removed(start, il6), il6, note="Keep"),
    ):
        assert [(r.note, r.conflicts) for r in now.rows] == [("Keep", (edits.REMOVED,))]
        assert not edits.removed(now, now.rows[0]).rows


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from(["note", "add", "remove"]))))
def test_no_note_is_lost_to_people_who_have_not_seen_it(actions):
    now = start = listing(row("A"), row("B"), row("C"))
    written = set()
    for number, (place, action) in enumerate(actions):
        seen, note = start.rows[place], f"Note {number}"
        if action == "remove":
            now = edits.removed(now, seen)
            continue
        written.add(note)
        if action == "note":
            now = edits.edited(now, seen, note=note)
        else:
            now = edits.added(now, [row(seen.target.name, note=note)])
    assert written <= {text for each in now.rows for text in texts(each, "note")}


def test_a_name_mended_into_a_listed_pair_joins_it():
    start = listing(row("JAK1", note="Old"), vague := row("JAK", note="New", decision="Hold"))
    [joined] = edits.edited(start, vague, target=Name(name="JAK1")).rows
    assert (texts(joined, "note"), joined.decision) == ({"Old", "New"}, "Hold")


def test_one_fix_mends_every_row_with_that_name():
    start = listing(row("IL6", "UC?"), row("TNF", "UC?"), row("TNF"))
    now = edits.renamed(start, start, "indication", Name(name="UC?"), Name(name="Colitis"))
    assert [each.indication.name for each in now.rows] == ["Colitis", "Colitis", "Asthma"]


def test_a_list_has_a_limit():
    with pytest.raises(UserError, match="up to 200"):
        listing(*(row(f"GENE{number}") for number in range(201)))


def test_every_line_is_kept_and_says_why_it_is_unusable(small):
    disease = small.indications.at[0, "name"]
    lines = f"simgene1\nSIMGENE2\t{disease}\t2\nSIMGEN\nSIMGENE3\tzzzz\nSIMGENE4\t{disease}\t7"
    shortlist = listing(*rows_from(small, parse_pairs(lines), disease))
    assert located(small, shortlist).fillna(0).to_numpy().tolist() == [[0, 0, 0], [1, 0, 2]]
    reasons = [obstacle(small, each) for each in shortlist.rows[2:]]
    for reason, words in zip(reasons, ["mean: SIMGENE", "'zzzz' is not", "phase '7'"], strict=True):
        assert words in reason


def test_a_row_follows_its_gene_into_a_dataset_with_other_names(workspace, small_tables):
    def dataset(name, ids):
        targets = small_tables.targets.assign(entrez_id=pd.Series(ids, dtype="str"))
        return workspace.save(name, replace(small_tables, targets=targets))

    before, after = dataset("before", ["10", "20", "30"]), dataset("after", ["20", "99", None])
    saved = [name_of(before, "target", key) for key in range(3)]
    # The first's symbol now belongs to another gene; the second moved; the third has only a name.
    assert [key_of(after, "target", name) for name in saved] == [None, 0, 2]


@pytest.fixture
def review(small):
    active = small.pipeline.query("status == 'active' and phase == 2 and scope == 'non-cancer'")
    rows = [row_for(small, *pair) for pair in active[PAIR].head(3).to_numpy()]
    return Review(small, listing(*rows), MODELS[HEADLINE])


def with_records(review, records):
    return replace(review, shortlist=edits.recorded(review.shortlist, review.shortlist, records))


def test_nothing_has_changed_on_the_same_data_whatever_the_phase(review):
    saved = with_records(review, review.records)
    later = edits.edited(saved.shortlist, saved.shortlist.rows[0], phase=3)
    for each in (saved, replace(saved, shortlist=later)):
        assert (len(each.changes), each.causes, each.unrecorded) == (0, [], {})


def test_what_changed_since_the_record_is_named(review):
    key, now = next(iter(review.records.items()))
    then = {
        "chances": (Chance(probability=0.9, low=0.8, high=0.95),) * 3,
        "status": "Untried",
        "evidence": (*now.evidence, "Old screen"),
        "fingerprint": "other",
        "dataset": "last year",
        "model": "BTF",
        "settings": {},
    }
    reopened = with_records(review, review.records | {key: now.model_copy(update=then)})
    [change] = reopened.changes.itertuples()
    assert (change.Was, change.Now) == (0.9, now.chances[1].probability)
    assert "Untried became Active in phase II. Evidence gone: Old screen." in change.Also
    assert "was last year" in reopened.causes[0]
    assert reopened.causes[1] == "The model was BTF, and is now Precedent."


def test_figures_are_not_recorded_on_a_row_that_became_another_pair(review):
    moved = edits.edited(review.shortlist, review.shortlist.rows[0], target=Name(name="OTHER"))
    rows = edits.recorded(moved, review.shortlist, review.records).rows
    assert [each.record is None for each in rows] == [True, False, False]


def test_text_stays_text_in_the_workbook_and_the_csv(small, review):
    rows = [row(text, note=text, decision="a\x07b") for text in TRICKY]
    review = replace(review, shortlist=edits.added(review.shortlist, rows))
    book = load_workbook(BytesIO(to_workbook(small, review.sheets())))
    cells = [cell for sheet in book for line in sheet.iter_rows() for cell in line]
    assert {cell.data_type for cell in cells if cell.value is not None} == {"s", "n"}
    assert all([cell.value for cell in cells].count(text) == 2 for text in TRICKY)
    assert all(sheet.cell(2, sheet.max_column).value == "simulated" for sheet in book)

    lines = list(csv.DictReader(StringIO(to_csv(small, review.table))))[3:]
    for column in ("Target", "Note"):
        assert [line[column].removeprefix("'") for line in lines] == TRICKY
        assert not any(line[column].startswith(("=", "@")) for line in lines)


def test_the_workbook_uploads_as_the_same_list(small, review):
    shortlist = edits.edited(review.shortlist, review.shortlist.rows[0], note="=1", decision="Hold")
    review = replace(review, shortlist=edits.added(shortlist, [row("NOPE", note="Ask")]))
    file = BytesIO(to_workbook(small, review.sheets()))
    file.name = "list.xlsx"
    again = replace(review, shortlist=listing(*rows_from(small, read_pairs(file))))
    assert to_csv(small, again.table) == to_csv(small, review.table)
