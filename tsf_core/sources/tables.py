"""The canonical tables that every source of data is turned into."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

NON_CANCER, CANCER = SCOPES = ("non-cancer", "cancer")
LAUNCHED, FAILED, ACTIVE = "launched", "failed", "active"
# People are shown two more statuses than are stored. These run from the least far on.
UNTRIED, BEFORE_CLINIC = "untried", "preclinical"
STANDINGS = (UNTRIED, BEFORE_CLINIC, ACTIVE, FAILED, LAUNCHED)
PRECLINICAL = 0
PHASES = (1, 2, 3)
PHASE_NAMES = {PRECLINICAL: "preclinical", 1: "phase I", 2: "phase II", 3: "phase III"}
PAIR = ["target", "indication"]

# Evidence types that the analyses single out. A dataset may have any others.
GENETICS, LITERATURE, TISSUE_EXPRESSION = "Genetics", "Literature", "Tissue expression"


@dataclass(frozen=True)
class Tables:
    """A whole dataset in memory. `store/schema.sql` gives each table's columns."""

    about: pd.DataFrame
    targets: pd.DataFrame
    indications: pd.DataFrame
    aliases: pd.DataFrame
    outcomes: pd.DataFrame
    tree: pd.DataFrame = field(default_factory=pd.DataFrame)
    snapshot: pd.DataFrame = field(default_factory=pd.DataFrame)
    sources: pd.DataFrame = field(default_factory=pd.DataFrame)
    evidence: pd.DataFrame = field(default_factory=pd.DataFrame)
    screened_targets: pd.DataFrame = field(default_factory=pd.DataFrame)
    screened_indications: pd.DataFrame = field(default_factory=pd.DataFrame)
    attributes: pd.DataFrame = field(default_factory=pd.DataFrame)
    expression: pd.DataFrame = field(default_factory=pd.DataFrame)
    gene_sets: pd.DataFrame = field(default_factory=pd.DataFrame)
    target_labels: pd.DataFrame = field(default_factory=pd.DataFrame)
    credits: pd.DataFrame = field(default_factory=pd.DataFrame)
    unmapped: pd.DataFrame = field(default_factory=pd.DataFrame)


def pair_index(pairs: pd.DataFrame) -> pd.Index:
    """One integer for each pair. A MultiIndex takes ten times as long to find a few pairs in."""
    targets, indications = (pairs[axis].to_numpy(np.int64) for axis in PAIR)
    return pd.Index(targets << 32 | indications)


def best_outcomes(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each pair: launched wins, then the highest phase, then work still going on."""
    ranked = rows.assign(
        _launched=rows["status"] == LAUNCHED,
        _phase=rows["phase"].astype("float").fillna(PRECLINICAL + 0.5),  # unstated but clinical
        _active=rows["status"] == ACTIVE,
    ).sort_values(["_launched", "_phase", "_active"], ascending=False)
    return ranked.drop_duplicates(PAIR)[rows.columns].sort_values(PAIR, ignore_index=True)


def alias_rows(kind: str, *ranks: pd.Series) -> pd.DataFrame:
    """Rows of `aliases` from series of names indexed by entity, the most trusted first."""
    rows = pd.concat(
        pd.DataFrame({"kind": kind, "entity": names.index, "alias": names.array, "rank": rank})
        for rank, names in enumerate(ranks)
    )
    rows = rows.dropna().astype({"alias": "str"})
    return rows.drop_duplicates(["entity", "alias"], ignore_index=True)
