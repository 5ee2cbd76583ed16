"""Between a shortlist's names and a dataset's keys."""

import re
from functools import lru_cache

import pandas as pd

from tsf_core.review.naming import identify, why_unmatched
from tsf_core.review.shortlist_edits import require_room
from tsf_core.sources.tables import PAIR
from tsf_core.store.dataset import Dataset
from tsf_core.store.shortlists import Name, Row, Shortlist

DECISIONS = ("Advance", "Hold", "Drop")


def _ids(dataset: Dataset, axis: str) -> pd.DataFrame:
    """The ids by database, the most trusted first."""
    if axis == "target":
        return dataset.targets[["entrez_id", "ensembl_id"]]
    return dataset.indications[["mesh_id"]]


def name_of(dataset: Dataset, axis: str, key: int, typed: str = "") -> Name:
    names, ids = dataset.labels(axis), _ids(dataset, axis)
    return Name(
        name=names[key],
        ids={column.removesuffix("_id"): value for column, value in ids.loc[key].dropna().items()},
        typed="" if _words(typed) == _words(names[key]) else typed,
    )


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def row_for(dataset: Dataset, target: int, indication: int) -> Row:
    return Row(
        target=name_of(dataset, "target", target),
        indication=name_of(dataset, "indication", indication),
    )


def read_name(dataset: Dataset, axis: str, text: str) -> Name:
    """What `text` means or, if that is unclear, the text itself."""
    key = dataset.names(axis).match(text).entity
    return Name(name=text) if key is None else name_of(dataset, axis, key, text)


def rows_from(dataset: Dataset, typed: pd.DataFrame, indication: str = "") -> list[Row]:
    """A row for each of `read_pairs`, matched or not. `indication` is for lines that lack one."""
    require_room(len(typed))
    # A missing name is shown and mended as an unmatched one is.
    problems = typed["problem"].where(typed[PAIR].ne("").all(axis=1), "")
    typed = typed.assign(indication=typed["indication"].replace("", indication.strip()))
    keys = identify(dataset, typed)
    usual = {decision.casefold(): decision for decision in DECISIONS}

    def name(axis: str, label: int) -> Name:
        key, text = keys.at[label, axis], typed.at[label, axis]
        return Name(name=text) if pd.isna(key) else name_of(dataset, axis, key, text)

    return [
        Row(
            target=name("target", label),
            indication=name("indication", label),
            phase=None if pd.isna(line["phase"]) else int(line["phase"]),
            note=line.get("note", ""),
            decision=usual.get((decision := line.get("decision", "")).casefold(), decision),
            problem=problems[label],
        )
        for label, line in typed.iterrows()
    ]


def key_of(dataset: Dataset, axis: str, name: Name) -> int | None:
    """By id, since names change; else by name, unless that now belongs to something else."""
    return _key_of(dataset, axis, name.name, tuple(name.ids.items()))


@lru_cache(maxsize=2048)
def _key_of(dataset: Dataset, axis: str, text: str, ids: tuple[tuple[str, str], ...]) -> int | None:
    names, table = dataset.labels(axis), _ids(dataset, axis)
    known = {f"{database}_id": number for database, number in ids if f"{database}_id" in table}
    for column, number in known.items():
        if len(hits := table.index[table[column] == number]) == 1:
            return int(hits[0])
    own = names.index[names == text]
    key = own[0] if len(own) == 1 else dataset.names(axis).resolve(pd.Series([text])).iloc[0]
    if pd.isna(key):
        return None
    others = table.loc[key, list(known)].dropna()
    agrees = others.empty or any(known[column] == number for column, number in others.items())
    return int(key) if agrees else None


def unmatched(dataset: Dataset, row: Row) -> list[str]:
    """Which of `target` and `indication` the dataset does not know."""
    return [axis for axis in PAIR if key_of(dataset, axis, getattr(row, axis)) is None]


def obstacle(dataset: Dataset, row: Row, *, offer: bool = True) -> str:
    """Why a row cannot be looked up, if it cannot."""
    names = {axis: getattr(row, axis) for axis in unmatched(dataset, row)}
    reasons = (
        why_unmatched(dataset, axis, dataset.names(axis).match(name.name), offer=offer)
        for axis, name in names.items()
    )
    return " ".join(filter(None, [row.problem, *reasons]))


def located(dataset: Dataset, shortlist: Shortlist) -> pd.DataFrame:
    """The `target`, `indication` and given `phase` of each usable row, by row id."""
    pairs = {
        row.id: [*(key_of(dataset, axis, getattr(row, axis)) for axis in PAIR), row.phase]
        for row in shortlist.rows
        if not row.problem and not unmatched(dataset, row)
    }
    table = pd.DataFrame(list(pairs.values()), list(pairs), [*PAIR, "phase"])
    return table.astype({**dict.fromkeys(PAIR, int), "phase": float})


def title(row: Row) -> str:
    return f"{row.target.name or '?'} in {row.indication.name or '?'}"
