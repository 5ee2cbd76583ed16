"""Which scores to decide on, and how a few targets compare by them."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from tsf_core.omics.design import design_for
from tsf_core.omics.labels import load_labels
from tsf_core.omics.nested import NestedStudy
from tsf_core.omics.runs import BAND, Run
from tsf_core.omics.two_feature import two_feature_model
from tsf_core.store.dataset import Dataset

FULL, TWO_FEATURE, QUICK = "Full classifier", "Two-feature model", "Quick classifier"
REPEATS_NEEDED = {95: 40, 99: 100}  # for each level of consistency, in percent
CLEAR_GAP = 0.1  # between median scores


def decision_models(dataset: Dataset, labels: str | None = None) -> list[str]:
    """The models whose scores are at hand. The first is the default."""
    return [
        model
        for model in (FULL, TWO_FEATURE, QUICK)
        if model == TWO_FEATURE or _study(dataset, labels, model).exists()
    ]


def decision_run(
    dataset: Dataset, atlas: str | None = None, labels: str | None = None, model: str | None = None
) -> Run:
    """By default the paper's design if it has been run, and until then the two-feature model."""
    model = model or decision_models(dataset, labels)[0]
    if model == TWO_FEATURE:
        return two_feature_model(dataset, atlas, labels).run
    return _study(dataset, labels, model).compute().run


def _study(dataset: Dataset, labels: str | None, model: str) -> NestedStudy:
    return NestedStudy(dataset, load_labels(dataset, labels).name, design_for(full=model == FULL))


def consistency_levels(run: Run) -> list[int]:
    return [level for level, needed in REPEATS_NEEDED.items() if run.repeats >= needed]


def missing_levels(run: Run) -> list[str]:
    """A sentence for each level of consistency that the run is too short to show."""
    return [
        f"{level}% consistency needs {needed} repeats, and this run has {run.repeats}."
        for level, needed in REPEATS_NEEDED.items()
        if run.repeats < needed
    ]


def score_ranges(dataset: Dataset, run: Run, targets: Sequence[int]) -> pd.DataFrame:
    """The median score and its 95% range over repeats, for those of `targets` that have one."""
    scored = pd.Index(targets, dtype=int).unique().intersection(run.genes, sort=False)
    band = np.quantile(run.scores[:, run.genes.get_indexer(scored)], list(BAND.values()), axis=0)
    return dataset.targets.loc[scored, ["symbol", "name", "target_class"]].assign(
        outcome=run.labels.outcome(scored), **dict(zip(BAND, band.astype(float), strict=True))
    )


def read_targets(dataset: Dataset, run: Run, text: str) -> tuple[list[int], list[str]]:
    """The scored targets in a typed list, and a sentence for each entry that gave none."""
    names, symbols = dataset.target_names, dataset.targets["symbol"]
    targets, problems = [], []
    for entry in filter(None, map(str.strip, re.split(r"[,;\n]", text))):
        # "TNF alpha" is one name, but a column pasted from a spreadsheet arrives with spaces.
        whole = names.match(entry)
        split = whole.entity is None and len(entry.split()) > 1
        for match in map(names.match, entry.split()) if split else [whole]:
            if match.entity is None:
                offers = ", ".join(symbols[list(match.candidates[:4])])
                advice = f" Do you mean {offers}?" if offers else ""
                problems.append(f"{match.text} does not name one target.{advice}")
            elif match.entity not in run.genes:
                problems.append(f"{symbols[match.entity]} has no expression data.")
            else:
                targets.append(match.entity)
    return list(dict.fromkeys(targets)), problems


def compare_targets(dataset: Dataset, run: Run, targets: Sequence[int]) -> pd.DataFrame:
    """For every two scored targets, how consistently the one with the higher median is ahead."""
    ranked = score_ranges(dataset, run, targets).sort_values("median", ascending=False)
    scores = run.scores[:, run.genes.get_indexer(ranked.index)]
    symbols, medians, rows = ranked["symbol"].tolist(), ranked["median"].tolist(), []
    for first, second in combinations(range(len(ranked)), 2):
        wins = int((scores[:, first] > scores[:, second]).sum())
        gap = medians[first] - medians[second]
        verdict = _verdict(run, wins, gap)
        rows.append((symbols[first], symbols[second], gap, wins / run.repeats, verdict))
    return pd.DataFrame(rows, columns=["ahead", "behind", "gap", "consistency", "verdict"])


def _verdict(run: Run, wins: int, gap: float) -> str:
    if not (levels := consistency_levels(run)):
        return "Too few repeats to say"
    if gap < CLEAR_GAP:
        return "Too close to call"
    reached = [level for level in levels if 100 * wins >= level * run.repeats]
    return f"Ahead, {max(reached)}% consistent" if reached else "Not consistent"
