"""Expression atlases: GTEx `.gct`, HPA's long tables, and any matrix of genes by tissues."""

import re

import numpy as np
import pandas as pd

from tsf_core.errors import UserError
from tsf_core.sources.user import columns
from tsf_core.sources.user.files import stem
from tsf_core.sources.user.gene_sets import called_sets
from tsf_core.sources.user.measures import long_form, measures
from tsf_core.sources.user.numbers import numeric_columns, numeric_field
from tsf_core.sources.user.table import Table

EXPRESSION = columns.Layout(
    {
        **columns.GENE,
        "tissue": ("tissue", "sample", "celltype", "cell", "organ", "attribute"),
        "value": (
            *("ntpm", "tpm", "nx", "fpkm", "rpkm", "value", "expression"),
            *("weight", "thresholdvalue", "threshold"),
        ),
    },
    needs=("target",),
)
# Across this many genes, unlogged levels reach the thousands; their logarithms stay below 30.
_ENOUGH_GENES, _LARGEST_LOG = 1000, 30


def atlas_rows(table: Table) -> dict[str, pd.DataFrame]:
    rows = _long(table) if "tissue" in table and "value" in table else _wide(table)
    if rows.empty:
        return {}
    if rows["value"].isin([-1, 0, 1]).all():
        table.notes.append("It holds calls (0, 1 or -1), not levels, so it is read as gene sets.")
        return called_sets(table, rows.rename(columns={"tissue": "gene_set"}))
    if rows["tissue"].nunique() < 2:
        raise UserError(f"{table.name} has one tissue. An atlas needs at least two.")
    rows = rows.assign(value=_unlogged(table, rows))
    return {"expression": rows.assign(atlas=stem(table.name))}


def _long(table: Table) -> pd.DataFrame:
    table.reject_blank("tissue")
    values = numeric_field(table, "value")
    return pd.DataFrame({"tissue": columns.one_spelling(table["tissue"]), "value": values})


def _wide(table: Table) -> pd.DataFrame:
    values = numeric_columns(table, measures(table, EXPRESSION))
    if values.columns.empty:
        raise UserError(
            f"{table.name} needs a column of numbers for each tissue, or columns tissue and value."
        )
    table.used.update(values.columns)
    table.reject(values.isna().all(axis=1), "The row has no values.")
    is_gtex = values.columns.str.match("Brain(_| - )").sum() > 1 and values.max(axis=None) > 1
    return long_form(_by_organ(table, values) if is_gtex else values, "tissue")


def _by_organ(table: Table, values: pd.DataFrame) -> pd.DataFrame:
    """As for the public GTEx atlas: 13 brain regions would dominate every gene's mean and SD."""
    organs: dict[str, list[str]] = {}
    for header in values:
        organs.setdefault(re.split("[_ ]", header)[0], []).append(header)
    cultured = organs.pop("Cells", [])
    table.notes.append(
        f"GTEx's {values.shape[1] - len(cultured)} tissues are averaged into {len(organs)} organs."
        + (f" Cultured cells are left out: {', '.join(cultured)}." if cultured else "")
    )
    averages = {}
    for organ, headers in organs.items():
        name = headers[0] if len(headers) == 1 else organ
        averages[name.replace("_", " ")] = _log_scale_mean(values[headers])
    return pd.DataFrame(averages)


def _log_scale_mean(values: pd.DataFrame) -> pd.Series:
    if values.min(axis=None) < 0:  # logged already
        return values.mean(axis=1)
    return np.expm1(np.log1p(values).mean(axis=1))


def _unlogged(table: Table, rows: pd.DataFrame) -> pd.Series:
    values = rows["value"]
    many = len(values) / rows["tissue"].nunique() >= _ENOUGH_GENES
    if values.min() >= 0 and not (many and values.max() < _LARGEST_LOG):
        return values
    if values.abs().max() > _LARGEST_LOG:
        raise UserError(
            f"{table.where(values.idxmin())}: {values.min():g} is below zero, yet other values are "
            "too large to be logarithms. Give expression levels, or their log2."
        )
    table.notes.append(
        f"The values run from {values.min():.3g} to {values.max():.3g}: read as log2."
    )
    return np.exp2(values)
