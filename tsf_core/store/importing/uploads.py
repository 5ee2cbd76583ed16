"""Take each of a user's files from bytes to keyed rows, with a report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from tsf_core.errors import UserError
from tsf_core.progress import Progress
from tsf_core.sources.user.columns import header_key
from tsf_core.sources.user.files import File, file_name, stem
from tsf_core.sources.user.kinds import KINDS, Kind, Rows
from tsf_core.sources.user.reader import ColumnChoices
from tsf_core.sources.user.table import Table
from tsf_core.store.importing.matching import Matcher
from tsf_core.store.importing.report import Report


@dataclass(frozen=True)
class Upload:
    kind: str  # one of KINDS
    file: File
    columns: ColumnChoices = field(default_factory=dict)


def opened_tables(uploads: Sequence[Upload], progress: Progress) -> list[tuple[Kind, Table]]:
    """Tables that have both ids and names come first: they tie other files' ids to names."""
    tables, seen = [], Counter[tuple[str, str]]()
    for upload, part in progress.each(uploads):
        part(0, f"Reading {file_name(upload.file)}")
        kind = KINDS[upload.kind]
        table = kind.open(upload.file, upload.columns)
        table.require(kind.layout)
        # Harmonizome gives every dataset the same file names, and a name stands for an atlas.
        seen[title := (upload.kind, stem(table.name))] += 1
        if seen[title] > 1:
            table.name = table.name.replace(title[1], f"{title[1]} {seen[title]}", 1)
        tables.append((kind, table))
    for name, header in {each for upload in uploads for each in upload.columns.items() if each[1]}:
        if not any(
            header_key(table.columns.get(name, "")) == header_key(header) for _, table in tables
        ):
            raise UserError(f"No file has a column {header!r} that could be its {name}.")
    return sorted(tables, key=lambda each: not ("target" in each[1] and "target_id" in each[1]))


def keyed_rows(kind: Kind, table: Table, matcher: Matcher) -> tuple[Rows, Report]:
    rows = kind.rows(table)
    report = Report(table.name, kind.label, notes=table.notes)
    matches = {axis: matcher.keys(table, axis, report) for axis in kind.axes}
    for match in matches.values():
        table.reject(match["key"].isna(), match["reason"])
    keys = pd.DataFrame({axis: match["key"] for axis, match in matches.items()})
    keys = keys.dropna().astype("int32").join(matches["target"]["by_id"])
    rows = {name: part.join(keys, how="inner") for name, part in rows.items()}
    if "expression" in rows:
        rows["expression"] = _one_row_a_gene(table, rows["expression"])
    report.rows, report.used = len(table.cells), len(table.kept)
    report.rejected = table.rejections()
    return rows, report


def _one_row_a_gene(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    """Where rows are one gene's, the first that matched by id wins, or else the first."""
    rows = rows.sort_values("by_id", ascending=False, kind="stable")
    again = rows.duplicated(["target", "tissue"])
    table.reject(again.groupby(level=0).any(), "Another row has this gene's values.")
    return rows[rows.index.isin(table.kept)]
