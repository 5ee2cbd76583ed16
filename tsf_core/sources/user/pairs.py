"""A list of target-indication pairs to score, from a file or pasted."""

import csv
import re
from collections.abc import Sequence

import pandas as pd

from tsf_core.sources.tables import PAIR
from tsf_core.sources.user import columns
from tsf_core.sources.user.files import File
from tsf_core.sources.user.grid import HEADER_WITHIN, SEPARATORS, grid_of
from tsf_core.sources.user.reader import read_table, table_of
from tsf_core.sources.user.stages import AFTER_LAUNCH, phase_of
from tsf_core.sources.user.table import SURPLUS, Table, is_blank

_REMARKS = {"note": columns.REMARKS, "decision": ("decision",)}
LAYOUT = columns.Layout(
    {**columns.TARGET, **columns.INDICATION, **columns.PHASE, **_REMARKS}, needs=tuple(PAIR)
)
_USUAL_ORDER = [*PAIR, "phase"]
_PASTED = "The pasted text"


def read_pairs(file: File) -> pd.DataFrame:
    """A row for each row of the file that is not blank, in order. Names are left as they are.

    The columns are `target`, `indication`, `phase` (0 to 3, or missing), `note` and `decision` if
    the file has them, and `problem`: empty, or why the row cannot be used.
    """
    table = read_table(file, LAYOUT)
    table.require(LAYOUT)
    return _checked(_fields(table))


def parse_pairs(text: str) -> pd.DataFrame:
    """As `read_pairs`, for typed or pasted lines. The header is optional."""
    lines = text.splitlines()
    separators = [next((each for each in SEPARATORS if each in line), ",") for line in lines]
    cells = [
        next(csv.reader([line[: csv.field_size_limit()]], delimiter=each, skipinitialspace=True))
        for line, each in zip(lines, separators, strict=True)
    ]
    grid = grid_of(_PASTED, cells)
    if any(not LAYOUT.missing(LAYOUT.recognise(row)) for row in cells[:HEADER_WITHIN]):
        return _checked(_fields(table_of(_PASTED, grid, LAYOUT)))
    grid = grid.loc[:, grid.ne("").any()]
    rows = [
        _around_commas(row) if separators[number - 1] == "," else [*row, "", ""][:3]
        for number, *row in grid.itertuples()
    ]
    return _checked(pd.DataFrame(rows, columns=_USUAL_ORDER, dtype="str").assign(problem=""))


def _fields(table: Table) -> pd.DataFrame:
    pairs = pd.DataFrame(
        {name: table[name].mask(table[name] == "", table[f"{name}_id"]) for name in PAIR}
        | {name: table[name] for name in ("phase", *_REMARKS) if name in table or name == "phase"}
    ).assign(problem="")
    headers = list(table.cells.columns)
    in_usual_order = headers == [table.columns.get(name) for name in _USUAL_ORDER[: len(headers)]]
    for row, *surplus in table.surplus.itertuples():
        if in_usual_order:
            pairs.loc[row, _USUAL_ORDER] = _around_commas([*table.cells.loc[row], *surplus])
        else:
            pairs.loc[row, "problem"] = SURPLUS
    return pairs


def _around_commas(cells: Sequence[str]) -> list[str]:
    """Target, indication and phase, where the commas of `Arthritis, Rheumatoid` split it too."""
    target, *rest = cells
    rest = [cell for cell in rest if cell]
    has_phase = len(rest) > 1 and (
        phase_of(rest[-1]) is not None or re.match(r"(?i)phase\b|\d+$", rest[-1])
    )
    phase = rest.pop() if has_phase else ""
    return [target, ", ".join(rest), phase]


def _checked(pairs: pd.DataFrame) -> pd.DataFrame:
    words = pairs["phase"]
    phases = words.map({word: phase_of(word) for word in words.unique()}).astype("Int8")
    usable = phases.lt(AFTER_LAUNCH).fillna(False)
    problem = pairs["problem"].astype("str")
    for rows, reason in [
        (pairs["target"] == "", "The row has no target."),
        (pairs["indication"] == "", "The row has no indication."),
        (
            ~usable & ~is_blank(words),
            "The phase '" + words + "' is not one of preclinical, 1, 2 and 3.",
        ),
    ]:
        problem = problem.mask(rows & problem.eq(""), reason)
    return pairs.assign(phase=phases.where(usable), problem=problem).reset_index(drop=True)
