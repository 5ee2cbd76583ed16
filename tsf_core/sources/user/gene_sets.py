"""Gene sets, from a table of members or a matrix of calls."""

import pandas as pd

from tsf_core.errors import UserError
from tsf_core.sources.user import columns, files
from tsf_core.sources.user.measures import long_form, measures
from tsf_core.sources.user.numbers import numeric_columns, numeric_field
from tsf_core.sources.user.table import Table

GENE_SETS = columns.Layout(
    {
        **columns.GENE,
        "gene_set": (
            *("geneset", "set", "setname", "gsname", "pathway", "term", "family"),
            *("attribute", "tissue", "celltype", "cell"),
        ),
        "call": ("thresholdvalue", "threshold", "weight"),
    },
    needs=("target",),
)


def gene_set_rows(table: Table) -> dict[str, pd.DataFrame]:
    if "gene_set" in table:
        table.reject_blank("gene_set")
        calls = numeric_field(table, "call", sign_only=True) if "call" in table else 1.0
        return called_sets(table, pd.DataFrame({"gene_set": table["gene_set"], "value": calls}))
    calls = numeric_columns(table, measures(table, GENE_SETS))
    rows = long_form(calls, "gene_set")
    if rows.empty or not rows["value"].isin([-1, 0, 1]).all():
        raise UserError(
            f"{table.name} needs a gene set column, or a column of 0, 1 or -1 for each set. "
            "Import a matrix of levels as expression, and end a GMT file's name in .gmt."
        )
    table.used.update(calls.columns)
    return called_sets(table, rows)


def called_sets(table: Table, rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Members from a `value` above or below 0, which make a set each."""
    rows = rows[rows["value"].abs() > 0]
    names = rows["gene_set"].astype("str")
    if (down := rows["value"] < 0).any():
        names += down.map({True: " (down)", False: " (up)"})
    return {"gene_sets": names.to_frame().assign(collection=files.stem(table.name))}
