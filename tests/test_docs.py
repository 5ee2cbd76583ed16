"""The docs' examples run, and their links lead somewhere."""

import re
import shlex
import subprocess
import sys

import pandas as pd
import pytest
from distributed import Client, LocalCluster
from typer.main import get_command

import tsf_core
from tests.docs import ROOT, examples, shell_variables
from tsf_core.cli import app

DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_doc = pytest.mark.parametrize("doc", DOCS, ids=lambda doc: doc.name)


def test_the_examples_run_on_the_public_dataset(public, tmp_path):
    def run(*command):
        variables = shell_variables(public.path.parent.parent)
        return subprocess.check_output(command, cwd=tmp_path, env=variables, text=True)

    [commands], [program] = (examples("docs/commands.md", kind) for kind in ("sh", "python"))
    assert "Failed in phase II" in run("sh", "-ec", commands)
    assert "Failed in phase II" in run(sys.executable, "-c", program)
    run("sh", "-ec", *examples("docs/meeting.md", "sh"))
    pack = (tmp_path / "pack.html").read_text("utf-8")
    assert "TNFSF15" in pack
    assert "UC review" in pack


def test_a_dask_cluster_gives_the_same_folds_as_one_machine(workspace, small, small_tables):
    workspace.save("public", small_tables)
    part = {"schemes": ["backtest", "target-class"], "models": ["precedent", "btf"]}
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    changes = {
        "tcp://scheduler.example.org:8786": cluster.scheduler_address,
        "benchmark()": f"benchmark(**{part})",
    }
    with cluster, Client(cluster, set_as_default=False) as client:
        exec(*examples("docs/sharing.md", "python", changes), spread := {})
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert min(tasks.values()) > 0
    alone = tsf_core.load("small", home=small.path.parent.parent).benchmark(**part)
    pd.testing.assert_frame_equal(spread["folds"], alone, check_exact=True)


@every_doc
def test_every_command_shown_has_the_options_shown(doc):
    commands = get_command(app).commands
    inline = re.findall(r"`(tsf [a-z][^`]*)`", doc.read_text("utf-8"))
    blocks = re.findall(r"^tsf .*", "".join(examples(doc, "sh")), re.M)
    for _, name, *words in (shlex.split(line, comments=True) for line in inline + blocks):
        known = {option for parameter in commands[name].params for option in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= known


@every_doc
def test_links_lead_to_files(doc):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", doc.read_text("utf-8"))
    assert [link for link in links if not (doc.parent / link).exists()] == []
