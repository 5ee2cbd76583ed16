import os
import shutil
from functools import partial
from pathlib import Path

import pytest

from tests.sources.releases import OTHER, newer, older, write_release
from tsf_core.errors import UserError

CELLS = ("evidence", "source", "target", "indication", "found")


@pytest.fixture
def release(tmp_path):
    return partial(write_release, tmp_path / "it's [here]" / "26.03")


@pytest.mark.parametrize("layout", [older, newer])
def test_both_layouts_give_the_same_slices_without_the_outcome(imported, base, release, layout):
    result = imported(base, open_targets=release(layout), replace=["evidence"])
    assert result.rows(*CELLS) == {
        ("ClinVar", "IL6", "Obesity", True),
        ("ClinVar", "TNF", "Obesity", True),
        ("ClinVar", "TNF", "Melanoma", False),
        ("Europe PMC", "TNF", "Asthma", True),
    }
    assert (result.report.rows, result.report.used) == (9, 5)
    assert {name.text for name in result.report.unmatched} == {
        f"BSF2 ({OTHER})",
        "body measurement (EFO_5)",
        "EFO_GONE",
    }
    assert "2 match by cross-reference, 1 by name, and 2 are lost" in result.notes
    assert (
        "chembl (1 rows)" if layout is older else "clinical_precedence (1 rows)"
    ) in result.notes
    dataset = result.save()
    assert dataset.outcomes().equals(base.outcomes())
    assert dataset.indication_names.match("EFO_OLD").entity == 1
    assert dataset.targets.loc[0, "target_class"] == "Secreted"
    attributes = dataset.attributes.loc[0]
    assert attributes[attributes > 0].to_dict() == {
        "LOEUF": 0.5,
        "pLI": 0.25,
        "Outside the cell": 1,
    }


def test_a_freeze_keeps_only_what_was_dated_by_then(imported, base, release):
    folder = release()
    thawed = imported(base, open_targets=folder, replace=["evidence"]).save()
    result = imported(thawed, open_targets=folder, as_of=2013)
    assert result.rows(*CELLS) == {("ClinVar", "IL6", "Obesity", True)}


def test_an_older_release_cannot_be_frozen(imported, base, release):
    with pytest.raises(UserError, match="no yearly scores"):
        imported(base, open_targets=release(older), as_of=2013)


def test_without_a_base_the_release_gives_the_names(imported, release):
    outcomes = "target,indication,status\nIFNB2,corpulence,failed\nTNF,D009765,1\nTNF,EFO_GONE,0\n"
    result = imported(open_targets=release(), outcomes=outcomes, without_sources=["europepmc"])
    assert result.rows("indications", "name", "scope", "mesh_id") == {
        ("Adiposity", "non-cancer", "D009765"),
        ("asthma", "non-cancer", None),
        ("skin growth", "cancer", "D008545"),
        ("body measurement", "non-cancer", None),
    }
    assert result.rows("outcomes", "target", "indication") == {
        ("IL6", "Adiposity"),
        ("TNF", "Adiposity"),
    }
    assert ("Adiposity", "EFO_5.EFO_1") in result.rows("tree", "indication", "position")
    assert result.save().sources["name"].tolist() == ["ClinVar"]


def test_a_broken_download_is_refused_with_the_cause(imported, base, release, tmp_path):
    with pytest.raises(UserError, match="not an Open Targets release"):
        imported(base, open_targets=tmp_path / "nowhere")
    folder = release()
    part = folder / "output/association_by_datasource_direct/part-1.parquet"
    whole = part.read_bytes()
    part.write_bytes(whole[:200])
    with pytest.raises(UserError, match=r"part-1\.parquet"):
        imported(base, open_targets=folder)
    part.write_bytes(whole)
    shutil.rmtree(folder / "output/disease")
    with pytest.raises(UserError, match="no disease folder"):
        imported(base, open_targets=folder)


@pytest.mark.skipif("TSF_OPEN_TARGETS" not in os.environ, reason="needs the makers' sample files")
def test_the_makers_samples(imported):
    dataset = imported(open_targets=Path(os.environ["TSF_OPEN_TARGETS"])).save()
    assert len(dataset.targets) == 101
    assert dataset.indications["mesh_id"].tolist() == ["D007249", "D009765"]
    assert dataset.indication_names.match("HP:0001513").entity == 1
    gene = dataset.target_names.match("EFA6A").entity
    assert dataset.attributes.loc[gene, "LOEUF"] == pytest.approx(0.337)
