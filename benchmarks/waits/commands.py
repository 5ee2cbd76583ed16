"""Every command, each in a new process, and the Python API."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

import tsf_core
from benchmarks.waits.questions import Timing, questions, seconds
from tsf_core.store.dataset import Dataset


def twice(home: Path, *arguments: object) -> list[float]:
    line = [str(word) for word in (Path(sys.executable).with_name("tsf"), *arguments)]
    variables = {**os.environ, "TSF_HOME": str(home)}
    run = partial(subprocess.run, line, env=variables, cwd=home, check=True, capture_output=True)
    return [seconds(run) for _ in range(2)]


def time_commands(dataset: Dataset, home: Path, *, studies: bool) -> Iterator[Timing]:
    """The `studies` are the commands that refit models many times over."""
    target, indication = questions(dataset, 1).iloc[0]
    for count in (8, 10_000):
        questions(dataset, count).assign(source="Mine").to_csv(home / f"{count}.csv", index=False)
    commands = {
        "lookup": ["lookup", target, indication],
        "score, 8 pairs": ["score", "8.csv"],
        "score, 10,000 pairs": ["score", "10000.csv", "--csv"],
        "rank": ["rank", "--indication", indication],
        "report, 8 pairs": ["report", "8.csv"],
        **{name: [name] for name in ("fit", "phases", "map", "rates")},
    }
    if studies:
        commands |= {name: [name] for name in ("benchmark", "backtest", "factors", "expression")}
        commands["source-gain"] = ["source-gain", dataset.sources["name"].iloc[0]]
    yield "tsf --help", twice(home, "--help")
    for name, arguments in commands.items():
        yield f"tsf {name}", twice(home, *arguments, "--dataset", dataset.name)
    adding = ["--base", dataset.name, "--evidence", "10000.csv", "--overwrite"]
    yield "tsf import, 10,000 rows", twice(home, "import", "imported", *adding)


def time_api(dataset: Dataset, home: Path, *, studies: bool) -> Iterator[Timing]:
    session = tsf_core.load(dataset.name, home=home)
    calls: dict[str, Callable[[pd.DataFrame], object]] = {
        "lookup": lambda pairs: session.lookup(*pairs.iloc[0]).explanation,
        "score, 10,000 pairs": session.score,
        "rank": lambda pairs: session.rank(indication=pairs["indication"].iloc[0]),
    }
    if studies:
        calls["benchmark"] = lambda pairs: session.benchmark()
    for name, call in calls.items():
        asked = [questions(dataset, 10_000, seed) for seed in range(1, 5)]
        yield f"API: {name}", [seconds(partial(call, pairs)) for pairs in asked]
