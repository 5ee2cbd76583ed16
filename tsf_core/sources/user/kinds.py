"""The kinds of file that can be imported, and what all of them go through."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tsf_core.paths import DATA
from tsf_core.sources.tables import PAIR
from tsf_core.sources.user import attributes, evidence, expression, gene_sets, outcomes
from tsf_core.sources.user.columns import ENSEMBL_ID, TARGET, Layout, header_key
from tsf_core.sources.user.files import File
from tsf_core.sources.user.gmt import is_gmt, read_gmt
from tsf_core.sources.user.harmonizome import with_one_header
from tsf_core.sources.user.reader import ColumnChoices, read_table
from tsf_core.sources.user.table import SURPLUS, Table, is_blank

Rows = dict[str, pd.DataFrame]  # for each table that a file adds to, indexed by the file's rows

_FIRST_COLUMN = "Column 1"  # what the reader calls it if its header is blank


@dataclass(frozen=True)
class Kind:
    label: str
    layout: Layout
    read: Callable[[Table], Rows]
    template_name: str

    @property
    def template(self) -> Path:
        return DATA / "templates" / self.template_name

    @property
    def axes(self) -> list[str]:
        return [axis for axis in PAIR if axis in self.layout.needs]

    def open(self, file: File, choices: ColumnChoices | None = None) -> Table:
        """The file's cells and what each column was taken for, whether or not that is enough."""
        if self.layout is gene_sets.GENE_SETS and is_gmt(file):
            return read_gmt(file)
        table = read_table(file, self.layout, choices, with_one_header)
        if "target" not in (choices or {}):
            _find_genes(table, self.axes)
        return table

    def rows(self, table: Table) -> Rows:
        """What the table says. Rows that cannot be used are rejected, and names left as text."""
        table.require(self.layout)
        target_fields = [field for field in TARGET if field in table]
        if self.layout is outcomes.OUTCOMES and len(target_fields) == 1:
            table.split(target_fields[0], ";|")  # a drug may have several
        _reject_malformed(table, self.axes)
        if table.kept.empty:
            return {}
        rows = self.read(table)
        if unused := [header for header in table.others if header not in table.used]:
            more = f" and {len(unused) - 12} more" if len(unused) > 12 else ""
            table.notes.append(f"Columns not used: {', '.join(unused[:12])}{more}.")
        return rows


KINDS = {
    "outcomes": Kind("Clinical outcomes", outcomes.OUTCOMES, outcomes.outcome_rows, "outcomes.csv"),
    "evidence": Kind("Evidence", evidence.EVIDENCE, evidence.evidence_rows, "evidence.csv"),
    "attributes": Kind(
        "Target attributes", attributes.ATTRIBUTES, attributes.attribute_rows, "attributes.csv"
    ),
    "labels": Kind("Target labels", outcomes.LABELS, outcomes.label_rows, "labels.csv"),
    "expression": Kind(
        "Expression", expression.EXPRESSION, expression.atlas_rows, "expression.csv"
    ),
    "gene-sets": Kind("Gene sets", gene_sets.GENE_SETS, gene_sets.gene_set_rows, "gene-sets.gmt"),
    "snapshot": Kind("Earlier outcomes", outcomes.OUTCOMES, outcomes.snapshot_rows, "snapshot.csv"),
}


def _find_genes(table: Table, axes: list[str]) -> None:
    """Matrices often leave the gene column unnamed, and GTEx and HPA call the symbol otherwise."""
    unnamed = _FIRST_COLUMN in table.cells and not table.columns.keys() & TARGET.keys()
    if axes == ["target"] and unnamed and not _starts_with_row_numbers(table):
        table.columns["target"] = _FIRST_COLUMN
    symbols = [each for each in table.others if header_key(each) in ("genename", "description")]
    if symbols and "target_id" not in table and table["target"].str.match(ENSEMBL_ID).any():
        table.columns |= {"target_id": table.columns["target"], "target": symbols[0]}


def _starts_with_row_numbers(table: Table) -> bool:
    """R and pandas write them under no header, and they would pass for Entrez ids."""
    first = table.cells[_FIRST_COLUMN]
    if not first.str.fullmatch("[0-9]{1,9}").all():
        return False
    steps = first.astype(int).diff().iloc[1:]
    names = [texts for _, texts in table.others.items() if texts.str.match("[A-Za-z]").all()]
    # A subset's numbers skip but still rise. Sorted by another column, they lie beside the genes.
    beside_genes = any(texts.is_unique or steps.gt(0).all() for texts in names)
    return beside_genes or bool(steps.eq(1).all())


def _reject_malformed(table: Table, axes: list[str]) -> None:
    table.reject(pd.Series(True, table.surplus.index), SURPLUS)
    last = table.cells.tail(1).iloc[:, 0]
    table.reject(last.str.fullmatch(r"(?i)(grand )?totals?:?"), "The row is a total.")
    for axis in axes:
        names, ids = table[axis], table[f"{axis}_id"]
        table.reject(is_blank(names) & is_blank(ids), f"The row has no {axis}.")
        table.reject(names == table.columns.get(axis), "The row repeats the header.")
    copies = table["target"].str.endswith("_PAR_Y") | table["target_id"].str.endswith("_PAR_Y")
    table.reject(copies, "The row is the Y chromosome's copy of a gene listed for X.")
