"""A dataset in the making."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date

import pandas as pd

from tsf_core.errors import UserError
from tsf_core.names.vocabulary import IndicationNames, TargetNames, Vocabulary
from tsf_core.sources.open_targets.datasources import OTHER, name_of
from tsf_core.sources.tables import Tables
from tsf_core.sources.user.columns import label_key
from tsf_core.store.dataset import Dataset
from tsf_core.store.writer import empty_tables

_BY_SOURCE = ("evidence", "screened_targets", "screened_indications")
_SYNONYM = 2  # the best rank of an alias that is not, and never was, a gene's official one


class Draft:
    """Tables in memory, which start as a copy of the base's."""

    def __init__(self, base: Dataset | None) -> None:
        self.tables: Tables = base.tables() if base else empty_tables()
        if not base:
            self["about"] = pd.DataFrame([{"simulated": False}], columns=self["about"].columns)
        self._names: dict[str, Vocabulary] = {}

    def __getitem__(self, table: str) -> pd.DataFrame:
        return getattr(self.tables, table)

    def __setitem__(self, table: str, rows: pd.DataFrame) -> None:
        self.tables = replace(self.tables, **{table: rows})
        if table == "aliases":
            self._names = {}

    @property
    def simulated(self) -> bool:
        return bool(self["about"]["simulated"].iloc[0])

    def labels(self, axis: str) -> pd.Series:
        """The name that is shown for each target, or each indication."""
        return self[f"{axis}s"].set_index(axis)["symbol" if axis == "target" else "name"]

    def names(self, axis: str) -> Vocabulary:
        if axis not in self._names:
            aliases = self["aliases"][self["aliases"]["kind"] == axis]
            # Nobody checks an import name by name, so no gene's synonym outranks another's.
            level = aliases.assign(rank=aliases["rank"].clip(upper=_SYNONYM))
            self._names[axis] = TargetNames(level) if axis == "target" else IndicationNames(aliases)
        return self._names[axis]

    def append(self, table: str, rows: pd.DataFrame) -> None:
        rows = rows.reindex(columns=self[table].columns)
        self[table] = (
            pd.concat([self[table], rows], ignore_index=True) if len(self[table]) else rows
        )

    def overlay(self, table: str, rows: pd.DataFrame, keys: list[str]) -> int:
        """Add `rows` in place of those that share their `keys`, and count the ones replaced."""
        replaced = pd.MultiIndex.from_frame(self[table][keys]).isin(
            pd.MultiIndex.from_frame(rows[keys].drop_duplicates())
        )
        self[table] = self[table][~replaced]
        self.append(table, rows)
        return int(replaced.sum())

    def clear(self, *tables: str) -> None:
        for table in tables:
            self[table] = self[table].iloc[:0]

    def set_about(self, **values: str | None) -> None:
        self["about"] = self["about"].assign(**values)

    def credit(self, file: str, used_for: str, **details: str | None) -> None:
        row = {"citation": "Imported", "date": date.today().isoformat(), **details}
        self.append("credits", pd.DataFrame([{"file": file, "used_for": used_for, **row}]))

    def source_key(self, name: str) -> int | None:
        sources = self["sources"]
        keys = sources.loc[sources["name"].map(label_key) == label_key(name), "source"]
        return int(keys.iloc[0]) if len(keys) else None

    def add_source(self, name: str, type: str, description: str) -> int:
        key = len(self["sources"])
        row = {"source": key, "name": name, "type": type or OTHER, "description": description}
        self.append("sources", pd.DataFrame([row]))
        return key

    def drop_sources(self, names: Iterable[str]) -> list[str]:
        """Remove sources, given by name or Open Targets id, and return their names."""
        sources, keys = self["sources"], []
        for name in names:
            found = (self.source_key(each) for each in (name, name_of(name)))
            if (key := next((key for key in found if key is not None), None)) is None:
                known = ", ".join(sources["name"]) or "none"
                raise UserError(f"There is no source named {name!r}. The sources are: {known}.")
            keys.append(key)
        if not keys:
            return []
        gone = sources["source"].isin(keys)
        kept = pd.Index(sources.loc[~gone, "source"]).sort_values()
        for table in ("sources", *_BY_SOURCE):
            rows = self[table][self[table]["source"].isin(kept)]
            self[table] = rows.assign(source=kept.get_indexer(rows["source"]).astype("int32"))
        dropped = sources.loc[gone, "name"].tolist()
        self["unmapped"] = self["unmapped"][~self["unmapped"]["origin"].isin(dropped)]
        return dropped
