"""Clinical outcomes, for pairs or for the drugs behind them, and labels for whole targets."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from tsf_core.errors import UserError
from tsf_core.sources.tables import ACTIVE, LAUNCHED, PAIR
from tsf_core.sources.user import columns
from tsf_core.sources.user.files import stem
from tsf_core.sources.user.stages import AFTER_LAUNCH, phase_of, plain, status_of
from tsf_core.sources.user.table import Table, is_blank

OUTCOMES = columns.Layout(
    {
        **columns.TARGET,
        **columns.INDICATION,
        **columns.STATUS,
        **columns.PHASE,
        "drug": ("drug", "drugname", "asset", "compound", "molecule", "product", "drugid"),
        "launch_year": ("launchyear", "yearlaunch", "approvalyear", "firstapproval"),
        **columns.ABOUT_INDICATION,
    },
    needs=(*PAIR, "status"),
)
LABELS = columns.Layout({**columns.TARGET, **columns.STATUS}, needs=("target", "status"))

# Words that are understood, but settle nothing: a withdrawal may be from a trial or the market.
_UNSETTLED = {"withdrawn", "completed", "no development reported", "unknown", "on hold", "planned"}
_STATUS_HELP = "Use launched, failed or active (or success and failure, true and false, 1 and 0)."


def outcome_rows(table: Table) -> dict[str, pd.DataFrame]:
    rows = _statuses(table)
    words = table["phase"].mask(rows["status"] == LAUNCHED, "")
    words = words[~is_blank(words) & ~words.str.lower().eq("unknown")]
    phases = _translated(table, words, phase_of, "phase", "Use preclinical, 1, 2 or 3.")
    rows["phase"] = phases.reindex(rows.index).astype(float).fillna(rows["phase"])
    if late := int(rows["phase"].eq(AFTER_LAUNCH).sum()):
        table.notes.append(
            f"Rows in phase 4 with no approval: {late:,}. They are no launch, and have no phase."
        )
    stated = table["phase"][rows["status"] == LAUNCHED]
    if early := stated.isin([word for word in stated.unique() if phase_of(word) in (1, 2)]).sum():
        table.notes.append(
            f"Successes in phase 1 or 2: {early:,}. They count as launches: if a drug only passed "
            "that phase, call it active."
        )
    years = table["launch_year"].str.extract(r"\b((?:19|20)[0-9]{2})\b", expand=False)
    return {
        "outcomes": rows.assign(
            phase=rows["phase"].where(rows["phase"] < AFTER_LAUNCH),
            drug=table.known("drug").str.casefold(),
            listed_targets=table.row_numbers.groupby(table.row_numbers).transform("size"),
            launch_year=years.astype(float).where(rows["status"] == LAUNCHED),
        )
    }


def snapshot_rows(table: Table) -> dict[str, pd.DataFrame]:
    return {"snapshot": outcome_rows(table)["outcomes"]}


def label_rows(table: Table) -> dict[str, pd.DataFrame]:
    status = _statuses(table)["status"]
    table.reject(status == ACTIVE, "The target has neither succeeded nor failed yet.")
    labels = pd.DataFrame({"succeeded": status == LAUNCHED, "label_set": stem(table.name)})
    return {"target_labels": labels}


def _statuses(table: Table) -> pd.DataFrame:
    table.reject_blank("status")
    words = table["status"]
    unsettled = words.isin([word for word in words.unique() if plain(word) in _UNSETTLED])
    table.reject(unsettled, "'" + words + "' does not say whether the drug launched or failed.")
    meanings = _translated(table, table["status"], status_of, "status", _STATUS_HELP)
    rows = pd.DataFrame(meanings.tolist(), meanings.index, ["status", "phase"])
    return rows.astype({"status": "str", "phase": np.float64})


def _translated(
    table: Table, words: pd.Series, meaning: Callable[[str], object], noun: str, advice: str
) -> pd.Series:
    """Skipping a word that meant failure would flatter every estimate, so none is skipped."""
    meanings = {word: meaning(word) for word in words.unique()}
    unknown = words[words.isin([word for word, meant in meanings.items() if meant is None])]
    if len(unknown):
        (row, word), *others = unknown.drop_duplicates().head(6).items()
        more = "".join(
            f" Nor is {other[:60]!r} (row {table.row_numbers[at]})." for at, other in others
        )
        raise UserError(f"{table.where(row)}: {word[:60]!r} is not a {noun}.{more} {advice}")
    return words.astype(object).map(meanings.get)
