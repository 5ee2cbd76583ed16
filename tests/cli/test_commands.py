import subprocess
import sys
from io import StringIO

import pandas as pd
import psutil
import pytest

from tests.docs import shell_variables


@pytest.mark.parametrize(
    ("command", "columns", "rows"),
    [
        ("benchmark --scheme random --model precedent", "scheme model fold n auroc auprc", 10),
        ("benchmark --scheme backtest --model precedent", "scheme model fold n auroc auprc", 1),
        ("benchmark --scheme random --model btf --summary", "auroc auroc_sd f_score", 1),
        ("backtest --show calibration", "scheme calibration_error", 3),
        ("phases", "phase_a phase_b p_value", 3),
        ("phases --promising --precision 0.5", "target indication probability", None),
        ("rank --target SIMGENE3 --top 5", "rank target indication probability low high", 5),
        ("map", "name x y area", None),
        ("rates", "phase rate", 3),
    ],
)
def test_csv_is_all_that_reaches_standard_output(tsf, small, command, columns, rows):
    result = tsf(*command.split(), "--csv", on=small)
    table = pd.read_csv(StringIO(result.out))
    assert result.code == 0
    assert set(columns.split()) <= set(table)
    assert len(table) == (rows or max(len(table), 1))
    assert set(table["data"]) == {"simulated"}


def test_score_keeps_rows_in_order_and_succeeds_with_bad_ones(tsf, small, tmp_path):
    file = tmp_path / "pairs.csv"
    file.write_text("target,indication\nNOPE,Simulated disease 2\nSIMGENE3,Simulated disease 2\n")
    result = tsf("score", file, "--csv", on=small)
    table = pd.read_csv(StringIO(result.out))
    assert result.code == 0
    assert list(table)[:7] == [
        "target",
        "indication",
        "probability",
        "low",
        "high",
        "status",
        "note",
    ]
    assert table["probability"].isna().tolist() == [True, False]

    lookup = tsf("lookup", "SIMGENE3", "Simulated disease 2", on=small)
    assert f"{table['probability'][1]:.0%} chance of launch from phase" in lookup.out


def test_fit_saves_the_chains_asked_for_and_nothing_more(tsf, variant):
    dataset, options = variant(), ["--factors", 3, "--burn-in", 5, "--samples", 10, "--chains", 2]
    assert tsf("fit", *options, on=dataset).out.startswith("Saved")
    assert tsf("fit", *options, "--threads", 1, on=dataset).out.startswith("Loaded")
    assert len(list((dataset.path.parent.parent / "results").rglob("[!.]*/*.tsf"))) == 1


def test_too_short_a_fit_gets_no_diagnostic_figures(tsf, variant):
    result = tsf("fit", "--burn-in", 2, "--samples", 5, on=variant())
    assert result.out.endswith("Too few samples to judge convergence. Draw more samples.\n")


def test_an_empty_ranking_says_how_to_widen_it(tsf, bare):
    result = tsf("rank", "--target", "SIMGENE3", "--support", "evidence", on=bare)
    assert "--support all" in result.err


def test_prepare_skips_what_a_dataset_cannot_support(tsf, bare):
    result = tsf("prepare", "--only", "forecasts", "--only", "expression", on=bare)
    assert result.code == 0
    assert "Skipped: Expression study" in result.err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("lookup SIMGEN3 x", "Did you mean: SIMGENE3"),
        ("score missing.csv", "missing.csv"),
        ("rank", "either"),
        ("fit --factors 100", "factors"),
        ("benchmark --scheme best", "choices are"),
        ("phases --model oracle", "no model named"),
    ],
)
def test_a_mistake_is_one_message(tsf, small, command, message):
    result = tsf(*command.split(), on=small)
    assert (result.code, result.out) == (1, "")
    assert message in result.err


def test_a_command_that_is_told_to_stop_leaves_no_workers(variant, workspace):
    line = ["tsf", "benchmark", "--scheme", "random", "--dataset", variant().name]
    variables = shell_variables(workspace.root) | {"LOKY_MAX_CPU_COUNT": "2"}
    with psutil.Popen(line, env=variables, stderr=subprocess.PIPE, text=True) as command:
        next(report for report in command.stderr if "10%" in report)
        workers = command.children()
        command.terminate()
        assert command.wait(30) == 143
        _, alive = psutil.wait_procs(workers, timeout=10)
    assert len(workers) >= 2
    assert [worker for worker in alive if worker.status() != psutil.STATUS_ZOMBIE] == []


def test_help_imports_nothing_heavy():
    check = "import sys, tsf_core.cli; print(*{'pandas', 'numpy', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == ""
