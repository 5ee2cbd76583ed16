import subprocess
import sys
from io import StringIO

import pandas as pd
import pytest
from typer.testing import CliRunner

from tsf_core.cli import app
from tsf_core.errors import UserError


@pytest.fixture
def expression(planted, shared_workspace, monkeypatch):
    monkeypatch.setenv("TSF_HOME", str(shared_workspace.root))

    def expression(*options):
        arguments = ["expression", "--dataset", "planted", "--csv", *options]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        return pd.read_csv(StringIO(result.stdout)), result.stderr

    return expression


def test_the_default_table_has_a_row_for_each_statistic(expression):
    table, said = expression("--repeats", "1")
    assert table.columns.tolist()[:4] == ["statistic", "low", "median", "high"]
    assert table.set_index("statistic").at["auroc", "median"] > 0.75
    assert "1 × 5 outer folds" in said


def test_decisions_say_whose_scores_they_use(expression):
    table, said = expression("--compare", "SIMGENE1,SIMGENE2,SIMGENE3", "--model", "two-feature")
    assert len(table) == 3
    assert "two-feature model" in said
    table, said = expression("--show", "pairs", "--repeats", "1")
    assert table.empty
    assert "95% consistency needs 40 repeats" in said


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--atlas", "no atlas"), ("--labels", "no labels"), ("--compare", "needs two")],
)
def test_an_unknown_name_is_refused(expression, option, cause):
    with pytest.raises(UserError, match=cause):
        expression(option, "nothing")


def test_reading_saved_results_loads_neither_numba_nor_scipy(expression):
    commands = [["--repeats", "1", "--show", table] for table in ("statistics", "pairs", "finding")]
    for options in commands:
        expression(*options)
    script = f"""
import sys
from tsf_core.cli import app
for options in {commands}:
    app(["expression", "--dataset", "planted", *options], standalone_mode=False)
assert not {{"numba", "scipy"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
