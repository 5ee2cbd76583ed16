"""Add keyed rows to a draft, where they win over the base's. Each function returns its notes."""

from collections.abc import Callable

import pandas as pd

from tsf_core.sources.expression import expression_rows, mean_and_sd
from tsf_core.sources.open_targets.datasources import TYPES, type_of
from tsf_core.sources.tables import ACTIVE, FAILED, PAIR
from tsf_core.sources.user.columns import one_spelling
from tsf_core.store.importing.draft import Draft
from tsf_core.store.importing.roll_up import by_paper_rule, roll_up

_AMENDED = ", with imported rows"


def outcomes(draft: Draft, rows: pd.DataFrame) -> list[str]:
    pairs = roll_up(rows)
    notes = [f"{len(rows):,} rows of outcomes make {len(pairs):,} pairs."]
    running = pairs[pairs["status"] == FAILED].merge(
        rows.loc[rows["status"] == ACTIVE, PAIR].drop_duplicates()
    )
    if len(running):
        notes.append(
            f"Pairs with one drug failed and another still active: {len(running):,}. They count "
            "as failed, as in Yao et al. 2019."
        )
    before = pairs.merge(draft["outcomes"], on=PAIR, suffixes=("", "_before"))
    if len(before):
        changed = (before["status"] != before["status_before"]).sum()
        notes.append(f"Pairs that replace the base's: {len(before):,} ({changed:,} change status).")
    draft.overlay("outcomes", pairs, PAIR)
    if pd.notna(dated := draft["about"]["outcomes_date"].iloc[0]):
        draft.set_about(outcomes_date=dated.removesuffix(_AMENDED) + _AMENDED)
    return notes


def snapshot(draft: Draft, rows: pd.DataFrame) -> list[str]:
    """Two snapshots are of two dates, so they are never mixed."""
    replaced = len(draft["snapshot"])
    draft.clear("snapshot")
    draft.append("snapshot", by_paper_rule(rows))
    draft.set_about(snapshot_date="an earlier date")
    return ["The base's earlier outcomes are replaced."] if replaced else []


def evidence(draft: Draft, rows: pd.DataFrame) -> list[str]:
    rows = rows.assign(source=one_spelling(rows["source"]))
    types = rows.groupby("source")["type"].first().map(type_of, na_action="ignore")
    keys, notes = {}, []
    for name, kind in one_spelling(types, (*TYPES, *draft["sources"]["type"])).fillna("").items():
        if (key := draft.source_key(name)) is not None:
            notes.append(f"The rows of {name} are added to the source of that name.")
        else:
            key = draft.add_source(name, kind, "Listed in an imported file")
        keys[name] = key
    cells = rows.assign(source=rows["source"].map(keys).astype("int32"))
    cells = cells.groupby(["source", *PAIR], as_index=False)["found"].max()
    draft.overlay("evidence", cells, ["source", *PAIR])
    found = int(cells["found"].sum())
    return [
        f"Evidence from {', '.join(keys)}: {found:,} found, {len(cells) - found:,} not found.",
        *notes,
    ]


def attributes(draft: Draft, rows: pd.DataFrame) -> list[str]:
    names = one_spelling(rows["attribute"], draft["attributes"]["attribute"].unique())
    values = rows.assign(attribute=names).groupby(["target", "attribute"])["value"]
    replaced = draft.overlay("attributes", values.mean().reset_index(), ["target", "attribute"])
    notes = [f"Attribute values that replace the base's: {replaced:,}."] if replaced else []
    if clashes := int(values.nunique().gt(1).sum()):
        notes.append(f"Attributes given two values for one target, now averaged: {clashes:,}.")
    return notes


def classes(draft: Draft, rows: pd.DataFrame) -> list[str]:
    targets = draft["targets"]
    given = rows.groupby("target")["target_class"].min()
    given = one_spelling(given, targets["target_class"].dropna().unique())
    before = targets["target_class"].astype("str")
    draft["targets"] = targets.assign(target_class=targets["target"].map(given).fillna(before))
    return [f"Targets given a class: {len(given):,}."]


def target_labels(draft: Draft, rows: pd.DataFrame) -> list[str]:
    labels = rows.groupby(["label_set", "target"], as_index=False)["succeeded"].max()
    draft.overlay("target_labels", labels, ["label_set", "target"])
    return [f"Targets labelled: {len(labels):,}, of which {labels['succeeded'].sum():,} succeeded."]


def expression(draft: Draft, rows: pd.DataFrame) -> list[str]:
    """An atlas replaces one of its name whole, as their units may differ."""
    notes = []
    for name, cells in rows.groupby("atlas"):
        atlas = cells.astype({"tissue": "str"}).pivot(
            index="target", columns="tissue", values="value"
        )
        old = draft["expression"]["atlas"] == name
        draft["expression"] = draft["expression"][~old]
        draft.append("expression", expression_rows(name, atlas))
        summary = mean_and_sd(atlas).add_prefix("Expression ").add_suffix(f" ({name})")
        summary = summary.reset_index().melt("target", var_name="attribute").dropna()
        draft.overlay("attributes", summary, ["attribute"])
        replaces = " It replaces the base's atlas of that name." if old.any() else ""
        notes.append(f"Atlas {name}: {len(atlas):,} genes in {atlas.shape[1]:,} tissues.{replaces}")
    return notes


def gene_sets(draft: Draft, rows: pd.DataFrame) -> list[str]:
    members = rows[["collection", "gene_set", "target"]].drop_duplicates()
    draft.overlay("gene_sets", members, ["collection", "gene_set"])
    sizes = members.groupby("collection")["gene_set"].nunique()
    return [f"Gene sets in {name}: {size:,}." for name, size in sizes.items()]


MERGES: dict[str, Callable[[Draft, pd.DataFrame], list[str]]] = {
    merge.__name__: merge
    for merge in (
        outcomes, snapshot, evidence, attributes, classes, target_labels, expression, gene_sets
    )
}  # fmt: skip
