"""The one reader of users' tables: find the header, and the field that each column holds."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from tsf_core.errors import UserError
from tsf_core.sources.user.columns import Layout
from tsf_core.sources.user.files import File, file_name
from tsf_core.sources.user.grid import HEADER_WITHIN, read_grids
from tsf_core.sources.user.table import Table

ColumnChoices = Mapping[str, str]  # field -> header; an empty header switches the field off


def read_table(
    file: File,
    layout: Layout,
    choices: ColumnChoices | None = None,
    reshape: Callable[[pd.DataFrame], pd.DataFrame] = lambda grid: grid,
) -> Table:
    """Read CSV, TSV, Excel or Parquet, packed or not. Of several sheets, the one that fits best."""
    name, choices = file_name(file), choices or {}
    sought = layout.preferring(choices)
    grids = read_grids(file, lambda row: len(sought.recognise(row)))
    tables = {
        sheet: table_of(name, reshape(grid), sought)
        for sheet, grid in grids.items()
        if not grid.empty
    }
    if not tables:
        raise UserError(f"{name} is empty.")
    sheet = min(tables, key=lambda sheet: len(layout.missing(tables[sheet].columns)))
    table = tables.pop(sheet)
    if tables:
        table.notes.append(f"Read the sheet {sheet}, and not {', '.join(tables)}.")
    _choose(table, layout, choices)
    return table


def table_of(name: str, grid: pd.DataFrame, layout: Layout) -> Table:
    """The table below the row of `grid` that looks most like a header."""
    start = grid.head(HEADER_WITHIN).to_numpy().tolist()
    position = _header_position(start, layout)
    header, body = start[position], grid.iloc[position + 1 :]
    width = max(place for place, cell in enumerate(header) if cell) + 1
    headers = _distinct(header[:width])
    cells = body.iloc[:, :width].set_axis(headers, axis=1)
    unused = [headers[n] for n in range(width) if not header[n] and cells[headers[n]].eq("").all()]
    surplus = body.iloc[:, width:]
    found = layout.recognise(header)
    table = Table(
        name,
        cells.drop(columns=unused),
        body.index.to_series(),
        {field: headers[place] for field, place in found.items()},
        surplus[surplus.ne("").any(axis=1)],
    )
    for place in found.values():
        twins = [headers[n] for n in range(width) if header[n].lower() == header[place].lower()]
        if any(not cells[twin].equals(cells[twins[0]]) for twin in twins):
            raise UserError(f"{name} has {len(twins)} columns headed {header[place]!r}. Keep one.")
    if position:
        table.notes.append(f"The header is row {grid.index[position]}; rows above it are skipped.")
    return table


def _header_position(rows: Sequence[Sequence[str]], layout: Layout) -> int:
    """The first row that names the most fields; if none names any, the first full one."""
    named = [len(layout.recognise(row)) for row in rows]
    filled = [sum(map(bool, row)) for row in rows]
    if max(named):
        return max(range(len(rows)), key=lambda n: (named[n], filled[n] > 1))
    if any(row[0] for row in rows):  # a matrix leaves the corner above its row names blank
        filled = [1 + sum(map(bool, row[1:])) for row in rows]
    full = max(np.median(filled) - 1, min(2, max(filled)))
    return next(n for n, count in enumerate(filled) if count >= full)


def _distinct(header: Sequence[str]) -> list[str]:
    """A name for each column, though its header be blank or repeated."""
    seen: Counter[str] = Counter()
    names = []
    for place, cell in enumerate(header, start=1):
        seen[cell] += 1
        names.append(f"{cell} #{place}" if cell and seen[cell] > 1 else cell or f"Column {place}")
    return names


def _choose(table: Table, layout: Layout, choices: ColumnChoices) -> None:
    """Choices overrule what was recognised. One that this file has no use for is passed over."""
    for name, header in choices.items():
        if not header:
            table.columns.pop(name, None)
        elif name in layout.fields and header in table.cells:
            taken = {other: each for other, each in table.columns.items() if each != header}
            table.columns = {**taken, name: header}
