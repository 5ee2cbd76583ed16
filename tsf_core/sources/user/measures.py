"""Tables with a column for each thing measured."""

import re

import numpy as np
import pandas as pd

from tsf_core.sources.user.columns import REMARKS, TARGET, Layout, header_key, is_outcome
from tsf_core.sources.user.table import Table

_NOT_MEASURES = {*REMARKS, "name", "description", "id", "row", "index", "pmid", "reference", "year"}


def measures(table: Table, layout: Layout) -> pd.DataFrame:
    """The columns that are neither a field, nor a further name or id, nor row numbers."""
    names = _NOT_MEASURES.union(*TARGET.values(), *layout.fields.values())
    return table.others[
        [
            header
            for header in table.others
            if header_key(header) not in names
            and not re.fullmatch(r"Column \d+|Unnamed: \d+", header)
        ]
    ]


def without_outcomes(table: Table, cells: pd.DataFrame) -> pd.DataFrame:
    """`cells` without the columns that would give the clinical outcome away."""
    if leaks := list(filter(is_outcome, cells)):
        table.notes.append(f"Left out, as they contain the clinical outcome: {', '.join(leaks)}.")
        table.used.update(leaks)
    return cells.drop(columns=leaks)


def long_form(values: pd.DataFrame, label: str) -> pd.DataFrame:
    """The known cells, under their row's index: the column's header as `label`, and `value`."""
    grid = values.to_numpy(dtype=float)
    rows, places = np.nonzero(~np.isnan(grid))
    headers = pd.Categorical.from_codes(places, values.columns)
    return pd.DataFrame({label: headers, "value": grid[rows, places]}, values.index[rows])
