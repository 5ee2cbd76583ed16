import pytest

from tsf_core.errors import UserError

CELLS = ("evidence", "source", "target", "found")
LONG = "target,indication,source,score\nA,x,Exomes,0.5\nB,x,Exomes,0\nB,x,Mice,1200\n"


@pytest.mark.parametrize(
    "text",
    [
        LONG,
        LONG + "A,x,exomes ,0.5\nA,x,Exomes,0\n",
        "Gene;Disease;Exomes;Mice;Comment\nA;x;0,5;;fine\nB;x;0;1.200;\n",
        "target\tindication\tExomes\tMice\tchembl\nA\tx\tyes\tNA\t1\nB\tx\tno\tTRUE\t1\n",
        "symbol,disease,globalScore,Exomes,Mice\nA,x,1,1,No data\nB,x,1,0,1\nC,x,1,No data,No data",
    ],
)
def test_long_wide_and_repeated_rows_give_the_same_cells(imported, text):
    expected = {("Exomes", "A", True), ("Exomes", "B", False), ("Mice", "B", True)}
    assert imported(evidence=text).rows(*CELLS) == expected


def test_a_score_that_says_nothing_is_never_a_zero(imported):
    result = imported(evidence=LONG + "C,x,Mice,\nD,x,Mice,#DIV/0!\nE,x,Mice,-2\nF,x,ChEMBL,1\n")
    assert len(result.rows(*CELLS)) == 3
    assert list(result.reasons) == [5, 6, 7, 8]
    assert "clinical outcome" in result.reasons[8]


def test_a_bare_list_is_findings_but_an_unnamed_score_is_not_ignored(imported):
    assert imported(evidence="target,indication\nA,x\n").rows(*CELLS) == {("mine", "A", True)}
    unnamed = LONG.replace("score", "strength")
    with pytest.raises(UserError, match="no score column"):
        imported(evidence=unnamed)
    assert ("Exomes", "B", False) in imported(evidence=unnamed, columns={"score": "Strength"}).rows(
        *CELLS
    )


def test_types_join_those_that_the_analyses_know(imported):
    result = imported(
        evidence="target,indication,source,score,type\nA,x,a,1,genetics\nA,x,b,1,animal_model\nA,x,c,1,\n"
    )
    assert result.rows("sources", "name", "type") == {
        ("a", "Genetics"),
        ("b", "Animal model"),
        ("c", "Other"),
    }


@pytest.mark.parametrize("leak", ["Max phase,1,", "approved,1,", "Drugs 24.09,1,known_drug"])
def test_a_source_that_states_the_outcome_is_left_out_of_a_long_table(imported, leak):
    result = imported(evidence=f"target,indication,source,score,type\nA,x,Mice,1,\nB,x,{leak}\n")
    assert result.rows(*CELLS) == {("Mice", "A", True)}
    assert "clinical outcome" in result.reasons[3]


def test_a_file_that_is_its_own_source_is_held_to_the_same_rule(imported):
    result = imported(evidence=("chembl.csv", "target,indication,score\nA,x,1\n"))
    assert "clinical outcome" in result.reasons[2]
