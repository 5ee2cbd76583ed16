"""A first look at a file, before anyone has said what it holds."""

from dataclasses import dataclass

import pandas as pd

from tsf_core.sources.user.columns import header_key
from tsf_core.sources.user.expression import EXPRESSION
from tsf_core.sources.user.files import File, file_name
from tsf_core.sources.user.gmt import is_gmt
from tsf_core.sources.user.kinds import KINDS

SHOWN = 5  # rows
_TISSUES = {"liver", "lung", "skin", "spleen", "testis", "kidney", "pancreas", "brain"}


@dataclass(frozen=True)
class Preview:
    head: pd.DataFrame
    rows: int
    columns: dict[str, str]  # field -> header


def preview(file: File, kind: str) -> Preview:
    table = KINDS[kind].open(file)
    return Preview(table.cells.head(SHOWN), len(table.cells), table.columns)


def likely_kind(file: File) -> str:
    """A suggestion, for the user to confirm."""
    if is_gmt(file):
        return "gene-sets"
    if ".gct" in file_name(file).lower():
        return "expression"
    table = KINDS["outcomes"].open(file)
    headers = list(table.cells.columns)
    if "indication" in table or "indication_id" in table:
        return "outcomes" if "status" in table or "phase" in table else "evidence"
    if "status" in table:
        return "labels"
    is_long_atlas = {"tissue", "value"} <= EXPRESSION.recognise(headers).keys()
    if is_long_atlas or _TISSUES.intersection(map(header_key, headers)):
        return "expression"
    return (
        "gene-sets" if "gene_set" in KINDS["gene-sets"].layout.recognise(headers) else "attributes"
    )
