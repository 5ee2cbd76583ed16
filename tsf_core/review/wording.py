"""Numbers and facts in words, the same on the page, in the terminal and in the meeting pack."""

import pandas as pd

from tsf_core.review.scale import INTERVAL
from tsf_core.sources.tables import PHASE_NAMES


def percent(share: float) -> str:
    """Whole points, but never a certainty."""
    return "<1%" if share < 0.005 else "over 99%" if share > 0.995 else f"{share:.0%}"


def span(row: pd.Series) -> str:
    return f"{percent(row['low'])} to {percent(row['high'])}"


def forecast_sentence(row: pd.Series) -> str:
    """One row of `forecast`."""
    return (
        f"{percent(row['probability'])} chance of launch from {PHASE_NAMES[row['phase']]} "
        f"({INTERVAL:.0%} interval {span(row)}); the average is {percent(row['base_rate'])}."
    )


def points(difference: float) -> str:
    return f"{100 * difference:+.1f} points"


def joined(*sentences: pd.Series) -> pd.Series:
    """Row by row, the sentences that are there."""
    columns = pd.concat(sentences, axis=1).astype("str").fillna("").sort_index()
    rows = columns.to_numpy().tolist()
    return pd.Series([" ".join(filter(None, row)) for row in rows], columns.index, dtype="str")
