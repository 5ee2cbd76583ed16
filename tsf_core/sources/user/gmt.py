"""GMT files, which have a line for each gene set, as a table of members."""

import re
from collections import Counter

import pandas as pd

from tsf_core.errors import UserError
from tsf_core.sources.user import files
from tsf_core.sources.user.grid import records, tidy
from tsf_core.sources.user.table import Table

_GENE_SHAPES = {"number": r"\d+", "symbol": r"[A-Z][A-Z0-9.-]*(orf\d+\w*)?", "word": r"[\w.-]+"}


def is_gmt(file: files.File) -> bool:
    return bool(re.search(r"(?i)\.gmt\b|gene_set_library", files.file_name(file)))


def read_gmt(file: files.File) -> Table:
    """A row for each member of each set."""
    name = files.file_name(file)
    text = files.text_of(files.content(file))
    files.check_shape(name, text.count("\t"), 1)
    rows = ([" ".join(cell.split()) for cell in row] for row in records(name, text, "\t"))
    lines = {number: row for number, row in enumerate(rows, start=1) if any(row)}
    if not any(len(row) > 1 for row in lines.values()):
        raise UserError(f"{name} has no gene sets. Each line needs a name and genes, between tabs.")
    first_gene = 2 if _has_descriptions(list(lines.values())) else 1
    members = pd.DataFrame(
        [
            (number, row[0], gene.partition(",")[0])  # Enrichr may follow a gene with its weight
            for number, row in lines.items()
            for gene in [gene for gene in row[first_gene:] if gene] or [""]
        ],
        columns=["line", "Gene set", "Gene"],
    )
    line = members.pop("line")
    table = Table(name, members.apply(tidy), line, {"gene_set": "Gene set", "target": "Gene"})
    second = "a description" if first_gene == 2 else "its first gene"
    table.notes.append(f"The field after each set's name is read as {second}.")
    return table


def _has_descriptions(lines: list[list[str]]) -> bool:
    """Standard GMT has them. Harmonizome's newer files go straight to the genes."""
    genes = Counter(_shape(gene) for row in lines[:1000] for gene in row[2:50] if gene)
    seconds = [_shape(row[1]) if row[1] != row[0] else "" for row in lines if len(row) > 1]
    usual = genes.most_common(1)[0][0] if genes else "symbol"
    return seconds.count(usual) <= len(seconds) / 2


def _shape(text: str) -> str:
    if text.lower() in ("na", "null", "none", "description"):
        return ""
    gene = text.partition(",")[0]
    return next((name for name, shape in _GENE_SHAPES.items() if re.fullmatch(shape, gene)), "")
