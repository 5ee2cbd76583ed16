"""Where a pair stands in the clinic."""

from functools import lru_cache

import pandas as pd

from tsf_core.sources.tables import (
    ACTIVE,
    BEFORE_CLINIC,
    FAILED,
    LAUNCHED,
    NON_CANCER,
    PAIR,
    PHASE_NAMES,
    PRECLINICAL,
    STANDINGS,
    UNTRIED,
    pair_index,
)
from tsf_core.store.dataset import Dataset


def with_status(dataset: Dataset, pairs: pd.DataFrame) -> pd.DataFrame:
    """`pairs` with a `status` from STANDINGS, the phase `reached`, `drugs`, and these in words."""
    record = _record(dataset)
    found = record.take(record.index.get_indexer(pair_index(pairs)))  # not on record: the last row
    return pairs.assign(**{name: column.array for name, column in found.items()})


@lru_cache(maxsize=4)
def _record(dataset: Dataset) -> pd.DataFrame:
    """`with_status` for every pair on record, then a row that stands for any other."""
    keys = pair_index(dataset.pipeline)
    found = dataset.pipeline.set_axis(keys).reindex(keys.insert(len(keys), -1))
    reached, early = found["phase"].astype(float), found["preclinical"].eq(True)
    status = found["status"].astype("str").fillna(UNTRIED)
    in_phase = (" in " + reached.map(PHASE_NAMES).astype("str")).fillna("")
    standing = status.str.capitalize() + in_phase.mask(status.eq(LAUNCHED), "")
    before = status.map({ACTIVE: "In preclinical work", FAILED: "Stopped before the clinic"})
    return pd.DataFrame(
        {
            "status": status.mask(early, BEFORE_CLINIC),
            "reached": reached,
            "drugs": found["drugs"].astype("Int64"),
            "standing": standing.mask(early, before),
        }
    )


def status_sentence(dataset: Dataset, pair: pd.Series) -> str:
    """One row of `with_status` in full, with the date that it was true."""
    drugs = pair["drugs"]
    count = (
        "" if pd.isna(drugs) else f"; {drugs} drug{'' if drugs == 1 else 's'} reached the clinic"
    )
    date = dataset.about["outcomes_date"]
    standing = "No programme on record" if pair["status"] == UNTRIED else pair["standing"]
    return f"{standing}{f' as of {date}' if date else ''}{count}."


def on_record(dataset: Dataset, axis: str, key: int) -> pd.DataFrame:
    """Every pair on record for one `target` or `indication`, named, the furthest on first."""
    rows = with_status(dataset, dataset.pipeline.loc[dataset.pipeline[axis] == key, PAIR])
    order = rows.assign(status=rows["status"].map(STANDINGS.index))
    order = order.sort_values(["status", "reached", "drugs"], ascending=False)
    return dataset.named(rows.loc[order.index])


def busiest_trials(dataset: Dataset) -> pd.DataFrame:
    """A few unsettled pairs with the most drugs in the clinic, as places to start."""
    rows = dataset.pipeline
    rows = rows[
        rows["status"].eq(ACTIVE) & rows["phase"].gt(PRECLINICAL) & rows["scope"].eq(NON_CANCER)
    ]
    rows = rows.sort_values("drugs", ascending=False, kind="stable").drop_duplicates("indication")
    return dataset.named(rows[PAIR].head(5))
