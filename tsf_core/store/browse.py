"""Queries over the evidence tensor that return only what a page shows."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from tsf_core.names.choices import chosen_from
from tsf_core.sources.tables import PAIR, UNTRIED
from tsf_core.statistics import wilson
from tsf_core.store.dataset import Dataset

SOURCE = "source: "  # before a source's name as a column, which might clash with another
_GRID = {"target": 45, "indication": 22}


@dataclass(frozen=True)
class Filters:
    """An empty list lets everything through."""

    classes: Sequence[str] = ()
    areas: Sequence[str] = ()
    types: Sequence[str] = ()
    statuses: Sequence[str] = ()


def _allows(values: str, column: str) -> str:
    return f"(len(${values}::VARCHAR[]) = 0 OR list_contains(${values}::VARCHAR[], {column}))"


_CHOSEN = f"""
    WITH chosen_targets AS (SELECT target FROM targets WHERE {_allows("classes", "target_class")}),
    chosen_indications AS (SELECT indication FROM indications WHERE {_allows("areas", "area")}),
    chosen_sources AS (FROM sources WHERE {_allows("types", "type")}),
    standings AS (
        SELECT target, indication, if(preclinical, 'preclinical', status) AS status FROM pipeline),
    chosen_outcomes AS (
        FROM standings SEMI JOIN chosen_targets USING (target)
        SEMI JOIN chosen_indications USING (indication) WHERE {_allows("statuses", "status")}),
    chosen_evidence AS NOT MATERIALIZED (
        SELECT evidence.*, coalesce(status, 'untried') AS standing
        FROM evidence SEMI JOIN chosen_sources USING (source)
        SEMI JOIN chosen_targets USING (target) SEMI JOIN chosen_indications USING (indication)
        LEFT JOIN standings USING (target, indication)
        WHERE {_allows("statuses", "coalesce(status, 'untried')")})
"""


def _query(dataset: Dataset, filters: Filters, sql: str, **values: Any) -> pd.DataFrame:
    lists = {name: list(chosen) for name, chosen in asdict(filters).items()}
    return dataset.query(_CHOSEN + sql, **lists, **values)


def among(
    dataset: Dataset, pairs: pd.DataFrame, areas: Collection[str], classes: Collection[str]
) -> pd.DataFrame:
    """The pairs, named, that are in these areas and classes; choosing none lets all through."""
    rows = dataset.named(pairs)
    for known, chosen in (
        (dataset.indications["area"], areas),
        (dataset.targets["target_class"], classes),
    ):
        if chosen:
            rows = rows[rows[known.name].isin(chosen_from(known.unique(), chosen))]
    return rows


def chosen_sources(dataset: Dataset, filters: Filters) -> pd.DataFrame:
    sources = dataset.sources
    return sources[sources["type"].isin(filters.types)] if filters.types else sources


def coverage(dataset: Dataset, filters: Filters) -> pd.DataFrame:
    """For each source, its findings and the targets, indications and settled pairs with one."""
    table = _query(
        dataset,
        filters,
        """SELECT source, count(*) AS findings, count(DISTINCT target) AS targets,
                  count(DISTINCT indication) AS indications,
                  count(*) FILTER (standing IN ('launched', 'failed')) AS settled
           FROM chosen_evidence WHERE found GROUP BY source""",
    ).set_index("source")
    sources = chosen_sources(dataset, filters)
    is_screen = sources.index.isin([screen.source for screen in dataset.screens])
    return sources.join(table.reindex(sources.index, fill_value=0)).assign(screen=is_screen)


def slice_grid(dataset: Dataset, filters: Filters, source: int | None) -> pd.DataFrame:
    """The `state` of every cell in the fullest corner of one source, or of the outcomes."""
    cells = (
        "chosen_outcomes WHERE status != 'preclinical'"
        if source is None
        else f"chosen_evidence WHERE found AND source = {source:d}"
    )
    grid = _query(
        dataset,
        filters,
        f""", cells AS MATERIALIZED (SELECT target, indication FROM {cells}),
            rows AS (SELECT indication, count(*) AS row_size FROM cells GROUP BY ALL
                     ORDER BY row_size DESC, indication LIMIT {_GRID["indication"]}),
            columns AS (SELECT target, count(*) AS column_size
                        FROM cells SEMI JOIN rows USING (indication)
                        GROUP BY ALL ORDER BY column_size DESC, target LIMIT {_GRID["target"]})
            SELECT target, indication, status AS state
            FROM rows CROSS JOIN columns LEFT JOIN standings USING (target, indication)
            ORDER BY row_size DESC, indication, column_size DESC, target""",
    )
    if source is not None:
        grid["state"] = states(dataset.pair_evidence(grid))[source]
    return dataset.named(grid.fillna({"state": UNTRIED}))


def states(cells: pd.DataFrame) -> pd.DataFrame:
    """`Dataset.pair_evidence` in words."""
    return cells.astype(object).replace({1: "found", 0: "not found"}).fillna("unknown")


def profile(dataset: Dataset, filters: Filters, axis: str, key: int) -> pd.DataFrame:
    """One target's or indication's pairs that have a finding, with a column for each source."""
    assert axis in PAIR
    pairs = _query(
        dataset,
        filters,
        f"""SELECT target, indication, standing AS status, count(*) AS findings
            FROM chosen_evidence WHERE found AND {axis} = $key
            GROUP BY ALL ORDER BY findings DESC, target, indication""",
        key=key,
    )
    names = chosen_sources(dataset, filters)["name"]
    cells = states(dataset.pair_evidence(pairs)[names.index]).rename(columns=names)
    return pd.concat([dataset.named(pairs), cells.add_prefix(SOURCE)], axis=1)


def launch_rates(dataset: Dataset, filters: Filters, scope: str) -> pd.DataFrame:
    """The share of settled pairs that launched, `with` and `without` a finding from each source."""
    outcomes = among(dataset, dataset.outcomes(scope), filters.areas, filters.classes)
    found = dataset.pair_evidence(outcomes).eq(1)
    rows = [
        (name, label, int(inside.sum()), int(outcomes["launched"][inside].sum()))
        for source, name in chosen_sources(dataset, filters)["name"].items()
        for label, inside in (("with", found[source]), ("without", ~found[source]))
    ]
    table = pd.DataFrame(rows, columns=["source", "finding", "pairs", "launched"])
    low, high = wilson(table["launched"], table["pairs"])
    return table.assign(rate=table["launched"] / table["pairs"], low=low, high=high)
