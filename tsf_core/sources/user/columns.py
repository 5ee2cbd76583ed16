"""What people call the columns of each kind of table."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from tsf_core.sources.open_targets.datasources import holds_outcome

ENSEMBL_ID = r"ENSG[0-9]+"


def _spellings(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Each field's spellings, as `header_key` gives them, the most telling first.
TARGET = {
    "target": _spellings(
        "target targetsymbol targetgenesymbol genesymbol genesym approvedsymbol hgncsymbol symbol"
        " targetgene gene targets genes drugtarget moleculartarget genename targetname protein"
        " hugosymbol externalgenename"
    ),
    "target_id": _spellings(
        "ensemblid ensemblgeneid ensembl ensg entrezid entrezgeneid entrez ncbigeneid geneid"
        " hgncid targetid"
    ),
}
GENE = {**TARGET, "target": (*TARGET["target"], "name")}  # in GCT files and other matrices
INDICATION = {
    "indication": _spellings(
        "indication indicationname disease diseasename diseaselabel indications diseases condition"
        " conditions meshterm meshheading indicationmeshterm disorder phenotype trait"
    ),
    "indication_id": _spellings(
        "meshid mesh msh indicationmeshid efoid efo mondoid doid diseaseid indicationid"
    ),
}
ABOUT_INDICATION = {
    "scope": _spellings("scope cancer iscancer oncology isoncology"),
    "area": _spellings("area therapeuticarea therapyarea diseasearea"),
}
REMARKS = _spellings("note notes comment comments remark remarks")
PHASE = {
    "phase": _spellings(
        "phase clinicalphase highestphase maxphase phasereached currentphase latestphase"
        " trialphase developmentphase stage clinicalstage developmentstage maxclinicalstage"
    )
}
STATUS = {
    "status": _spellings(
        "status outcome clinicaloutcome developmentstatus globalstatus clinicalstatus result"
        " launched approved success succeeded label"
    )
}


@dataclass(frozen=True)
class Layout:
    """The fields of one kind of table. An id column can stand in for a name that it needs."""

    fields: Mapping[str, tuple[str, ...]]
    needs: tuple[str, ...]

    def recognise(self, header: Sequence[str]) -> dict[str, int]:
        """The position of each field that `header` names."""
        keys = [header_key(cell) for cell in header]
        found: dict[str, int] = {}
        for field, spellings in self.fields.items():
            places = (keys.index(spelling) for spelling in spellings if spelling in keys)
            place = next((place for place in places if place not in found.values()), None)
            if place is not None:
                found[field] = place
        return found

    def preferring(self, headers: Mapping[str, str]) -> "Layout":
        """This layout, with a user's own header for some fields."""
        fields = {
            field: (header_key(headers[field]), *spellings) if headers.get(field) else spellings
            for field, spellings in self.fields.items()
        }
        return Layout(fields, self.needs)

    def missing(self, found: Mapping[str, object]) -> list[str]:
        return [field for field in self.needs if not {field, f"{field}_id"} & found.keys()]


def header_key(header: str) -> str:
    """`Gene Symbol`, `gene_symbol` and `Gene symbol (HGNC)` share a key."""
    return re.sub(r"(?<=\w)\s*[(\[].*|[\W_]", "", unicodedata.normalize("NFKC", header).lower())


def is_outcome(header: str) -> bool:
    """Whether a source or an attribute of this name would give the clinical outcome away."""
    outcomes = {*PHASE["phase"], *STATUS["status"], "maxclinicaltrialphase", "approveddrug"}
    return header_key(header) in outcomes - {"label", "result", "stage"} or holds_outcome(header)


def one_spelling(labels: pd.Series, known: Iterable[str] = ()) -> pd.Series:
    """Labels that differ only in case, spacing or a full stop: as `known`, else as is commonest."""
    counts = labels.astype("str").value_counts().to_dict()
    spellings = sorted(counts, key=lambda each: (-counts[each], each.isupper(), len(each), each))
    first = {label_key(each): each for each in known}
    chosen = {each: first.setdefault(label_key(each), each) for each in spellings}
    return labels.astype("str").map(chosen).astype("str")


def label_key(label: str) -> str:
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", label).casefold()).strip(" .")
