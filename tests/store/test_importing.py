import pandas as pd
import pytest
from typer.testing import CliRunner

from tsf_core.cli import app
from tsf_core.errors import UserError
from tsf_core.store.importing.plan import save
from tsf_core.store.importing.report import all_rejected

HEADER = "target,indication,status\n"
OUTCOME = ("outcomes", "target", "indication", "status")
CELLS = ("evidence", "source", "target", "indication", "found")


def test_rows_are_added_to_the_base_and_win_over_it(imported, base):
    before = base.path.read_bytes()
    result = imported(
        base,
        outcomes=f"{HEADER}TNF,Asthma,launched\nIL6,Obesity,failed\n",
        evidence="target,indication,source,score\nTNF,Asthma,screen,0\nTNF,Obesity,New,1\n",
    )
    assert result.rows(*OUTCOME) == {
        ("IL6", "Arthritis, Rheumatoid", "launched"),
        ("TNF", "Asthma", "launched"),
        ("IL6", "Obesity", "failed"),
    }
    assert result.rows(*CELLS) == {
        ("OMIM", "IL6", "Arthritis, Rheumatoid", True),
        ("Screen", "TNF", "Asthma", False),
        ("New", "TNF", "Obesity", True),
    }
    assert result.save().about["outcomes_date"] == "2022, with imported rows"
    assert base.path.read_bytes() == before


def test_replaced_outcomes_take_all_that_described_them(imported, base):
    result = imported(base, outcomes=f"{HEADER}IL6,Obesity,failed\n", replace=["outcomes"])
    assert result.rows(*OUTCOME) == {("IL6", "Obesity", "failed")}
    tables = (dataset := result.save()).tables()
    assert (len(tables.snapshot), len(tables.target_labels), len(tables.evidence)) == (0, 0, 2)
    assert dataset.about == {"simulated": False, "outcomes_date": None, "snapshot_date": None}
    assert "pipeline.tsv" not in tables.credits["file"].tolist()


def test_a_dataset_on_a_simulated_base_stays_simulated(imported, small):
    outcomes = f"{HEADER}SIMGENE1,Simulated disease 1,failed\n"
    assert imported(small, outcomes=outcomes, replace=["outcomes"]).save().simulated
    assert not imported(outcomes=outcomes).save().simulated


def test_names_and_ids_of_every_kind(imported, base):
    targets = ["il-6", "IFNB2", "BSF2", "3569", "ENSG00000136244.11"]
    diseases = ["obesity", "MESH:D009765", "D009765", "OMIM:601665", "OBESITY"]
    rows = "".join(f"{a},{b},failed\n" for a, b in zip(targets, diseases, strict=True))
    rows += "IL6,rheumatoid arthritis,active\nIL6,http://www.ebi.ac.uk/efo/EFO_0000685,active\n"
    result = imported(base, outcomes=HEADER + rows, replace=["outcomes"])
    assert not result.reasons
    assert len(result.rows(*OUTCOME)) == 2
    assert result.report.read_as == {"IFNB2": "IL6", "BSF2": "IL6"}


def test_doubtful_names_are_asked_about_and_the_answers_used(imported, base):
    rows = "OCT1,Asthma,failed\n2-Sep,Asthma,failed\nIL6,Astma,failed\nIL6,EFO_9999999,failed\n"
    outcomes = f"{HEADER}{rows}IL6,Obesity,failed\n"
    result = imported(base, outcomes=outcomes, replace=["outcomes"])
    assert {name.text: set(name.candidates) for name in result.report.unmatched} == {
        "OCT1": {"POU2F1", "SLC22A1"},
        "2-Sep": {"SEPTIN2"},
        "Astma": {"Asthma"},
        "EFO_9999999": set(),
    }
    assert list(result.reasons) == [2, 3, 4, 5]
    assert len(result.save().tables().unmapped) == 4
    answered = imported(base, outcomes=outcomes, corrections={("target", "OCT1"): "SLC22A1"})
    assert ("SLC22A1", "Asthma", "failed") in answered.rows(*OUTCOME)


def test_a_number_that_disagrees_with_its_name_is_rejected(imported, base):
    result = imported(base, attributes="target,target id,size\nTNF,3569,1\nTNF,7124,2\n")
    assert result.rows("attributes", "target", "value") == {("TNF", 2)}
    assert "does not agree" in result.reasons[2]


def test_one_symbol_with_two_ids_is_two_genes(imported):
    result = imported(
        outcomes=f"{HEADER}TWIN,x,failed\nENSG02,x,launched\nsolo,x,failed\n",
        attributes="symbol,ensembl id,size\nTWIN,ENSG01,1\nTWIN,ENSG02,2\nSOLO,ENSG03,3\n",
    )
    assert result.rows(*OUTCOME) == {("TWIN (ENSG02)", "x", "launched"), ("SOLO", "x", "failed")}
    [asked] = result.plan.reports[1].unmatched
    assert asked.candidates == ("TWIN (ENSG01)", "TWIN (ENSG02)")


