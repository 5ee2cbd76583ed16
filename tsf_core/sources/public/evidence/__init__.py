"""The public evidence sources. To add one, write its module and name it in `_MODULES`."""

from importlib import import_module

import pandas as pd

from tsf_core.progress import Progress
from tsf_core.sources.public.catalogue import Files
from tsf_core.sources.public.evidence.recipe import Ingredients, Source
from tsf_core.sources.public.reading import Mapper
from tsf_core.sources.tables import PAIR

# Each has a list `SOURCES`. A recipe may use the findings of those before it.
_MODULES = [
    "associations",
    "pathways",
    "expression",
]
SOURCES: list[Source] = [
    source for module in _MODULES for source in import_module(f"{__name__}.{module}").SOURCES
]


def evidence_tables(
    files: Files, mapper: Mapper, tree: pd.DataFrame, hpa: pd.DataFrame, progress: Progress
) -> dict[str, pd.DataFrame]:
    """The tables `sources`, `evidence`, `screened_targets` and `screened_indications`."""
    have = Ingredients(files, mapper, tree, hpa, earlier={})
    for source, part in progress.each(SOURCES):
        part(0, f"Reading {source.name}")
        have.earlier[source.name] = source.recipe(source.name, have)
    found = list(enumerate(have.earlier.values()))
    screens = [(source, each) for source, each in found if each.targets is not None]
    sources = pd.DataFrame(SOURCES).drop(columns="recipe")
    parts = {
        "evidence": (each.pairs[PAIR].assign(source=source, found=True) for source, each in found),
        "screened_targets": (
            pd.DataFrame({"source": source, "target": each.targets}) for source, each in screens
        ),
        "screened_indications": (
            pd.DataFrame({"source": source, "indication": each.indications})
            for source, each in screens
        ),
    }
    tables = {
        name: pd.concat(rows, ignore_index=True).drop_duplicates() for name, rows in parts.items()
    }
    return {"sources": sources.reset_index(names="source"), **tables}
