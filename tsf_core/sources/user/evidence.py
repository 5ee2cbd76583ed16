"""Evidence: a row for each finding, or a column for each source."""

import pandas as pd

from tsf_core.errors import UserError
from tsf_core.sources.tables import PAIR
from tsf_core.sources.user import columns
from tsf_core.sources.user.files import stem
from tsf_core.sources.user.measures import long_form, measures, without_outcomes
from tsf_core.sources.user.numbers import numbers, numeric_columns, numeric_field
from tsf_core.sources.user.table import Table

EVIDENCE = columns.Layout(
    {
        **columns.TARGET,
        **columns.INDICATION,
        "source": ("source", "evidencesource", "datasource", "datasourceid", "sourcename"),
        "score": ("score", "evidencescore", "associationscore", "value", "found", "evidence"),
        "type": ("type", "evidencetype", "datatype", "datatypeid", "sourcetype", "category"),
        **columns.ABOUT_INDICATION,
    },
    needs=tuple(PAIR),
)


def evidence_rows(table: Table) -> dict[str, pd.DataFrame]:
    cells = measures(table, EVIDENCE)
    is_long = "score" in table or "source" in table or cells.columns.empty
    rows = _long(table, cells) if is_long else _wide(table, cells)
    return {"evidence": rows.join(table.known("type").rename("type"))}


def _long(table: Table, others: pd.DataFrame) -> pd.DataFrame:
    if "source" in table:
        table.reject_blank("source")
        sources = table["source"]
    else:
        sources = pd.Series(stem(table.name), table.kept, dtype="str")
    for names in (sources, table["type"]):
        leaks = names.isin(list(filter(columns.is_outcome, names.unique())))
        table.reject(leaks, "'" + names + "' contains the clinical outcome.")
    if "score" in table:
        scores = numeric_field(table, "score", sign_only=True)
        table.reject(scores < 0, "The score is below 0, so it is neither found nor not found.")
    elif numbers(table, others, sign_only=True).notna().any(axis=None):
        raise UserError(
            f"{table.name} has no score column. Rename the one that holds the score: "
            f"{', '.join(others.columns[:12])}."
        )
    else:
        scores = pd.Series(1, table.kept)
        table.notes.append("There is no score column, so every row counts as a finding.")
    return pd.DataFrame({"source": sources[table.kept], "found": scores[table.kept] > 0})


def _wide(table: Table, cells: pd.DataFrame) -> pd.DataFrame:
    scores = numeric_columns(table, without_outcomes(table, cells), sign_only=True)
    if scores.columns.empty:
        raise UserError(
            f"{table.name} needs a source and a score column, or a column of numbers for each "
            f"source. Its other columns are: {', '.join(cells.columns[:12])}."
        )
    table.used.update(scores.columns)
    table.reject(scores.isna().all(axis=1), "The row has no score.")
    rows = long_form(scores, "source")
    below = rows.loc[rows["value"] < 0, "source"].astype("str")
    table.flag("The score under '" + below + "' is below 0, so it is unknown.")
    rows = rows[rows["value"] >= 0]
    return pd.DataFrame({"source": rows["source"], "found": rows["value"] > 0})