def test_without_a_base_the_files_give_the_names(imported):
    rows = ["IL6,Gout,failed,", "il-6,Lung cancer,failed,", "IL6,NSCLC,failed,cancer"]
    rows += ["IL6,Tumor fever,failed,non-cancer", "1-Mar,Gout,failed,"]
    results = [
        imported(outcomes="target,indication,status,scope\n" + "\n".join(order))
        for order in (rows, rows[::-1])
    ]
    assert results[0].rows("targets", "symbol") == {("IL6",)}
    assert results[0].rows("indications", "name", "scope") == {
        ("Gout", "non-cancer"),
        ("Lung cancer", "cancer"),
        ("NSCLC", "cancer"),
        ("Tumor fever", "non-cancer"),
    }
    assert results[0].save().fingerprint == results[1].save().fingerprint


def test_names_are_added_to_a_base_only_when_asked(imported, base):
    outcomes = f"{HEADER}NEW1,Gout,failed\nOCT1,Asthma,failed\n"
    with pytest.raises(UserError, match="No row could be used"):
        imported(base, outcomes=outcomes).save()
    result = imported(base, outcomes=outcomes, add_names=True)
    assert list(result.reasons) == [3]
    assert result.save().target_names.match("new1").entity == len(base.targets)


def test_a_source_switched_off_is_gone_and_the_rest_keep_their_cells(imported, base):
    dataset = imported(base, without_sources=["omim"]).save()
    assert dataset.sources["name"].to_dict() == {0: "Screen"}
    pairs = pd.DataFrame({"target": [0, 1, 0], "indication": [2, 2, 0]})
    assert dataset.pair_evidence(pairs)[0].equals(base.pair_evidence(pairs)[1])
    with pytest.raises(UserError, match="The sources are: OMIM, Screen"):
        imported(base, without_sources=["GWAS"])


def test_no_dataset_is_overwritten_unasked_and_a_base_never(imported, workspace):
    first = imported(outcomes=f"{HEADER}A,x,failed\n").save()
    plan = imported(outcomes=f"{HEADER}B,x,failed\n").plan
    for name, cause in ((first.name, "already exists"), ("public", "built-in"), ("../a", "cannot")):
        with pytest.raises(UserError, match=cause):
            save(workspace, name, plan)
    with pytest.raises(UserError, match="never changed"):
        save(workspace, first.name, imported(first, labels="gene,status\nA,1").plan, overwrite=True)
    assert save(workspace, first.name, plan, overwrite=True).targets["symbol"].tolist() == ["B"]


def test_the_command_reports_and_saves_rejected_rows(tmp_path, workspace):
    file, rejected = tmp_path / "mine.csv", tmp_path / "rejected.csv"
    file.write_text("target,indication,Fate\nA,x,launched\n=B1,x,withdrawn\n")
    arguments = ["import", "mine", f"--outcomes={file}", "--column=status=Fate"]
    result = CliRunner().invoke(app, [*arguments, "--dry-run", f"--rejected={rejected}"])
    assert "1 of 2 rows used" in result.stdout
    assert "Row 3: 'withdrawn'" in result.stdout
    assert pd.read_csv(rejected)[["row", "target"]].to_numpy().tolist() == [[3, "'=B1"]]
    assert workspace.names() == []
    assert CliRunner().invoke(app, arguments).exit_code == 0
    assert len(workspace.open("mine").outcomes()) == 1


@pytest.mark.parametrize(
    "ids", [("7124", "3569", "4735"), ("TNFA", "BSF2", "SEPT2"), ("TNFA", "BSF_2", "SEPT_2")]
)
def test_a_column_of_a_teams_own_ids_leads_to_no_other_gene(imported, base, ids):
    rows = zip(["IL6", "TNF", "Project X"], ids, "123", strict=True)
    result = imported(base, attributes="target,target id,size\n" + "\n".join(map(",".join, rows)))
    assert result.rows("attributes", "target", "value") == {("IL6", 1), ("TNF", 2)}
    assert "'Project X' is not in the dataset" in result.reasons[4]
    assert "matched by name" in result.notes


@pytest.mark.parametrize(("header", "expected"), [("target id", set()), ("entrez", {("TNF", 2)})])
def test_ids_beside_unknown_names_need_a_telling_header(imported, base, header, expected):
    result = imported(base, attributes=f"target,{header},size\nProject X,7124,2\nIL6,,1\n")
    assert result.rows("attributes", "target", "value") == {("IL6", 1), *expected}


def test_an_entrez_id_that_agrees_elsewhere_stands_in_for_an_unknown_name(imported, base):
    result = imported(base, attributes="target,entrez,size\nIL6,3569,1\nCachectin,7124,2\n")
    assert result.rows("attributes", "target", "value") == {("IL6", 1), ("TNF", 2)}


def test_a_scope_saved_as_decimals_is_understood(imported):
    rows = "A,NSCLC,failed,1.0\nA,Tumor fever,failed,0.0\n"
    result = imported(outcomes=f"target,indication,status,is cancer\n{rows}")
    expected = {("NSCLC", "cancer"), ("Tumor fever", "non-cancer")}
    assert result.rows("indications", "name", "scope") == expected


def test_rejected_rows_keep_columns_that_are_named_like_the_reports(imported):
    result = imported(outcomes="target,indication,status,input\nA,x,withdrawn,ours\n")
    [row] = all_rejected(result.plan.reports).to_dict("records")
    assert (row["input"], row["input.1"]) == ("mine.csv", "ours")
