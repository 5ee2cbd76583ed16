"""Numbers in any local spelling."""

import numpy as np
import pandas as pd

from tsf_core.errors import UserError
from tsf_core.sources.user.table import Table, is_blank

_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_PLAIN = rf"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+){_EXPONENT}"
_LEAD = r"[-+]?[1-9][0-9]{0,2}"
_DECIMAL_COMMA = rf"[-+]?[0-9]*,[0-9]+{_EXPONENT}"
_GROUPED_BY_COMMAS = rf"{_LEAD}(?:,[0-9]{{3}})+(?:\.[0-9]+)?"
_GROUPED_BY_POINTS = rf"{_LEAD}(?:\.[0-9]{{3}})+(?:,[0-9]+)?"
_EITHER_WAY = rf"{_LEAD}[.,][0-9]{{3}}"
_TRUTH = dict.fromkeys(("true", "yes", "y"), "1") | dict.fromkeys(("false", "no", "n"), "0")
_LARGEST = float(np.finfo(np.float32).max)


def numbers(table: Table, cells: pd.DataFrame, *, sign_only: bool = False) -> pd.DataFrame:
    """`cells` as numbers, missing where a cell is none. Yes and no count as 1 and 0.

    Whether `1,234` is above a thousand is settled by the other cells, or else refused, unless
    only its sign matters.
    """
    if cells.empty:
        return cells.astype(float)
    texts = pd.concat([column for _, column in cells.items()], ignore_index=True)
    unusual = ~texts.str.fullmatch(_PLAIN)
    unusual[unusual] = ~is_blank(texts[unusual])
    percent = texts.str.endswith("%")
    if unusual.any():
        texts[unusual] = _without_ornament(texts[unusual])
        texts, unclear = _with_decimal_points(texts)
        if unclear.any() and not sign_only:
            column, row = divmod(int(unclear.idxmax()), len(cells))
            raise UserError(
                f"{table.where(cells.index[row])}: {cells.iloc[row, column]!r} under "
                f"{cells.columns[column]!r} could have decimals or thousands. Save the numbers "
                "with a decimal point and no thousands separator."
            )
    values = texts.where(texts.str.fullmatch(_PLAIN)).astype("float64[pyarrow]").astype(float)
    values = values.mask(percent, values / 100).where(values.abs() <= _LARGEST)
    return pd.DataFrame(values.to_numpy().reshape(cells.shape[::-1]).T, cells.index, cells.columns)


def numeric_field(table: Table, name: str, *, sign_only: bool = False) -> pd.Series:
    """A field's numbers. The rows that have none are rejected."""
    table.reject_blank(name)
    values = numbers(table, table[name].to_frame(), sign_only=sign_only).iloc[:, 0]
    table.reject(values.isna(), f"The {name} '" + table[name] + "' is not a number.")
    return values.dropna()


def numeric_columns(table: Table, cells: pd.DataFrame, *, sign_only: bool = False) -> pd.DataFrame:
    """The columns that mostly hold numbers. Their other cells are flagged, and left unknown."""
    values = numbers(table, cells, sign_only=sign_only)
    numeric = []
    for header in cells:
        gaps = cells.loc[values[header].isna(), header]
        words = gaps[~is_blank(gaps)]
        if values[header].count() >= max(len(words), 1):
            numeric.append(header)
            if len(words):
                table.flag("'" + words + f"' under '{header}' is not a number, so it is unknown.")
    return values[numeric]


def _without_ornament(texts: pd.Series) -> pd.Series:
    """Only a sign, digits, points and commas are left of a number."""
    texts = texts.str.normalize("NFKC").str.lower().replace(_TRUTH).str.replace("−", "-")
    # Spreadsheets write negative numbers as (1.5), and some ledgers as 1.5-.
    texts = texts.str.replace(r"^\(([0-9.,]+)\)$|^([0-9.,]+)-$", r"-\1\2", regex=True)
    spaced = texts.str.fullmatch(rf"{_LEAD}(?:[ '’][0-9]{{3}})+(?:[.,][0-9]+)?")
    return texts.mask(spaced, texts.str.replace("[ '’]", "", regex=True)).str.rstrip(" %")


def _with_decimal_points(texts: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The texts in plain notation, and which of them might have been read the wrong way."""
    either = texts.str.fullmatch(_EITHER_WAY)
    has_comma = texts.str.contains(",", regex=False)
    grouped_by_points = texts.str.fullmatch(_GROUPED_BY_POINTS) & ~either
    european = grouped_by_points | (texts.str.fullmatch(_DECIMAL_COMMA) & ~either)
    english = texts.str.fullmatch(_GROUPED_BY_COMMAS) & has_comma
    english |= texts.str.fullmatch(_PLAIN) & texts.str.contains(".", regex=False)
    english &= ~either
    if european.any() and not english.any():
        unclear = either & ~has_comma & (not grouped_by_points.any())
        european |= either
    else:
        unclear = either & has_comma & (european.any() or not english.any())
        english |= either
    texts = texts.mask(european, texts.str.replace(".", "").str.replace(",", "."))
    return texts.mask(english, texts.str.replace(",", "")), unclear
