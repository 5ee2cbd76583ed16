"""A read-only dataset, safe to share between threads and to send to other processes."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tsf_core.errors import UserError
from tsf_core.names.vocabulary import IndicationNames, TargetNames, Vocabulary
from tsf_core.sources.tables import NON_CANCER, PAIR, Tables
from tsf_core.store.writer import FORMAT_VERSION, OFFLINE, TABLES

_BY_SOURCE = ("sources", "evidence", "screened_targets", "screened_indications")
_PIPELINE = """
    SELECT outcomes.*, scope, coalesce(phase = 0 AND status != 'launched', false) AS preclinical
    FROM outcomes JOIN indications USING (indication)
"""


@dataclass(frozen=True)
class Screen:
    """The block that a source measured: its cells are 0 unless listed as found."""

    source: int
    targets: np.ndarray
    indications: np.ndarray


class Dataset:
    """Queries over one dataset file. `store/schema.sql` describes the tables.

    `fingerprint` identifies the content, and keys everything that is computed from it.
    """

    def __init__(self, path: Path, hidden_sources: Iterable[int] = ()) -> None:
        self.path = Path(path)
        self.name = self.path.stem
        self.hidden_sources = tuple(sorted({int(source) for source in hidden_sources}))
        # Attaching to a private database sees a rebuilt file while the old one is still open.
        self._database = duckdb.connect(config=OFFLINE)
        try:
            self.fingerprint = self._attach()
        except duckdb.Error as error:
            raise UserError(f"{self.path} is damaged, or is not a TSF dataset.") from error
        if self.hidden_sources:
            view = f"{self.fingerprint} {self.hidden_sources}"
            self.fingerprint = hashlib.sha256(view.encode()).hexdigest()[:20]

    def _attach(self) -> str:
        quoted = str(self.path).replace("'", "''")
        self._database.execute(f"ATTACH '{quoted}' AS stored (READ_ONLY)")
        # The version comes first and alone: all else may differ in a newer format.
        [(version,)] = self._database.execute("SELECT version FROM stored.format").fetchall()
        if version > FORMAT_VERSION:
            raise UserError(f"{self.path} was written by a newer TSF. Upgrade TSF to open it.")
        for table in TABLES:
            hide = self.hidden_sources and table in _BY_SOURCE
            where = f"WHERE source NOT IN {list(self.hidden_sources)}" if hide else ""
            self._database.execute(f"CREATE VIEW {table} AS FROM stored.{table} {where}")
        self._database.execute(f"CREATE VIEW pipeline AS {_PIPELINE}")
        [(fingerprint,)] = self._database.execute(
            "SELECT fingerprint FROM stored.format"
        ).fetchall()
        return str(fingerprint)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self.path, self.hidden_sources, self.fingerprint)

    def __hash__(self) -> int:
        return hash((self.path, self.fingerprint))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dataset) and hash(self) == hash(other)

    def query(self, sql: str, **values: Any) -> pd.DataFrame:
        """Run SQL. A data frame among `values` is a table, and anything else is a `$name`."""
        with self._database.cursor() as cursor:  # a shared connection mixes up threads' rows
            parameters = {}
            for name, value in values.items():
                if isinstance(value, pd.DataFrame):
                    cursor.register(name, value)
                else:
                    parameters[name] = value.item() if isinstance(value, np.generic) else value
            return cursor.execute(sql, parameters).df()

    def without_sources(self, sources: Iterable[int]) -> "Dataset":
        """The same data with some evidence sources switched off."""
        return Dataset(self.path, {*self.hidden_sources, *sources})

    def tables(self) -> Tables:
        """Everything, in memory."""
        return Tables(**{table: self.query(f"FROM {table}") for table in TABLES})

    @cached_property
    def about(self) -> dict[str, Any]:
        row = self.query("FROM about").iloc[0]
        return {key: None if pd.isna(value) else value for key, value in row.to_dict().items()}

    @property
    def simulated(self) -> bool:
        return bool(self.about["simulated"])

    @cached_property
    def targets(self) -> pd.DataFrame:
        return self.query("FROM targets ORDER BY target").set_index("target")

    @cached_property
    def indications(self) -> pd.DataFrame:
        return self.query("FROM indications ORDER BY indication").set_index("indication")

    @cached_property
    def sources(self) -> pd.DataFrame:
        return self.query("FROM sources ORDER BY source").set_index("source")

    @cached_property
    def tree(self) -> pd.DataFrame:
        return self.query("FROM tree ORDER BY ALL")

    @cached_property
    def target_names(self) -> TargetNames:
        return TargetNames(self._aliases("target"))

    @cached_property
    def indication_names(self) -> IndicationNames:
        return IndicationNames(self._aliases("indication"))

    def _aliases(self, kind: str) -> pd.DataFrame:
        return self.query("SELECT entity, alias, rank FROM aliases WHERE kind = $kind", kind=kind)

    def names(self, axis: str) -> Vocabulary:
        return self.target_names if axis == "target" else self.indication_names

    def labels(self, axis: str) -> pd.Series:
        """The name that is shown for each target, or each indication."""
        return self.targets["symbol"] if axis == "target" else self.indications["name"]

    @cached_property
    def pipeline(self) -> pd.DataFrame:
        """Every pair on record, settled or not, with its `scope` and if it is `preclinical`."""
        return self.query("FROM pipeline ORDER BY target, indication")

    def outcomes(self, scope: str = NON_CANCER, *, earlier: bool = False) -> pd.DataFrame:
        """What models learn from: launches against clinical failures, now or in the snapshot."""
        table = "(SELECT *, NULL::INTEGER AS drugs FROM snapshot)" if earlier else "outcomes"
        return self.query(
            f"""SELECT target, indication, status = 'launched' AS launched,
                       phase::DOUBLE AS phase, drugs::DOUBLE AS drugs
                FROM {table} JOIN indications USING (indication)
                WHERE scope = $scope AND (
                    status = 'launched' OR status = 'failed' AND phase IS DISTINCT FROM 0)
                ORDER BY target, indication""",
            scope=scope,
        )

    def named(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """`pairs` with a `symbol`, `target_class`, `disease` (its name) and `area` for each row."""
        targets, indications = (pairs[axis].to_numpy(int) for axis in PAIR)
        return pairs.assign(
            symbol=self.targets["symbol"].array.take(targets),
            target_class=self.targets["target_class"].array.take(targets),
            disease=self.indications["name"].array.take(indications),
            area=self.indications["area"].array.take(indications),
        )

    def evidence(
        self, targets: ArrayLike | None = None, indications: ArrayLike | None = None
    ) -> pd.DataFrame:
        """Listed cells (`source`, `target`, `indication`, `found`), without screens' zeros."""
        wanted = {
            f"wanted_{axis}": pd.DataFrame({axis: np.asarray(keys, dtype=np.int32)})
            for axis, keys in zip(PAIR, (targets, indications), strict=True)
            if keys is not None
        }
        joins = " ".join(
            f"SEMI JOIN {name} USING ({keys.columns[0]})" for name, keys in wanted.items()
        )
        return self.query(f"FROM evidence {joins} ORDER BY ALL", **wanted)

    @cached_property
    def screens(self) -> list[Screen]:
        targets = self.query("FROM screened_targets ORDER BY ALL").groupby("source")["target"]
        indications = self.query("FROM screened_indications ORDER BY ALL").groupby("source")
        return [
            Screen(int(source), targets.get_group(source).to_numpy(), rows["indication"].to_numpy())
            for source, rows in indications
            if source in targets.groups
        ]

    def pair_evidence(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """A row for each pair and a column for each source: 1 found, 0 not found, NaN unknown."""
        cells = np.full((len(pairs), len(self.sources)), np.nan, dtype=np.float32)
        keys = {axis: pairs[axis].to_numpy(np.int32) for axis in PAIR}
        for screen in self.screens:
            inside = np.isin(keys["target"], screen.targets)
            inside &= np.isin(keys["indication"], screen.indications)
            cells[inside, self.sources.index.get_loc(screen.source)] = 0
        listed = self.query(
            "SELECT row, source, found FROM pairs JOIN evidence USING (target, indication)",
            pairs=pd.DataFrame({**keys, "row": np.arange(len(pairs))}),
        )
        cells[listed["row"], self.sources.index.get_indexer(listed["source"])] = listed["found"]
        return pd.DataFrame(cells, pairs.index, self.sources.index)

    @cached_property
    def attributes(self) -> pd.DataFrame:
        """Every target x attribute, NaN where it is not known."""
        rows = self.query("FROM attributes")
        table = rows.pivot(index="target", columns="attribute", values="value")
        return table.reindex(self.targets.index)


def _reopen(path: Path, hidden_sources: tuple[int, ...], fingerprint: str) -> Dataset:
    dataset = Dataset(path, hidden_sources)
    if dataset.fingerprint != fingerprint:
        raise UserError(f"The dataset {dataset.name} was rebuilt during this run. Start it again.")
    return dataset
