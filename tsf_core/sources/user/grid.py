"""Any table file as grids of text, each indexed by the row numbers that a spreadsheet shows."""

import csv
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from io import BytesIO, TextIOWrapper
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from tsf_core.errors import UserError
from tsf_core.sources.user import files
from tsf_core.sources.user.files import File

SEPARATORS = "\t;|,"  # the least likely to be part of a name comes first
HEADER_WITHIN = 50  # rows

_PARQUET, _OLD_EXCEL = b"PAR1", b"\xd0\xcf\x11\xe0"
_BATCH_CELLS = 500_000
_INVISIBLE = "[\x00-\x1f\xa0\u200b\ufeff]+"
# Rules, code fences and empty rows hold no data.
_FILLER = r"[-–=:_ ]*|```\w*"

HeaderScore = Callable[[Sequence[str]], int]


def read_grids(file: File, header_score: HeaderScore) -> dict[str, pd.DataFrame]:
    """A grid for each visible sheet. `header_score` says how much a row looks like the header."""
    name, data = files.file_name(file), files.content(file)
    try:
        if data.startswith(_PARQUET):
            return {"": _parquet(name, data)}
        if data.startswith((files.ZIP, _OLD_EXCEL)):
            return _workbook(name, data)
    except (pa.ArrowException, CalamineError, OSError) as error:
        raise UserError(f"{name} cannot be read as a table: {error}") from error
    return {"": _delimited(name, files.text_of(data), header_score)}


def grid_of(name: str, rows: Iterable[list[str]]) -> pd.DataFrame:
    """Rows of any lengths as one grid, without the blank ones."""
    rows = iter(rows)
    batches, count, width = [], 0, 1
    while batch := list(islice(rows, _BATCH_CELLS // width if count else HEADER_WITHIN)):
        count, width = count + len(batch), max(width, *map(len, batch))
        files.check_shape(name, count, width)
        padded = [row if len(row) == width else row + [""] * (width - len(row)) for row in batch]
        batches.append(pd.DataFrame(padded, dtype="str"))
    return _numbered(pd.concat(batches, ignore_index=True)) if batches else pd.DataFrame()


def tidy(cells: pd.Series) -> pd.Series:
    """Cells with no control characters or invisible spaces."""
    return cells.astype("str").str.replace(_INVISIBLE, " ", regex=True).str.strip()


def _numbered(grid: pd.DataFrame, first_row: int = 1) -> pd.DataFrame:
    """Tidy cells under their row numbers, without the rows that hold no data."""
    grid = grid.fillna("").set_axis(range(first_row, first_row + len(grid)))
    blank = grid.index
    for column in grid:
        grid[column] = tidy(grid[column])
        blank = blank[grid[column].loc[blank].str.fullmatch(_FILLER)]
    return grid.drop(blank)


def _delimited(name: str, text: str, header_score: HeaderScore) -> pd.DataFrame:
    files.check_shape(name, text.count("\n"), 1)
    start = text[:100_000].splitlines()[:HEADER_WITHIN]

    def merit(separator: str) -> tuple[int, int]:
        """Title rows, and names such as `Arthritis, Rheumatoid`, mislead `csv.Sniffer`."""
        rows = [next(csv.reader([line], delimiter=separator)) for line in start]
        rows = [row for row in rows if len(row) > 1]
        return max(map(header_score, rows), default=0), len(rows)

    return grid_of(name, records(name, text, max(SEPARATORS, key=merit)))


def records(name: str, text: str, separator: str) -> Iterator[list[str]]:
    lines = TextIOWrapper(BytesIO(text.encode(errors="replace")), "utf-8", newline="")
    # Unless the reader is strict, a quotation mark that is never closed swallows the rows below.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    last_line = 0
    try:
        for record in reader:
            last_line = reader.line_num
            yield record
    except csv.Error as error:
        raise UserError(
            f"{name}, line {last_line + 1}: a quotation mark is out of place or a cell is far "
            f"too long ({error})."
        ) from error


def _parquet(name: str, data: bytes) -> pd.DataFrame:
    file = pq.ParquetFile(BytesIO(data))
    files.check_shape(name, file.metadata.num_rows, len(file.schema_arrow))
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    files.check_unpacked(name, sum(group.total_byte_size for group in groups))
    table = file.read()
    columns = [
        pd.concat([pd.Series([header]), _parquet_text(column)], ignore_index=True)
        for header, column in zip(table.column_names, table.columns, strict=True)
        if not header.startswith("__index_level_")
    ]
    return _numbered(pd.DataFrame(dict(enumerate(columns))), first_row=0)


def _parquet_text(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_nested(column.type):
        return pd.Series(map(_cell_text, column.to_pylist()), dtype="str")
    return pd.Series(column.cast(pa.large_string()), dtype="str")


def _workbook(name: str, data: bytes) -> dict[str, pd.DataFrame]:
    with CalamineWorkbook.from_filelike(BytesIO(data)) as workbook:
        return {
            sheet.name: _sheet(name, workbook.get_sheet_by_name(sheet.name, load_merged_cells=True))
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        }


def _sheet(name: str, sheet: CalamineSheet) -> pd.DataFrame:
    files.check_shape(name, sheet.total_height, sheet.total_width)
    cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[_cell_text(cell) for cell in row] for row in cells]
    # A cell merged down over several rows, such as a target's, belongs to each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return grid_of(name, rows)


def _cell_text(cell: object) -> str:
    match cell:
        case None:
            return ""
        case CellError():
            return cell.value
        case float():
            return repr(cell).removesuffix(".0")
        case list():
            return "; ".join(map(_cell_text, cell))
    return unicodedata.normalize("NFC", str(cell))
