"""The examples of docs/importing.md and docs/data.md run as they are printed."""

import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from tests.sources.releases import write_release
from tsf_core.sources.public import build

DOCS = Path(__file__).parents[2] / "docs"
IMPORTING, DATA = ((DOCS / name).read_text("utf-8") for name in ("importing.md", "data.md"))
OWN_FILES, OPEN_TARGETS = re.findall(r"```sh\n(.*?)```", IMPORTING, re.S)
SAMPLES = dict(re.findall(r"^`([\w.]+)`[^\n]*:\n\n```csv\n(.*?)```", IMPORTING, re.S | re.M))
# The shell only prints each `tsf` command, which then runs in this process, with short fits.
MOCKS = r"""
tsf() { printf '%s\t' "$@"; echo; }
rsync() { cp -r "server/${2#*::pub/databases/opentargets/platform/}" "$3"; }
"""


@pytest.fixture
def run(tsf, tmp_path, monkeypatch):
    """Run an example beside the sample files. No program that downloads is on its path."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TSF_MIRROR", str(tmp_path))  # so that TSF itself downloads nothing
    for name, text in SAMPLES.items():
        Path(name).write_text(text, "utf-8")
    (tools := tmp_path / "bin").mkdir()
    for tool in ("sh", "cp", "mkdir"):
        (tools / tool).symlink_to(shutil.which(tool))

    def run(example):
        lines = subprocess.check_output(
            ["sh", "-ec", MOCKS + example], env={"PATH": str(tools)}, text=True
        )
        results = [tsf(*line.split("\t")[:-1]) for line in lines.splitlines()]
        assert [result.err for result in results if result.code] == []
        return "".join(result.out for result in results)

    return run


@pytest.fixture
def stand_in(run, small_tables, workspace, monkeypatch):
    """`tsf build public`, with a small dataset under the examples' names in place of the files."""
    names = {"SIMGENE1": "IL6", "SIMGENE2": "TNF"}
    for number, name in enumerate(["Asthma", "Obesity", "Rheumatoid arthritis"], start=1):
        names[f"Simulated disease {number}"] = name
    names |= dict(zip(small_tables.sources["name"], ["OMIM", "COSMIC"], strict=False))
    renamed = {
        table: getattr(small_tables, table).replace(names)
        for table in ("targets", "indications", "aliases", "sources")
    }
    diseases = renamed["indications"]
    diseases["mesh_id"] = diseases["name"].map({"Obesity": "D009765"})
    monkeypatch.setattr(build, "public_tables", lambda *_: replace(small_tables, **renamed))
    run(re.search(r"`(tsf build.*?)`", DATA)[1])
    return workspace.open("public")


def sources(dataset):
    return set(dataset.sources["name"])


def test_importing_ones_own_files(run, stand_in, workspace):
    printed = run(OWN_FILES)
    assert re.findall(r"(\d+) of \1 rows used", printed) == ["2", "4", "4", "2"]
    assert re.search(r"My screen +(helps|hurts|makes no clear difference)", printed)
    assert sources(workspace.open("ours")) == sources(stand_in) | {"My screen"}
    assert sources(stand_in) - sources(workspace.open("licensed")) == {"COSMIC"}
    assert len(workspace.open("inhouse").tables().outcomes) == 4
    assert set(workspace.open("alone").targets["symbol"]) == {"IL6", "TNF"}


def test_importing_open_targets(run, stand_in, workspace):
    write_release(Path("server/26.06"))
    run(OPEN_TARGETS)
    assert sources(workspace.open("ot")) == sources(stand_in) | {"ClinVar", "Europe PMC"}
    assert sources(workspace.open("ot2013")) == {"ClinVar"}


def test_doing_without_a_source(run, stand_in, workspace):
    run(re.search(r"`(tsf import .*?)`", DATA)[1])
    assert sources(stand_in) - sources(workspace.open("NAME")) == {"OMIM"}


def test_the_samples_use_names_that_the_public_dataset_knows(public, imported):
    files = {"outcomes": "pipeline.csv", "evidence": "screens.csv", "attributes": "targets.csv"}
    plan = imported(public, **{kind: SAMPLES[name] for kind, name in files.items()}).plan
    assert [report.rows - report.used for report in plan.reports] == [0, 0, 0]


@pytest.mark.parametrize("status", ["Launched", "Failed", "Active", "Row rejected"])
def test_status_words_mean_what_the_table_says(imported, status):
    listed = re.search(rf"^\| {status} \| (.*) \|$", IMPORTING, re.M)[1]
    words = listed.replace("blank", "").replace("or a phase such as", "").replace("`", "")
    rows = pd.DataFrame({"status": words.split(", "), "target": "A"}).rename_axis("indication")
    result = imported(outcomes=rows.to_csv())
    if status == "Row rejected":
        assert len(result.reasons) == len(rows)
    else:
        assert result.plan.draft["outcomes"]["status"].tolist() == [status.lower()] * len(rows)
