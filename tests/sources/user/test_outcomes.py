from itertools import permutations

import pytest

from tsf_core.errors import UserError
from tsf_core.sources.user.stages import phase_of, status_of

HEADER = "target,indication,status,phase,drug\n"
OUTCOME = ("outcomes", "target", "indication", "status", "phase")


@pytest.mark.parametrize(
    ("phase", "words"),
    [
        (0, ["Preclinical", "pre-clinical", "0"]),
        (1, ["Phase I", "EARLY_PHASE_1", "Ph 1b/2", "Phase I/II"]),
        (
            2,
            [
                "Phase II",
                "phase 2",
                "Ph2/3",
                "2.0",
                "2E+00",
                "IIb",
                "PHASE2",
                "Phase II Clinical Trial",
            ],
        ),
        (3, ["P3", "III", "3,0"]),
        (4, ["Phase IV"]),
        (None, ["soon", "5", "2.5", "-1", "02-Mar", "12", ""]),
    ],
)
def test_phase_words(phase, words):
    assert [phase_of(word) for word in words] == [phase] * len(words)


@pytest.mark.parametrize(
    ("word", "meaning"),
    [
        ("Failed (Phase II)", ("failed", 2)),
        ("Phase 3 - discontinued", ("failed", 3)),
        ("Phase II", ("active", 2)),
        ("Approved.", ("launched", None)),
        ("Phase 2 success", None),
        ("not approved", None),
        ("2", None),
        ("-1", None),
    ],
)
def test_status_words(word, meaning):
    assert status_of(word) == meaning


def test_every_coding_gives_the_same_dataset(imported):
    codings = [("launched", "failed"), ("Success", "Failure"), ("TRUE", "FALSE"), ("1", "0.0")]
    results = [imported(outcomes=f"{HEADER}A,x,{yes}\nB,x,{no}\n") for yes, no in codings]
    assert len({result.save().fingerprint for result in results}) == 1
    assert results[-1].rows(*OUTCOME) == {("A", "x", "launched", None), ("B", "x", "failed", None)}


@pytest.mark.parametrize(
    ("row", "cause"),
    [("B,x,flopped", "row 3: 'flopped' is not a status"), ("B,x,failed,late", "row 3: 'late'")],
)
def test_an_unknown_word_is_refused_with_its_row(imported, row, cause):
    with pytest.raises(UserError, match=cause):
        imported(outcomes=f"{HEADER}A,x,launched\n{row}\n")


def test_a_launch_wins_in_any_order(imported):
    for rows in permutations(["A,x,failed,3", "A,x,launched", "A,x,active,2"]):
        result = imported(outcomes=HEADER + "\n".join(rows))
        assert result.rows(*OUTCOME) == {("A", "x", "launched", None)}


def test_phase_4_without_approval_is_no_success(imported):
    result = imported(outcomes=f"{HEADER}A,x,active,4\nB,x,Phase IV\nC,x,approved,4\n")
    assert result.rows("outcomes", "target", "status") == {
        ("A", "active"),
        ("B", "active"),
        ("C", "launched"),
    }


def test_drugs_roll_up_by_the_papers_rule(imported):
    result = imported(
        outcomes=f"{HEADER}A,x,failed,1,one\nA,x,failed,2,two\nA,x,active,3,three\n"
        "B,x,failed,preclinical,four\nB,x,active,1,five\nC; D,x,launched,,both\nC,x,failed,3,six\n"
    )
    assert result.rows("outcomes", "target", "status", "phase", "drugs", "selective_status") == {
        ("A", "failed", 2, 3, "failed"),
        ("B", "active", 1, 1, "active"),
        ("C", "launched", None, 2, "failed"),
        ("D", "launched", None, 1, None),
    }
    assert "another still active: 1" in result.notes


def test_every_row_left_out_has_its_number_and_reason(imported):
    result = imported(
        outcomes=f"Pipeline review\n\n{HEADER}A,x,launched\nB,x,Withdrawn\n,x,failed\nC,x,\n"
        f"D,Arthritis, Juvenile,failed,2,drug\n{HEADER}Total,,5\n"
    )
    causes = {5: "'Withdrawn'", 6: "no target", 7: "no status", 8: "more", 9: "header", 10: "total"}
    assert {row: cause in result.reasons[row] for row, cause in causes.items()} == dict.fromkeys(
        result.reasons, True
    )
    assert (result.report.rows, result.report.used) == (7, 1)
    assert result.rows("targets", "symbol") == {("A",)}


def test_a_target_succeeds_if_any_of_its_rows_does(imported):
    result = imported(labels="Gene,Outcome\nA,failure\nA,success\nB,failure\nC,ongoing\n")
    assert result.rows("target_labels", "label_set", "target", "succeeded") == {
        ("mine", "A", True),
        ("mine", "B", False),
    }
    assert list(result.reasons) == [5]


def test_a_drugs_targets_may_be_listed_by_id(imported, base):
    text = "Entrez ID,indication,status\n3569|7124,Obesity,failed\n"
    result = imported(base, outcomes=text, replace=["outcomes"])
    assert result.rows("outcomes", "target") == {("IL6",), ("TNF",)}
