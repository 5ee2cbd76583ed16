import numpy as np
import pytest

from tsf_core.errors import UserError
from tsf_core.models.features import target_attributes

VALUES = ("attributes", "target", "attribute", "value")


def column(*cells):
    return "target\tsize\n" + "".join(f"T{n}\t{cell}\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234", "2"], [1.234, 2]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["1.234", "2.345,5"], [1234, 2345.5]),
        (["1,234,567", "1,234.5"], [1234567, 1234.5]),
        (["1\u202f234,5", "−2,5E-1", "50 %"], [1234.5, -0.25, 0.5]),
        (["(1.25)", "2,300.5-", "0.5"], [-1.25, -2300.5, 0.5]),
    ],
)
def test_numbers_in_local_spellings(imported, cells, expected):
    values = sorted(imported(attributes=column(*cells)).rows(*VALUES))
    assert [value for *_, value in values] == pytest.approx(expected)


@pytest.mark.parametrize("cells", [["7", "1,234"], ["0,5", "1.234"]])
def test_a_number_that_could_be_either_is_refused(imported, cells):
    with pytest.raises(UserError, match=f"row 3: '{cells[1]}' under 'size'"):
        imported(attributes=column(*cells))


def test_a_bad_cell_is_reported_and_its_row_kept(imported):
    result = imported(attributes="target,a,b\nA,1,about 3\nB,2,4\nC,inf,5\n")
    assert result.rows(*VALUES) == {("A", "a", 1), ("B", "a", 2), ("B", "b", 4), ("C", "b", 5)}
    assert list(result.reasons) == [2, 4]


def test_categories_become_flags_and_ids_and_outcomes_stay_out(imported):
    result = imported(
        attributes=",target,Ensembl ID,Entrez,class,site,max phase\n"
        "0,A,ENSG1,11,Kinase,cell; blood,4\n1,B,ENSG2,12,,Cell,1\n2,C,ENSG3,13,GPCR,,0\n"
    )
    assert result.rows(*VALUES) == {
        ("A", "site: Cell", 1),
        ("A", "site: blood", 1),
        ("B", "site: Cell", 1),
        ("B", "site: blood", 0),
    }
    assert ("A", "Kinase") in result.rows("targets", "symbol", "target_class")
    assert "clinical outcome: max phase" in result.notes


def test_constant_equal_and_blank_columns_give_finite_features(imported):
    dataset = imported(attributes="target,same,a,b\nA,7,1,1\nB,7,2,2\nC,7,,\nD,7,9,9\n").save()
    features = target_attributes(dataset)
    assert features.shape == (4, 2)
    assert np.isfinite(features).all()


@pytest.mark.parametrize("date", ["2019-03-14 00:00:00", "14.03.2019", "3/14/2019", "14 Mar 2019"])
def test_dates_are_no_categories(imported, date):
    result = imported(attributes=f"target,size,updated\nA,1,{date}\n")
    assert result.rows(*VALUES) == {("A", "size", 1)}
    assert "not used: updated" in result.notes


@pytest.mark.parametrize(
    "rows", ["1,IL6,5\n2,IL6,7", "7124,IL6,7\n3569,TNF,5", "1,IL6,5\n2,IL6,7\n3569,TNF,3"]
)
def test_row_numbers_are_not_taken_for_entrez_ids(imported, base, rows):
    with pytest.raises(UserError, match="no target column"):
        imported(base, attributes=f",ours,size\n{rows}\n")


def test_entrez_ids_may_stand_under_no_header(imported, base):
    result = imported(base, attributes=",class,size\n3569,Secreted,5\n7124,Other,7\n")
    assert result.rows(*VALUES) == {("IL6", "size", 5), ("TNF", "size", 7)}
