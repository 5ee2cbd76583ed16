"""What is known of each target: numbers, yes or no, or categories."""

import pandas as pd

from tsf_core.errors import UserError
from tsf_core.sources.user import columns
from tsf_core.sources.user.measures import long_form, measures, without_outcomes
from tsf_core.sources.user.numbers import numeric_columns
from tsf_core.sources.user.table import Table, is_blank

ATTRIBUTES = columns.Layout(
    {**columns.TARGET, "target_class": ("targetclass", "class", "proteinclass")}, needs=("target",)
)
MAX_CATEGORIES = 50
_DATE = r"[0-9]{4}[-/][0-9]{1,2}[-/][0-9]|[0-9]{1,2}[-./ ]\w{1,3}[-./ ][0-9]{4}"


def attribute_rows(table: Table) -> dict[str, pd.DataFrame]:
    cells = without_outcomes(table, measures(table, ATTRIBUTES))
    values = numeric_columns(table, cells)
    flags = {header: _flags(cells[header]) for header in cells if header not in values}
    flags = {header: each for header, each in flags.items() if not each.empty}
    table.used.update([*values.columns, *flags])
    if flags:
        table.notes.append(f"Read as categories, with a flag for each: {', '.join(flags)}.")

    values = pd.concat([values, *flags.values()], axis=1)
    classes = table.known("target_class").dropna()
    if values.columns.empty and classes.empty:
        raise UserError(f"{table.name} has no column of numbers or categories beside the target.")
    blank = values.isna().all(axis=1) & ~values.index.isin(classes.index)
    table.reject(blank, "The row has no values.")
    return {
        "attributes": long_form(values.loc[:, ~values.columns.duplicated()], "attribute"),
        "classes": columns.one_spelling(classes).to_frame("target_class"),
    }


def _flags(cells: pd.Series) -> pd.DataFrame:
    """A 0/1 column for each category, as in the paper; none for free text or dates."""
    items = cells[~is_blank(cells)].str.split("[;|]").explode().astype("str").str.strip()
    items = columns.one_spelling(items[items != ""])
    if items.nunique() > MAX_CATEGORIES or items.str.match(_DATE).all():
        return pd.DataFrame()
    flags = pd.get_dummies(items, dtype=float).groupby(level=0).max()
    return flags.add_prefix(f"{cells.name}: ")
